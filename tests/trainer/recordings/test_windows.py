"""Windows and their labels in one long table, worked by hand. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer.errors import InputError
from firmfit.trainer.recordings.folds import folds
from firmfit.trainer.recordings.loading import load_recordings
from studies import truths


def noise(rows, seed=0):
    return np.random.default_rng(seed).integers(-100, 100, rows)


def table(labels, **columns):
    """A character per sample, with a space for no label."""
    cells = [None if label == " " else label for label in labels]
    return pd.DataFrame({"x": noise(len(cells)), "y": cells, **columns})


def test_a_window_takes_the_label_that_covers_it():
    study = load_recordings(table("aaaaaabbbb  cccccc"), "y", window=4, hop=2)
    assert study.end.tolist() == [4, 6, 8, 10, 12, 14, 16, 18]
    assert truths(study) == [0, 0, None, 1, None, None, 2, 2]
    assert study.task.sizes == (2, 1, 2)
    assert study.stretches_of(0) == [(0, 6, 0), (6, 10, 1), (12, 18, 2)]


def test_a_window_that_holds_a_whole_positive_stretch_is_positive():
    study = load_recordings(table("00000110000000111111"), "y", window=4, hop=2)
    assert truths(study) == [False, None, True, None, False, False, None, True, True]


def test_a_window_over_two_negative_labels_is_negative():
    study = load_recordings(table("aabbffffaacc"), "y", window=4, positive="f", negative="a,b")
    assert truths(study) == [False, True, None]


def test_a_window_takes_the_mean_of_its_values():
    data = pd.DataFrame({"x": noise(12), "y": [1, 2, 3, 4.5, 0.1, 0.1, 0.1, 0.1, 5, np.nan, 5, 5]})
    assert truths(load_recordings(data, "y", window=4)) == [2.625, 0.1, None]


def test_a_target_of_many_values_is_regression():
    values = np.random.default_rng(0).normal(70, 10, 4000)
    study = load_recordings(pd.DataFrame({"x": noise(4000), "y": values}), "y", window=40)
    assert study.task.name == "regression"
    assert study.truth == pytest.approx(values.reshape(-1, 40).mean(axis=1))


def test_a_class_that_covers_no_window_is_left_out():
    study = load_recordings(table("aaaabb  ccccdddd"), "y", window=4)
    assert study.task.classes.names == ("a", "c", "d")
    assert truths(study) == [0, None, 1, 2]
    assert study.stretches_of(0) == [(0, 4, 0), (8, 12, 1), (12, 16, 2)]
    assert any('wholly within them: "b"' in note for note in study.notes)


def test_a_missing_sample_restarts_the_windows():
    data = table("0" * 10 + "1" * 6).astype({"x": float})
    data.loc[5, "x"] = np.nan
    study = load_recordings(data, "y", window=4, hop=2)
    assert study.end.tolist() == [4, 10, 12, 14, 16]
    assert [(first, run[:, 0].tolist()) for first, run in study.runs_of(0)] == [
        (0, data.x[:5].tolist()),
        (6, data.x[6:].tolist()),
    ]


@pytest.mark.parametrize(
    "order",
    [range(18), np.arange(18).reshape(3, 6).T.ravel(), np.r_[:3, 6:18, 3:6]],
    ids=["one after another", "taking turns", "the first resumes at the end"],
)
def test_windows_never_cross_recordings_or_subjects(order):
    data = table("0" * 12 + "1" * 6, subject=["A"] * 12 + ["B"] * 6, recording=[1] * 6 + [2] * 12)
    study = load_recordings(data.iloc[list(order)], "y", window=4)
    assert [(each.subject, each.name, each.samples) for each in study.recordings] == [
        ("A", "1", 6),
        ("A", "2", 6),
        ("B", "2", 6),
    ]
    assert study.columns == {"group": "subject", "recording": "recording"}
    assert (study.recording.tolist(), study.end.tolist()) == ([0, 1, 2], [4, 4, 4])
    [runs] = study.map(lambda runs, windows: runs)
    assert np.concatenate(runs)[:, 0].tolist() == data.x.tolist()


def test_batches_cover_the_windows_in_order():
    samples = np.random.default_rng(0).integers(-99, 99, (30, 10_000, 2))
    study = load_recordings(samples, np.arange(30) % 2, window=1000, group=np.arange(30) // 3)
    done = study.map(lambda runs, windows: (windows, np.stack(runs)))
    assert [windows for windows, _ in done] == [slice(0, 140), slice(140, 280), slice(280, 300)]
    assert np.array_equal(np.concatenate([runs for _, runs in done]), samples)
    assert np.array_equal(study.runs_of(17)[0][1], samples[17])
    assert study.units.tolist() == np.repeat(np.arange(10), 30).tolist()


def test_arrays_take_labels_per_sample_or_per_recording():
    first, second = noise(8), noise(4, 1)
    for data, target in (
        ([first, second], ["no", "yes"]),
        ([first, second], [["no"] * 8, ["yes"] * 4]),
        (np.r_[first, second], pd.Series(["no"] * 8 + ["yes"] * 4, index=range(5, 17))),
    ):
        study = load_recordings(data, target, window=4, channels="ecg")
        assert (truths(study), study.channels[0].name) == ([False, False, True], "ecg")
    with pytest.raises(InputError, match=r"per sample \(12\) or per recording \(2\)"):
        load_recordings([first, second], [0, 1, 0], window=4)


@pytest.mark.parametrize(
    ("window", "hop", "rate", "expected"),
    [("2.56s", "1280ms", 50, (128, 64)), ("128", None, None, (128, 128)), ("2s", "0.5s", 125, (248, 62))],
)
def test_lengths(window, hop, rate, expected):
    study = load_recordings(table("0" * 300 + "1" * 300), "y", window=window, hop=hop, rate=rate)
    assert (study.window, study.hop) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 100}, "longer than every recording: the longest has 12"),
        ({"window": 8}, "no window has a label"),
        ({"window": 6, "hop": 4}, "whole number of hops.*--hop 3"),
        ({"window": 130, "hop": 2}, "at most 64"),
        ({"window": 1}, "2 to 32,768"),
        ({"window": "2s"}, "needs a rate"),
        ({"window": 2.5}, "number of samples"),
        ({"window": 4, "rate": 0}, "--rate"),
        ({"window": 4, "channels": "z"}, 'channel "z" is missing'),
        ({"window": 4, "channels": "y"}, "cannot be a channel"),
        ({"window": 4, "drop": "z"}, 'no column "z"'),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        load_recordings(table("000000111111"), "y", **options)


def test_folds_are_fair_when_each_subject_has_one_class():
    labels = np.array([1] * 4 + [0] * 12)
    study = load_recordings(noise((16, 40, 1)), labels, group=np.arange(16), window=8, hop=4)
    split = folds(study)
    assert (study.unit_kind, split.count) == ("subject", 4)
    for fold in range(4):
        tested, fitted = split.tested([fold]), split.training([fold])
        assert (len(tested), study.truth[tested].sum(), len(fitted)) == (36, 9, 108)
        assert not set(study.units[tested]) & set(study.units[fitted])


def test_blocks_of_time_have_gaps():
    study = load_recordings(table("0" * 3000 + "1" * 3000), "y", window=16, hop=4)
    split, ends = folds(study), study.end[study.labelled]
    assert (study.unit_kind, split.count) == ("block", 5)
    for left_out in [0], [4], [1, 3]:
        tested, fitted = split.tested(left_out), split.training(left_out)
        assert np.abs(ends[tested, np.newaxis] - ends[fitted]).min() == 32
        assert 0.4 < study.truth[tested].mean() < 0.6
        assert len(tested) + len(fitted) > 0.9 * len(ends)
