"""From a table and the user's options to a dataset."""

from collections.abc import Sequence

import numpy as np

from .columns import Column, is_id, is_row_number, read_column, why_left_out
from .dataset import Dataset
from .errors import InputError
from .frozen import Floats, Ints
from .labels import Label, Name, choose_labels
from .model import Model
from .parallel import map_threads
from .ranges import Fill
from .retraining import check_labels, column_like
from .schema import ColumnSchema, Schema
from .tables import Table, as_table


def load_dataset(
    data: object,
    target: str,
    *,
    positive: Sequence[Name] = (),
    negative: Sequence[Name] = (),
    drop: Sequence[str] = (),
    features: Sequence[str] = (),
    schema: Schema | None = None,
    like: Model | None = None,
    group: str | None = None,
    ordered: bool = False,
    fill: Fill = "median",
    balance: bool = False,
    seed: int = 0,
) -> Dataset:
    """Take the labels and the usable columns out of a file, a `Table` or a DataFrame."""
    table, notes = as_table(data), []
    if like and not positive:
        positive = like.labels.positives
        negative = negative or (like.labels.negatives if like.labels.excludes_others else ())
    labels = choose_labels(table, target, positive, negative)
    if like:
        check_labels(like.labels, labels, table)
    target, digest = table.find(target), table.digest
    truth = labels.read(table, target)
    if unlabelled := np.count_nonzero(truth == Label.NO_RESULT):
        notes.append(f"Rows left out because their label is blank, or on neither side: {unlabelled:,}.")
        table, truth = table.take(truth != Label.NO_RESULT), truth[truth != Label.NO_RESULT]
    rules = (schema or Schema()).rules_for(table)
    dropped = find_columns(table, drop)
    named = find_columns(table, [input.name for input in like.inputs] if like else features)
    if clash := next((name for name in named if name == target or name in dropped), None):
        raise InputError(f'Column "{clash}" cannot be an input: it is the target, or is dropped.')
    measured = [name for name, entry in rules.items() if entry.kind in ("number", "category")]
    subjects = _subjects(table, group, ordered, [target, *named, *measured], notes)
    unused = {target, *dropped, *([table.find(group)] if group is not None else [])}
    left_out: dict[str, str] = {}
    if like:
        old = zip(like.inputs, named, strict=True)
        read = [column_like(input, table, rules.get(name)) for input, name in old]
    else:
        read, left_out = read_columns(
            table, named or [n for n in table.names if n not in unused], rules, bool(named)
        )
    columns, values = [column for column, _ in read], [values for _, values in read]
    aside = [
        name for name in table.names if named and name not in {*unused, *named} and not is_id(table, name)
    ]
    dataset = Dataset(
        columns,
        values,
        truth == Label.POSITIVE,
        labels,
        source_columns=[name for name in table.names if name != target],
        subjects=subjects,
        other_cells=table.row_hashes(aside) if aside else None,
        ordered=ordered,
        fill=fill,
        balance=balance,
        seed=seed,
        digest=digest,
        left_out=left_out,
        notes=notes,
    )
    for column, cells in read:
        if column.categories and (rare := np.count_nonzero(cells == len(column.categories))):
            notes.append(
                f'Rows whose "{column.name}" is a rare spelling or category, and counts as unknown: {rare:,}.'
            )
    if outside := np.count_nonzero(~dataset.within_declared_ranges):
        notes.append(f"Rows outside a declared range, which are evaluated but not fitted: {outside:,}.")
    return dataset


def find_columns(table: Table, names: Sequence[str]) -> list[str]:
    """The columns that `names` stand for. A name that is no column's is a list with commas."""
    parts = [part for name in names for part in ([name] if table.has(name) else name.split(","))]
    return list(dict.fromkeys(table.find(part) for part in parts))


def read_columns(
    table: Table, names: Sequence[str], rules: dict[str, ColumnSchema], insist: bool
) -> tuple[list[tuple[Column, Floats]], dict[str, str]]:
    """Each usable column with its values, and the reasons for the rest. With `insist`, all are wanted."""

    def read(name: str) -> tuple[Column, Floats] | str:
        entry = rules.get(name, ColumnSchema())
        wanted = insist or entry.kind in ("number", "category")
        if not wanted and (reason := "the schema" if entry.kind == "ignore" else why_left_out(table, name)):
            return reason
        column, values = read_column(table, name, entry)
        if not wanted and len(names) > 1 and column.categories is None and is_row_number(name, values):
            return "row numbers"
        if column.categories == {}:
            return "only rare categories"
        if not (insist or entry.target is not None) and not np.fmin.reduce(values) < np.fmax.reduce(values):
            return "constant"
        return column, values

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


def _subjects(
    table: Table, group: str | None, ordered: bool, inputs: list[str], notes: list[str]
) -> Ints | None:
    """The named group column, or else the ID column with repeats that has the fewest values."""
    found = []
    for name in [group] if group is not None else [] if ordered else table.names:
        if group is not None or (name not in inputs and is_id(table, name)):
            codes, names = table.categories(name)
            if len(names) < np.count_nonzero(codes >= 0) and (group is not None or len(names) > 1):
                found.append((len(names), name, codes))
            elif group is not None:
                raise InputError(
                    f'--group: no value of "{name}" repeats, so it groups nothing. Is it the subject?'
                )
    if not found:
        return None
    count, name, codes = min(found, key=lambda entry: entry[0])
    notes.append(f'Rows with the same "{table.find(name)}" stay within one fold ({count:,} groups).')
    return codes.astype(np.int64)
