"""A folder of files as a phone writes them: named after their labels, and with uneven time stamps."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from firmfit import trainer
from firmfit.trainer.errors import InputError
from firmfit.trainer.recordings.folders import folder_manifest
from support import firmfit


@pytest.fixture
def write(empty_folder):
    def write(name, table=None):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        (pd.DataFrame({"x": [1, 2]}) if table is None else table).to_csv(name, index=False)

    return write


def listed(path):
    table = folder_manifest(path)
    return list(zip(*map(table.text, table.names), strict=True))


def test_a_folder_lists_its_recordings_but_nothing_hidden(write):
    for name in "d/b.CSV", "d/night/a.hea", "d/night/a.dat", "d/._b.csv", "d/README.md":
        write(name)
    assert listed("d") == [("d/b.CSV",), ("d/night/a.hea",)]


@pytest.mark.parametrize(
    ("pattern", "files", "fields"),
    [
        (
            "d/{activity}_{subject}.csv",
            ["d/sit_ann.csv", "d/walk_up_ann.csv"],
            [("sit", "ann"), ("walk_up", "ann")],
        ),
        (
            "d/{activity}_{subject}.csv",
            ["d/sit_ann.csv", "d/sit_ann_b.csv"],
            [("sit", "ann"), ("sit", "ann_b")],
        ),
        ("./d [1]/{subject}/{activity}-*-*.txt", ["d [1]/007/run-2024-05.txt"], [("007", "run")]),
    ],
)
def test_names_in_braces_become_columns(write, pattern, files, fields):
    for file in files:
        write(file)
    assert listed(pattern) == [(file, *own) for file, own in zip(files, fields, strict=True)]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("d/{activity}_{subject}.csv", 'activity "a" and subject "b_c", or activity "a_b" and subject "c"'),
        ("d/{subject}.edf", "No file matches"),
        ("d/{subject}_{subject}.csv", "must differ"),
        ("empty", "has no recordings"),
    ],
)
def test_what_is_unclear_is_refused(write, path, cause):
    write("d/a_b_c.csv")
    Path("empty").mkdir()
    with pytest.raises(InputError, match=cause):
        folder_manifest(path)


def resampled(stamps, **columns):
    table = pd.DataFrame({"time_ms": stamps, "x": np.arange(len(stamps)) % 7 * 10 + 1, **columns})
    return trainer.load_recordings(table, "label", window=2, resample=50, channels=["x"])


def test_each_new_sample_is_the_nearest_old_one():
    # The ticks are at 0, 20, 40, 60, 80 and 100, and after the gap at 500, 520 and 540.
    study = resampled([0, 8, 19, 33, 44, 75, 98, 503, 512, 521, 541], label=[0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0])
    runs = [(place, fields[:, 0].tolist()) for place, fields in study.runs_of(0)]
    assert runs == [(0, [1, 21, 41, 51, 51, 61]), (25, [1, 21, 31])]
    assert study.stretches_of(0) == [(0, 2, False), (2, 6, True), (25, 28, False)]


def test_samples_that_share_a_stamp_are_spread_out():
    study = resampled(np.arange(40) // 8 * 160, label=np.arange(40) // 20)
    [(_, fields)] = study.runs_of(0)
    assert fields[:, 0].tolist() == (np.arange(40) % 7 * 10 + 1).tolist()


def test_a_recording_that_is_too_slow_is_not_blown_up():
    with pytest.raises(InputError, match="at 10 Hz, which is too slow to be resampled to 50 Hz"):
        resampled(np.arange(40) * 100, label=np.arange(40) // 20)


def test_samples_without_a_time_do_not_pass_for_resampled():
    table = pd.DataFrame({"tijd": np.arange(40) / 100, "x": np.arange(40) % 7, "label": np.arange(40) // 20})
    load = partial(trainer.load_recordings, table, "label", window=2, resample=50, channels=["x"])
    with pytest.raises(InputError, match="no column looks like a time"):
        load()
    assert len(load(time="tijd").end) == 10


def test_phones_at_their_own_rates_train_one_model(write):
    random = np.random.default_rng(0)

    def record(name, rate, hertz):
        seconds = np.cumsum(random.uniform(0.6, 1.4, 12 * rate)) / rate
        wave = np.sin(2 * np.pi * hertz * seconds) + random.normal(0, 0.05, len(seconds))
        write(name, pd.DataFrame({"Time (s)": seconds, "Acceleration x (m/s^2)": wave.round(3)}))

    # Counted in samples, ann's walk is as quick as cy's run.
    for subject, rate in ("ann", 46), ("bo", 54), ("cy", 92):
        record(f"phone/walk_{subject}.csv", rate, 2)
        record(f"phone/run_{subject}.csv", rate, 4)
    train = "--target activity --positive run --window 2s --method additive --top 1 -o m.json"
    assert "phone/{activity}_{subject}.csv" in firmfit("train phone", train, status=2).stderr
    assert "--resample HZ" in firmfit("train phone/{activity}_{subject}.csv", train, status=2).stderr
    report = firmfit("train phone/{activity}_{subject}.csv", train, "--resample 50 --json").json
    assert (report["rate"], report["folds_keep_apart"], report["metrics"]["auc"]) == (50, "subjects", 1)

    record("new/run_di.csv", 200, 4)
    assert set(firmfit("predict m.json new").csv.label) == {"run"}
    assert "also an input" in firmfit("predict m.json new -o new/run_di.csv", status=2).stderr


@pytest.mark.parametrize("empty", ["d/ann/A.csv", "d/bo/B.csv"])
def test_a_file_that_cannot_be_read_is_named_by_its_path(write, empty):
    write("d/ann/Accelerometer.csv")
    write(empty)
    Path(empty).write_text("")
    with pytest.raises(InputError, match=f"^{empty} is empty.*leaves it out"):
        trainer.load_recordings("d/{label}/*.csv", "label", window=2, channels=["x"])


def test_a_file_that_lacks_a_channel_tells_those_that_it_has(write):
    write("d/a.csv", pd.DataFrame({"p": [1, 3, 2], "q": [4, 2, 5], "r": [7, 1, 3]}))
    write("d/b.csv", pd.DataFrame({"p": [1, 3, 2], "r": [7, 1, 3]}))
    with pytest.raises(InputError, match='as in --channels "p,r"'):
        trainer.load_recordings("d/{label}.csv", "label", window=2)


@pytest.mark.parametrize(
    ("means", "motions", "is_refused"),
    [
        ([9.81, 9.81, 1], [0.1, 4, 0.3], True),
        ([9.81, 9.81, 9.81], [0.1, 4, 1], False),
        ([0, 0, 0], [0.65, 6.4, 6.4], False),  # a stroll and runs without gravity, of sizes 1 and 9.8
        ([1, 4, 9.81], [0.1, 0.1, 0.1], False),  # positions
    ],
)
def test_phones_that_write_different_units_are_refused(write, means, motions, is_refused):
    random = np.random.default_rng(0)
    for name, mean, motion in zip(["a_ann", "b_bo", "a_cy"], means, motions, strict=True):
        write(f"d/{name}.csv", pd.DataFrame(random.normal([0, mean, 0], motion, (200, 3)), columns=[*"zyx"]))
    load = partial(trainer.load_recordings, "d/{label}_{subject}.csv", "label", window=20, positive="a")
    if is_refused:
        with pytest.raises(InputError, match=r'in g in "d/a_cy.csv"') as refusal:
            load()
        assert 'in m/s^2 in "d/a_ann.csv"' in str(refusal.value)
    else:
        assert len(load().end) == 30
