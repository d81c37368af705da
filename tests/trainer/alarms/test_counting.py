"""Events, false alarms, hours and delays, on cases worked by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from firmfit import trainer
from firmfit.trainer.alarms.figures import poisson
from firmfit.trainer.errors import InputError
from watched_models import level_model, row_model, rows, samples


def figures(model, table, **options):
    return trainer.evaluate(model, table, **options).alarms.figures


def counts(found):
    """Events found, events in all, and false alarms."""
    return found.found, found.events, found.false_alarms


@pytest.mark.parametrize(
    ("rule", "results", "labels", "wanted", "delay"),
    [
        # An event at each edge of the recording. The second ends before two results are positive.
        ("2/2", "+++----+", "EEE....E", (1, 2, 0), 1),
        # Two events under one alarm, which was on already when the second began.
        ("1/1", "-+++++-", "..E.E..", (2, 2, 0), 0),
        # The alarm comes one row too late, so the event is missed and the alarm is false.
        ("3/3", "-+++--", ".EE...", (0, 1, 1), None),
        # Two alarms in one event are neither false nor a second find.
        ("1/1", "--+-+-", ".EEEE.", (1, 1, 0), 1),
        ("2/3", "+-+--+-+---", ".......EE..", (1, 1, 1), 0),
        # An event in which nothing has a result is missed.
        ("1/1", "-???-+", ".EEE..", (0, 1, 1), None),
    ],
)
def test_rows_at_one_a_second(rule, results, labels, wanted, delay):
    found = figures(row_model(rule), rows(results, labels), rate=1)
    assert counts(found) == wanted
    assert found.longest_delay == delay


def test_an_event_within_the_refractory_time_is_missed_unless_it_outlasts_that():
    model = row_model("1/1", refractory=5)
    assert counts(figures(model, rows("+-+---", "E.E..."), rate=1)) == (1, 2, 0)
    found = figures(model, rows("+-+++++", "E.EEEEE"), rate=1)
    assert counts(found) == (2, 2, 0)
    assert found.metrics["delay"].value == (0 + 3) / 2


def test_time_without_a_result_does_not_thin_out_false_alarms():
    # Ten rows of six minutes each, of which five have no result.
    found = figures(row_model("1/1"), rows("-+?????--+", "E........."), rate=1 / 360)
    assert (found.hours, found.no_result) == pytest.approx((0.5, 0.5))
    assert found.metrics["false_alarms_per_hour"].value == pytest.approx(4)


def test_a_gap_in_time_restarts_the_alarm_and_is_no_time():
    table = rows("---++---", "...EE...").assign(time_min=[0, 1, 2, 3, 600, 601, 602, 603])
    found = figures(row_model("2/2"), table, time="time_min")
    assert counts(found) == (0, 2, 0)
    assert found.hours == pytest.approx(8 / 60)
    assert counts(figures(row_model("2/2"), table, rate=1)) == (1, 1, 0)


@pytest.mark.parametrize("times", [np.arange(6) * 10, 45_376 + np.arange(6) / 144], ids=["minutes", "days"])
def test_the_rate_tells_the_unit_of_a_time_column(times):
    found = figures(row_model("2/2"), rows("-++---", ".EE...").assign(time=times), time="time", rate=1 / 600)
    assert (found.hours, found.longest_delay) == pytest.approx((1, 600))


def test_rows_at_no_fixed_rate_take_their_time_from_the_intervals():
    table = rows("-+++-", ".EEE.").assign(rr_ms=[1000, 400, 500, 700, 1000])
    found = figures(row_model("3/3"), table, interval="rr_ms")
    assert (found.longest_delay, found.hours * 3600) == pytest.approx((0.9, 3.6))
    unclocked = figures(row_model("3/3"), table)
    assert (unclocked.hours, unclocked.longest_delay, unclocked.delay_unit) == (None, 2, "rows")
    with pytest.raises(InputError, match="seconds or milliseconds"):
        figures(row_model("3/3"), table.rename(columns={"rr_ms": "rr"}), interval="rr")


def test_rows_without_a_label_still_reach_the_alarm():
    assert counts(figures(row_model("3/3"), rows("-+++-", ". EE."), rate=1)) == (1, 1, 0)


def test_each_subject_has_an_alarm_of_their_own_even_if_their_rows_take_turns():
    people = {"ann": ("--++", "..EE"), "bo": ("+---", "EE.."), "cy": ("++-+", "....")}
    table = pd.concat([rows(*marks).assign(patient_id=name) for name, marks in people.items()])
    for arranged in table, table.sort_index(kind="stable"):
        found = figures(row_model("2/2"), arranged, rate=1)
        assert counts(found) == (1, 2, 1)
        assert [(name, own.found, own.false_alarms) for name, own in found.each.items()] == [
            ("bo", 0, 0),
            ("cy", 0, 1),
            ("ann", 1, 0),
        ]
        alarms = trainer.predict(row_model("2/2"), arranged).columns["alarm"]
        assert sorted(zip(arranged.patient_id[alarms == 1], arranged.index[alarms == 1], strict=True)) == [
            ("ann", 3),
            ("cy", 1),
        ]


# A window is 4 samples at 2 Hz, one ends every 2, and it is positive if it holds a high sample.
@pytest.mark.parametrize(
    ("rule", "signal", "labels", "wanted", "delay", "seconds"),
    [
        # The window of samples 4 to 7 is the first to hold sample 7, and ends half a second after that began.
        ("1/1", "-------+----", ".......E....", (1, 1, 0), 0.5, 6),
        ("2/2", "-------+----", ".......E....", (1, 1, 0), 1.5, 6),
        # An event in the first sample is seen by one window only, and one after the last window by none.
        ("1/1", "+-------+", "E.......E", (1, 2, 0), 2, 4.5),
        ("2/2", "+-------+", "E.......E", (0, 2, 0), None, 4.5),
        # Windows 0 to 3 are positive, so one alarm lies over both events.
        ("1/1", "--+---+-----", "..E...E.....", (2, 2, 0), 1, 6),
        # The high sample is no event, but its window overlaps one.
        ("1/1", "----+-------", "..E.........", (1, 1, 0), 2, 6),
        ("1/1", "------+-----", "..E.........", (0, 1, 1), None, 6),
        # A gap restarts the count. The event inside it is missed, and its time is not counted.
        ("2/2", "---+__+-----", "....EE......", (0, 1, 0), None, 5),
        # A stuck sensor: the two windows that overlap the event have no result.
        ("1/1", "----======----", "......E.......", (0, 1, 0), None, 5),
    ],
)
def test_windows(rule, signal, labels, wanted, delay, seconds):
    found = figures(level_model(rule), samples(signal, labels))
    assert counts(found) == wanted
    assert found.longest_delay == delay
    assert found.hours * 3600 == pytest.approx(seconds)


def test_windows_never_count_across_recordings_and_a_short_recording_loses_its_event():
    parts = [("-----+", "......"), ("+-----", "E....."), ("-+", ".E"), ("--+---", "..E...")]
    table = pd.concat([samples(*marks).assign(recording=index) for index, marks in enumerate(parts)])
    assert counts(figures(level_model("2/2"), table)) == (1, 3, 0)
    columns = trainer.predict(level_model("2/2"), table).columns
    assert columns["alarm"].tolist() == [0, 0, 0, 0, 0, 1]


def test_predict_names_the_states():
    columns = trainer.predict(row_model("1/1", refractory=4), rows("?-++-+?", ".......")).columns
    assert columns["alarm"].tolist() == [0, 0, 1, 0, 0, 0, 0]
    assert " ".join(columns["alarm_state"]) == "no_signal quiet raised on quiet held no_signal"


def test_the_interval_of_a_rate_is_garwoods():
    # Tables of the Poisson distribution give 0 to 3.689 for a count of 0, and 4.795 to 18.39 for 10.
    assert (poisson(0, 1).low, poisson(0, 1).high) == pytest.approx((0, 3.689), abs=0.001)
    assert (poisson(10, 2).low, poisson(10, 2).high) == pytest.approx((4.795 / 2, 18.39 / 2), abs=0.001)


def _subjects(results, labels):
    return pd.concat([rows(own, labels).assign(patient_id=index) for index, own in enumerate(results)])


def test_false_alarms_of_one_subject_widen_the_interval():
    def interval(alarms_of_each):
        table = _subjects([("+-" * alarms).ljust(80, "-") for alarms in alarms_of_each], "E" + "." * 79)
        return figures(row_model("1/1"), table, rate=1 / 45).metrics["false_alarms_per_hour"]

    even, gathered = interval([4] * 10), interval([31] + [1] * 9)
    assert even.value == gathered.value == pytest.approx(3)
    assert (gathered.low, even.high) == (0, pytest.approx(4.283, abs=0.001))
    assert gathered.high > 8


def test_events_that_are_missed_in_the_same_subjects_widen_the_interval():
    def width(results):
        found = figures(row_model("1/1"), _subjects(results, "E." * 20), rate=1).metrics["events_found"]
        assert found.value == 0.5
        return found.high - found.low

    # Half of 400 events is known to 1.96 * 0.5 / sqrt(400) either way,
    # and half of 20 subjects only to 2.09 * 0.5 / sqrt(19).
    assert width(["+---" * 10] * 20) == pytest.approx(2 * 0.049, abs=0.002)
    assert width(["+-" * 20, "--" * 20] * 10) == pytest.approx(2 * 0.24, abs=0.05)


def test_the_interval_of_the_delay_is_students():
    delays = [1, 2, 2, 3, 4, 4, 5, 7]
    table = _subjects([("-" * delay).ljust(8, "+") for delay in delays], "E" * 8)
    found = figures(row_model("1/1"), table, rate=1).metrics["delay"]
    assert (found.low, found.high) == pytest.approx(ttest_1samp(delays, 0).confidence_interval())
