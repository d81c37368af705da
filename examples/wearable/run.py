"""Train a fall detector, run its firmware in an emulator on a person whom it has not seen, and collect its log."""

import argparse
import sys
import time

import numpy as np
import pandas as pd
from emulation import Scene, default_emulator, wearable
from host import Diary, Event
from synthetic import synthetic_recordings

from firmfit.trainer import Model, Schema, load_recordings, train
from firmfit.trainer.errors import FirmfitError, InputError

RATE = 50
AXES = ["acc_x", "acc_y", "acc_z"]
COLUMNS = ["subject", "recording", *AXES, "fall"]
FULL_SCALE = 4096  # counts: 16 g
TRAINING_SUBJECTS = 5  # enough for an example, and quick
WORN_SAMPLES = 3 * 60 * RATE
VISIT_SECONDS = 0.3  # from one of the host's visits to the next

WORDS = {
    Event.STARTED: "switched on",
    Event.WATCHING: "watching",
    Event.FALL: "FALL",
    Event.OVERRUN: "not watching: the FIFO overflowed",
    Event.NO_SAMPLES: "not watching: the sensor gives no samples",
    Event.NO_SIGNAL: "not watching: the sensor is stuck",
}


def read(path: str) -> pd.DataFrame:
    try:
        table = pd.read_parquet(path) if path.endswith(".parquet") else pd.read_csv(path)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if not set(COLUMNS) <= set(table.columns):
        raise InputError(f"{path} needs a row per sample, and the columns {', '.join(COLUMNS)}.")
    if not table[AXES].isin(range(-FULL_SCALE, FULL_SCALE + 1)).all(axis=None):
        raise InputError(
            f"{path}: each sample must be whole counts, at 256 per g and within 16 g. Convert them."
        )
    return table[COLUMNS].astype({"subject": str})


def split(table: pd.DataFrame, wearer: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows to train on, and the wearer's recordings, laid end to end in a shuffled order."""
    subjects = list(table.subject.unique())
    wearer = wearer or subjects[0]
    if wearer not in subjects or len(subjects) < 2:
        raise InputError(f"It takes a wearer and others to train on. The subjects are {', '.join(subjects)}.")
    others = [subject for subject in subjects if subject != wearer][:TRAINING_SUBJECTS]
    recordings = [rows for _, rows in table[table.subject == wearer].groupby("recording")]
    order = np.random.default_rng(0).permutation(len(recordings))
    worn = pd.concat([recordings[index] for index in order], ignore_index=True)
    return table[table.subject.isin(others)], worn


def fit(table: pd.DataFrame) -> Model:
    # With the sensor's own range and step declared, its counts go into the model as they are.
    schema = Schema(columns={axis: {"range": (-FULL_SCALE, FULL_SCALE), "resolution": 1} for axis in AXES})
    study = load_recordings(
        table, "fall", rate=RATE, window=256, hop=64, group="subject", recording="recording", schema=schema
    )
    return train(study, name="fall", method="additive", top=8, refractory="10s", max_false_alarms=2).model


def with_mishaps(worn: pd.DataFrame) -> Scene:
    def during(start: int, seconds: int) -> range:
        mishap = range(start * RATE, (start + seconds) * RATE)
        return mishap if mishap.stop < len(worn) else range(0)

    samples = worn[AXES].to_numpy(np.int16)
    return Scene(samples, busy=during(35, 2), stuck=during(100, 12), unpowered=during(160, 4))


def follow(url: str, samples: int) -> Diary:
    """Collect the log now and then, until the recording is over and the wearable has noticed."""
    diary = Diary()
    while diary.millis * RATE <= samples * 1000 or diary.status != Event.NO_SAMPLES:
        time.sleep(VISIT_SECONDS)
        diary.collect(url)
    return diary


def show(diary: Diary, scene: Scene, worn: pd.DataFrame) -> None:
    happened = dict.fromkeys(np.flatnonzero(worn.fall.diff() > 0).tolist(), "a fall begins")
    mishaps = {
        "the CPU is busy": scene.busy,
        "the sensor sticks": scene.stuck,
        "the sensor is off": scene.unpowered,
    }
    happened |= {span.start: f"{words} for {len(span) / RATE:g} s" for words, span in mishaps.items() if span}
    happened[len(worn)] = "the recording ends"
    lines = [(sample / RATE, words, "") for sample, words in happened.items()]
    lines += [(entry.millis / 1000, "", WORDS[entry.event]) for entry in diary.entries]
    print(f"\n{'seconds':>7}  {'what happened':28}the wearable's log")
    for seconds, cause, logged in sorted(lines, key=lambda line: line[0]):
        print(f"{seconds:7.2f}  {cause:28}{logged}".rstrip())
    print(f"\nAlarms: {diary.falls}.")
    print(f"Lost from a full log: {diary.lost_entries} entries, of which {diary.lost_falls} were alarms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", nargs="?", help=f"CSV or Parquet with {', '.join(COLUMNS)} (default: synthetic)"
    )
    parser.add_argument("--wearer", help="the subject who wears it (default: the first)")
    parser.add_argument("--emulator", choices=["qemu", "unicorn"], default=default_emulator())
    options = parser.parse_args()
    if options.file is None:
        print("SYNTHETIC recordings: no person wore this sensor, so they say nothing of real falls.")
    training, worn = split(read(options.file) if options.file else synthetic_recordings(), options.wearer)
    worn = worn[:WORN_SAMPLES]
    print(f"Training on {', '.join(training.subject.unique())}.", flush=True)
    model, scene = fit(training), with_mishaps(worn)
    print(f"{worn.subject[0]} wears it for {len(worn) / RATE:g} s, in {options.emulator}.", flush=True)
    with wearable(model, scene, options.emulator) as running:
        show(follow(running.url, len(worn)), scene, worn)


if __name__ == "__main__":
    try:
        main()
    except FirmfitError as error:
        sys.exit(str(error))
