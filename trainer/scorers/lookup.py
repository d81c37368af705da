"""The term of a categorical input, which sums of curves and OWOD share."""

import math
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np

from ..inputs.input import Input
from ..support.arrays import Floats, Ints
from ..support.frozen import Frozen, Int32, require
from .protocol import Picture


class IntegerLookup(Frozen):
    kind: Literal["lookup"] = "lookup"
    values: tuple[Int32, ...]
    unknown: Int32
    missing: Int32

    @property
    def entries(self) -> list[int]:
        return [*self.values, self.unknown, self.missing]

    def __call__(self, position: Ints) -> Ints:
        return np.array(self.entries, dtype=np.int64)[position]

    def peak(self, _: Input) -> int:
        return max(map(abs, self.entries))

    def corners(self, input: Input) -> Ints:
        return np.arange(input.span + 1)

    def probes(self, input: Input, *_: Ints) -> Ints:
        return self.corners(input)


class Lookup(Frozen):
    kind: Literal["lookup"] = "lookup"
    values: tuple[float, ...]
    unknown: float
    missing: float

    @property
    def entries(self) -> list[float]:
        return [*self.values, self.unknown, self.missing]

    def __call__(self, values: Floats) -> Floats:
        return np.array(self.entries)[np.where(np.isnan(values), -1, values).astype(np.int64)]

    def scaled(self, factor: float) -> Self:
        *values, unknown, missing = (entry * factor for entry in self.entries)
        return type(self)(values=values, unknown=unknown, missing=missing)

    def peak(self, _: Input) -> float:
        return max(map(abs, self.entries))

    def rounding(self, _: Input) -> float:
        return 0.0

    def quantise(self, _: Input, bits: int, fine: bool = False) -> IntegerLookup:
        *values, unknown, missing = (round(math.ldexp(entry, bits)) for entry in self.entries)
        return IntegerLookup(values=tuple(values), unknown=unknown, missing=missing)

    def error(self, input: Input, integer: object, bits: int) -> tuple[float, float]:
        """The least and the most by which the integer term exceeds this one, in integer units."""
        assert isinstance(integer, IntegerLookup)
        errors = np.array(integer.entries) - np.ldexp(self.entries, bits)
        return float(errors.min()), float(errors.max())

    @property
    def picture(self) -> Picture:
        return Picture(self)

    def describe(self, input: Input) -> str:
        names = input.categories or ()
        return ", ".join(f"{name}: {value:+.3g}" for name, value in zip(names, self.values, strict=True))


def check_terms(inputs: Sequence[Input], terms: Sequence[object]) -> None:
    require(len(inputs) == len(terms), "there must be one term per input")
    for input, term in zip(inputs, terms, strict=True):
        entries = len(term.values) if isinstance(term, Lookup | IntegerLookup) else 0
        require(entries == len(input.codes), f'the term of "{input.name}" does not match its categories')
