"""The head of a regression: the score is the value, which the device rounds to a decimal step."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ..inputs.input import to_steps
from ..scorers import Scorer
from ..support.arrays import INT32_MAX, Bools, Floats, Ints
from ..support.frozen import Frozen, digest32, require
from .protocol import Decider, Head
from .results import Label, Results

ESTIMATED = 1  # the label of a record that has a value
NO_VALUE = -(2**31)  # the device's value without a result, which no caller can take for a measurement
_MOST_BITS = 30
_UNNOTICED = 0.01  # of the values' interquartile range


class Quantity(Frozen):
    """What is estimated. The device gives it in steps of 10^exponent."""

    target: str | None = None
    unit: str = ""
    exponent: int = Field(default=0, ge=-300, le=300)
    missing: tuple[str, ...] = ()  # what stands for a gap in the target
    real_range: tuple[float, float] | None = None  # in new data, only a target outside it can be a code
    kept_meaning: int | None = None  # of the model that this one was trained to be like

    @property
    def step(self) -> float:
        return to_steps(1.0, -self.exponent)

    @property
    def unit_suffix(self) -> str:
        """What follows a value in a sentence."""
        return f" {self.unit}" if self.unit else ""

    @property
    def meaning(self) -> int:
        if self.kept_meaning is not None:
            return self.kept_meaning
        return digest32([self.target, self.unit, self.exponent])


class _Value(Decider):
    kind: Literal["value"] = "value"

    def label(self, scores: NDArray[Any]) -> Ints:
        return np.full(len(scores), ESTIMATED, dtype=np.int64)


class IntegerValueHead(_Value):
    """A score counts steps of the value, with `shift` fraction bits. A half rounds up."""

    shift: int = Field(ge=0, le=_MOST_BITS)
    exponent: int

    @property
    def half(self) -> int:
        return (1 << self.shift) >> 1

    def _results(self, scores: NDArray[Any], label: Ints, flags: NDArray[np.uint8]) -> Results:
        steps = (scores + self.half) >> self.shift
        return Results(np.where(label == Label.NO_RESULT, NO_VALUE, steps), label, flags)

    def margins(self, results: Results) -> Floats:
        return _in_own_unit(results, self.exponent)


class ValueHead(_Value, Head):
    quantity: Quantity

    @property
    def target(self) -> str | None:
        return self.quantity.target

    @property
    def missing(self) -> tuple[str, ...]:
        return self.quantity.missing

    @property
    def meaning(self) -> int:
        return self.quantity.meaning

    @property
    def points_per_unit(self) -> float:
        """A point is a step of the value, so that the device needs only a shift to round it."""
        return to_steps(1.0, self.quantity.exponent)

    @property
    def own_error(self) -> float:
        return self.quantity.step / 2

    def takes(self, bits: int) -> bool:
        return 0 <= bits <= _MOST_BITS

    def quantise(self, bits: int, peak: int) -> IntegerValueHead:
        require(self.takes(bits), f"its values do not suit steps of {self.quantity.step:g}")
        integer = IntegerValueHead(shift=bits, exponent=self.quantity.exponent)
        require(peak + integer.half < INT32_MAX, "rounding the value could overflow 32 bits")
        return integer

    def _results(self, scores: NDArray[Any], label: Ints, flags: NDArray[np.uint8]) -> Results:
        return Results(np.where(label == Label.NO_RESULT, np.nan, scores), label, flags)

    def unscaled(self, results: Results, step: float) -> Floats:
        return self.spell(results)

    def differ(self, wanted: Results, given: Results, score_iqr: float) -> Bools:
        unnoticed = _UNNOTICED * score_iqr + self.quantity.step
        differ: Bools = (wanted.label != given.label) | (self.least_move(wanted, given) > unnoticed)
        return differ

    def least_move(self, wanted: Results, given: Results) -> Floats:
        return np.abs(self.spell(wanted) - self.spell(given))

    def margins(self, results: Results) -> Floats:
        return self.spell(results)

    def spell(self, results: Results) -> Floats:
        return _in_own_unit(results, self.quantity.exponent if results.is_integer else 0)

    def columns(self, results: Results, form: Decider) -> dict[str, NDArray[Any]]:
        return {"value": self.spell(results), "flags": results.flags}

    def describe(self, scorer: Scorer) -> str:
        subject = f'"{self.target}"' if self.target else "the value"
        step = f"{self.quantity.step:g}{self.quantity.unit_suffix}"
        return f"The total estimates {subject}. The device gives it in steps of {step}."


def _in_own_unit(results: Results, exponent: int) -> Floats:
    return np.where(results.lacking, np.nan, to_steps(results.score.astype(np.float64), -exponent))
