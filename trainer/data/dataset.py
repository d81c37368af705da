"""A labelled table, ready for cross-validation and fitting."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..inputs.input import Input
from ..model.model import Model
from ..support.arrays import Bools, Floats, Ints
from ..support.threads import map_threads
from ..tasks.protocol import Task, Truth
from .columns import Column
from .features import Feature, Fill, learn_feature
from .row_keys import AllRows


@dataclass(frozen=True)
class Sample:
    """What a method fits: cleaned training rows."""

    features: list[Feature]
    truth: Truth
    task: Task
    keeps_all: bool = False  # the user named the inputs, so a fit must take them all
    seed: int = 0
    shortlist: Sequence[int] | None = None

    def take(self, rows: Ints) -> Self:
        features = [replace(feature, values=feature.values[rows]) for feature in self.features]
        return replace(self, features=features, truth=self.truth[rows])


@dataclass(frozen=True)
class Dataset:
    columns: list[Column]
    values: list[Floats]
    truth: Truth
    task: Task
    source_columns: Sequence[str] = ()  # the table's, but for the target
    subjects: Ints | None = None  # rows of one subject stay within one fold; -1 where it is blank
    group: str | None = None  # the column that the subjects come from
    other_cells: Ints | None = None  # stands for the measurements that --features leaves aside
    keeps_all: bool = False  # the user named the inputs, so none is to be chosen or left out
    shortlist: Sequence[int] | None = None  # columns in order, of which a fit of n features gets the first n
    like: Model | None = None  # an earlier model, whose name and interface the new one keeps
    ordered: bool = False  # folds are blocks of time
    fill: Fill = "median"
    balance: bool = False
    seed: int = 0
    digest: str | None = None
    noun: str = "row"  # what a message calls one
    left_out: dict[str, str] = field(default_factory=dict)  # column: reason
    notes: list[str] = field(default_factory=list)
    all_rows: AllRows | None = None  # until some rows are taken

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            values=[values[rows] for values in self.values],
            truth=self.truth[rows],
            subjects=None if self.subjects is None else self.subjects[rows],
            other_cells=None if self.other_cells is None else self.other_cells[rows],
            all_rows=None,
        )

    def values_of(self, inputs: Sequence[Input]) -> list[Floats]:
        """The columns that a model takes, in its order."""
        by_name = {column.name: values for column, values in zip(self.columns, self.values, strict=True)}
        return [by_name[input.name] for input in inputs]

    @cached_property
    def outputs(self) -> int:
        """How many scores its models have."""
        return self.task.loss(self.truth).outputs

    @cached_property
    def strata(self) -> Ints:
        return self.task.strata(self.truth)

    def select(self, columns: Sequence[int]) -> Self:
        return replace(
            self, columns=[self.columns[i] for i in columns], values=[self.values[i] for i in columns]
        )

    @cached_property
    def copies(self) -> Ints:
        """Equal numbers for rows that are copies of each other.

        With a few coarse columns, different patients match by chance. Holding those out together would
        hide whole combinations from training, so matches count only if shuffled columns give far fewer.
        """
        cells = [*self.values, self.truth]
        if self.other_cells is not None:
            cells.append(self.other_cells)
        found = _number_rows(cells)
        if not count_copies(found):
            return found
        random = np.random.default_rng(0)
        by_chance = count_copies(_number_rows([random.permutation(column) for column in cells]))
        return found if by_chance < count_copies(found) / 2 else np.arange(len(self))

    @cached_property
    def within_declared_ranges(self) -> Bools:
        within = np.ones(len(self), dtype=bool)
        for column, values in zip(self.columns, self.values, strict=True):
            if column.rules.range:
                within &= ~((values < column.rules.range[0]) | (values > column.rules.range[1]))
        return within

    def is_telling(self, rows: Bools) -> bool:
        return self.task.differ(self.truth[rows], self.truth[~rows])

    def clean(self) -> Sample:
        """Learn ranges and fills from these rows alone, then balance the classes if that was asked for."""
        within = self.within_declared_ranges
        data = self if within.all() else self.take(np.flatnonzero(within))
        if not self.task.can_fit(data.truth):
            raise InputError(
                "The rows inside the schema's ranges do not differ in their target. Check the ranges."
            )
        pairs = list(zip(data.columns, data.values, strict=True))
        features = map_threads(
            lambda pair: learn_feature(*pair, self.fill, data.is_telling), pairs, len(data)
        )
        sample = Sample(features, data.truth, self.task, self.keeps_all, self.seed, self.shortlist)
        if not self.balance:
            return sample
        classes = rows_by_stratum(data.strata)
        random, size = np.random.default_rng(self.seed), min(map(len, classes))
        return sample.take(np.sort(np.concatenate([random.permutation(rows)[:size] for rows in classes])))


def rows_by_stratum(strata: Ints) -> list[Ints]:
    """Of each stratum that has any."""
    return [np.flatnonzero(strata == stratum) for stratum in np.flatnonzero(np.bincount(strata))]


def count_copies(numbers: Ints) -> int:
    """How many rows are a copy of an earlier one."""
    return len(numbers) - 1 - int(numbers.max())


def _number_rows(columns: Sequence[NDArray[Any]]) -> Ints:
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    return pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0].astype(np.int64)
