"""predict and evaluate for signal models, on synthetic recordings whose windows are counted by hand."""

import base64
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from firmfit.trainer import Flag, evaluate, predict
from firmfit.trainer.errors import InputError
from level_models import recording, regression, three_classes, two_classes
from support import ROOT, clinic, firmfit

pytestmark = pytest.mark.usefixtures("empty_folder")


def _ward():
    """Each has 19 low windows, one without a label, and then 9 high ones.

    The model is right on Ann's, misses Bo's high ones, and calls all of Cy's high.
    """
    levels = {"ann": (500, 1500), "bo": (500, 800), "cy": (1200, 1500)}
    return pd.concat(
        recording((low, "low", 40), (high, "high", 20), subject=name, sex="m" if name == "bo" else "f")
        for name, (low, high) in levels.items()
    )


def test_predict_gives_a_row_per_window():
    level = [10, 20, 30, 40, 2000, 50, 60, 70, None, 7, 7, 7, 7, 5000, 8]
    first = pd.DataFrame({"recording": "a", "level": level, "note": [f"n{row}" for row in range(1, 16)]})
    pd.concat([first, first[:5].assign(recording="b")]).to_csv("new.csv", index=False)
    two_classes().save("m.json")
    run = firmfit("predict m.json new.csv --keep note --explain --integer")
    given = run.csv.astype(object).fillna("")
    assert list(given)[:7] == ["note", "recording", "end", "label", "score", "probability", "flags"]
    assert given[["note", "recording", "end", "label", "flags", "feature_level_highest"]].values.tolist() == [
        ["n4", "a", 4, "low", 0, 40],
        ["n6", "a", 6, "high", 0, 2000],
        ["n8", "a", 8, "high", 0, 2000],
        ["n13", "a", 13, "", Flag.MISSING, ""],
        ["n15", "a", 15, "high", Flag.OUT_OF_RANGE, 4095],
        ["n4", "b", 4, "low", 0, 40],
    ]
    assert (given.term_level_highest + given.bias).equals(given.score)
    assert "Missing samples, after which the windows start again: 1." in run.stderr
    assert "17% of the windows get no result, since a channel is stuck" in run.stderr
    assert firmfit("predict m.json new.csv --json").json["score"][:2] == [40 / 1024, 2000 / 1024]


def test_a_model_without_a_rate_says_that_it_cannot_check_one():
    model = two_classes()
    model = model.model_copy(update={"front_end": model.front_end.model_copy(update={"rate": None})})
    assert any(
        "at 25 Hz, which cannot be checked" in each for each in predict(model, _ward(), rate=25).warnings
    )
    assert not any("Hz" in each for each in predict(model, _ward()).warnings)


def test_what_holds_no_samples_is_refused_by_its_type():
    with pytest.raises(InputError, match="The data is a dict"):
        predict(two_classes(), {"level": [1, 2, 3, 4]})


def test_predict_names_the_subject_where_recordings_share_a_name():
    columns = predict(two_classes(), _ward().assign(recording=1)).columns
    assert list(columns)[:3] == ["subject", "recording", "end"]
    assert columns["subject"].tolist() == np.repeat(["ann", "bo", "cy"], 29).tolist()


def test_predict_takes_arrays_and_lists_of_files():
    model, samples = regression(), np.array([[8], [16], [24], [32], [80], [0]])
    assert predict(model, samples).columns["value"].tolist() == [4, 10]
    for name in "a.csv", "b.csv":
        pd.DataFrame(samples, columns=["level"]).to_csv(name, index=False)
    assert predict(model, ["a.csv", "b.csv"]).columns["recording"].tolist() == ["a.csv"] * 2 + ["b.csv"] * 2


def test_the_options_say_how_to_read_recordings():
    two_classes().save("m.json")
    samples = recording((500, "low", 12), part=np.repeat(["p", "q"], 6), clock=np.arange(12) / 10)
    samples.to_csv("new.csv", index=False)
    samples.assign(clock=samples.clock * 2).to_csv("slow.csv", index=False)
    assert firmfit("predict m.json new.csv --recording part --time clock").csv.end.tolist() == [4, 6, 4, 6]
    assert "10 Hz" in firmfit("predict m.json new.csv --rate 20", status=2).stderr
    assert "10 Hz" in firmfit("evaluate m.json slow.csv --time clock", status=2).stderr


def test_moved_features_are_named_in_words():
    model = two_classes()
    origin = model.origin.model_copy(update={"quantiles": {"level_highest": (400, 450, 500, 550, 600)}})
    model = model.model_copy(update={"origin": origin})
    assert predict(model, recording((520, "low", 60), (3000, "low", 10))).warnings == []
    [warning] = predict(model, recording((520, "low", 10), (3000, "low", 60))).warnings
    assert "moved since training (1 of 1): highest value of level." in warning


@pytest.mark.parametrize("option", ["--rate 5", "--time age", "--recording ward", "--group ward"])
def test_a_table_model_refuses_the_options_of_recordings(option):
    clinic(20).to_csv("new.csv", index=False)
    for command in ["predict"] if "group" in option else ["predict", "evaluate"]:
        run = firmfit(command, ROOT / "tests/saved/curves.json", "new.csv", option, status=2)
        assert f"{option.split()[0]} is for a model that takes recordings" in run.stderr


def test_a_table_model_loads_no_reader_of_recordings():
    clinic(40).to_csv("new.csv", index=False)
    program = """
import sys
from firmfit.host_tools.reports import evaluate_report
from firmfit.trainer import evaluate, predict
predict(sys.argv[1], "new.csv"), evaluate(sys.argv[1], "new.csv")
assert not {"numba", "firmfit.trainer.recordings"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program, ROOT / "tests/saved/curves.json"], check=True)


def test_evaluate_counts_labelled_windows_and_puts_the_worst_subject_first():
    ward = _ward()
    ward.loc[(ward.subject == "bo") & (ward.index < 2), "level"] = 1100  # one false positive
    ward.to_csv("new.csv", index=False)
    two_classes().save("m.json")
    found = firmfit("evaluate m.json new.csv --json").json
    assert (found["rows"], found["unlabelled"], found["warnings"]) == (84, 3, [])
    assert found["confusion"] == {
        "true_positives": 18, "false_positives": 20, "false_negatives": 9, "true_negatives": 37,
        "positives_without_result": 0, "negatives_without_result": 0,
    }  # fmt: skip
    assert (found["group"], found["intervals_over"]) == ("subject", {"kind": "subject", "count": 3})
    # Wilson's interval for 55 of 84 independent windows would start at 0.548.
    assert found["intervals"]["accuracy"][0] < 0.35
    # Cy has more wrong windows, but Bo the lower mean of sensitivity and specificity.
    assert list(found["subgroups"]) == ["bo", "cy", "ann"]
    assert found["subgroups"]["bo"]["metrics"]["specificity"] == 18 / 19
    assert found["plotted"] == {"recording": "cy", "subject": "cy"}
    assert found["features"] == {"level_highest": "highest value of level"}
    by_sex = firmfit("evaluate m.json new.csv --by sex --json").json["subgroups"]
    assert {name: each["metrics"]["accuracy"] for name, each in by_sex.items()} == {
        "f": 37 / 56,
        "m": 18 / 28,
    }
    with pytest.raises(InputError, match="--by takes one column"):
        evaluate("m.json", ward, by="sex,subject")


def test_stuck_and_clipped_windows_are_counted_and_never_right_by_default():
    samples = recording((500, "low", 20), (9000, "high", 20))
    samples.loc[:7, "level"] = 500
    found = evaluate(two_classes(), samples)
    assert (found.overall.rows, found.overall.no_result, found.signals.clipped) == (18, 3, 9)
    assert found.overall.metrics["specificity"].value == 6 / 9
    assert (found.signals.unit_kind, found.subjects, found.subgroups) == ("block", None, {})


def test_several_classes_of_arrays_agree_with_scikit_learn():
    levels = [500, 1500, 2500, 1400, 2600, 300]
    states = ["low", "mid", "high", "low", "high", "mid"]
    arrays = [recording((level, "", 12 + 2 * at)).level.to_numpy() for at, level in enumerate(levels)]
    found = evaluate(three_classes(), arrays, target=states)
    windows = np.arange(5, 11)
    truth = np.repeat(states, windows)
    calls = np.repeat(["low", "mid", "high", "mid", "high", "low"], windows)
    figures = {name: each.value for name, each in found.overall.metrics.items()}
    assert figures["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(truth, calls))
    assert figures["macro_f1"] == pytest.approx(metrics.f1_score(truth, calls, average="macro"))
    assert (found.signals.by, list(found.subgroups)[:2]) == ("recording", ["3", "5"])


def test_a_regression_is_worst_where_it_is_furthest_off(tmp_path):
    pairs = {"ann": (800, 101.5), "bo": (1600, 190.5), "cy": (2400, 303.5)}
    frames = [recording((level, value, 40), subject=name) for name, (level, value) in pairs.items()]
    pd.concat(frames).to_csv("new.csv", index=False)
    regression().save("m.json")
    found = firmfit("evaluate m.json new.csv --json --report r.html").json
    assert found["metrics"]["mae"] == pytest.approx((1.5 + 9.5 + 3.5) / 3)
    assert list(found["subgroups"]) == ["bo", "cy", "ann"]
    assert "By subject, highest MAE first" in (tmp_path / "r.html").read_text()


def test_the_timeline_is_an_outline_with_its_gaps():
    samples = recording((1234, "high", 64), (517, "low", 96))
    samples.loc[96:127, "level"] = None
    timeline = evaluate(two_classes(), samples).signals.timeline
    assert timeline.edges.tolist() == list(range(0, 161, 16))
    # From 516 to 1234 there are 36 levels of 20.
    [envelope] = timeline.envelopes
    np.testing.assert_array_equal(envelope.low, [1220] * 4 + [500, 500, np.nan, np.nan, 500, 500])
    np.testing.assert_array_equal(envelope.high, [1240] * 4 + [520, 520, np.nan, np.nan, 520, 520])
    labels, answers = timeline.labels, timeline.answers
    assert labels.shares(timeline.edges, labels.values == 1).tolist() == [1] * 4 + [0] * 6
    # The first window's first hop has no answer, and the window that ends at 66 is still high.
    assert answers.shares(timeline.edges, answers.values == 1).tolist() == [7 / 8, 1, 1, 1, 1 / 8] + [0] * 5


def test_the_page_does_not_grow_with_a_recording(tmp_path):
    two_classes().save("m.json")
    level = np.random.default_rng(0).integers(1100, 2000, 100_000)
    pd.DataFrame({"level": level, "state": "high", "recording": "<b>night"}).to_parquet("new.parquet")
    firmfit("evaluate m.json new.parquet --report r.html")
    page = (tmp_path / "r.html").read_text()
    assert "level_highest (highest value of level)" in page
    assert "<b>" not in page
    [image] = re.findall(r'base64,([^"]+)" alt="Recording &#34;&lt;b&gt;night', page)
    drawing = base64.b64decode(image).decode()
    assert ">minutes<" in drawing
    assert drawing.count("\nL ") < 4_000


def test_a_declared_word_is_a_gap_among_many_amounts():
    model = regression()
    quantity = model.head.quantity.model_copy(update={"missing": ("unknown",)})
    model = model.model_copy(update={"head": model.head.model_copy(update={"quantity": quantity})})
    samples = recording((800, 0, 400)).assign(state=["unknown"] * 4 + np.linspace(90, 110, 396).tolist())
    assert evaluate(model, samples).unlabelled == 2
