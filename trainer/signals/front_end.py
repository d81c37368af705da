"""A model's front end: its channels, its windows, and a feature for each input of the scorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ..inputs.input import TYPES, Input
from ..support.arrays import Bools, Ints
from ..support.frozen import Frozen, require
from .features import Feature
from .pace import Pace
from .streams import MOST_AXIS, Channel, Scaling

MAX_CHANNELS = 128
MAX_WINDOW = 2**15  # samples, so that a count of them fits 16 bits
MAX_HOPS = 64  # per window; the state holds each one's tallies
FEW_HOPS = 4  # of more, the device keeps running sums, which take more RAM and fewer instructions
NO_FEATURE = TYPES["int16"][0]  # every feature of a window in which a channel is stuck


@dataclass(frozen=True)
class Windows:
    """What the front end makes of some samples, with a row per window."""

    features: NDArray[np.int16]
    clipped: Bools

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.concatenate([p.features for p in parts]), np.concatenate([p.clipped for p in parts]))


def window_ends(samples: int, window: int, hop: int) -> Ints:
    """After how many samples of an unbroken run each window ends."""
    return np.arange(window, samples + 1, hop, dtype=np.int64)


class FrontEnd(Frozen):
    channels: tuple[Channel, ...] = Field(min_length=1, max_length=MAX_CHANNELS)
    rate: float | None = Field(gt=0)  # samples per second; None if they come at no fixed rate, as beats do
    window: int = Field(ge=2, le=MAX_WINDOW)
    hop: int = Field(ge=1)
    stride: int = 1
    features: tuple[Feature, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.window % self.hop == 0, "a window must be a whole number of hops")
        require(self.window // self.hop <= MAX_HOPS, f"a window has at most {MAX_HOPS} hops")
        require(self.pace.is_possible, "the stride is no small power of two, or is too long for the windows")
        read = self.pace.thinned.window
        require(
            len({channel.name for channel in self.channels}) == len(self.channels), "channels must differ"
        )
        for feature in self.features:
            for stream in feature.tallies[0].streams:
                require(
                    all(0 <= at < len(self.channels) for at in stream.channels), "a channel does not exist"
                )
                largest = max(self.channels[at].largest for at in stream.channels)
                require(len(stream.channels) == 1 or largest <= MOST_AXIS, "three axes must fit 16 bits")
            require(not feature.detector or feature.detector.rest <= read, "a rest outlasts the window")
        return self

    @property
    def pace(self) -> Pace:
        return Pace(self.rate, self.window, self.hop, self.stride)

    @property
    def thinned(self) -> Self:
        """One that makes the same features if it is given only the samples that this one reads."""
        return self.model_copy(update=vars(self.pace.thinned))

    @property
    def scaling(self) -> Scaling:
        return Scaling(self.channels, self.pace.thinned.window)

    @property
    def used(self) -> list[int]:
        """The channels that some feature reads. Only a model that keeps another's interface has others."""
        return sorted({index for feature in self.features for index in feature.channels})

    def check_inputs(self, inputs: Sequence[Input]) -> None:
        """Raise ValueError unless each input takes every value that its feature can have, as it is."""
        require(len(inputs) == len(self.features), "there must be one feature per input")
        for input, feature in zip(inputs, self.features, strict=True):
            wanted = feature_input(input.name, feature.top(self.scaling))
            require(input == wanted, f'the input "{input.name}" does not follow from its feature')

    def windows(self, runs: Sequence[NDArray[Any]]) -> Windows:
        """Of unbroken runs of field values, each with a row per sample and a column per channel."""
        if all(len(run) < self.window for run in runs):
            return Windows(np.empty((0, len(self.features)), dtype=np.int16), np.empty(0, dtype=np.bool_))
        from .reference import Reference  # numba is slow to import

        reference = Reference(self.channels, self.pace, runs)
        features = reference.features(self.features)
        for index in self.used:
            if not self.channels[index].may_stick:
                features[reference.stuck(index)] = NO_FEATURE
        return Windows(features, np.any([reference.clipped(index) for index in self.used], axis=0))


def feature_input(name: str, top: int) -> Input:
    return Input(name=name, type="int16", low=0, high=top, declared_range=True)
