"""A labelled table, ready for cross-validation and fitting."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..heads.labels import Labels
from ..model.model import Model
from ..support.frozen import Bools, Floats, Ints
from ..support.threads import map_threads
from .columns import Column
from .ranges import Feature, Fill, learn_feature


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
    subjects: Ints | None = None  # rows of one subject stay within one fold; -1 where it is blank
    group: str | None = None  # the column that the subjects come from
    other_cells: Ints | None = None  # stands for the measurements that --features leaves aside
    keeps_all: bool = False  # the user named the inputs, so none is to be chosen or left out
    like: Model | None = None  # an earlier model, whose name and interface the new one keeps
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
        subjects, others = (None if own is None else own[rows] for own in (self.subjects, self.other_cells))
        return replace(
            self,
            values=[v[rows] for v in self.values],
            positive=self.positive[rows],
            subjects=subjects,
            other_cells=others,
        )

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
        cells = [*self.values, self.positive, *([] if self.other_cells is None else [self.other_cells])]
        found, random = _number_rows(cells), np.random.default_rng(0)
        if matches := len(self) - 1 - found.max():
            by_chance = len(self) - 1 - _number_rows([random.permutation(column) for column in cells]).max()
            return found if by_chance < matches / 2 else np.arange(len(self))
        return found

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


def _number_rows(columns: Sequence[NDArray[Any]]) -> Ints:
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    return pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0].astype(np.int64)
