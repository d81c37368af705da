"""A labelled table, ready for cross-validation and fitting."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from .columns import Column, is_id_name, is_row_number, read_column, why_left_out
from .errors import InputError
from .frozen import Bools, Floats, Ints
from .labels import Label, Labels, Name, choose_labels
from .model import Model
from .parallel import map_threads
from .ranges import Feature, Fill, learn_feature
from .retraining import column_like
from .schema import ColumnSchema, Schema
from .tables import Table, as_table


@dataclass(frozen=True)
class Sample:
    """What a method fits: cleaned training rows."""

    features: list[Feature]
    positive: Bools

    def take(self, rows: Ints) -> Self:
        features = [replace(feature, values=feature.values[rows]) for feature in self.features]
        return replace(self, features=features, positive=self.positive[rows])


@dataclass(frozen=True)
class Dataset:
    columns: list[Column]
    values: list[Floats]
    positive: Bools
    labels: Labels
    source_columns: Sequence[str] = ()  # the table's, but for the target
    subjects: Ints | None = None  # rows of one subject stay within one fold
    ordered: bool = False  # folds are blocks of time
    fill: Fill = "median"
    balance: bool = False
    seed: int = 0
    digest: str | None = None
    left_out: dict[str, str] = field(default_factory=dict)  # column: reason
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.positive)

    def take(self, rows: Ints) -> Self:
        subjects = None if self.subjects is None else self.subjects[rows]
        return replace(
            self, values=[v[rows] for v in self.values], positive=self.positive[rows], subjects=subjects
        )

    def select(self, columns: Sequence[int]) -> Self:
        return replace(
            self, columns=[self.columns[i] for i in columns], values=[self.values[i] for i in columns]
        )

    @cached_property
    def copies(self) -> Ints:
        """Equal numbers for rows that are wholly identical."""
        frame = pd.DataFrame(dict(enumerate([*self.values, self.positive])), copy=False)
        return pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0].astype(np.int64)

    @cached_property
    def within_declared_ranges(self) -> Bools:
        within = np.ones(len(self), dtype=bool)
        for column, values in zip(self.columns, self.values, strict=True):
            if column.rules.range:
                within &= ~((values < column.rules.range[0]) | (values > column.rules.range[1]))
        return within

    def clean(self) -> Sample:
        """Learn ranges and fills from these rows alone, then balance the classes if that was asked for."""
        within = self.within_declared_ranges
        data = self if within.all() else self.take(np.flatnonzero(within))
        if data.positive.all() or not data.positive.any():
            raise InputError(
                "The rows inside the schema's ranges do not hold both classes. Check the ranges."
            )
        pairs = list(zip(data.columns, data.values, strict=True))
        sample = Sample(
            map_threads(lambda pair: learn_feature(*pair, self.fill), pairs, len(data)), data.positive
        )
        if not self.balance:
            return sample
        sides = [np.flatnonzero(data.positive == side) for side in (False, True)]
        random, size = np.random.default_rng(self.seed), min(map(len, sides))
        return sample.take(np.sort(np.concatenate([random.permutation(side)[:size] for side in sides])))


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
    subjects = _subjects(table, group, ordered, [target, *named], notes)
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
    others = [name for name in table.names if name != target]
    dataset = Dataset(
        columns,
        values,
        truth == Label.POSITIVE,
        labels,
        others,
        subjects,
        ordered,
        fill,
        balance,
        seed,
        digest,
        left_out,
        notes,
    )
    for column, cells in read:
        if column.categories and (rare := np.count_nonzero(cells == len(column.categories))):
            notes.append(f'Rows whose "{column.name}" is a rare spelling or category, and counts as unknown: {rare:,}.')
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
        if group is not None or (name not in inputs and is_id_name(name)):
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
    return np.where(codes < 0, count + np.arange(len(codes)), codes)
