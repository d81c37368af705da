"""Channels, and the streams that filters make of them, sample by sample.

A stream starts from a source, which is never negative: one channel's position in its valid range, or the sum of
three channels' squares. It then passes stages, each of which keeps a `level`, and does this with its input:

    swing = input - (level >> shift)
    level = level + swing

The swing is the input less its slow part, a high-pass, and with a shift of 0 it is the first difference. The
level is 2^shift times that slow part, a low-pass. The first sample sets each level to `input << shift`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from ..inputs.input import Input
from ..support.frozen import Frozen, require

MOST_SHIFT = 9
MOST_BITS = 22  # of a stream, so that a level, or an envelope with its fraction, fits 31
MOST_AXIS = 2**15  # in size, so that three squares fit 32 bits
Shift = Annotated[int, Field(ge=0, le=MOST_SHIFT)]


class Channel(Input):
    """A field of the sample struct. A value outside its range is clipped to that, and flags its windows."""

    may_stick: bool = False  # or else a window in which it never changes gets no result

    @model_validator(mode="after")
    def _check_channel(self) -> Self:
        require(self.categories is None and not self.missing_codes, "a channel is a number without codes")
        return self

    @property
    def largest(self) -> int:
        return max(-self.low, self.high)


class Stream(Frozen):
    """The low-passes of `smoothing` in turn, and then the swing of one more stage, if there is a `highpass`."""

    channels: tuple[int] | tuple[int, int, int]
    smoothing: tuple[Shift, ...] = Field(default=(), max_length=8)
    highpass: Shift | None = None

    @property
    def is_signed(self) -> bool:
        return self.highpass is not None

    @property
    def source(self) -> "Stream":
        return Stream(channels=self.channels)

    @property
    def stages(self) -> list["Stage"]:
        shifts = self.smoothing if self.highpass is None else (*self.smoothing, self.highpass)
        return [Stage(self.channels, shifts[:count]) for count in range(1, len(shifts) + 1)]


@dataclass(frozen=True)
class Stage:
    """Streams that begin alike share their stages."""

    channels: tuple[int, ...]
    shifts: tuple[int, ...]  # of the stages before it, and then its own

    @property
    def shift(self) -> int:
        return self.shifts[-1]

    @property
    def input(self) -> Stream:
        return Stream(channels=self.channels, smoothing=self.shifts[:-1])


@dataclass(frozen=True)
class Scaling:
    """How large streams get. Each is kept below 2^bits, so that its sum over a window fits 32 bits.

    By induction, a stage whose input lies from 0 to `top` keeps its level from 0 to `top << shift`: the new level
    grows with both the old one and the input, and stays put when both are at the top. So its swing is at most
    `top` in size, whatever the samples and however many.
    """

    channels: Sequence[Channel]
    window: int

    @property
    def bits(self) -> int:
        return min(MOST_BITS, 32 - self.window.bit_length())

    def _whole_top(self, channels: Sequence[int]) -> int:
        if len(channels) == 1:
            return self.channels[channels[0]].span
        return sum(self.channels[index].largest ** 2 for index in channels)

    def source_drop(self, channels: Sequence[int]) -> int:
        """The low bits that a source loses."""
        return max(0, self._whole_top(channels).bit_length() - self.bits)

    def level_drop(self, stage: Stage) -> int:
        """The low bits that a stage's level loses as it is passed on. It keeps its fraction if there is room."""
        return 0 if self.top(stage.input).bit_length() + stage.shift <= self.bits else stage.shift

    def top(self, stream: Stream) -> int:
        """The largest size of any of its values."""
        if not stream.smoothing:
            return self._whole_top(stream.channels) >> self.source_drop(stream.channels)
        stage = Stage(stream.channels, stream.smoothing)
        return self.top(stage.input) << (stage.shift - self.level_drop(stage))

    def gain(self, stream: Stream) -> float:
        """How many of its counts stand for one step of its channel, or for one square step."""
        source_top = self.top(stream.source)
        return math.ldexp(
            self.top(stream) / source_top if source_top else 1, -self.source_drop(stream.channels)
        )
