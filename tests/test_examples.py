"""The programs in examples/, run as their readers run them."""

import re
import runpy
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

from compiling import run
from firmfit.trainer import Label, predict
from firmfit.trainer.errors import InputError
from support import ROOT, firmfit, need_board, public_table, with_firmfit_on_path

EXAMPLES = ROOT / "examples"


def test_the_ranking_papers_tables():
    shown = run(
        sys.executable, EXAMPLES / "ranking_paper.py", public_table("heart_failure")[0], "--repeats", "2"
    )
    assert shown.count("with time") == shown.count("without time") == 4
    first = next(line for line in shown.splitlines() if line.endswith("time (rank 0.52)"))
    assert float(first.split()[3].split("/")[1]) == pytest.approx(0.84, abs=0.02)


def test_the_owod_protocol_says_that_it_is_synthetic():
    title, _, *rows = run(sys.executable, EXAMPLES / "owod_protocol.py").splitlines()
    assert title.startswith("SYNTHETIC")
    assert [row.split()[1] for row in rows] == ["8", "12", "16", "20"] * 2
    assert float(rows[-1].split()[-1]) > 0.7


def _diary(days):
    """What the wearable should have scored, from the description of its sensors."""
    day = pd.Series(range(days))
    blood = day % 100 < 75
    table = pd.DataFrame(
        {
            "age": 70 + day * 100 // 365 / 100,
            "serum_sodium": (128 + day % 13).where(blood & (day % 2 == 0)).ffill(limit=4),
            "serum_creatinine": ((90 + day * 17 % 160) / 100).where(blood & (day % 7 == 0)).ffill(limit=13),
            "ejection_fraction": (25 + day % 29).where(day % 30 == 3).ffill(limit=21),
        }
    )
    return table[table.fillna(-1).diff().ne(0).any(axis=1)]


def test_slow_measurements_through_disconnections():
    example = runpy.run_path(str(EXAMPLES / "slow_measurements/run.py"))
    model, received, losses = example["fit"](public_table("heart_failure")[0]), {}, []
    assert "time" not in [input.name for input in model.inputs]
    with example["wearable"](model) as url:
        # The host stays away for ever longer, until the ring has overflowed and a day has had no result.
        for tenths in range(40):
            time.sleep(tenths / 10)
            first = max(received, default=-1) + 1
            overwritten, results = example["collect"](url, first)
            received |= dict(enumerate(results, first + overwritten))
            losses.append(overwritten)
            labels = [label for _, _, label, _ in received.values()]
            if any(losses[1:]) and Label.NO_RESULT in labels:
                break
    assert any(losses[1:])
    assert Label.NO_RESULT in labels
    diary = _diary(max(received.values())[0] + 1)
    wanted = model.results(diary, integer=True)
    expected = list(zip(diary.index, wanted.score, wanted.label, wanted.flags, strict=True))
    assert received == {number: expected[number] for number in received}
    assert len(received) + sum(losses) == len(expected)


@pytest.fixture(scope="module")
def falls():
    """The names of the fall detector's run.py."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES / "wearable")
        return SimpleNamespace(**runpy.run_path(str(EXAMPLES / "wearable/run.py")))


@pytest.fixture(scope="module")
def sisfall(falls):
    """A model, and the recordings of a test subject whom it has not seen."""
    path = public_table("heart_failure")[0].parent / "signals/sisfall.parquet"
    training, worn = falls.split(falls.read(str(path)), "SA03")
    assert "SA03" not in set(training.subject)
    return falls.fit(training), worn


# As in the fall detector's C.
PERIOD_MILLIS, LOG_ENTRIES = 20, 32
PATIENCE = 50  # samples, after which a silent sensor is started again


def _log(diary):
    return [(entry.millis / PERIOD_MILLIS, entry.event.name) for entry in diary.entries]


def _pythons_log(model, samples, first, stop):
    """Of one unbroken run of samples, with times in samples."""
    windows = predict(
        model, pd.DataFrame(samples[first:stop], columns=["acc_x", "acc_y", "acc_z"]), integer=True
    )
    log, last_status = [], None
    for end, state, alarm in zip(
        *(windows.columns[name] for name in ("end", "alarm_state", "alarm")), strict=True
    ):
        status = "NO_SIGNAL" if state == "no_signal" else "WATCHING"
        if status != last_status:
            log.append((first + end, status))
        if alarm:
            log.append((first + end, "FALL"))
        last_status = status
    return log


def _holds(model, ends, samples):
    """Whether each window holds each sample."""
    since = np.subtract.outer(ends, samples)
    return (since > 0) & (since <= model.front_end.window)


def test_the_fall_detector_logs_pythons_alarms_through_every_mishap(falls, sisfall):
    need_board("microbit", "qemu")
    model, worn = sisfall
    samples = worn[falls.AXES].to_numpy(np.int16)[:15_000]
    scene = falls.Scene(samples, busy=range(3000, 3100), stuck=range(5000, 5600), unpowered=range(9000, 9210))
    with falls.wearable(model, scene, "qemu") as running:
        diary = falls.follow(running.url, len(samples))

    felt = samples.copy()
    felt[5000:5600] = felt[5000]
    # The FIFO is drained at every 16th sample of a run. It overflows after 2,992, and keeps the 32 before 3,100.
    # The last batch before the power fails ends at 3,068 + 370 x 16 = 8,988. The sensor is then started again
    # every 50 samples, which first works at 9,238. The last batch of all ends at 9,238 + 360 x 16 = 14,998.
    expected = [
        (0, "STARTED"),
        *_pythons_log(model, felt, 0, 2992),
        (3100, "OVERRUN"),
        *_pythons_log(model, felt, 3068, 8988),
        (8988 + PATIENCE, "NO_SAMPLES"),
        *_pythons_log(model, felt, 9238, 14_998),
        (14_998 + PATIENCE, "NO_SAMPLES"),
    ]
    assert _log(diary) == expected
    events = [event for _, event in expected]
    assert "NO_SIGNAL" in events
    assert (diary.falls, diary.lost_entries, diary.lost_falls) == (events.count("FALL"), 0, 0)

    alarms = np.array([sample for sample, event in expected if event == "FALL"])
    after_fall = _holds(model, alarms, np.flatnonzero(worn.fall[:15_000].diff() > 0))
    after_join = _holds(model, alarms, np.flatnonzero(worn.recording.diff() != 0))
    # Of the 12 labelled falls, this small model may miss a few, and some meet a mishap.
    assert after_fall.any(axis=0).sum() >= 8
    # Where two recordings are joined, the posture jumps as in a fall. No other alarm may be false.
    assert (after_fall.any(axis=1) | after_join.any(axis=1)).all()


def test_a_full_log_keeps_the_newest_and_counts_the_alarms_that_it_dropped(falls, sisfall):
    need_board("microbit", "qemu")
    model, worn = sisfall
    with_fall = worn[worn.groupby("recording").fall.transform("any")]
    samples = with_fall[falls.AXES].to_numpy(np.int16)[:32_000]
    late = falls.Diary()
    with falls.wearable(model, falls.Scene(samples), "qemu") as running:
        falls.follow(running.url, len(samples))  # another host, whose asking removes nothing
        late.collect(running.url)
        late.collect(running.url)

    expected = [(0, "STARTED"), *_pythons_log(model, samples, 0, 32_000), (32_000 + PATIENCE, "NO_SAMPLES")]
    dropped = [event for _, event in expected[:-LOG_ENTRIES]]
    assert _log(late) == expected[-LOG_ENTRIES:]
    assert (late.lost_entries, late.lost_falls) == (len(dropped), dropped.count("FALL"))
    assert late.lost_falls > 0


def test_a_sensor_that_is_stuck_from_the_start_is_never_watching(falls, sisfall):
    need_board("microbit", "unicorn")
    model, worn = sisfall
    scene = falls.Scene(worn[falls.AXES].to_numpy(np.int16)[:640], stuck=range(640))
    with falls.wearable(model, scene, "unicorn") as running:
        diary = falls.follow(running.url, 640)
    first_window = model.front_end.window
    assert _log(diary) == [(0, "STARTED"), (first_window, "NO_SIGNAL"), (640 + PATIENCE, "NO_SAMPLES")]


def test_the_fall_detector_runs_without_data_and_says_that_it_is_synthetic():
    need_board("microbit")
    shown = run(sys.executable, EXAMPLES / "wearable/run.py")
    assert shown.startswith("SYNTHETIC")
    assert shown.count("FALL") == shown.count("a fall begins") > 0


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"acc_x": 0.98}, "must be whole counts"),
        ({"acc_y": None}, "must be whole counts"),
        ({}, "others to train on"),
    ],
)
def test_the_fall_detector_refuses_a_file_that_its_sensor_could_not_give(falls, tmp_path, columns, message):
    pd.DataFrame([dict.fromkeys(falls.COLUMNS, 1) | columns]).to_csv(tmp_path / "own.csv", index=False)
    with pytest.raises(InputError, match=message):
        falls.split(falls.read(str(tmp_path / "own.csv")), None)


def test_the_workflows_commands_pass_and_fail_on_another_model(folder, models):
    need_board("stm32f4", "qemu")
    shutil.copy(EXAMPLES / "hardware_in_the_loop/test_device.py", folder)
    firmfit("generate heart.json -o include")
    workflow = yaml.safe_load((EXAMPLES / "hardware_in_the_loop/firmware.yml").read_text())
    # The steps that have a name install things.
    commands = [
        step["run"] for step in workflow["jobs"]["verify"]["steps"] if "run" in step and "name" not in step
    ]
    assert len(commands) == 4
    environment = with_firmfit_on_path()
    for command in commands:
        subprocess.run(command, shell=True, env=environment, check=True)
    models["rank"].save("heart.json")
    stale = subprocess.run(
        f"{commands[-1]} --firmfit-header=include/heart.h", shell=True, env=environment, capture_output=True
    )
    assert stale.returncode == 1
    assert b"holds another model" in stale.stdout


def test_the_workflow_uses_no_action_that_runs_on_node_20():
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "upload-artifact": 6}  # from each one's README
    workflow = (EXAMPLES / "hardware_in_the_loop/firmware.yml").read_text()
    used = dict(re.findall(r"uses: actions/(\S+)@v(\d+)", workflow))
    assert used.keys() == first_on_node_24.keys()
    assert all(int(version) >= first_on_node_24[action] for action, version in used.items())
