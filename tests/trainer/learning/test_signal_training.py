"""Learning a front end, on synthetic signals in which it is known what tells the labels apart."""

import numpy as np
import pandas as pd
import pytest

from firmfit.codegen.interface import interface_of
from firmfit.host_tools import Budget, verify
from firmfit.trainer import Model, load_recordings, train
from firmfit.trainer.errors import InputError
from support import firmfit, need_board

RATE, WINDOW = 50, 50
QUICK = {"method": "additive", "top": 3}


def _recordings(
    seed=0, subjects=8, bouts=6, label=lambda hertz, subject, random: "slow" if hertz < 4 else "fast"
):
    """Only the frequency of `wave` goes with the label. Each subject has an offset and a strength of their own."""
    random, time, parts = np.random.default_rng(seed), np.arange(4 * WINDOW) / RATE, []
    for subject in range(subjects):
        offset, strength = random.uniform(-500, 500), random.uniform(50, 400)
        for bout in range(bouts):
            hertz = random.uniform(1, 3) if bout % 2 else random.uniform(5, 9)
            wave = offset + strength * np.sin(2 * np.pi * hertz * time) + random.normal(0, 4, len(time))
            columns = {"wave": wave.round(), "hiss": random.normal(offset, 90, len(time)).round()}
            parts.append(
                pd.DataFrame(
                    {"subject": subject, "bout": bout, **columns, "y": label(hertz, subject, random)}
                )
            )
    return pd.concat(parts, ignore_index=True)


def _study(table, **options):
    options = {"window": WINDOW, "rate": RATE, "group": "subject", "recording": "bout"} | options
    if table.y.nunique() == 2:
        options["positive"] = "fast"
    return load_recordings(table, "y", **options)


def _on_new_subjects(model, **options):
    study = _study(_recordings(seed=1, **options), like=model)
    results = model.window_results(study.windows(model.front_end), integer=True)
    return study.task.metrics(study.truth, model.margins(results))


@pytest.fixture(scope="module")
def trained():
    return train(_study(_recordings()), method="additive")


def test_it_finds_the_frequency_and_leaves_the_idle_channel_off(trained, tmp_path):
    assert trained.metrics["accuracy"] > 0.95
    assert trained.unneeded_channels == ["hiss"]
    assert [channel.name for channel in trained.model.front_end.channels] == ["wave"]
    assert _on_new_subjects(trained.model)["accuracy"] > 0.95
    assert [size.features for size in trained.sizes][:3] == [1, 2, 3]
    trained.model.save(tmp_path / "m.json")
    assert Model.load(tmp_path / "m.json").fingerprint == trained.model.fingerprint


def test_too_few_instructions_for_every_sample_give_a_stride_that_still_shows_the_frequency():
    """To load a sample, check it and loop takes five instructions, so 50 samples and a result exceed 500."""
    need_board("microbit")
    budget = Budget(max_instructions=500)
    training = train(_study(_recordings(subjects=4)), method="additive", admit=budget.admit)
    assert training.model.front_end.stride > 1
    assert budget.cost_of(training.model).instructions_max <= 500
    assert _on_new_subjects(training.model)["accuracy"] > 0.9
    assert verify(training.model, _recordings(seed=1, subjects=1)).passed


def test_a_stride_may_be_given_and_is_reported(tmp_path):
    data, model = tmp_path / "waves.csv", tmp_path / "waves.json"
    _recordings(subjects=3).to_csv(data, index=False)
    options = "--target y --positive fast --rate 50 --window 1s --group subject --method additive --top 2"
    assert "It reads one sample in 2" in firmfit("train", data, options, "--stride 2 -o", model).stdout
    assert Model.load(model).front_end.stride == 2
    with pytest.raises(InputError, match=r"--stride is 8\. .* a hop of 5, it may be 1, 2, 4\."):
        train(_study(_recordings(subjects=3), hop=5), stride=8)


def test_a_stride_leaves_out_a_quiet_channel_that_it_would_take_for_stuck():
    table = _recordings(subjects=3)
    # It tells the labels apart by itself, and changes only in each window's first sample.
    table["posture"] = 10 * (table.y == "fast") + (table.index % WINDOW == 0)
    training = train(_study(table), stride=2, **QUICK)
    assert "posture" in training.unneeded_channels
    assert training.metrics["no_result"] == 0
    with pytest.raises(InputError, match="Give a shorter stride"):
        train(_study(table, channels="posture"), stride=2, **QUICK)


def test_a_value_can_follow():
    options = {"label": lambda hertz, subject, random: round(hertz, 2)}
    training = train(_study(_recordings(**options)), **QUICK)
    assert training.metrics["r2"] > 0.95
    assert _on_new_subjects(training.model, **options)["mae"] < 0.4


@pytest.mark.parametrize("method", ["trees", "network", "owod-fitted"])
def test_any_scorer_can_follow(method):
    model = train(_study(_recordings(subjects=4)), method=method, top=3).model
    assert model.origin.method == method
    assert _on_new_subjects(model)["accuracy"] > 0.9


@pytest.mark.parametrize(
    "label",
    [
        lambda hertz, subject, random: random.choice(list("abc")),
        lambda hertz, subject, random: "abc"[subject % 3],
    ],
    ids=["shuffled", "only the subject"],
)
def test_labels_that_say_nothing_give_chance(label):
    training = train(_study(_recordings(subjects=45, bouts=2, label=label)), method="additive", top=8)
    assert training.metrics["balanced_accuracy"] < 1 / 3 + 0.12
    assert training.intervals["balanced_accuracy"][0] < 1 / 3


def test_two_subjects_with_a_label_each_get_no_figures():
    table = _recordings(subjects=2, label=lambda hertz, subject, random: ["slow", "fast"][subject])
    training = train(_study(table), **QUICK)
    assert training.metrics == {}
    assert any("tell them apart" in warning for warning in training.model.origin.warnings)


def test_one_recording_is_tested_in_blocks_of_time_and_says_so():
    table = _recordings(subjects=1, bouts=30).drop(columns=["subject", "bout"])
    training = train(_study(table, group=None, recording=None, hop=25), **QUICK)
    assert training.metrics["accuracy"] > 0.9
    assert any("blocks of time" in warning for warning in training.model.origin.warnings)


def test_a_study_too_small_for_folds_says_only_that():
    table = _recordings(subjects=1, bouts=2).drop(columns=["subject", "bout"])[3 * WINDOW : 5 * WINDOW]
    training = train(_study(table, group=None, recording=None), **QUICK)
    [warning] = training.model.origin.warnings
    assert "its accuracy is unknown" in warning


def test_like_keeps_the_interface_while_the_features_change(trained):
    again = train(_study(_recordings(seed=2), like=trained.model), method="additive", top=5).model
    assert interface_of(again).id == interface_of(trained.model).id
    assert again.front_end.features != trained.model.front_end.features


def test_like_answers_for_a_class_in_which_a_channel_is_now_still(trained):
    table = _recordings(seed=2)
    table.loc[table.y == "slow", "wave"] = 7
    again = train(_study(table, like=trained.model), **QUICK)
    assert again.metrics["accuracy"] > 0.95
    assert interface_of(again.model).id == interface_of(trained.model).id


def test_windows_that_are_all_alike_are_refused():
    table = _recordings(subjects=3).assign(wave=7)
    with pytest.raises(InputError, match="nothing to learn"):
        train(_study(table, channels="wave"), **QUICK)


def test_compare_sets_it_beside_statistics_which_cannot_see_a_frequency(tmp_path):
    need_board("microbit")
    data, report = tmp_path / "waves.csv", tmp_path / "compare.html"
    _recordings(subjects=6).to_csv(data, index=False)
    reading = "--target y --positive fast --rate 50 --window 1s --group subject --recording bout"
    refused = firmfit("compare", data, reading, "--board native", status=2).stderr
    assert refused.startswith("Error: Sizes are measured")  # before any progress
    found = firmfit("compare", data, reading, "--holdout 0.2 --json --report", report).json
    by_name = {contender["name"]: contender for contender in found["models"]}
    assert found["held_out_rows"] == 6 * 4  # one subject
    assert by_name["auto"]["held_out"]["accuracy"] > 0.9
    assert by_name["auto"]["metrics"]["auc"] > 0.95 > by_name["statistics, random forest"]["metrics"]["auc"]
    assert by_name["auto"]["flash_bytes"] > 0
    assert "24 held-out windows" in report.read_text("utf-8")
