"""Models that `firmfit train` learns from public recordings, on subjects that it has not seen."""

import json
import multiprocessing
import os
import resource
import subprocess
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import pandas as pd

from firmfit.host_tools import profile
from firmfit.trainer import Model
from firmfit.trainer.recordings.loading import recordings_for

from .tables import markdown

SETS = ("hapt", "iegm", "af_intervals", "sisfall")
_M0, _M4 = "microbit", "stm32f4"
_SMALL = {"flash": 4096, "ram": 512}
_LEAST_MEAN = 0.962
_MOST_SECONDS = {"hapt": 90, "iegm": 180}
_MOST_MEGABYTES = 3000
_MOST_GROWTH = 12  # of the time, for ten times the samples
_PROFILED_RECORDINGS = 5


@dataclass(frozen=True)
class Aim:
    """Of one training. `budget` goes to `train`, and the mean of a hop is held to `instructions`."""

    name: str
    budget: dict[str, int]
    metric: str = "balanced accuracy"
    least: float = 0
    board: str = _M0
    instructions: int | None = None


_WITHIN_SMALL = [Aim(name, _SMALL) for name in SETS]
_TIGHT = [
    Aim("hapt", {"instructions": 16_000, "flash": 2560}, least=0.955, instructions=16_000),
    Aim("hapt", {"instructions": 2900, "flash": 1024}, least=0.87, instructions=2900),
    Aim("iegm", {"flash": 1024}, "F2", 0.955, _M4, 25_000),
    Aim("iegm", {"instructions": 25_000, "flash": 1024}, "F2", 0.955, _M4, 25_000),
]


@dataclass(frozen=True)
class Outcome:
    features: int
    method: str
    metrics: dict[str, float]
    instructions: tuple[int, int]  # of a hop: the mean on real recordings, and the worst seen
    flash: int | None
    ram: int | None
    seconds: float
    megabytes: float


def entry_of(name: str) -> Any:
    return json.loads(Path(os.environ["FIRMFIT_DATA"], "signals/signals.json").read_text())[name]


def split(name: str, every: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of the training subjects' recordings, one in `every` is kept."""
    entry = entry_of(name)
    table = pd.read_parquet(Path(os.environ["FIRMFIT_DATA"], "signals", entry["file"]))
    is_test = table.subject.isin(entry["test_subjects"])
    is_kept = table.groupby(["subject", "recording"], observed=True).ngroup() % every == 0
    return table[~is_test & is_kept], table[is_test]


def _train(aim: Aim, folder: Path) -> tuple[float, float]:
    """The command's CPU seconds on one core, with its compilers and emulators, and its peak megabytes."""
    entry = entry_of(aim.name)
    options = {name: entry[name] for name in ("target", "rate", "window", "hop") if entry[name]}
    options |= {"group": "subject", "recording": "recording", "output": "model.json"}
    options |= {f"max-{name}": limit for name, limit in aim.budget.items()}
    if aim.budget:
        options["board"] = aim.board
    command = [str(Path(sysconfig.get_path("scripts"), "firmfit")), "train", "training.parquet"]
    command += [f"--{name}={value}" for name, value in options.items()]
    # With an empty cache, so that no earlier run's builds are used again.
    settings = {"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "1", "FIRMFIT_CACHE": str(folder / "cache")}
    subprocess.run(command, cwd=folder, env=os.environ | settings, stdout=subprocess.DEVNULL, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def _metrics(model: Model, test: pd.DataFrame) -> dict[str, float]:
    """Of the integer form, on every labelled window."""
    study = recordings_for(model, test, labelled=True)
    assert model.front_end
    assert study.task
    results = model.window_results(study.windows(model.front_end), integer=True)
    found = study.task.metrics(study.truth, model.margins(results)[study.labelled])
    if not study.task.has_two_classes:
        return {"balanced accuracy": found["balanced_accuracy"]}
    precision, recall = found["precision"], found["recall"]
    return {
        "balanced accuracy": (recall + found["specificity"]) / 2,
        "F2": 5 * precision * recall / (4 * precision + recall),
    }


def _outcome(aim: Aim, every: int = 1) -> Outcome:
    training, test = split(aim.name, every)
    with tempfile.TemporaryDirectory() as folder:
        training.to_parquet(Path(folder, "training.parquet"))
        # From a fresh process, since a child's peak memory starts at its parent's.
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            seconds, megabytes = fresh.apply(_train, (aim, Path(folder)))
        model = Model.load(Path(folder, "model.json"))
    recordings = test.recording.unique()
    some = test[test.recording.isin(recordings[:: max(1, len(recordings) // _PROFILED_RECORDINGS)])]
    cost = profile(model, some, board=aim.board)
    assert cost.instructions_mean
    assert cost.instructions_max
    return Outcome(
        features=len(model.inputs),
        method=model.origin.method,
        metrics=_metrics(model, test),
        instructions=(round(cost.instructions_mean), cost.instructions_max),
        flash=cost.flash_bytes,
        ram=cost.ram_bytes,
        seconds=seconds,
        megabytes=megabytes,
    )


def _at_least(value: float, least: float) -> str:
    if not least:
        return f"{value:.3f}"
    return f"{value:.3f} (target {least:g})" if value >= least else f"{value:.3f} (**short of {least:g}**)"


def _at_most(value: float, most: float | None, spelling: str = ",.0f") -> str:
    return f"{value:{spelling}}" + (f" (**above {most:,}**)" if most and value > most else "")


def _budget_row(aim: Aim, found: Outcome) -> list[object]:
    usual, worst = found.instructions
    return [
        aim.name,
        " ".join(f"`--max-{name} {limit}`" for name, limit in aim.budget.items()),
        f"{found.features}, `{found.method}`",
        f"{aim.metric} {_at_least(found.metrics[aim.metric], aim.least)}",
        f"{'M0' if aim.board == _M0 else 'M4'}: {_at_most(usual, aim.instructions)} ({worst:,})",
        f"{found.flash:,} / {found.ram}",
        f"{found.seconds:.0f}",
    ]


def _budgets() -> str:
    small = [_outcome(aim) for aim in _WITHIN_SMALL]
    overall = _at_least(mean(found.metrics["balanced accuracy"] for found in small), _LEAST_MEAN)
    rows = [
        *map(_budget_row, _WITHIN_SMALL, small),
        ["mean of these four", "", "", f"balanced accuracy {overall}", "", "", ""],
        *(_budget_row(aim, _outcome(aim)) for aim in _TIGHT),
    ]
    head = ["set", "budget", "features, scorer", "test subjects", "instructions", "flash / RAM", "CPU s"]
    return markdown(head, rows)


def _times() -> str:
    whole = {name: _outcome(Aim(name, {})) for name in _MOST_SECONDS}
    rows = [
        (
            name,
            f"{found.metrics['balanced accuracy']:.3f}",
            _at_most(found.seconds, _MOST_SECONDS[name]),
            _at_most(found.megabytes, _MOST_MEGABYTES),
        )
        for name, found in whole.items()
    ]
    tenth = _outcome(Aim("iegm", {}), every=10)
    growth = _at_most(whole["iegm"].seconds / tenth.seconds, _MOST_GROWTH, ".1f")
    rows.append(("iegm, against a tenth of its recordings", "", f"{growth} times as long", ""))
    return markdown(["`train` without a budget", "balanced accuracy", "CPU s", "peak MB"], rows)


def signals() -> dict[str, str]:
    return {"signals": _budgets(), "signal times": _times()}
