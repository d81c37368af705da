"""What `evaluate` scores: a table's labelled rows here, or in `window_cases` the labelled windows of recordings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..data.subjects import Subjects, find_subjects, is_id, subjects_in
from ..errors import InputError
from ..heads.labels import Name
from ..heads.results import Results
from ..model.model import Model
from ..support.arrays import Bools, Floats, Ints
from ..tables import Table
from ..tasks.intervals import blocks_of_time
from ..tasks.protocol import Truth
from ..tasks.registry import task_of_head
from .subgroups import subgroups

if TYPE_CHECKING:
    from .window_cases import SignalFacts


@dataclass(frozen=True)
class Part:
    """Some of the cases."""

    rows: Ints
    draws: Ints | None  # for each of them, what its intervals resample, such as its subject


@dataclass(frozen=True)
class Cases:
    truth: Truth
    values: list[Floats]
    results: Results  # the device's
    draws: Ints | None
    parts: dict[str, Part]  # the subgroups
    group: str | None
    subjects: int | None
    labelled: Bools  # which of all rows or windows they are
    warnings: list[str]
    digest: str
    signals: SignalFacts | None = None


def table_cases(
    model: Model,
    whole: Table,
    *,
    target: str | None,
    positive: Sequence[Name],
    negative: Sequence[Name],
    by: str | None,
    group: str | None,
) -> Cases:
    target = model.head.target if target is None else target
    if target is None:
        raise InputError("The model does not know the name of its target column. Give it with --target.")
    task, warnings = task_of_head(model.head).for_new_data(whole, target)
    labelled, truth = task.read_all(whole, target, positive, negative)
    table = whole.take(labelled)
    values = model.read(table)

    subjects = _subjects(model, table, target, group)
    draws = subjects.codes if subjects else None
    if draws is None and model.origin.settings.get("ordered"):
        draws = blocks_of_time(len(table))
    by_subject = by is not None and subjects is not None and table.find(by) == subjects.column
    members = {} if by is None else subgroups(table, by, are_subjects=by_subject or is_id(table, by))

    def part(rows: Ints) -> Part:
        own = None if draws is None else draws[rows]
        if by_subject and own is not None and own.min() == own.max():
            own = None  # this row of the report is about that one subject
        return Part(rows, own)

    return Cases(
        truth=truth,
        values=values,
        results=model.results_of(values, integer=True),
        draws=draws,
        parts={name: part(rows) for name, rows in members.items()},
        group=subjects.column if subjects else None,
        subjects=subjects.count if subjects else None,
        labelled=labelled,
        warnings=warnings,
        digest=whole.digest,
    )


def _subjects(model: Model, table: Table, target: str, group: str | None) -> Subjects | None:
    remembered = model.origin.settings.get("group")
    if group is None and isinstance(remembered, str) and table.has(remembered):
        return subjects_in(table, remembered)
    measurements = [table.find(name) for name in (target, *(input.name for input in model.inputs))]
    return find_subjects(table, group, measurements)
