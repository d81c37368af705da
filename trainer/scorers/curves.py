"""A sum of curves: a bias plus one curve or category table per input."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..frozen import Floats, Frozen, Int32, Ints, Positions, Values
from ..inputs import Input
from .curve import Curve, IntegerCurve
from .lookup import IntegerLookup, Lookup, check_terms
from .scale import Scaled, finest_bits


class IntegerSumOfCurves(Scaled):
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

    def peak(self, inputs: Sequence[Input]) -> int:
        """No partial sum is larger in size than this."""
        check_terms(inputs, self.terms)
        return abs(self.bias) + sum(term.peak(input) for term, input in zip(self.terms, inputs, strict=True))


class SumOfCurves(Frozen):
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

    def rounding(self, inputs: Sequence[Input]) -> float:
        return sum(term.rounding(input) for term, input in zip(self.terms, inputs, strict=True))

    def error(self, inputs: Sequence[Input], integer: object) -> float:
        """The largest difference between the two scores, in integer units. Inputs vary independently."""
        assert isinstance(integer, IntegerSumOfCurves)
        check_terms(inputs, self.terms)
        ends = self._errors(inputs, integer).sum(axis=0) + integer.bias - math.ldexp(self.bias, integer.bits)
        return float(np.abs(ends).max())

    def quantise(self, inputs: Sequence[Input], tolerance: float) -> Iterator[IntegerSumOfCurves]:
        """Integer forms within `tolerance`, cheapest first, and last the most exact one in any case.

        A small scale keeps constants short. A fraction costs instructions, so it goes to the worst
        curves only, and only once the scale can grow no more.
        """
        peak = abs(self.bias) + sum(term.peak(input) for term, input in zip(self.terms, inputs, strict=True))
        finest = finest_bits(peak)
        terms = list(zip(self.terms, inputs, strict=True))
        for bits in range(min(finest, math.floor(-math.log2(tolerance))), finest + 1):
            integer = IntegerSumOfCurves(
                bits=bits,
                bias=round(math.ldexp(self.bias, bits)),
                terms=tuple(term.quantise(input, bits) for term, input in terms),
            )
            if self.error(inputs, integer) <= math.ldexp(tolerance, bits):
                yield integer
        for worst in np.argsort(-np.ptp(self._errors(inputs, integer), axis=1)):
            refined = list(integer.terms)
            refined[worst] = self.terms[worst].quantise(inputs[worst], finest, fine=True)
            integer = integer.model_copy(update={"terms": tuple(refined)})
            if self.error(inputs, integer) <= math.ldexp(tolerance, finest):
                yield integer
        yield integer

    def _errors(self, inputs: Sequence[Input], integer: IntegerSumOfCurves) -> Floats:
        terms = zip(self.terms, inputs, integer.terms, strict=True)
        return np.array([term.error(input, twin, integer.bits) for term, input, twin in terms])
