"""A sum of curves: a bias plus one curve or category table per input."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...inputs import Input
from ...support.frozen import Floats, Frozen, Int32, Ints, Positions, Values
from ..lookup import IntegerLookup, Lookup, check_terms
from ..scale import Scaled, finest_bits, require_rounded
from .term import Curve, IntegerCurve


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
        return self.rounding_of(inputs, {input.name for input in inputs})

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        """What rounding only these inputs can add."""
        pairs = zip(self.terms, inputs, strict=True)
        return sum(term.rounding(input) for term, input in pairs if input.name in names)

    def error(self, inputs: Sequence[Input], integer: object) -> float:
        """The largest difference between the two scores, in integer units. Inputs vary independently."""
        assert isinstance(integer, IntegerSumOfCurves)
        check_terms(inputs, self.terms)
        return self._total(self._errors(inputs, integer), integer)

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerSumOfCurves]:
        """Integer forms within `tolerance`, cheapest first, and last the most exact one in any case.

        A small scale keeps constants short. A fraction costs instructions, so it goes to the worst
        curves only, and only once the scale can grow no more.
        """
        pairs = list(zip(self.terms, inputs, strict=True))
        finest = finest_bits(abs(self.bias) + sum(term.peak(input) for term, input in pairs), bits)
        coarsest = min(finest, math.floor(-math.log2(tolerance))) if bits is None else bits
        for scale in range(coarsest, finest + 1):
            bias = round(math.ldexp(self.bias, scale))
            terms = [term.quantise(input, scale) for term, input in pairs]
            integer = IntegerSumOfCurves(bits=scale, bias=bias, terms=terms)
            errors, allowed = self._errors(inputs, integer), math.ldexp(tolerance, scale)
            if self._total(errors, integer) <= allowed:
                yield integer
        for worst in np.argsort(-np.ptp(errors, axis=1)):
            term, input = pairs[worst]
            terms[worst] = term.quantise(input, finest, fine=True)
            errors[worst] = term.error(input, terms[worst], finest)
            if self._total(errors, integer) <= allowed:
                yield integer.model_copy(update={"terms": tuple(terms)})
        yield integer.model_copy(update={"terms": tuple(terms)})

    def check_rounding(self, inputs: Sequence[Input], integer: object) -> None:
        """Require that `integer` is what rounding this scorer gives."""
        assert isinstance(integer, IntegerSumOfCurves)
        require_rounded(integer.bias == round(math.ldexp(self.bias, integer.bits)), "bias")
        for term, input, twin in zip(self.terms, inputs, integer.terms, strict=True):
            forms = (term.quantise(input, integer.bits, fine) for fine in (False, True))
            require_rounded(twin in forms, f'term of "{input.name}"')

    def _total(self, errors: Floats, integer: IntegerSumOfCurves) -> float:
        ends = errors.sum(axis=0) + integer.bias - math.ldexp(self.bias, integer.bits)
        return float(np.abs(ends).max())

    def _errors(self, inputs: Sequence[Input], integer: IntegerSumOfCurves) -> Floats:
        terms = zip(self.terms, inputs, integer.terms, strict=True)
        return np.array([term.error(input, twin, integer.bits) for term, input, twin in terms])
