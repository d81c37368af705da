"""What a layer's integer activations can be, and so what a weighted sum of them can be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...support.arrays import Floats, Ints
from .feeds import IntegerFeed, IntegerTable


def row_sums(terms: Floats) -> Floats:
    """From left to right, so that every machine rounds alike. `sum` and `@` choose their own order."""
    return np.add.accumulate(terms, axis=1)[:, -1]


@dataclass(frozen=True)
class ActivationReach:
    """Each activation lies between 0 and its top. Those of one category are always a row of its table."""

    tops: Floats
    # A guess at an ordinary record's. A feed is in the middle, and a hidden unit stays far below its top.
    usual: Floats | float = 0
    tables: Sequence[tuple[int, Ints]] = ()  # each with the place of its first activation

    @classmethod
    def of_feeds(cls, feeds: Sequence[IntegerFeed]) -> Self:
        tops: list[int] = []
        tables = []
        for feed in feeds:
            if isinstance(feed, IntegerTable) and feed.width > 1:
                tables.append((len(tops), feed.extremes))
            tops += feed.extremes.max(axis=0).tolist()
        return cls(np.array(tops, dtype=np.float64), np.divide(tops, 2), tables)

    def extremes(self, weights: Floats) -> tuple[Floats, Floats]:
        """For each row of weights, the least and the most that its sum can be."""
        least, most = np.minimum(weights, 0) * self.tops, np.maximum(weights, 0) * self.tops
        for first, table in self.tables:
            own = slice(first, first + table.shape[1])
            by_row = np.array([row_sums(weights[:, own] * row) for row in table])
            least[:, own] = most[:, own] = 0
            least[:, first], most[:, first] = by_row.min(axis=0), by_row.max(axis=0)
        return row_sums(least), row_sums(most)
