"""A feature: one or two tallies of a window, as a small whole number that a scorer takes."""

from collections.abc import Mapping
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..support.arrays import Ints
from ..support.frozen import Frozen, require
from .streams import Scaling, Stream
from .tallies import MOST_LAG, OF_BEATS, OF_LEVELS, Detector, Kind, Tally

FEATURE_BITS = 12
OCTAVE_BITS = 7  # a logarithm rises by 2^7 when its argument doubles
BOW_FACTOR, BOW_SHIFT = 11, 12  # of the parabola by which log2 lies above a straight line within an octave
_LIFT = 6  # bits by which a small argument is raised, so that it is above the logarithm's straight start
# Amplitudes and times are logarithms, so that a sum of features weighs their ratios.
_LOGARITHMIC = ("range", "size", "peak", "beats", "longest", "shortest", "change")


def logarithm(values: Ints) -> Ints:
    """A value below 128 itself. From there on, within 4 of 128 * (log2(value) - 6)."""
    one = 1 << OCTAVE_BITS
    octaves = (np.frexp(values)[1] - (OCTAVE_BITS + 1)).clip(min=0).astype(np.int64)
    leading = values >> octaves
    within = (leading - one).clip(min=0)
    logarithms: Ints = (
        (octaves << OCTAVE_BITS) + leading + ((within * (one - within) * BOW_FACTOR) >> BOW_SHIFT)
    )
    return logarithms


class Feature(Frozen):
    """Its `pool` is a kind of tally, or the range from the least to the most."""

    pool: Kind | Literal["range"]
    stream: Stream
    other: Stream | None = None
    lag: int = Field(default=0, ge=0, le=MOST_LAG)
    threshold: int = Field(default=0, ge=0, lt=2**31)
    detector: Detector | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_of_level = self.pool in (*OF_LEVELS, "range")
        require(self.stream.is_signed != is_of_level, f'the pool "{self.pool}" does not suit its stream')
        has_own_parts = (
            (self.other is not None and self.other.is_signed) == (self.pool == "differing")
            and (self.detector is not None) == (self.pool in OF_BEATS)
            and (self.pool == "differing" or not (self.lag or self.other))
            and (self.pool == "exceeding" or not self.threshold)
        )
        require(has_own_parts, f'the pool "{self.pool}" lacks a parameter, or has one of another')
        return self

    @property
    def tallies(self) -> list[Tally]:
        """Of two, the second is subtracted from the first."""
        if self.pool == "range":
            return [Tally("most", self.stream), Tally("least", self.stream)]
        return [Tally(self.pool, self.stream, self.other, self.lag, self.threshold, self.detector)]

    @property
    def channels(self) -> set[int]:
        return {index for stream in self.tallies[0].streams for index in stream.channels}

    def renumbered(self, numbers: Mapping[int, int]) -> Self:
        """The same feature, where each channel has another index."""
        streams = {"stream": self.stream, "other": self.other}
        moved = {
            name: stream.model_copy(update={"channels": tuple(numbers[index] for index in stream.channels)})
            for name, stream in streams.items()
            if stream
        }
        return self.model_copy(update=moved)

    @property
    def is_logarithm(self) -> bool:
        return self.pool in _LOGARITHMIC

    def lift(self, scaling: Scaling) -> int:
        """By how many bits its tally is shifted left, or if negative right, before any logarithm."""
        bits = self.tallies[0].top(scaling).bit_length()
        if not self.is_logarithm:
            return min(0, FEATURE_BITS - bits)
        return 0 if self.pool == "size" else _LIFT

    def finish(self, tally: Ints, scaling: Scaling) -> Ints:
        lift = self.lift(scaling)
        return logarithm(tally << lift) if self.is_logarithm else tally >> -lift

    def top(self, scaling: Scaling) -> int:
        """The most that it can be. None is ever below 0."""
        return int(self.finish(np.array([self.tallies[0].top(scaling)]), scaling)[0])
