"""Scoring a frozen model's integer form on new labelled data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.subjects import Subjects, find_subjects, is_id, subjects_in
from ..errors import InputError
from ..heads.labels import Name
from ..inputs.input import Flag
from ..model.drift import input_warnings
from ..model.model import Model, as_model
from ..support.arrays import Floats, Ints
from ..support.files import PathLike
from ..support.options import listed
from ..tables import Table, as_table
from ..tasks.intervals import Estimate, blocks_of_time
from ..tasks.protocol import Truth
from ..tasks.registry import task_of_head
from ..tasks.reliability import CalibrationBin
from .subgroups import subgroups


@dataclass(frozen=True)
class Figures:
    """With 95% confidence intervals."""

    rows: int
    no_result: int
    confusion: Any  # as the task counts it
    metrics: dict[str, Estimate]


@dataclass(frozen=True)
class Evaluation:
    overall: Figures
    subgroups: dict[str, Figures]
    group: str | None  # the column whose subjects the intervals resample
    subjects: int | None
    calibration: list[CalibrationBin]  # this and the next are of the rows that get a probability
    brier: float | None
    details: Any  # of several classes, the figures of each; of a regression, the limits of agreement
    flagged: dict[str, dict[str, int]]  # per input: rows missing, unknown and out of range
    unlabelled: int
    warnings: list[str]
    data_sha256: str
    # Per row, for plots.
    truth: Truth
    margins: Floats
    values: list[Floats]


def evaluate(
    model: Model | PathLike,
    data: object,
    *,
    target: str | None = None,
    positive: Sequence[Name] | Name | None = None,
    negative: Sequence[Name] | Name | None = None,
    by: str | None = None,
    group: str | None = None,
) -> Evaluation:
    """`target`, `positive` and `negative` are for data that names or spells its labels in another way.

    `group` names the column of subjects. By default it is that of training, or else an ID column with repeats.
    """
    model = as_model(model)
    whole, target = as_table(data), model.head.target if target is None else target
    if target is None:
        raise InputError("The model does not know the name of its target column. Give it with --target.")
    task = task_of_head(model.head)
    labelled, truth = task.read_all(whole, target, listed(positive), listed(negative))
    table = whole.take(labelled)
    values = model.read(table)
    results = model.results_of(values, integer=True)
    margins = model.margins(results)

    subjects = _subjects(model, table, target, group)
    draws = subjects.codes if subjects else None
    if draws is None and model.origin.settings.get("ordered"):
        draws = blocks_of_time(len(table))
    by_subject = by is not None and subjects is not None and table.find(by) == subjects.column
    parts = {} if by is None else subgroups(table, by, are_subjects=by_subject or is_id(table, by))

    def figures(rows: Ints) -> Figures:
        own = None if draws is None else draws[rows]
        if by_subject and own is not None and own.min() == own.max():
            own = None  # this row of the report is about that one subject
        metrics = task.estimates(task.metrics(truth[rows], margins[rows]), truth[rows], margins[rows], own)
        lacking = int(results.lacking[rows].sum())
        return Figures(len(rows), lacking, task.confusion(truth[rows], margins[rows]), metrics)

    calibration, brier = task.calibration(model, results, truth)
    warnings = input_warnings(model, values)
    if whole.digest == model.origin.data_sha256:
        warnings.append("These are the rows that the model was trained on, so they flatter it.")
    return Evaluation(
        overall=figures(np.arange(len(table))),
        subgroups={name: figures(rows) for name, rows in parts.items()},
        group=subjects.column if subjects else None,
        subjects=subjects.count if subjects else None,
        calibration=calibration,
        brier=brier,
        details=task.details(truth, margins, draws),
        flagged={
            input.name: {str(flag.name).lower(): int(np.count_nonzero(status == flag)) for flag in Flag}
            for input, status in zip(model.inputs, model.screen(values)[1], strict=True)
        },
        unlabelled=int((~labelled).sum()),
        warnings=warnings,
        data_sha256=whole.digest,
        truth=truth,
        margins=margins,
        values=values,
    )


def _subjects(model: Model, table: Table, target: str, group: str | None) -> Subjects | None:
    remembered = model.origin.settings.get("group")
    if group is None and isinstance(remembered, str) and table.has(remembered):
        return subjects_in(table, remembered)
    measurements = [table.find(name) for name in (target, *(input.name for input in model.inputs))]
    return find_subjects(table, group, measurements)
