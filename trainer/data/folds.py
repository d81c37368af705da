"""Cross-validation folds that keep subjects, copies of a row, and stretches of time together."""

import warnings
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from ..errors import InputError
from ..support.arrays import Ints
from ..tasks.intervals import blocks_of_time
from .dataset import Dataset, rows_by_stratum

FOLDS = 5
_FEWEST_FOLDS = 3
_FEW_GROUPS = 200
_HOLD_OUT_PARTS = 20
_ROWS = 10_000  # enough to tell settings apart, and to place a threshold
_MINORITY_ROWS = 500


def limit_rows(strata: Ints, seed: int, rows: int = _ROWS) -> Ints:
    """All rows of a small table. Of a large one, a sample with its prevalence and enough of the rarest class."""
    classes = rows_by_stratum(strata)
    share = max(rows / len(strata), _MINORITY_ROWS / min(map(len, classes)))
    if share >= 1:
        return np.arange(len(strata))
    random = np.random.default_rng(seed)
    return np.sort(
        np.concatenate([random.choice(own, round(share * len(own)), replace=False) for own in classes])
    )


def limited(data: Dataset, rows: int = _ROWS) -> Dataset:
    chosen = limit_rows(data.strata, data.seed, rows)
    return data if len(chosen) == len(data) else data.take(chosen)


def _groups(data: Dataset) -> Ints:
    """Rows that are wholly identical also share their subject, so copies matter only where that is blank."""
    if data.subjects is None:
        return data.copies
    return np.unique(np.where(data.subjects < 0, -1 - data.copies, data.subjects), return_inverse=True)[1]


def draws(data: Dataset) -> Ints | None:
    """Equal numbers for rows that are not independent, and so count as one draw in an interval or a test."""
    if data.ordered and data.subjects is None:
        return blocks_of_time(len(data))
    groups = _groups(data)
    return groups if groups.max() + 1 < len(data) else None


def _assign(data: Dataset, count: int) -> Ints:
    """Each row's fold, from 0 to `count` - 1."""
    groups = _groups(data)
    first_rows = np.unique(groups, return_index=True)[1]
    if data.ordered:
        return first_rows[groups] * count // len(data)
    if len(first_rows) > _FEW_GROUPS or len(first_rows) == len(data):
        # Many groups even out by themselves, so each counts as its first row does. That is far quicker.
        splitter = StratifiedKFold(count, shuffle=True, random_state=data.seed)
        return _folds_of(splitter, data.strata[first_rows], None)[groups]
    shuffled = np.random.default_rng(data.seed).permutation(len(first_rows))
    return _folds_of(StratifiedGroupKFold(count), data.strata, shuffled[groups])


def _folds_of(splitter: Any, strata: Ints, groups: Ints | None) -> Ints:
    fold_of = np.empty(len(strata), dtype=np.int64)
    # It warns of a class with fewer rows than there are folds. `folds` deals with that.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for fold, (_, tested) in enumerate(splitter.split(strata, strata, groups)):
            fold_of[tested] = fold
    return fold_of


def _most_folds(data: Dataset, wanted: int) -> int:
    """scikit-learn needs a group for each fold, and one class with a row for each."""
    return min(wanted, int(_groups(data).max()) + 1, int(np.bincount(data.strata).max()))


def hold_out(data: Dataset, share: float) -> tuple[Ints, Ints]:
    """Training and test rows, to the nearest twentieth. Of a recording, the test rows are the last."""
    parts = _most_folds(data, _HOLD_OUT_PARTS)
    if parts < 2:
        raise InputError("There are too few rows or groups to hold some out.")
    held = _assign(data, parts) >= parts - max(1, round(parts * share))
    return np.flatnonzero(~held), np.flatnonzero(held)


def folds(data: Dataset, count: int = FOLDS) -> list[tuple[Ints, Ints]]:
    """Training and test rows of each fold. Empty when there are too few rows to cross-validate."""
    fitted, can_fit = data.within_declared_ranges, data.task.can_fit
    if not can_fit(data.truth[fitted]):
        return []
    count = min(count, *map(len, rows_by_stratum(data.strata[fitted])))
    if count < _FEWEST_FOLDS or (count := _most_folds(data, count)) < 2:
        return []
    fold_of, splits = _assign(data, count), []
    for fold in np.unique(fold_of):
        is_tested = fold_of == fold
        if can_fit(data.truth[fitted & ~is_tested]):
            splits.append((np.flatnonzero(~is_tested), np.flatnonzero(is_tested)))
    if not splits or not can_fit(data.truth[np.concatenate([tested for _, tested in splits])]):
        return []
    return splits
