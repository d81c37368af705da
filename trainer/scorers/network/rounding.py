"""Rounding a network layer by layer, with a bound on how far each level is from the float one.

A ReLU commutes with scaling, so each hidden unit takes the finest scale that its integers allow. Loading a
model rounds it again, so everything that decides an integer is computed in a fixed order.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...inputs.input import Input
from ...support.arrays import INT32_MAX, Floats
from ...support.frozen import require
from ..scale import finest_bits
from .feeds import ACTIVATION_BITS, LARGEST_ACTIVATION, Feed, IntegerFeed, Meaning
from .layers import GUARD_BITS, LARGEST_WEIGHT, IntegerLayer, Layer
from .reach import ActivationReach, row_sums

# The bits of the feeds' activations, and then each hidden layer's shift.
# Activations and weights share the 32 bits of a sum, and these say how.
Split = tuple[int, ...]

_FEED_BITS, _USUAL_FEED_BITS = range(8, ACTIVATION_BITS + 1), 15
_HIDDEN_SHIFTS, _USUAL_HIDDEN_SHIFT = range(9, 21), 12
_LAST_SHIFT = 8  # it drops only what rounding the weights has spoilt, and leaves room for a later --like
_MOST_GAINED = 2  # bits of an activation; beyond that, the coarser weights lose more
_LARGEST_SHIFT = 31
_FINEST_STEP = 1e-150  # of a unit that has no weights to speak of


@dataclass(frozen=True)
class Rounded:
    bits: int
    feeds: list[IntegerFeed]
    layers: list[IntegerLayer]
    error: float  # on the float scores' scale


class _Units:
    """A float layer as a function of the integer activations before it."""

    def __init__(self, layer: Layer, reach: ActivationReach, meaning: Meaning) -> None:
        weights = np.array(layer.weights)
        self.reach = reach
        self.slopes = np.where(reach.tops > 0, weights * meaning.unit, 0)
        self.offsets = np.array(layer.biases) + row_sums(weights * meaning.base)
        self.inherited = row_sums(np.abs(weights) * meaning.slack)
        self.least, self.most = reach.extremes(self.slopes)
        self.room = float(reach.tops.sum())  # for what rounding the weights adds to a sum

    @property
    def finest_steps(self) -> Floats:
        """Per unit, the least that 1 of its sum can stand for, if its weights and its sum are to fit."""
        for_weights = np.abs(self.slopes).max(axis=1) / LARGEST_WEIGHT
        for_sums = np.maximum(-self.least, self.most) / (INT32_MAX - self.room)
        steps: Floats = np.maximum(for_weights, for_sums).clip(min=_FINEST_STEP)
        return steps

    def rounded(self, steps: Floats, shift: int, guard_bits: int) -> tuple[IntegerLayer, Floats]:
        """The layer, and each unit's error after both shifts. The bias makes up for the usual error."""
        exact = self.slopes / steps[:, np.newaxis]
        weights = np.rint(exact)
        least, most = self.reach.extremes(weights - exact)
        dropped = max(0, 2.0 ** (shift + guard_bits) - 1)
        usual = row_sums((weights - exact) * self.reach.usual) - dropped / 2
        wanted = self.offsets / steps - usual
        biases = np.rint(np.ldexp(wanted, -shift))
        require(np.abs(biases).max() <= INT32_MAX, "a unit's bias could overflow 32 bits")
        of_biases = np.abs(np.ldexp(biases, shift) - wanted)
        own_error = np.maximum(most - usual, usual - least + dropped) + of_biases
        layer = IntegerLayer(
            weights=weights.astype(np.int64).tolist(), biases=biases.astype(np.int64).tolist(), shift=shift
        )
        return layer, own_error * steps + self.inherited


def _round_hidden(units: _Units, shift: int) -> tuple[IntegerLayer, ActivationReach, Meaning]:
    """A ReLU brings two levels no further apart, so an activation has the error of its level."""
    per_activation = 2.0 ** (shift + GUARD_BITS)
    largest_sum = (LARGEST_ACTIVATION - 2) * per_activation - units.room
    for_activations = (units.offsets + units.most) / largest_sum
    for_biases = np.abs(units.offsets) / math.ldexp(INT32_MAX / 2, shift)
    steps = np.max([units.finest_steps, for_activations, for_biases], axis=0)
    layer, errors = units.rounded(steps, shift, GUARD_BITS)
    reach, unit = layer.passed_on(units.reach), steps * per_activation
    # Neither form's activation is negative, so they differ by no more than the larger one. It may be nothing.
    largest = np.maximum(reach.tops * unit, units.offsets + units.most + units.inherited)
    return layer, reach, Meaning(np.zeros(len(steps)), unit, np.minimum(errors, largest))


def _round_last(units: _Units, kept: int | None) -> tuple[IntegerLayer, int, float]:
    """The layer, the scores' fraction bits, and their error. All outputs share one scale."""
    outputs = len(units.offsets)
    _, exponent = math.frexp(units.finest_steps.max())
    sum_bits = -exponent
    sizes = [units.offsets + units.least, units.offsets + units.most, units.most - units.least]
    bits = finest_bits(float(np.abs(sizes).max()), kept, outputs)
    if kept is None:
        bits = min(bits, sum_bits - _LAST_SHIFT)
    shift = min(sum_bits - bits, _LARGEST_SHIFT)
    layer, errors = units.rounded(np.full(outputs, math.ldexp(1, -bits - shift)), shift, guard_bits=0)
    return layer, bits, float(errors.max())


class Rounder:
    """Rounds one network, on its inputs' grids."""

    def __init__(self, inputs: Sequence[Input], feeds: Sequence[Feed], layers: Sequence[Layer]) -> None:
        require(len(inputs) == len(feeds), "there must be one feed per input")
        self._inputs, self._feeds, self._layers = inputs, feeds, layers
        self._round_feeds = cache(self._feeds_with)

    def _feeds_with(self, bits: int) -> tuple[list[IntegerFeed], Meaning]:
        pairs = [feed.quantise(input, bits) for feed, input in zip(self._feeds, self._inputs, strict=True)]
        meaning = Meaning(
            base=np.concatenate([own.base for _, own in pairs]),
            unit=np.concatenate([own.unit for _, own in pairs]),
            slack=np.concatenate([own.slack for _, own in pairs]),
        )
        return [feed for feed, _ in pairs], meaning

    def allows(self, split: Split) -> bool:
        feed_bits, *shifts = split
        in_range = feed_bits in _FEED_BITS and all(shift in _HIDDEN_SHIFTS for shift in shifts)
        return in_range and len(split) == len(self._layers)

    def round(self, split: Split, bits: int | None = None) -> Rounded:
        feed_bits, *shifts = split
        feeds, meaning = self._round_feeds(feed_bits)
        reach, layers = ActivationReach.of_feeds(feeds), []
        for layer, shift in zip(self._layers[:-1], shifts, strict=True):
            hidden, reach, meaning = _round_hidden(_Units(layer, reach, meaning), shift)
            layers.append(hidden)
        last, bits, error = _round_last(_Units(self._layers[-1], reach, meaning), bits)
        return Rounded(bits, feeds, [*layers, last], error)

    def good_splits(self) -> list[Split]:
        """That with the least error at worst. Then some with larger activations, which suit ordinary records."""
        feed_bits, *shifts = self._best_split()
        splits = [
            (feed_bits, *(max(shift - gained, _HIDDEN_SHIFTS.start) for shift in shifts))
            for gained in range(_MOST_GAINED + 1)
        ]
        return list(dict.fromkeys(splits))

    def _best_split(self) -> Split:
        """Layer by layer, move bits between activations and weights for as long as the error falls."""
        best = (_USUAL_FEED_BITS, *[_USUAL_HIDDEN_SHIFT] * (len(self._layers) - 1))
        least = self.round(best).error
        for place in range(len(best)):
            for change in -1, 1:
                while self.allows(other := (*best[:place], best[place] + change, *best[place + 1 :])):
                    error = self.round(other).error
                    if error >= least:
                        break
                    best, least = other, error
        return best
