"""stream, verify and connect with an alarm, on synthetic data whose states are worked by hand."""

import io
import re

import pandas as pd
import pytest
from rich.console import Console

from alarm_models import with_alarm
from firmfit.codegen.header import header
from firmfit.host_tools import connect, stream
from firmfit.host_tools.reports import stream_report
from firmfit.host_tools.reports.stream_report import record_display
from firmfit.trainer import from_coefficients
from firmfit.trainer.signals.alarm import AlarmState
from level_models import recording, two_classes
from mutants import planted
from support import firmfit

# Two of three. A pulse above 100 is positive. The beds take turns, and bed a has a gap before its last two rows.
ROWS = pd.DataFrame(
    [
        ("a", 0, 150, "quiet"),
        ("b", 0, None, "no_signal"),
        ("a", 1, 150, "raised"),
        ("b", 1, 150, "quiet"),
        ("a", 2, 60, "on"),
        ("b", 2, None, "no_signal"),
        ("a", 3, 150, "on"),
        ("b", 3, 150, "raised"),
        ("a", 60, 150, "quiet"),
        ("a", 61, 150, "raised"),
    ],
    columns=["bed", "seconds", "pulse", "state"],
)
READING = "--recording bed --time seconds"


@pytest.fixture
def pulse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain = from_coefficients(pd.DataFrame({"pulse": [40, 200]}), {"pulse": 0.1}, -10.05, name="pulse")
    model = with_alarm(plain, 2, 3)
    model.save("pulse.json")
    ROWS.to_csv("rows.csv", index=False)
    return model


def test_stream_writes_the_columns_that_predict_does(pulse):
    summary = firmfit(
        f"stream pulse.json rows.csv {READING} --rate 1000 --board native --log log.csv --json"
    ).json
    assert (summary["alarms"], summary["no_signal"], summary["mismatches"]) == (3, 2, 0)
    logged = pd.read_csv("log.csv").sort_values("row", ignore_index=True)
    assert logged.alarm_state.tolist() == ROWS.state.tolist()
    predicted = firmfit(f"predict pulse.json rows.csv {READING}").csv
    pd.testing.assert_frame_equal(logged[["alarm", "alarm_state"]], predicted[["alarm", "alarm_state"]])


def test_stream_fails_on_a_wrong_state(pulse, tmp_path):
    (tmp_path / "pulse.h").write_text(planted(header(pulse), "missing > (PULSE", "missing >= (PULSE"))
    run = firmfit(
        f"stream pulse.json rows.csv {READING} --rate 1000 --board native --header pulse.h", status=1
    )
    assert "alarm=0 alarm_state=no_signal python=DIFFERS" in run.stdout


def test_verify_and_connect_follow_the_rows_of_a_table(pulse):
    found = firmfit(f"verify pulse.json rows.csv {READING} --board native --json").json
    assert (found["alarm_states_in_data"], found["alarms_in_data"], found["alarm_mismatches"]) == (10, 3, 0)
    with connect(pulse, board="native") as device:
        states = device.alarm_states(ROWS, recording="bed", time="seconds")
    assert [AlarmState(state).name.lower() for state in states] == ROWS.state.tolist()


def test_a_terminal_keeps_each_alarm_of_a_signal_model_in_view(monkeypatch):
    model = with_alarm(two_classes(), 2, 2)
    samples = recording((500, "low", 4), (2000, "high", 4), (500, "low", 12))
    samples.loc[12:15, "level"] = 7  # stuck
    wanted = ["quiet", "quiet", "raised", "on", "quiet", "quiet", "no_signal", "no_signal", "quiet"]
    out = Console(file=io.StringIO(), force_terminal=True, width=200)
    monkeypatch.setattr(stream_report, "console", lambda _: out)
    records = []
    summary = stream(model, samples, rate=1e6, board="native", on_record=records.append)
    with record_display(model, stderr=False) as show:
        for record in records:
            show(record)
    assert (summary.passed, summary.alarms, summary.no_signal) == (True, 1, 2)
    news = re.findall(r"(ALARM at|No signal from|Signal again from) .*?end (\d+)", out.file.getvalue())
    assert news == [("ALARM at", "8"), ("No signal from", "16"), ("Signal again from", "20")]
    with connect(model, board="native") as device:
        assert [AlarmState(state).name.lower() for state in device.alarm_states(samples)] == wanted
