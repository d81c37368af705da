"""How a column's values are spread, in a form that adds up over files and stays small."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..inputs.resolution import decimals_exponent
from ..support.arrays import Floats, Ints

_MOST_SPIKES = 200  # at either end
_FEW_SPIKES = 5  # that even a short recording may have
# Of the samples: the most that are spikes, in a long and in a short study.
_SPIKE_SHARE, _SHORT_SHARE = 0.001, 0.02
_SPIKE_REACH = 2  # how far a spike lies beyond the bulk of the values, in widths of that bulk
_NOISE_STEPS = 4_096  # that are enough to show the noise


@dataclass(frozen=True)
class Spread:
    rows: int
    present: int
    lowest: Floats  # in rising order
    highest: Floats
    exponent: int  # of the last decimal
    moves: int  # from one sample to the next, within recordings
    moves_with_label: int
    log_noise: float  # the logarithm of the typical move, times the moves

    @classmethod
    def of(cls, values: Floats, starts: Ints, label_starts: Ints) -> Self:
        is_finite = np.isfinite(values)
        finite = values if is_finite.all() else values[is_finite]
        with np.errstate(invalid="ignore", over="ignore"):
            steps = np.abs(np.diff(values, prepend=np.nan))
        steps[starts] = 0
        is_move = (steps > 0) & (steps < np.inf)
        moves = steps[is_move]
        log_noise = np.log(np.median(moves[:: 1 + len(moves) // _NOISE_STEPS])) if len(moves) else 0.0
        with_label = int(np.count_nonzero(is_move[label_starts]))
        exponent = decimals_exponent(finite)
        return cls(
            len(values),
            len(finite),
            *_ends(finite, finite),
            exponent,
            len(moves),
            with_label,
            float(log_noise) * len(moves),
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.rows + other.rows,
            self.present + other.present,
            *_ends(np.append(self.lowest, other.lowest), np.append(self.highest, other.highest)),
            min(self.exponent, other.exponent),
            self.moves + other.moves,
            self.moves_with_label + other.moves_with_label,
            self.log_noise + other.log_noise,
        )

    @property
    def noise(self) -> float:
        """The typical size of a move from one sample to the next."""
        return float(np.exp(self.log_noise / self.moves)) if self.moves else np.inf

    @property
    def extent(self) -> tuple[float, float]:
        """The least and the most, but for a few spikes."""
        spikes = max(self.present * _SPIKE_SHARE, min(_FEW_SPIKES, self.present * _SHORT_SHARE))
        spikes = min(int(spikes), _MOST_SPIKES)
        low, high = self.lowest[spikes], self.highest[-1 - spikes]
        reach = _SPIKE_REACH * (high - low) or np.inf
        least = self.lowest[self.lowest >= low - reach][0]
        most = self.highest[self.highest <= high + reach][-1]
        return float(least), float(most)


def _ends(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    kept = _MOST_SPIKES + 1
    if len(low) > kept:
        low, high = np.partition(low, kept)[:kept], np.partition(high, -kept)[-kept:]
    return np.sort(low), np.sort(high)
