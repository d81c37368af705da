"""What the tasks share in their search for columns that give the target away."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..support.arrays import Floats, Ints
from ..support.privacy import FEWEST_ROWS, SMALL_TABLE

CHANCE = 0.001  # of a false alarm of each kind, per table
_MOST_NAMED = 8
_FEWEST_VALUES = 10  # of a column in which one can stand out, and the rows that this one needs
_STANDS_OUT = 3  # times the rows of a typical value


@dataclass(frozen=True)
class Suspicion:
    """The levels of a task's merit at which it is too good to be true."""

    merit: str
    strong: float
    almost_perfect: float
    perfect: float
    target: str = "label"

    def alone(self, name: str, merit: float, rows: int) -> list[str]:
        if rows < SMALL_TABLE or merit < self.almost_perfect:
            return []
        return [
            f'"{name}" alone predicts the {self.target} almost perfectly ({self.merit} {merit:.3f}). '
            "Is it known before the outcome?"
        ]

    def together(self, merit: float, own_merits: Mapping[str, float]) -> list[str]:
        """A warning if inputs that are weak alone give the target away together."""
        best_own = max(own_merits.values())
        is_surprising = merit >= self.almost_perfect and best_own < self.strong
        if best_own >= self.almost_perfect or not (is_surprising or merit >= self.perfect):
            return []
        names = ", ".join(f'"{name}"' for name in list(own_merits)[:_MOST_NAMED])
        if len(own_merits) > _MOST_NAMED:
            names += f" and {len(own_merits) - _MOST_NAMED} more"
        return [
            f"The model may be too good to be true: its cross-validated {self.merit} is {merit:.3f}, "
            f"from {names}. Is each of them known before the outcome?"
        ]


@dataclass(frozen=True)
class Spike:
    """The rows of a column's commonest value, and as many with the next values on one side or both."""

    rows: Ints
    sides: list[Ints]


def find_spike(values: Floats) -> Spike | None:
    present = np.flatnonzero(~np.isnan(values))
    order = present[np.argsort(values[present])]
    distinct, firsts, counts = np.unique(values[order], return_index=True, return_counts=True)
    if len(distinct) < _FEWEST_VALUES or counts.max() < max(_FEWEST_VALUES, _STANDS_OUT * np.median(counts)):
        return None
    count, first = counts.max(), firsts[counts.argmax()]
    end = first + count
    below, above = order[max(0, first - count) : first], order[end : end + count]
    sides = [side for side in (below, above) if len(side) >= FEWEST_ROWS]
    return Spike(order[first:end], sides) if sides else None


def bins_of(values: Floats, categories: int, most: int) -> Ints:
    """Per row, from 0: its category, its value if there are few, or else its quantile."""
    distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    if categories or len(distinct) <= most:
        return places
    middles = counts.cumsum() - counts / 2
    bins: Ints = (middles * most / len(values)).astype(np.int64)[places]
    return bins
