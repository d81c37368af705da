"""The steps from scores to probabilities, in float and in integer form.

Each takes and gives an array by record, fold and class. Of two classes, a fold has only the second one's score.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ...support.arrays import Floats, Ints
from ...support.frozen import Frozen, require
from ..polyline import IntegerPolyline
from ..scale import finest_bits

SHARE_BITS = 20
_LARGEST_SHARE = (1 << SHARE_BITS) - 1  # which is what long division gives for the whole
_HEADROOM = 8  # times the total of all scores fits 32 bits, as their leads and long division need
_EXP_PIECES = 64
EXP_ERROR = 1.5e-4  # of the lines through the knots below


@dataclass(frozen=True)
class Scale:
    """Integers between two steps stand for floats times 2^bits."""

    bits: int
    peak: int  # none is larger in size
    error: float  # on the floats' scale


class Line(Frozen):
    """`values` at `knots`, straight between them and level beyond. It never turns."""

    knots: tuple[float, ...] = Field(min_length=1)
    values: tuple[float, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(len(self.knots) == len(self.values), "a line needs one value per knot")
        require(all(a < b for a, b in pairwise(self.knots)), "knots must rise")
        rises = np.diff(self.values)
        require((rises >= 0).all() or (rises <= 0).all(), "a line must not turn")
        return self

    def __call__(self, scores: Floats) -> Floats:
        return np.interp(scores, self.knots, self.values)

    def error_after(self, error: float) -> float:
        """The most that it differs at two scores which are so far apart. One of those is then a knot."""
        beside = [self(np.array(self.knots) + side) - self.values for side in (-error, error)]
        return float(np.abs(beside).max())

    def peak(self, taken: Scale) -> float:
        return float(np.abs(self(np.ldexp([-taken.peak, taken.peak], -taken.bits))).max())

    def quantise(self, taken: Scale, bits: int) -> tuple[IntegerPolyline, float]:
        """With its own error. A level part stays level and rounds up, so that a tie of probabilities stays one."""
        exact = np.ldexp(self.knots, taken.bits).clip(-taken.peak, taken.peak)
        is_level = np.concatenate([[True], np.diff(self.values) == 0, [True]])
        is_end, is_start = is_level[:-1], is_level[1:]
        # With a knot at 0, no segment is too long for 31 bits.
        middle = [0] if np.ptp(exact) > taken.peak else []
        places = [
            np.floor(exact[is_end]),
            np.ceil(exact[is_start]),
            np.rint(exact[~is_end & ~is_start]),
            middle,
        ]
        knots = np.unique(np.concatenate(places)).astype(np.int64)

        def wanted(at: Floats | Ints) -> Floats:
            return np.ldexp(self(np.ldexp(at, -taken.bits)), bits)

        heights = np.ceil(wanted(knots)).astype(np.int64)
        line = IntegerPolyline.through(knots, heights)
        # Both are straight between the knots of either, so they are furthest apart on one.
        corners = np.concatenate([knots, np.floor(exact), np.ceil(exact)])
        apart = np.abs(np.interp(corners, knots, heights) - wanted(corners)).max()
        return line, math.ldexp(apart + line.slack, -bits)


def _exponential() -> Line:
    """Up to 0. Even steps in its square root give each piece about the same error."""
    knots = [-16.0, -10.0, *(2 * math.log(piece / _EXP_PIECES) for piece in range(1, _EXP_PIECES + 1))]
    return Line(knots=knots, values=[0, *map(math.exp, knots[1:])])


def _along_lines(lines: Sequence[Callable[[Any], NDArray[Any]]], scores: NDArray[Any]) -> NDArray[Any]:
    if len(lines) == 1:
        return lines[0](scores.ravel()).reshape(scores.shape)
    columns = zip(lines, scores.reshape(len(scores), -1).T, strict=True)
    return np.column_stack([line(column) for line, column in columns]).reshape(scores.shape)


def _shares(weights: Ints) -> Ints:
    """Rounded down. A negative weight counts as none, and if no class has any, all have the same."""
    weights = weights.clip(min=0)
    weights = np.where(weights.any(axis=2, keepdims=True), weights, 1)
    shares: Ints = (weights << SHARE_BITS) // weights.sum(axis=2, keepdims=True)
    return shares.clip(max=_LARGEST_SHARE)


def _share_scale(error: float) -> Scale:
    return Scale(SHARE_BITS, _LARGEST_SHARE, min(1.0, error + 2.0**-SHARE_BITS))


class IntegerBend(Frozen):
    kind: Literal["bend"] = "bend"
    lines: tuple[IntegerPolyline, ...] = Field(min_length=1)

    def __call__(self, scores: Ints) -> Ints:
        return _along_lines(self.lines, scores)

    @property
    def peak(self) -> int:
        return max(max(map(abs, line.heights)) + math.ceil(line.slack) for line in self.lines)


class Bend(Frozen):
    """Each score goes along its own line, fold after fold. One line alone serves all."""

    kind: Literal["bend"] = "bend"
    lines: tuple[Line, ...] = Field(min_length=1)

    def __call__(self, scores: Floats) -> Floats:
        return _along_lines(self.lines, scores)

    def error_after(self, error: float) -> float:
        """The most that a result moves, if no score moves by more than `error`."""
        return max(line.error_after(error) for line in self.lines)

    def quantise(self, taken: Scale, folds: int, width: int) -> tuple[IntegerBend, Scale]:
        require(len(self.lines) in (1, folds * width), "a bend needs one line, or one for each score")
        bits = finest_bits(_HEADROOM * folds * width * max(line.peak(taken) for line in self.lines))
        lines, errors = zip(*(line.quantise(taken, bits) for line in self.lines), strict=True)
        bend = IntegerBend(lines=lines)
        return bend, Scale(bits, bend.peak, self.error_after(taken.error) + max(errors))


class IntegerShare(Frozen):
    kind: Literal["share"] = "share"

    def __call__(self, weights: Ints) -> Ints:
        return _shares(weights)

    @property
    def peak(self) -> int:
        return _LARGEST_SHARE


class Share(Frozen):
    """Each class's share of its fold's total. If that is 0, all have the same."""

    kind: Literal["share"] = "share"

    def __call__(self, weights: Floats) -> Floats:
        weights = weights.clip(min=0)
        weights = np.where(weights.any(axis=2, keepdims=True), weights, 1)
        shares: Floats = weights / weights.sum(axis=2, keepdims=True)
        return shares

    def error_after(self, error: float) -> float:
        """Where the total is next to nothing, the least change can give one class all of it."""
        return 1.0 if error else 0.0

    def quantise(self, taken: Scale, folds: int, width: int) -> tuple[IntegerShare, Scale]:
        require(width * taken.peak < 2**31, "the total of the weights could overflow 32 bits")
        return IntegerShare(), _share_scale(self.error_after(taken.error))


class IntegerSoftmaxStep(Frozen):
    """A class's weight is a line of its score less its fold's largest."""

    kind: Literal["softmax"] = "softmax"
    exponential: IntegerPolyline

    def __call__(self, scores: Ints) -> Ints:
        behind = scores - scores.max(axis=2, keepdims=True)
        return _shares(self.exponential(behind.ravel()).reshape(scores.shape))

    @property
    def peak(self) -> int:
        return _LARGEST_SHARE


class SoftmaxStep(Frozen):
    kind: Literal["softmax"] = "softmax"

    def __call__(self, scores: Floats) -> Floats:
        return Share()(np.exp(scores - scores.max(axis=2, keepdims=True)))

    def error_after(self, error: float) -> float:
        return min(1.0, error / 2)

    def quantise(self, taken: Scale, folds: int, width: int) -> tuple[IntegerSoftmaxStep, Scale]:
        require(2 * taken.peak < 2**31, "a lead could overflow 32 bits")
        behind = Scale(taken.bits, 2 * taken.peak, 0)
        exponential, error = _exponential().quantise(behind, finest_bits(_HEADROOM * width))
        # The largest weight is exactly 1, so the total is no less, and only the others' errors count.
        own_error = (width - 1) * (error + EXP_ERROR)
        return IntegerSoftmaxStep(exponential=exponential), _share_scale(
            self.error_after(taken.error) + own_error
        )


Step = Annotated[Bend | Share | SoftmaxStep, Field(discriminator="kind")]
IntegerStep = Annotated[IntegerBend | IntegerShare | IntegerSoftmaxStep, Field(discriminator="kind")]
