"""The rank of a column: Eq. 3 and 5 of Lolaev et al. 2023."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset, Sample
from ..data.features import Feature
from ..support.arrays import Bools, Floats
from ..support.threads import blocks, map_threads
from ..tasks.binary.metrics import encode_categories, split_counts

_BINS = 4096
_NARROWEST = 1e-200  # a smaller width would overflow when it divides


@dataclass(frozen=True)
class Border:
    similarity: float
    difference: float
    value: float  # the last value of the lower interval
    next_value: float  # the first of the upper one
    direction: int  # +1 when the upper interval is the positive one

    @property
    def rank(self) -> float:
        return self.similarity * self.difference

    @property
    def midpoint(self) -> float:
        middle = self.value + (self.next_value - self.value) / 2
        return middle if middle < self.next_value else self.value


def _criterion(a: Floats, c: Floats, negatives: float, positives: float) -> tuple[Floats, Floats]:
    """The numerators of similarity and difference, with `a` negatives and `c` positives below the border.

    Counts are floats, since their products overflow 64-bit integers on large tables.
    """
    upper_a, upper_c = negatives - a, positives - c
    # A pair of one class is either within an interval or split by the border.
    pairs = negatives * (negatives - 1) + positives * (positives - 1)
    similar = pairs - 2 * (a * upper_a + c * upper_c) if pairs else np.ones_like(a)
    return similar, a * upper_c + c * upper_a


def _contenders(values: Floats, positive: Bools) -> tuple[Floats, Floats, Floats]:
    """Like `split_counts`, but of a large column only the stretch that can hold the best border is sorted.

    Similarity is convex in the counts and difference is bilinear, so within a histogram's bin
    neither exceeds its best corner.
    """
    if len(values) < 4 * _BINS:
        return split_counts(values, positive)
    least = values.min()
    width = values.max() - least
    if not _NARROWEST < width < np.inf:
        return split_counts(values, positive)
    bins, counts = np.empty(len(values), np.int16), np.zeros((_BINS, 2), np.int64)
    for block in blocks(len(values)):
        bins[block] = (values[block] - least) * ((_BINS - 1) / width)
        counts += np.bincount(2 * bins[block] + positive[block], minlength=2 * _BINS).reshape(_BINS, 2)
    filled = np.flatnonzero(counts.any(axis=1))
    a, c = np.cumsum(np.vstack([[0, 0], counts[filled]]), axis=0, dtype=np.float64).T
    corners_a = np.array([a[:-1], a[:-1], a[1:], a[1:]])
    corners_c = np.array([c[:-1], c[1:], c[:-1], c[1:]])
    similar, different = _criterion(corners_a, corners_c, a[-1], c[-1])
    reached = (similar[-1] * different[-1]).max()  # the last corner is the bin's own upper border
    able = np.flatnonzero(similar.max(axis=0) * different.max(axis=0) >= reached)
    first, last = able[0], min(able[-1] + 1, len(filled) - 1)  # one more, for the value after the border
    rows = np.flatnonzero((bins >= filled[first]) & (bins <= filled[last]))
    distinct, below_a, below_c = split_counts(values[rows], positive[rows])
    return distinct, below_a + a[first], below_c + c[first]


def best_border(values: Floats, positive: Bools) -> Border:
    """The border with the largest similarity * difference. The lowest one wins a tie."""
    distinct, a, c = _contenders(values, positive)
    if len(distinct) == 1:
        return Border(0, 0, float(distinct[0]), float(distinct[0]), 1)
    positives = float(np.count_nonzero(positive))
    negatives = len(positive) - positives
    similar, different = _criterion(a[:-1], c[:-1], negatives, positives)
    best = int(np.argmax(similar * different))
    return Border(
        similarity=float(similar[best] / (negatives * (negatives - 1) + positives * (positives - 1) or 1)),
        difference=float(different[best] / (negatives * positives)),
        value=float(distinct[best]),
        next_value=float(distinct[best + 1]),
        direction=1 if c[best] * negatives <= a[best] * positives else -1,
    )


@dataclass(frozen=True)
class Ranked:
    index: int
    feature: Feature
    border: Border
    encoding: Floats | None  # of a categorical feature

    @property
    def numbers(self) -> Floats:
        values = self.feature.values
        return values if self.encoding is None else self.encoding[values.astype(np.int64)]


def rank_features(sample: Sample) -> list[Ranked]:
    """Best first. Equal ranks keep the table's order."""

    def rank_one(index: int) -> Ranked:
        feature = sample.features[index]
        encoding = (
            encode_categories(feature.values, feature.categories, sample.truth)
            if feature.categories
            else None
        )
        numbers = feature.values if encoding is None else encoding[feature.values.astype(np.int64)]
        return Ranked(index, feature, best_border(numbers, sample.truth), encoding)

    ranked = map_threads(rank_one, range(len(sample.features)), len(sample.truth))
    return sorted(ranked, key=lambda entry: -entry.border.rank)


def best_ranked(sample: Sample, sizes: Sequence[int]) -> list[Ranked]:
    """Enough features for the largest size. When all must be kept, so is their order, which is the struct's."""
    ranked = rank_features(sample)[: max(sizes)]
    return sorted(ranked, key=lambda entry: entry.index) if min(sizes) == len(sample.features) else ranked


@dataclass(frozen=True)
class ColumnRank:
    """A categorical column has no border and no direction."""

    name: str
    kind: str
    rank: float
    border: float | None
    direction: int | None


def rank(data: Dataset) -> list[ColumnRank]:
    """The columns by how well each one separates the classes, best first."""
    data.task.require_two_classes("rank")
    ranks = []
    for entry in rank_features(data.clean()):
        name, border = entry.feature.column.name, entry.border
        if entry.feature.categories:
            ranks.append(ColumnRank(name, "category", border.rank, None, None))
        else:
            ranks.append(ColumnRank(name, "number", border.rank, border.value, border.direction))
    return ranks
