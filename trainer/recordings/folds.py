"""Cross-validation folds of a study's labelled windows, which keep each unit whole."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset
from ..data.folds import FOLDS, assign_folds
from ..support.arrays import Ints
from .study import Study
from .units import FEWEST_UNITS


@dataclass(frozen=True)
class Folds:
    """Windows are counted among the labelled ones, as in `study.truth`."""

    fold: Ints  # each window's, from 0
    _ends: Ints  # on one line of time, on which recordings lie far apart
    _reach: int  # a window that ends less than this from a tested one's end is not fitted

    @property
    def count(self) -> int:
        """It may be less than was asked for, and is 1 if there is nothing to split."""
        return int(self.fold.max()) + 1

    def tested(self, left_out: Collection[int]) -> Ints:
        return np.flatnonzero(np.isin(self.fold, list(left_out)))

    def training(self, left_out: Collection[int]) -> Ints:
        """The windows to fit while these folds are left out. Ask the task whether it `can_fit` them."""
        tested = self._ends[self.tested(left_out)]
        earliest, latest = self._ends - self._reach, self._ends + self._reach
        return np.flatnonzero(tested.searchsorted(earliest, "right") == tested.searchsorted(latest))


def folds(study: Study, count: int = FOLDS) -> Folds:
    """Each fold gets its share of each class, as far as whole units allow.

    Where a class has few units, as when each subject has one class, there are only as many folds as can each
    test it. Blocks of time have a gap of a window's length between what is fitted and what is tested.
    """
    if study.task is None:
        raise ValueError("a study without labels has no folds")
    units = study.units[study.labelled]
    data = Dataset([], [], study.truth, study.task, subjects=units, seed=study.seed)
    fewest = min(len(np.unique(units[data.strata == stratum])) for stratum in np.unique(data.strata))
    if study.task.has_classes and fewest >= FEWEST_UNITS:
        count = min(count, fewest)
    fold = np.unique(assign_folds(data, count), return_inverse=True)[1].astype(np.int64)

    if study.unit_kind != "block":
        return Folds(fold, np.arange(len(fold)), 1)
    reach = 2 * study.window
    recording = np.unique(study.recording[study.labelled], return_inverse=True)[1]
    return Folds(fold, recording * (study.end.max() + reach) + study.end[study.labelled], reach)
