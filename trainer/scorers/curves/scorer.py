"""A sum of curves, in float and in integer form."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from ...inputs.input import Input
from ...support.arrays import Floats, Ints, Positions, Values
from ...support.frozen import Int32
from ..lookup import IntegerLookup, Lookup, check_terms
from ..protocol import Description, IntegerScorer, Picture, Scorer, SelfTest
from ..sweeps import sweep, unflagged
from .rounding import check_together, round_together
from .term import Curve, IntegerCurve


class IntegerSumOfCurves(IntegerScorer):
    shape: Literal["curves"] = "curves"
    bias: Int32
    terms: tuple[Annotated[IntegerCurve | IntegerLookup, Field(discriminator="kind")], ...]

    def explain(self, positions: Positions) -> list[Ints]:
        return [term(position) for term, position in zip(self.terms, positions, strict=True)]

    def score(self, positions: Positions) -> Ints:
        score = np.full(len(positions[0]), self.bias, dtype=np.int64)
        for term, position in zip(self.terms, positions, strict=True):
            score += term(position)
        return score

    @property
    def explained_bias(self) -> int:
        return self.bias

    def peak(self, inputs: Sequence[Input]) -> int:
        check_terms(inputs, self.terms)
        return abs(self.bias) + sum(term.peak(input) for term, input in zip(self.terms, inputs, strict=True))

    def corners(self, inputs: Sequence[Input]) -> Ints:
        return sweep([term.corners(input) for term, input in zip(self.terms, inputs, strict=True)])

    def probes(self, inputs: Sequence[Input]) -> Ints:
        return sweep(
            [unflagged(input, term.probes(input)) for term, input in zip(self.terms, inputs, strict=True)]
        )

    def self_test(self, inputs: Sequence[Input], record_bytes: int) -> SelfTest:
        twice = self.corners(inputs)
        return SelfTest(twice[: len(twice) // 2], "They reach every segment and category of every input.")


class SumOfCurves(Scorer):
    shape: Literal["curves"] = "curves"
    bias: float
    terms: tuple[Annotated[Curve | Lookup, Field(discriminator="kind")], ...]

    def explain(self, values: Values) -> list[Floats]:
        return [term(column) for term, column in zip(self.terms, values, strict=True)]

    def score(self, values: Values) -> Floats:
        score = np.full(len(values[0]), self.bias)
        for term, column in zip(self.terms, values, strict=True):
            score += term(column)
        return score

    def scaled(self, factor: float, shift: float = 0.0) -> Self:
        return type(self)(bias=self.bias * factor + shift, terms=[term.scaled(factor) for term in self.terms])

    def rescore(self, scores: Floats, values: Values, index: int, column: Floats) -> Floats:
        return scores + (self.terms[index](column) - self.terms[index](values[index]))

    @property
    def explained_bias(self) -> float:
        return self.bias

    def weights(self, values: Values) -> dict[int, Floats]:
        """A curve around a target has a fitted weight for each side of it."""
        weights = {}
        for index, term in enumerate(self.terms):
            if isinstance(term, Curve) and term.target is not None:
                weight = np.abs(np.where(values[index] < term.target, term.values[0], term.values[-1]))
                weights[index] = np.where(np.isnan(values[index]), np.nan, weight)
        return weights

    def picture(self, index: int) -> Picture:
        return self.terms[index].picture

    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description:
        summary = (
            f"Start from {self.bias:.3g} and add each input's points. They run straight between listed values, "
            "and stay level beyond those or the valid range."
        )
        return Description(
            summary, [term.describe(input) for term, input in zip(self.terms, inputs, strict=True)]
        )

    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        return self.terms[index].rounding(coarser)

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        pairs = zip(self.terms, inputs, strict=True)
        return sum(term.rounding(input) for term, input in pairs if input.name in names)

    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        """The largest difference between the two scores, in integer units. Inputs vary independently."""
        assert isinstance(integer, IntegerSumOfCurves)
        check_terms(inputs, self.terms)
        terms = zip(self.terms, inputs, integer.terms, strict=True)
        errors = np.array([term.error(input, twin, integer.bits) for term, input, twin in terms])
        return float(np.abs(errors.sum(axis=0) + integer.bias - math.ldexp(self.bias, integer.bits)).max())

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerSumOfCurves]:
        for (rounded,) in round_together([self], inputs, tolerance, bits):
            yield IntegerSumOfCurves(**vars(rounded))

    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        assert isinstance(integer, IntegerSumOfCurves)
        check_together([self], inputs, [integer])
