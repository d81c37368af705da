"""The rank of a column: Eq. 3 and 5 of Lolaev et al. 2023."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .dataset import Sample
from .frozen import Bools, Floats
from .metrics import split_counts
from .parallel import map_threads
from .ranges import Feature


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


def best_border(values: Floats, positive: Bools) -> Border:
    """The border with the largest similarity * difference. The lowest one wins a tie."""
    distinct, a, c = split_counts(values, positive)
    negatives, positives = float(a[-1]), float(c[-1])
    if len(distinct) == 1:
        return Border(0, 0, float(distinct[0]), float(distinct[0]), 1)
    # Counts are floats, since their products overflow 64-bit integers on large tables.
    a, c, pairs = a[:-1], c[:-1], negatives * (negatives - 1) + positives * (positives - 1)
    upper_a, upper_c = negatives - a, positives - c
    # A pair of one class is either within an interval or split by the border.
    similar = pairs - 2 * (a * upper_a + c * upper_c) if pairs else np.ones(len(a))
    different = a * upper_c + c * upper_a
    best = int(np.argmax(similar * different))
    return Border(
        similarity=float(similar[best] / (pairs or 1)),
        difference=float(different[best] / (negatives * positives)),
        value=float(distinct[best]),
        next_value=float(distinct[best + 1]),
        direction=1 if upper_c[best] * negatives >= upper_a[best] * positives else -1,
    )


def encode_categories(feature: Feature, positive: Bools) -> Floats:
    """Eq. 5 for each category, and last 0.5 for an unknown one."""
    positions = feature.values.astype(np.int64)
    given = [
        np.bincount(positions[side], minlength=feature.categories + 1) / side.sum()
        for side in (positive, ~positive)
    ]
    total = given[0] + given[1]
    encoded: Floats = np.divide(given[0], total, out=np.full(len(total), 0.5), where=total > 0)
    encoded[-1] = 0.5
    return encoded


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

    def rank(index: int) -> Ranked:
        feature = sample.features[index]
        encoding = encode_categories(feature, sample.positive) if feature.categories else None
        numbers = feature.values if encoding is None else encoding[feature.values.astype(np.int64)]
        return Ranked(index, feature, best_border(numbers, sample.positive), encoding)

    ranked = map_threads(rank, range(len(sample.features)), len(sample.positive))
    return sorted(ranked, key=lambda entry: -entry.border.rank)


def best_ranked(sample: Sample, sizes: Sequence[int]) -> list[Ranked]:
    """Enough features for the largest size. When all must be kept, so is their order, which is the struct's."""
    ranked = rank_features(sample)[: max(sizes)]
    return sorted(ranked, key=lambda entry: entry.index) if min(sizes) == len(sample.features) else ranked
