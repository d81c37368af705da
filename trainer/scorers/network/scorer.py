"""A network, in float and in integer form."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ...inputs.input import Input
from ...support.arrays import Floats, Ints, Positions, Values
from ...support.frozen import Frozen
from ..protocol import Description, IntegerScorer, Scorer, SelfTest
from ..scale import require_rounded
from ..sweeps import SAMPLE_BYTES, room, sweep, unflagged
from .feeds import Feed, IntegerFeed, Ramp, Table
from .layers import IntegerLayer, Layer, activate, check_size, count_weights, steepness
from .reach import ActivationReach
from .rounding import Rounded, Rounder, Split
from .witnesses import Witnesses

_VALUE_BITS = 0, 30  # the fewest and the most fraction bits that every head takes
_WEIGHTS_PER_WALK = 16  # as much work as a walk down a tree


def _by_record(levels: NDArray[Any]) -> NDArray[Any]:
    """The last layer's levels, in the shape that scores have."""
    return levels[0] if len(levels) == 1 else levels.T


class _Layered(Frozen):
    """What both forms have. Each declares the fields, with its own types."""

    if TYPE_CHECKING:
        feeds: Sequence[Feed | IntegerFeed]
        layers: Sequence[Layer | IntegerLayer]

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_size(self.feeds, self.layers)
        return self

    @property
    def outputs(self) -> int:
        return len(self.layers[-1].biases)


class IntegerNetwork(_Layered, IntegerScorer):
    shape: Literal["network"] = "network"
    feed_bits: int  # of an activation that an input feeds
    feeds: tuple[IntegerFeed, ...]
    layers: tuple[IntegerLayer, ...] = Field(min_length=1)

    def score(self, positions: Positions) -> Ints:
        activations = np.vstack([feed(at) for feed, at in zip(self.feeds, positions, strict=True)])
        for layer in self.layers[:-1]:
            activations = activate(layer(activations))
        return _by_record(self.layers[-1](activations))

    def peak(self, inputs: Sequence[Input]) -> int:
        """It covers the difference of two records' scores. Each unit's own sum is shown to fit 32 bits."""
        require_rounded(len(inputs) == len(self.feeds), "network")
        for feed, input in zip(self.feeds, inputs, strict=True):
            feed.check(input)
        reach = ActivationReach.of_feeds(self.feeds)
        for layer in self.layers[:-1]:
            reach = layer.passed_on(reach)
        scores = self.layers[-1].level_range(reach)
        return int(max(np.abs(scores).max(), np.ptp(scores, axis=1).max()))

    def explaining_work(self, inputs: Sequence[Input]) -> int:
        return 2 * len(inputs) * (len(inputs) + count_weights(self.layers) // _WEIGHTS_PER_WALK)

    def corners(self, inputs: Sequence[Input]) -> Ints:
        pairs = zip(self.feeds, inputs, strict=True)
        return sweep([unflagged(input, feed.corners(input)) for feed, input in pairs])

    def probes(self, inputs: Sequence[Input]) -> Ints:
        witnesses = Witnesses(inputs, self.feeds, self.layers)
        return np.concatenate([self.corners(inputs), witnesses.of_feeds(), witnesses.of_least_errors()])

    def self_test(self, inputs: Sequence[Input], record_bytes: int) -> SelfTest:
        witnesses, twice = Witnesses(inputs, self.feeds, self.layers), self.corners(inputs)
        records = np.concatenate([witnesses.of_weights_in_use(), twice[: len(twice) // 2]])
        records = records[: room(SAMPLE_BYTES, record_bytes)]
        used, weights = witnesses.count_in_use(records), count_weights(self.layers)
        return SelfTest(
            records, f"They use {used:,} of the {weights:,} weights, but can miss a small error in one."
        )


class Network(_Layered, Scorer):
    """The feeds' activations, input after input, go into the first layer. The last layer's levels are the scores."""

    shape: Literal["network"] = "network"
    feeds: tuple[Feed, ...]
    layers: tuple[Layer, ...] = Field(min_length=1)

    usual_error: ClassVar[float] = 0.01
    loose_bound_advice: ClassVar[str] = (
        "A network's bound is loose, since it takes every rounding to go the same way. "
        "Fewer units or layers, or the method additive, would lower it."
    )

    def score(self, values: Values) -> Floats:
        activations = np.vstack([feed(column) for feed, column in zip(self.feeds, values, strict=True)])
        for layer in self.layers[:-1]:
            activations = np.maximum(layer(activations), 0)
        return _by_record(self.layers[-1](activations))

    def scaled(self, factor: float, shift: float = 0.0) -> Self:
        *hidden, last = self.layers
        weights, biases = np.array(last.weights) * factor, np.array(last.biases) * factor + shift
        last = Layer(weights=weights.tolist(), biases=biases.tolist())
        return type(self)(feeds=self.feeds, layers=[*hidden, last])

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerNetwork]:
        """Every integer form costs the same, so the one with the least E comes first, whatever the tolerance."""
        rounder = Rounder(inputs, self.feeds, self.layers)
        for split in rounder.good_splits():
            rounded = rounder.round(split, bits)
            yield _assemble(split, rounded)
            usual = int(np.clip(rounded.bits, *_VALUE_BITS))
            if bits is None and usual != rounded.bits:
                with suppress(ValueError):  # the scores are too large for that scale
                    yield _assemble(split, rounder.round(split, usual))

    def _rounded_to(self, inputs: Sequence[Input], integer: IntegerScorer) -> Rounded:
        assert isinstance(integer, IntegerNetwork)
        rounder = Rounder(inputs, self.feeds, self.layers)
        split = (integer.feed_bits, *(layer.shift for layer in integer.layers[:-1]))
        require_rounded(rounder.allows(split), "network")
        rounded = rounder.round(split, integer.bits)
        require_rounded(_assemble(split, rounded) == integer, "network")
        return rounded

    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        self._rounded_to(inputs, integer)

    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        return math.ldexp(self._rounded_to(inputs, integer).error, integer.bits)

    def _half_steps(self, inputs: dict[int, Input]) -> float:
        """The most that half a step of each of these inputs moves a score."""
        places = np.cumsum([0, *(feed.width for feed in self.feeds)])
        halves = np.zeros(places[-1])
        for index, input in inputs.items():
            if not isinstance(feed := self.feeds[index], Table):
                halves[places[index] : places[index + 1]] = feed.per_step(input) / 2
        first, *later = (np.array(layer.weights) for layer in self.layers)
        return float(steepness([(first * halves)[:, halves > 0], *later]).sum(axis=1).max())

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        return self._half_steps({index: input for index, input in enumerate(inputs) if input.name in names})

    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        return self._half_steps({index: coarser})

    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description:
        widths = [str(len(layer.biases)) for layer in self.layers[:-1]]
        hidden = f"{' and then '.join(widths)} hidden units" if widths else "no hidden units"
        gives = "the total" if self.outputs == 1 else "each class's total"
        summary = (
            f"A network with {hidden} and {count_weights(self.layers):,} weights gives {gives}. "
            "Its inputs count together, so none has points of its own."
        )
        pairs = zip(self.feeds, inputs, strict=True)
        levelled = [
            f"{input.name} {feed.low:.6g} to {feed.high:.6g}{input.unit_suffix}"
            for feed, input in pairs
            if isinstance(feed, Ramp) and (feed.low > input.bounds[0] or feed.high < input.bounds[1])
        ]
        if levelled:
            summary += f" A value beyond these counts as the nearer end: {', '.join(levelled)}."
        return Description(summary, [])


def _assemble(split: Split, rounded: Rounded) -> IntegerNetwork:
    return IntegerNetwork(bits=rounded.bits, feed_bits=split[0], feeds=rounded.feeds, layers=rounded.layers)
