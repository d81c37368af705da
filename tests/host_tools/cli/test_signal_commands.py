"""Learning from raw samples on the command line, with synthetic recordings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from firmfit.host_tools.cli.demo_signals import wrist_recordings
from level_models import recording, two_classes
from support import clinic, firmfit, need_board

TRAIN = "train study.csv --target activity --window 1s --method additive --top 3 -o wrist.json"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def _write_study():
    """A file per subject and activity, of 4 s in g, whose time stamps are up to 6 ms late."""
    random, rows = np.random.default_rng(0), []
    for (subject, activity), bout in pd.DataFrame(wrist_recordings(4, 4)).groupby(["subject", "activity"]):
        times = np.arange(len(bout)) / 50 + random.uniform(0, 0.006, len(bout))
        rows.append({"file": f"{len(rows)}.csv", "subject": subject, "activity": activity})
        (bout[["acc_y", "acc_z"]] / 1024).round(3).assign(time=times).to_csv(rows[-1]["file"], index=False)
    pd.DataFrame(rows).to_csv("study.csv", index=False)


def test_a_manifest_trains_within_a_budget_of_ram_and_predicts():
    need_board("microbit")
    _write_study()
    shown = firmfit(TRAIN, "--max-ram 48").stdout
    assert "3,200 samples at 50 Hz, in 16 recordings" in shown
    assert "64 of 64 windows have a label" in shown
    assert "no result" not in shown
    assert firmfit("profile wrist.json --json").json["ram_bytes"] <= 48
    given = firmfit("predict wrist.json study.csv --keep activity").csv
    assert list(given.end[:5]) == [50, 100, 150, 200, 50]
    assert (given.label == given.activity).mean() > 0.6

    Path("wrist.json").unlink()
    assert "No model fits the budget" in firmfit(TRAIN, "--top 1 --max-ram 2", status=1).stderr
    assert not Path("wrist.json").exists()


@pytest.mark.parametrize(
    "command",
    [
        "train study.csv --target y --window 4 -o",
        "compare study.csv --target y --window 4 --report",
        "predict m.json study.csv -o",
        "predict m.json study.csv --separator , -o",
        "evaluate m.json study.csv --report",
        "verify m.json study.csv --junit",
        "verify m.json study.csv --save-failures",
        "stream m.json study.csv --log",
    ],
)
def test_no_output_replaces_a_file_of_the_manifest(command):
    two_classes().save("m.json")
    recording((500, "low", 40), (1500, "high", 20)).to_csv("a.csv", index=False)
    Path("study.csv").write_text("file\na.csv\n")
    before = Path("a.csv").read_bytes()
    assert "a.csv is also an input" in firmfit(command, "a.csv", status=2).stderr
    assert Path("a.csv").read_bytes() == before


def test_verify_scores_recordings_that_have_labels():
    """Of 28 labelled windows, the model misses the 9 high ones. One more lies across the change."""
    need_board("native")
    two_classes().save("m.json")
    samples = recording((500, "low", 40), (800, "high", 20))
    samples.to_csv("a.csv", index=False)
    found = firmfit("verify m.json a.csv --board native --json").json
    assert (found["data_metrics"]["accuracy"], found["warnings"]) == (pytest.approx(19 / 28), [])
    samples.drop(columns="state").to_csv("a.csv", index=False)
    found = firmfit("verify m.json a.csv --board native --json").json
    assert (found["data_metrics"], found["windows"]) == ({}, 29)


def test_whoever_forgets_the_window_is_told():
    _write_study()
    assert (
        "--hop is for raw samples" in firmfit("train study.csv --target y --hop 2 -o m.json", status=2).stderr
    )
    assert "lists files" in firmfit("train study.csv --target activity -o m.json", status=2).stderr
    Path("night.edf").write_bytes(b"0       ")
    assert "give --window" in firmfit("train night.edf --target events -o m.json", status=2).stderr

    samples = pd.DataFrame(wrist_recordings(3, 2))
    samples["running"] = samples.pop("activity") == "running"
    samples.to_csv("all.csv", index=False)
    samples.drop(columns=["acc_x", "acc_y"]).to_csv("one.csv", index=False)
    options = "--method rank --top 1 -o m.json"
    for table in "all.csv", "one.csv":
        assert "look like raw samples" in firmfit("train", table, "--target running", options).stderr
    records = pd.concat([clinic()] * 4).sort_values("died", kind="stable").assign(file="source.edf")
    records.to_csv("clinic.csv", index=False)
    assert "--window" not in firmfit("train clinic.csv --target died", options).stderr
