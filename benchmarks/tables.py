"""The public tables in FIRMFIT_DATA, and Markdown for the results."""

import json
import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, StratifiedKFold

from firmfit.trainer import load_dataset, read_table
from firmfit.trainer.data.dataset import Dataset
from firmfit.trainer.support.arrays import Floats, Ints


def _entries() -> Any:
    return json.loads(Path(os.environ["FIRMFIT_DATA"], "tables.json").read_text())


def accuracy_set() -> list[str]:
    return [name for name, entry in _entries().items() if entry["accuracy_set"]]


@cache
def dataset(name: str) -> Dataset:
    entry = _entries()[name]
    table = read_table(Path(os.environ["FIRMFIT_DATA"], entry["file"]), columns=entry.get("columns"))
    return load_dataset(table, entry["target"], positive=entry["positive"], drop=entry["drop"])


def splits(name: str) -> list[tuple[Dataset, Dataset]]:
    data = dataset(name)
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(data.truth, data.truth)
    return [(data.take(training), data.take(test)) for training, test in folds]


def _task_entries() -> Any:
    return json.loads(Path(os.environ["FIRMFIT_DATA"], "tasks/tasks.json").read_text())


def task_set(task: str) -> list[str]:
    return [
        name for name, entry in _task_entries().items() if entry["accuracy_set"] and entry["task"] == task
    ]


@cache
def task_dataset(name: str) -> Dataset:
    entry = _task_entries()[name]
    path = Path(os.environ["FIRMFIT_DATA"], "tasks", entry["file"])
    return load_dataset(path, entry["target"], task=entry["task"], drop=entry["drop"])


def task_folds(data: Dataset) -> list[Ints]:
    """The test rows of five shuffled folds, which keep rows with identical inputs together."""
    copies = np.unique(filled(data), axis=0, return_inverse=True)[1]
    kind = StratifiedGroupKFold if data.task.has_classes else GroupKFold
    return [test for _, test in kind(5, shuffle=True, random_state=0).split(copies, data.truth, copies)]


def filled(data: Dataset, training: Dataset | None = None) -> Floats:
    """A matrix for the peers, with the training rows' medians in the gaps."""
    matrix = np.array(data.values).T
    return np.where(np.isnan(matrix), np.nanmedian((training or data).values, axis=1), matrix)


def markdown(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (head, ["---"] * len(head), *rows))


def against(ratio: float, target: float) -> str:
    """A ratio, and whether it reaches its target."""
    return f"{ratio:.{2 if ratio < 3 else 1}f}x" + ("" if ratio >= target else f" (**short of {target:g}x**)")
