"""From a table and the user's options to a dataset."""

from collections.abc import Collection, Sequence
from typing import get_args

import numpy as np

from ..errors import InputError
from ..heads.labels import Name
from ..model.model import Model, as_model
from ..support.arrays import Floats
from ..support.files import PathLike
from ..support.options import check_choice, check_whole, listed, split_lists
from ..support.threads import map_threads
from ..tables import Table, as_table
from ..tasks.registry import task_of_table
from ..tasks.request import TargetRequest
from .columns import Column, usable_column
from .dataset import Dataset
from .features import Fill
from .retraining import column_like
from .row_keys import AllRows, RowKeys
from .schema import ColumnSchema, Schema, as_schema
from .subjects import find_subjects, is_id


def load_dataset(
    data: object,
    target: str,
    *,
    task: str | None = None,
    positive: Sequence[Name] | Name | None = None,
    negative: Sequence[Name] | Name | None = None,
    drop: Sequence[str] | None = None,
    features: Sequence[str] | None = None,
    schema: Schema | PathLike | None = None,
    like: Model | PathLike | None = None,
    group: str | None = None,
    ordered: bool = False,
    fill: Fill = "median",
    balance: bool = False,
    seed: int = 0,
    rate: float | None = None,
    time: str | None = None,
    recording: str | None = None,
) -> Dataset:
    """Take the target and the usable columns out of a file, a `Table` or a DataFrame.

    `task` is "binary", "multiclass" or "regression". By default the target column decides. `rate`, `time` and
    `recording` are for an alarm, and say when the rows came.
    """
    check_choice("--fill", fill, get_args(Fill))
    check_whole("--seed", seed, 0)
    features = listed(features)
    if like is not None and features:
        raise InputError("Give only one of --features, --top and --like.")
    old = None if like is None else as_model(like)
    if old and old.front_end:
        raise InputError(
            "The old model takes raw samples, not a table's rows. Read them with load_recordings."
        )
    table, notes = as_table(data), []

    target, digest = table.find(target), table.digest
    rules = as_schema(schema).rules_for(table)
    request = request_of(task, listed(positive), listed(negative), rules.get(target, ColumnSchema()))
    chosen = task_of_table(table, target, request, old.head if old else None)
    if balance and not chosen.has_classes:
        raise InputError(f"--balance is for classes, and this task is {chosen.name}.")
    labelled, truth = chosen.read(table, target)
    keys = RowKeys(group, recording, time, rate=rate)
    all_rows = AllRows(table, labelled, keys.or_as_in(old, table) if old and old.alarm else keys)
    if unlabelled := np.count_nonzero(~labelled):
        notes.append(f"Rows left out because {chosen.why_unread}: {unlabelled:,}.")
        table = table.take(labelled)

    unused = {target, *find_columns(table, [*listed(drop), *listed(time), *listed(recording)])}
    named = find_columns(table, [input.name for input in old.inputs] if old else features)
    if clash := next((name for name in named if name in unused), None):
        raise InputError(f'Column "{clash}" cannot be an input: it is the target or the time, or is dropped.')
    subjects = None
    if group is not None or not ordered:
        subjects = find_subjects(table, group, [target, *named, *declared_inputs(rules)])
    if subjects:
        notes.append(
            f'Rows with the same "{subjects.column}" stay within one fold ({subjects.count:,} groups).'
        )
    if group is not None:
        unused.add(table.find(group))

    others = [name for name in table.names if name not in unused and name not in named]
    left_out: dict[str, str] = {}
    if old:
        read = [column_like(input, table, rules.get(table.find(input.name))) for input in old.inputs]
    else:
        read, left_out = read_columns(table, named or others, rules, insist=bool(named))
    aside = [name for name in others if not is_id(table, name)] if named else []
    dataset = Dataset(
        [column for column, _ in read],
        [values for _, values in read],
        truth,
        chosen,
        source_columns=[name for name in table.names if name != target],
        subjects=subjects.codes if subjects else None,
        group=subjects.column if subjects else None,
        other_cells=table.row_hashes(aside) if aside else None,
        keeps_all=bool(named),
        like=old,
        ordered=bool(ordered),
        fill=fill,
        balance=bool(balance),
        seed=int(seed),
        digest=digest,
        left_out=left_out,
        notes=notes,
        all_rows=all_rows,
    )
    notes += _notes_on_values(dataset)
    return dataset


def request_of(
    task: str | None, positive: list[Name], negative: list[Name], rules: ColumnSchema
) -> TargetRequest:
    return TargetRequest(
        task=task,
        positive=positive,
        negative=negative,
        kind="number" if rules.is_numeric else rules.kind,
        missing=rules.missing_cells,
        range=rules.range,
        unit=rules.unit,
        exponent=rules.exponent,
    )


def _notes_on_values(data: Dataset) -> list[str]:
    notes = []
    for column, cells in zip(data.columns, data.values, strict=True):
        if column.categories and (rare := np.count_nonzero(cells == len(column.categories))):
            notes.append(
                f'Rows whose "{column.name}" is a rare spelling or category, and counts as unknown: {rare:,}.'
            )
    if outside := np.count_nonzero(~data.within_declared_ranges):
        notes.append(f"Rows outside a declared range, which are evaluated but not fitted: {outside:,}.")
    return notes


def declared_inputs(rules: dict[str, ColumnSchema]) -> Collection[str]:
    return [name for name, entry in rules.items() if entry.kind in ("number", "category")]


def find_columns(table: Table, names: Sequence[str]) -> list[str]:
    """The columns that `names` stand for. A name that is no column's is a list with commas."""
    return list(dict.fromkeys(map(table.find, split_lists(map(str, names), table.has))))


def read_columns(
    table: Table, names: Sequence[str], rules: dict[str, ColumnSchema], insist: bool
) -> tuple[list[tuple[Column, Floats]], dict[str, str]]:
    """Each usable column with its values, and the reasons for the rest. With `insist`, all are wanted."""

    def read(name: str) -> tuple[Column, Floats] | str:
        entry = rules.get(name, ColumnSchema())
        found = usable_column(table, name, entry, wanted=insist)
        if found == "row numbers" and len(names) == 1:  # a lone column of 1, 2, 3 is somebody's first try
            found = usable_column(table, name, entry, wanted=True)
        if isinstance(found, str) or insist or entry.target is not None:
            return found
        _, values = found
        return found if np.fmin.reduce(values) < np.fmax.reduce(values) else "constant"

    found = dict(zip(names, map_threads(read, names, len(table)), strict=True))
    left_out = {name: entry for name, entry in found.items() if isinstance(entry, str)}
    usable = [entry for entry in found.values() if not isinstance(entry, str)]
    if not usable or (insist and left_out):
        reasons = ", ".join(f'"{name}" ({reason})' for name, reason in left_out.items())
        raise InputError(
            f"{table.source}: these columns cannot be inputs: {reasons}. Name others with --features."
            if reasons
            else f"{table.source} has no column beside the target."
        )
    return usable, left_out
