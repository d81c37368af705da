"""Cross-validation folds that keep subjects, copies of a row, and stretches of time together.

scikit-learn's StratifiedGroupKFold takes seconds where most rows are a group of their own. Other folds would
also make a seed give another model than it has given before.
"""

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats, Ints
from ..tasks.intervals import blocks_of_time
from .dataset import Dataset, rows_by_stratum

FOLDS = 5
_FEWEST_FOLDS = 3
_HOLD_OUT_PARTS = 20
_ROWS = 10_000  # enough to tell settings apart, and to place a threshold
_MINORITY_ROWS, _RARE_CLASS_ROWS = 500, 100
# Times a fold's size, these are too small to do more than give a tie to the smaller fold.
_TIE_OF_GROUPS, _TIE_OF_ROWS = 1e-15, 1e-9


def limit_rows(strata: Ints, seed: int, rows: int = _ROWS) -> Ints:
    """All rows of a small table. Of a large one, a sample with its prevalence and enough of the rarest class.

    Of two classes, the whole sample grows for the rare one's sake. Of more, only the rare ones get more
    than their share, and that adds at most half.
    """
    classes, share, fewest = rows_by_stratum(strata), rows / len(strata), 0
    if len(classes) == 2:
        share = max(share, _MINORITY_ROWS / min(map(len, classes)))
    else:
        fewest = min(_RARE_CLASS_ROWS, rows // (2 * len(classes)))
    if share >= 1:
        return np.arange(len(strata))
    random, chosen = np.random.default_rng(seed), []
    for own in classes:
        size = max(round(share * len(own)), min(fewest, len(own)))
        chosen.append(random.choice(own, size, replace=False))
    return np.sort(np.concatenate(chosen))


def some_of_each(strata: Ints, rows: int, seed: int) -> Ints:
    """At most `rows` rows. Classes weigh the same, so it is the common ones that give up theirs."""
    if len(strata) <= rows:
        return np.arange(len(strata))
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    by_class = shuffled[np.argsort(strata[shuffled], kind="stable")]
    turns = np.concatenate([np.arange(count) for count in np.bincount(strata)])
    return np.sort(by_class[np.argsort(turns, kind="stable")[:rows]])


def limited(data: Dataset, rows: int = _ROWS) -> Dataset:
    return data.take(limit_rows(data.strata, data.seed, rows))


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


def assign_folds(data: Dataset, count: int) -> Ints:
    """Each row's fold, from 0 to `count` - 1."""
    groups = _groups(data)
    if data.ordered:
        first_rows = np.unique(groups, return_index=True)[1]
        return first_rows[groups] * count // len(data)
    rows = np.stack(
        [np.bincount(groups, data.strata == stratum) for stratum in np.unique(data.strata)], axis=1
    )
    sizes = rows.sum(axis=1)  # `rows` counts by group and stratum, and `held` by fold and stratum
    fold_of, held = np.empty(len(rows), dtype=np.int64), np.zeros((count, rows.shape[1]))
    shuffled = np.random.default_rng(data.seed).permutation(len(rows))
    largest_first = shuffled[np.argsort(-sizes[shuffled], kind="stable")]

    # A group goes to the fold that has the least of its strata so far.
    weights = rows / rows.sum(axis=0) ** 2
    for group in largest_first[sizes[largest_first] > 1]:
        fold = np.argmin(held @ weights[group] + _TIE_OF_GROUPS * held.sum(axis=1))
        fold_of[group] = fold
        held[fold] += rows[group]

    lone = largest_first[sizes[largest_first] == 1]
    for stratum in range(rows.shape[1]):
        own = lone[rows[lone, stratum] == 1]
        fold_of[own] = _top_up(held[:, stratum] + _TIE_OF_ROWS * held.sum(axis=1), len(own))
        held[:, stratum] += np.bincount(fold_of[own], minlength=count)
    return fold_of[groups]


def _top_up(levels: Floats, rows: int) -> Ints:
    """The folds that rows go to if each in turn joins the fold with the lowest level, and raises that by one."""
    every_place = levels + np.arange(rows)[:, np.newaxis]
    return np.argsort(every_place, axis=None, kind="stable")[:rows] % len(levels)


def hold_out(data: Dataset, share: float) -> tuple[Ints, Ints]:
    """Training and test rows, to the nearest twentieth. Of a recording, the test rows are the last."""
    parts = min(_HOLD_OUT_PARTS, int(_groups(data).max()) + 1)
    held = assign_folds(data, parts) >= parts - max(1, round(parts * share))
    if held.all() or not held.any():
        raise InputError("There are too few rows or groups to hold some out.")
    return np.flatnonzero(~held), np.flatnonzero(held)


def folds(data: Dataset, count: int = FOLDS) -> list[tuple[Ints, Ints]]:
    """Training and test rows of each fold. Empty when there are too few rows to cross-validate."""
    fitted, can_fit = data.within_declared_ranges, data.task.can_fit
    if not can_fit(data.truth[fitted]):
        return []
    count = min(count, *map(len, rows_by_stratum(data.strata[fitted])))
    if count < _FEWEST_FOLDS:
        return []
    fold_of, splits = assign_folds(data, count), []
    for fold in np.unique(fold_of):
        is_tested = fold_of == fold
        if can_fit(data.truth[fitted & ~is_tested]):
            splits.append((np.flatnonzero(~is_tested), np.flatnonzero(is_tested)))
    if not splits or not can_fit(data.truth[np.concatenate([tested for _, tested in splits])]):
        return []
    return splits
