"""Cross-validation of windows, in which each fit has the features that were chosen on its own windows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..data.dataset import Dataset
from ..fitting.trials import LeftOut, Trials
from ..recordings.folds import Folds
from ..support.arrays import Ints
from ..support.progress import Progress
from ..tasks.protocol import Task, Truth

_FEWEST_FOLDS = 3


class Splits:
    """A study's folds, as seen by a sample of its labelled windows."""

    def __init__(self, folds: Folds, task: Task, truth: Truth, rows: Ints) -> None:
        """Those that can be left out still leave enough of these `rows` to fit."""
        self._folds = folds
        own = truth[rows]
        self.kept = [
            fold
            for fold in range(folds.count if folds.count >= _FEWEST_FOLDS else 0)
            if (folds.fold[rows] == fold).any() and task.can_fit(own[self._training([fold], rows)])
        ]
        if self.kept and not task.can_fit(own[np.isin(folds.fold[rows], self.kept)]):
            self.kept = []

    @property
    def every_left_out(self) -> list[LeftOut]:
        """None, each one, and each two."""
        return [frozenset(some) for count in range(3) for some in combinations(range(len(self.kept)), count)]

    def tested(self, rows: Ints) -> list[Ints]:
        return [np.flatnonzero(self._folds.fold[rows] == fold) for fold in self.kept]

    def fitted(self, left_out: LeftOut, rows: Ints) -> Ints:
        return self._training([self.kept[place] for place in left_out], rows)

    def _training(self, folds: Sequence[int], rows: Ints) -> Ints:
        return np.flatnonzero(np.isin(rows, self._folds.training(folds)))


class WindowTrials(Trials):
    """`data` holds the labelled windows `rows`. A shortlist names columns of it."""

    # Windows come in thousands, and a wearable meets so many that rare errors count.
    ranks_finely = True

    def __init__(
        self,
        data: Dataset,
        rows: Ints,
        splits: Splits,
        shortlists: Mapping[LeftOut, list[int]],
        progress: Progress,
    ) -> None:
        super().__init__(data, splits.tested(rows), progress, may_spawn=True)
        self._rows, self._splits, self._shortlists = rows, splits, shortlists

    def fitted_rows(self, left_out: LeftOut) -> Ints:
        return self._splits.fitted(left_out, self._rows)

    def can_leave_out(self, left_out: LeftOut) -> bool:
        return left_out in self._shortlists and super().can_leave_out(left_out)

    def data_without(self, left_out: LeftOut) -> Dataset:
        return replace(self.data, shortlist=self._shortlists[left_out])
