"""Manifests, and EDF and WFDB files: synthetic ones, and the public ones of FIRMFIT_DATA."""

import os
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import edfio
import joblib
import numpy as np
import pandas as pd
import pytest
import wfdb

from firmfit.trainer.errors import InputError
from firmfit.trainer.recordings.loading import load_recordings
from firmfit.trainer.recordings.protecting import protected
from firmfit.trainer.support.notices import ReadingWarning
from firmfit.trainer.training import train
from studies import truths

pytestmark = pytest.mark.usefixtures("empty_folder")

COUNTS = np.random.default_rng(0).integers(-500, 500, 100)


def write_edf(path, annotations=(), rate=10, unit="uV"):
    """Ten seconds at the default rate, with a slower second signal."""
    whole = (-32768, 32767)
    signals = [
        edfio.EdfSignal(COUNTS * 1.0, rate, label="ecg", physical_dimension=unit, physical_range=whole),
        edfio.EdfSignal(np.arange(10.0) // 5, rate / 10, label="stage", physical_range=whole),
    ]
    edfio.Edf(signals, annotations=[edfio.EdfAnnotation(*each) for each in annotations]).write(path)
    return path


def write_wfdb(name, notes, values=COUNTS / 100):
    wfdb.write_signals(
        name, values[:, np.newaxis], fs=10, kind="physical", formats=["16"], channel_names=["ecg"], units=["mV"],
        adc_gain=[100], baseline=[0],
    )  # fmt: skip
    symbols = ["+" if note else "N" for note in notes.values()]
    found = wfdb.Annotation(name, "atr", np.array(list(notes)), symbols, aux_note=list(notes.values()))
    wfdb.write_annotations(f"{name}.atr", found)
    return name


def write_text(name, text):
    Path(name).write_text(text)
    return name


def write_manifest(**columns):
    pd.DataFrame(columns).to_csv("study.csv", index=False)
    return Path("study.csv").absolute()


def test_a_manifest_of_mixed_formats(monkeypatch):
    Path("in").mkdir()
    frame = pd.DataFrame({"time": np.arange(100) / 10, "ecg": COUNTS})
    frame.to_csv("in/a.csv", index=False)
    frame[:60].to_parquet("b.parquet")
    files = ["in\\a.csv", "b.parquet", write_edf("c.edf")]
    manifest = write_manifest(file=files, patient=["P1", "P2", "P3"], ill=["no", "yes", "no"])
    monkeypatch.chdir("in")
    study = load_recordings(manifest, "ill", window="5s")
    assert [(each.name, each.subject) for each in study.recordings] == list(
        zip(files, ["P1", "P2", "P3"], strict=True)
    )
    assert (study.rate, study.unit_kind, truths(study)) == (10, "subject", [False, False, True, False, False])
    assert study.runs_of(2)[0][1][:, 0].tolist() == COUNTS.tolist()
    frame[:70].to_parquet("../b.parquet")
    assert load_recordings(manifest, "ill", window="5s").digest != study.digest
    with pytest.raises(InputError, match=r"b\.parquet changed"):
        study.map(lambda runs, windows: None)


def test_labels_and_subjects_inside_the_files():
    for name in "abc":
        pd.DataFrame({"subject": name, "ecg": COUNTS, "y": [0] * 50 + [1] * 50}).to_csv(
            f"{name}.csv", index=False
        )
    study = load_recordings(write_manifest(file=["a.csv", "b.csv", "c.csv"]), "y", window=50)
    assert (truths(study), study.units.tolist(), study.unit_kind) == (
        [False, True] * 3,
        [0, 0, 1, 1, 2, 2],
        "subject",
    )


def test_a_column_named_like_the_manifests_target():
    for name in "ab":
        pd.DataFrame({"x": COUNTS, "y": -COUNTS}).to_csv(f"{name}.csv", index=False)
    manifest = write_manifest(Path=["a.csv", "b.csv"], y=[0, 1])
    assert list(load_recordings(manifest, "y", window=50).left_out) == ["y"]
    study = load_recordings(manifest, "y", window=50, channels="x,y")
    assert (len(study.channels), truths(study)) == (2, [False, False, True, True])


def test_edf_annotations_may_overlap():
    path = write_edf("a.edf", [(0, 4, "wake"), (3, 3, "doze"), (6, 2, "deep"), (9, None, "cough")])
    study = load_recordings(path, "annotations", window="1s")
    assert study.task.classes.names == ("deep", "doze", "wake")
    assert truths(study) == [2, 2, 2, None, 1, 1, 0, 0, None, None]
    assert (study.channels[0].unit, study.left_out) == ("uV", {"stage": "at 1 Hz, not 10"})
    study = load_recordings(path, "Events", window="1s", positive="doze")
    assert truths(study) == [False] * 3 + [True] * 3 + [False] * 2 + [None] * 2
    study = load_recordings(path, "Events", window="1s", positive="doze", negative="unannotated")
    assert truths(study) == [None] * 3 + [True] * 3 + [None] * 2 + [False] * 2


def test_the_time_between_lone_events_is_negative():
    manifest = write_manifest(file=[write_edf("a.edf", [(2.5, 1, "seizure")]), write_edf("b.edf")])
    study = load_recordings(manifest, "annotations", window="2s", positive="seizure")
    assert truths(study) == [False, True] + [False] * 8


def test_a_slower_signal_may_hold_the_labels():
    assert truths(load_recordings(write_edf("a.edf"), "stage", window=25)) == [False, False, True, True]


def test_gaps_in_edf_plus_d():
    path = Path(write_edf("a.edf", [(0, 5, "no"), (8, 4, "yes")]))
    content = path.read_bytes().replace(b"EDF+C", b"EDF+D")
    # The last five data records start two seconds later. A longer stamp takes the padding's room.
    for second in range(9, 4, -1):
        old, new = (b"+%d\x14\x14\x00" % stamp for stamp in (second, second + 2))
        start = content.rindex(old) if second == 9 else content.index(old)
        end = content.index(b"\x00\x00", start) + 1
        record = content[start:end].replace(old, new)
        content = content[:start] + record + content[start + len(record) :]
    path.write_bytes(content)
    study = load_recordings(path, "annotations", window=20)
    assert (study.end.tolist(), truths(study)) == ([20, 40, 90, 110], [False, False, None, True])
    assert study.stretches_of(0) == [(0, 50, False), (80, 120, True)]


def test_bdf_keeps_24_bits():
    whole = (-(2**23), 2**23 - 1)
    signal = edfio.BdfSignal(COUNTS * 10_000.0, 10, label="eeg", physical_range=whole)
    annotations = [edfio.EdfAnnotation(0, 5, "no"), edfio.EdfAnnotation(5, 5, "yes")]
    edfio.Bdf([signal], annotations=annotations).write("a.bdf")
    study = load_recordings("a.bdf", "labels", window=50)
    assert study.runs_of(0)[0][1][:, 0].tolist() == (COUNTS * 10_000).tolist()


@pytest.mark.parametrize(
    ("file", "target", "positive"),
    [("r", "rhythm", "AFIB"), ("r.hea", "atr", "(AFIB"), ("r.dat", "annotations", "afib")],
)
def test_wfdb_rhythms_last_until_the_next(file, target, positive):
    values = COUNTS / 100
    values[65] = np.nan
    write_wfdb("r", {5: "(N", 12: "", 40: "(AFIB"}, values)
    study = load_recordings(file, target, window=20, positive=positive)
    assert (study.end.tolist(), truths(study)) == ([20, 40, 60, 86], [None, False, True, True])
    assert study.runs_of(0)[0][1][:, 0].tolist() == COUNTS[:65].tolist()


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (lambda: write_edf("b.edf", rate=20), r"b\.edf is at 20 Hz, but a\.edf is at 10 Hz"),
        (lambda: write_edf("b.edf", unit="mV"), r'"uV" in a\.edf, but in "mV" in b\.edf'),
        (lambda: "b.edf", r'study\.csv, row 3: there is no file "b\.edf"'),
        (lambda: "b" * 300, "there is no file"),
        (lambda: "./a.edf", "also in row 2"),
        (lambda: "memory://b", "not a local file"),
        (lambda: write_text("b.csv", "emg\n1\n2\n"), r'channel "ecg" is missing\. b\.csv'),
        (lambda: write_text("b.edf", "0   "), r"b\.edf cannot be read as EDF"),
    ],
)
def test_refused_manifests(second, message):
    with pytest.raises(InputError, match=message):
        load_recordings(write_manifest(file=[write_edf("a.edf"), second()], y=[0, 1]), "y", window=10)


def test_refused_files():
    with pytest.raises(InputError, match="Beat symbols"):
        load_recordings(write_wfdb("r", {5: "", 12: ""}), "annotations", window=10)
    path = write_edf("a.edf", [(1, None, "cough")])
    with pytest.raises(InputError, match="no annotation with a duration"):
        load_recordings(path, "annotations", window=10)
    with pytest.raises(InputError, match='no column "eeg"'):
        load_recordings(path, "stage", window=10, drop="eeg")
    with pytest.raises(InputError, match='nothing called "cough"'):
        load_recordings(path, "cough", window=10)
    with pytest.raises(InputError, match='"ecg" is at 10 Hz and "stage" at 1 Hz'):
        load_recordings(path, "annotations", window=10, channels="ecg,stage")


@pytest.mark.filterwarnings("ignore:Incomplete data record", "ignore:EDF header indicates")
def test_a_file_that_is_cut_short_is_named():
    path = Path(write_edf("a.edf"))
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.warns(ReadingWarning, match=r"a\.edf is cut short"):
        assert len(load_recordings(path, "stage", window=10)) == 9


def test_memory_does_not_grow_with_the_samples(monkeypatch):
    # The table of labels is bounded, but at its usual bound it would hide all the samples here.
    monkeypatch.setattr("firmfit.trainer.recordings.labels._MOST_ROWS", 1000)
    few, many, frame = 4, 52, pd.DataFrame({"ecg": np.tile(COUNTS, 500) / 10})
    for index in range(many):
        frame.to_parquet(f"{index}.parquet")

    def peak_bytes(files):
        manifest = write_manifest(file=[f"{index}.parquet" for index in range(files)], y=np.arange(files) % 2)
        tracemalloc.start()
        try:
            with joblib.parallel_config(n_jobs=1):
                load_recordings(manifest, "y", window=1000).map(lambda runs, windows: None)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # The lower of two, since one may also hold what Python allocates only once, such as an import.
    of_few, of_many = (min(peak_bytes(files), peak_bytes(files)) for files in (few, many))
    assert of_many - of_few < (many - few) * len(frame) / 2  # to keep a sample would take at least 2 bytes


@contextmanager
def dask_cluster():
    from dask.distributed import Client, LocalCluster

    on_loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **on_loopback) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        yield


def test_a_dask_cluster_reads_and_trains_and_its_warnings_arrive():
    Path("a.csv").write_text("ecg\n<0.5\n" + "\n".join(map(str, COUNTS[1:])))
    manifest = write_manifest(file=["a.csv", write_edf("b.edf")], y=[0, 1])

    def train_on_weak_and_strong_signals():
        files = [f"{index}.csv" for index in range(6)]
        for index, file in enumerate(files):
            pd.DataFrame({"ecg": np.roll(COUNTS, index) * (9 if index % 2 else 1)}).to_csv(file, index=False)
        study = load_recordings(write_manifest(file=files, y=[0, 1] * 3), "y", window=20)
        return train(study, method="additive", top=2)

    with dask_cluster():
        with pytest.warns(ReadingWarning, match=r"a\.csv.*read as their limits"):
            study = load_recordings(manifest, "y", window=50)
        assert truths(study) == [False, False, True, True]
        with pytest.warns(ReadingWarning):
            [(process, runs)] = study.map(lambda runs, windows: (os.getpid(), runs))
        assert process != os.getpid()
        assert runs[1][:, 0].tolist() == (COUNTS * 10).tolist()
        trained = train_on_weak_and_strong_signals()
    assert trained.metrics["accuracy"] > 0.9
    assert trained.model.fingerprint == train_on_weak_and_strong_signals().model.fingerprint


def test_every_file_of_a_wfdb_record_is_kept_from_outputs():
    write_wfdb("part", {0: "(N"})
    Path("whole.hea").write_text("whole/1 1 10 100\npart 100\n")
    for name in "whole.qrs", "whole.json", "other.dat":
        Path(name).touch()
    for data in "whole", write_manifest(file=["whole.hea"]), ["whole"]:
        for output in "whole.hea", "whole.qrs", "part.hea", "part.dat":
            with pytest.raises(InputError, match=f"{output} is also an input"):
                protected(data, [output])
        protected(data, ["whole.json", "other.dat", "whole.new", None])


def test_a_list_of_paths_is_a_manifest():
    paths = [write_wfdb("a", {0: "(N"}), Path(write_wfdb("b", {0: "(AFIB"}))]
    assert truths(load_recordings(paths, "rhythm", positive="AFIB", window=50)) == [False, False, True, True]


def test_a_record_with_a_rate_of_its_own_is_not_resampled():
    paths = [write_wfdb("a", {0: "(N"}), write_wfdb("b", {0: "(AFIB"})]
    with pytest.raises(InputError, match="WFDB files are not resampled"):
        load_recordings(paths, "rhythm", positive="AFIB", window=5, resample=7)


def public(name):
    if "FIRMFIT_DATA" not in os.environ:
        pytest.skip("FIRMFIT_DATA does not name a folder of public tables")
    return Path(os.environ["FIRMFIT_DATA"]) / "signals" / name


def test_mit_bih():
    manifest = write_manifest(file=[public("100"), public("208")])
    with pytest.raises(InputError, match=r'channel "V5" is missing.*208.*--channels "MLII"'):
        load_recordings(manifest, "rhythm", positive="T", window="5s")
    study = load_recordings(manifest, "rhythm", positive="T", window="5s", channels="MLII")
    assert (study.rate, len(study)) == (360, 2 * 361)
    assert study.stretches_of(1)[:2] == [(9, 22415, False), (22415, 27257, True)]
    # The header's first value is 995, at 200 per mV from 1024.
    assert study.channels[0].spell(int(study.runs_of(0)[0][1][0, 0])) == "-0.145"


def test_motor_imagery():
    study = load_recordings(public("motor_eeg.edf"), "annotations", window="1s")
    assert (study.rate, len(study.channels), study.task.classes.names) == (128, 64, ("T0", "T1", "T2"))
    assert study.stretches_of(0)[:2] == [(0, 176, 0), (176, 832, 1)]


def test_hospital_exports():
    manifest = write_manifest(file=[public("clinical.edf"), public("discontinuous.edf")], y=[0, 1])
    study = load_recordings(manifest, "y", window="1s", channels="EEG Fp1-Ref,EEG Fp2-Ref")
    assert np.bincount(study.recording).tolist() == [5, 29]
