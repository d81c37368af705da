import os
import re
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import yaml

from firmfit.trainer import Label
from support import FIRMFIT, ROOT, firmfit, need_board, public_table

EXAMPLES = ROOT / "examples"


def _python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout


def test_the_ranking_papers_tables():
    shown = _python(EXAMPLES / "ranking_paper.py", public_table("heart_failure")[0], "--repeats", "2")
    assert shown.count("with time") == shown.count("without time") == 4
    first = next(line for line in shown.splitlines() if line.endswith("time (rank 0.52)"))
    assert float(first.split()[3].split("/")[1]) == pytest.approx(0.84, abs=0.02)


def test_the_owod_protocol_says_that_it_is_synthetic():
    title, _, *rows = _python(EXAMPLES / "owod_protocol.py").splitlines()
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


def test_the_wearable_through_disconnections():
    example = runpy.run_path(str(EXAMPLES / "wearable/run.py"))
    model, received, losses = example["fit"](public_table("heart_failure")[0]), {}, []
    assert "time" not in [input.name for input in model.inputs]
    with example["wearable"](model) as url:
        for away in [0, 1.2, *[0] * 40]:
            time.sleep(away)
            first = max(received, default=-1) + 1
            overwritten, results = example["collect"](url, first)
            received |= dict(enumerate(results, first + overwritten))
            losses.append(overwritten)
            if len(losses) > 1 and Label.NO_RESULT in [label for _, _, label, _ in received.values()]:
                break
    assert losses[1] > 0
    diary = _diary(max(received.values())[0] + 1)
    wanted = model.results(diary, integer=True)
    expected = list(zip(diary.index, wanted.score, wanted.label, wanted.flags, strict=True))
    assert received == {number: expected[number] for number in received}
    assert len(received) + sum(losses) == len(expected)
    assert Label.NO_RESULT in [label for _, _, label, _ in received.values()]


def test_the_workflows_commands_pass_and_fail_on_another_model(folder, models):
    need_board("stm32f4", "qemu")
    shutil.copy(EXAMPLES / "hardware_in_the_loop/test_device.py", folder)
    firmfit("generate heart.json -o include")
    steps = yaml.safe_load((EXAMPLES / "hardware_in_the_loop/firmware.yml").read_text())["jobs"]["verify"][
        "steps"
    ]
    commands = [step["run"] for step in steps if "run" in step and "name" not in step]
    environment = os.environ | {"PATH": f"{Path(FIRMFIT).parent}{os.pathsep}{os.environ['PATH']}"}
    assert [subprocess.run(command, shell=True, env=environment).returncode for command in commands] == [
        0
    ] * 4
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
