"""Cross-validation folds that keep subjects, copies of a row, and stretches of time together."""

import numpy as np

from ..support.frozen import Bools, Ints
from ..tasks.binary.intervals import blocks_of_time
from .dataset import Dataset

FOLDS = 5
_ROWS = 10_000  # enough to tell settings apart, and to place a threshold
_MINORITY_ROWS = 500


def limit_rows(positive: Bools, seed: int, rows: int = _ROWS) -> Ints:
    """All rows of a small table. Of a large one, a sample with its prevalence and enough of the rarer class."""
    sides = [np.flatnonzero(positive == side) for side in (False, True)]
    share = max(rows / len(positive), _MINORITY_ROWS / max(1, min(map(len, sides))))
    if share >= 1:
        return np.arange(len(positive))
    random = np.random.default_rng(seed)
    return np.sort(
        np.concatenate([random.choice(side, round(share * len(side)), replace=False) for side in sides])
    )


def limited(data: Dataset, rows: int = _ROWS) -> Dataset:
    chosen = limit_rows(data.positive, data.seed, rows)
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
    groups = _groups(data)
    if data.ordered:
        first_rows = np.unique(groups, return_index=True)[1]
        return first_rows[groups] * count // len(data)
    # Largest groups first, each to the fold that has the least of its classes so far.
    classes = np.stack([np.bincount(groups, data.positive == side) for side in (False, True)], axis=1)
    random = np.random.default_rng(data.seed)
    order = random.permutation(len(classes))
    order = order[np.argsort(-classes[order].sum(axis=1), kind="stable")]
    single = classes[order].sum(axis=1) == 1
    fold_of, held = np.empty(len(classes), dtype=np.int64), np.zeros((count, 2))
    for group, shares in zip(order[~single], classes[order[~single]] / classes.sum(axis=0) ** 2, strict=True):
        fold_of[group] = fold = np.argmin(held @ shares + 1e-15 * held.sum(axis=1))
        held[fold] += classes[group]
    for side in 0, 1:
        rows = order[single & (classes[order, side] == 1)]
        levels = held[:, side] + np.arange(len(rows))[:, np.newaxis] + 1e-9 * held.sum(axis=1)
        fold_of[rows] = np.argsort(levels, axis=None, kind="stable")[: len(rows)] % count
        held[:, side] += np.bincount(fold_of[rows], minlength=count)
    return fold_of[groups]


def hold_out(data: Dataset, share: float) -> tuple[Ints, Ints]:
    """Training and test rows, to the nearest twentieth. Of a recording, the test rows are the last."""
    held = _assign(data, 20) >= 20 - round(20 * share)
    return np.flatnonzero(~held), np.flatnonzero(held)


def folds(data: Dataset, count: int = FOLDS) -> list[tuple[Ints, Ints]]:
    """Training and test rows of each fold. Empty when there are too few rows to cross-validate."""
    fitted = data.within_declared_ranges
    count = min(count, *(int(np.sum(fitted & (data.positive == side))) for side in (False, True)))
    if count < 3:
        return []
    fold_of = _assign(data, count)
    splits = [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in np.unique(fold_of)
    ]
    usable = [
        (train, test) for train, test in splits if len(np.unique(data.positive[train[fitted[train]]])) == 2
    ]
    tested = {bool(label) for _, test in usable for label in np.unique(data.positive[test])}
    return usable if len(tested) == 2 else []
