"""What several test files share: tables, the command line, and tools that may be absent."""

import contextlib
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from firmfit.host_tools import cli
from firmfit.host_tools.emulators.launches import choose_emulator
from firmfit.host_tools.toolchain.boards import BOARDS
from firmfit.host_tools.toolchain.compilers import find_compiler
from firmfit.trainer import load_dataset, read_table
from firmfit.trainer.errors import ToolError

ROOT = Path(__file__).parents[1]
FIRMFIT = str(Path(sysconfig.get_path("scripts"), "firmfit"))
METHODS = ["rank", "owod", "owod-fitted", "additive", "forest"]
TABLES = [
    "heart_failure", "cleveland", "coimbra", "wdbc", "ilpd", "hcv", "parkinsons", "early_diabetes", "eeg_eye",
]  # fmt: skip


def public_table(name):
    """The path of a public table, and its entry in tables.json."""
    if "FIRMFIT_DATA" not in os.environ:
        pytest.skip("FIRMFIT_DATA does not name a folder of public tables")
    folder = Path(os.environ["FIRMFIT_DATA"])
    entry = json.loads((folder / "tables.json").read_text())[name]
    return folder / entry["file"], entry


def need(*programs):
    for program in programs:
        if shutil.which(program) is None:
            pytest.skip(f"{program} is not installed")


def need_board(board, emulator=None):
    try:
        find_compiler(BOARDS[board], "gcc")
        choose_emulator(BOARDS[board], emulator)
    except ToolError as error:
        pytest.skip(str(error))


def public_dataset(name, **options):
    path, entry = public_table(name)
    options = {"positive": entry["positive"], "drop": entry["drop"]} | options
    return load_dataset(read_table(path, columns=entry.get("columns")), entry["target"], **options)


def clinic(rows=300, seed=0):
    """A synthetic table with numbers, text, gaps and a U-shaped risk."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": random.integers(40, 95, rows),
            "sodium": random.normal(137, 4, rows).round(),
            "creatinine": random.lognormal(0.1, 0.4, rows).round(2),
            "balance": random.normal(0, 30, rows).round(1),
            "ward": random.choice(["east", "north", "west"], rows),
            "smoker": random.choice(["No", "Yes"], rows),
        }
    )
    logit = (table.age - 68) / 12 + 2 * (table.creatinine - 1.2) + ((table.sodium - 137) / 4) ** 2 * 0.6
    logit += 1.5 * (table.ward == "west") + 0.7 * (table.smoker == "Yes") - 2.2
    table["died"] = (random.logistic(size=rows) < logit).astype(int)
    table.loc[random.random(rows) < 0.03, "sodium"] = np.nan
    return table


def triage(rows=300, seed=0):
    """The synthetic clinic with three classes, of which "urgent" is rare."""
    table, random = clinic(rows, seed).drop(columns="died"), np.random.default_rng(seed + 1)
    scores = np.column_stack(
        [np.zeros(rows), (table.age - 72) / 4, 6 * (table.creatinine - 1.9) + 2 * (table.ward == "west")]
    )
    winners = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    return table.assign(level=np.array(["home", "observe", "urgent"])[winners])


def pressures(rows=300, seed=0):
    """The synthetic clinic with a systolic pressure to estimate. Its noise has a standard deviation of 5."""
    table, random = clinic(rows, seed).drop(columns="died"), np.random.default_rng(seed + 1)
    usual = 90 + 0.6 * table.age + 8 * (table.smoker == "Yes") + 10 * np.log(table.creatinine)
    return table.assign(systolic=(usual + random.normal(0, 5, rows)).round(1))


class Run(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def csv(self):
        return pd.read_csv(io.StringIO(self.stdout))


def firmfit(*arguments, status=0):
    """Run the command line in this process, and check its exit status. Texts are split into words; paths are not."""
    words = []
    for argument in arguments:
        words += argument.split() if isinstance(argument, str) else [str(argument)]
    out, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        mock.patch.object(sys, "argv", ["firmfit", *words]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(errors),
        pytest.raises(SystemExit) as exit,
    ):
        cli.main()
    run = Run(words, exit.value.code, out.buffer.getvalue().decode(), errors.buffer.getvalue().decode())
    assert run.returncode == status, run.stdout + run.stderr
    return run


def interruptible(words):
    """The command line in a process that heeds SIGINT, which a background job would ignore."""
    if sys.platform == "win32":
        pytest.skip("needs SIGINT")
    return subprocess.Popen(
        [FIRMFIT, *words.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def with_firmfit_on_path():
    """An environment for a shell."""
    return os.environ | {"PATH": f"{Path(FIRMFIT).parent}{os.pathsep}{os.environ['PATH']}"}
