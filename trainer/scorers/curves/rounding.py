"""Rounding one sum of curves, or several at one scale and with the same segments in their curves of an input."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...inputs.input import Input
from ...support.arrays import Floats
from ..lookup import IntegerLookup, Lookup
from ..scale import finest_bits, require_rounded
from .term import Curve, IntegerCurve


class Sum(Protocol):
    @property
    def bias(self) -> float: ...
    @property
    def terms(self) -> Sequence[Curve | Lookup]: ...


class IntegerSum(Protocol):
    @property
    def bits(self) -> int: ...
    @property
    def bias(self) -> int: ...
    @property
    def terms(self) -> Sequence[IntegerCurve | IntegerLookup]: ...


@dataclass(frozen=True)
class RoundedSum:
    bits: int
    bias: int
    terms: list[IntegerCurve | IntegerLookup]


def round_together(
    sums: Sequence[Sum], inputs: Sequence[Input], tolerance: float, bits: int | None
) -> Iterator[list[RoundedSum]]:
    """A small scale keeps constants short, so the scale grows first.

    A fraction costs instructions. It goes to the worst inputs only, once the scale can grow no more.
    """
    finest = finest_bits(max(peak_of(each, inputs) for each in sums), bits, len(sums))
    coarsest = min(finest, math.floor(-math.log2(tolerance))) if bits is None else bits
    for scale in range(coarsest, finest + 1):
        rounded = [_round_input(sums, index, input, scale, fine=False) for index, input in enumerate(inputs)]
        if _worst_error(sums, rounded, scale) <= math.ldexp(tolerance, scale):
            yield _assemble(sums, rounded, scale)
    for worst in np.argsort([-np.ptp(each.errors, axis=1).max() for each in rounded]):
        rounded[worst] = _round_input(sums, worst, inputs[worst], finest, fine=True)
        if _worst_error(sums, rounded, finest) <= math.ldexp(tolerance, finest):
            yield _assemble(sums, rounded, finest)
    yield _assemble(sums, rounded, finest)


def check_together(sums: Sequence[Sum], inputs: Sequence[Input], twins: Sequence[IntegerSum]) -> None:
    bits = twins[0].bits
    for each, twin in zip(sums, twins, strict=True):
        require_rounded(twin.bits == bits and twin.bias == round(math.ldexp(each.bias, bits)), "bias")
    for index, input in enumerate(inputs):
        forms = (_round_terms(sums, index, input, bits, fine) for fine in (False, True))
        require_rounded([twin.terms[index] for twin in twins] in forms, f'term of "{input.name}"')


@dataclass(frozen=True)
class _RoundedInput:
    """One input's integer term in each sum, and the least and the most by which that is too high."""

    terms: list[IntegerCurve | IntegerLookup]
    errors: Floats


def _round_terms(
    sums: Sequence[Sum], index: int, input: Input, bits: int, fine: bool
) -> list[IntegerCurve | IntegerLookup]:
    terms = [each.terms[index] for each in sums]
    curves = [term for term in terms if isinstance(term, Curve)]
    if len(curves) < 2:
        return [term.quantise(input, bits, fine) for term in terms]
    shared = np.unique(np.concatenate([curve.corners(input) for curve in curves]))
    return [curve.quantise(input, bits, fine, shared) for curve in curves]


def _round_input(sums: Sequence[Sum], index: int, input: Input, bits: int, fine: bool) -> _RoundedInput:
    twins = _round_terms(sums, index, input, bits, fine)
    errors = [each.terms[index].error(input, twin, bits) for each, twin in zip(sums, twins, strict=True)]
    return _RoundedInput(twins, np.array(errors))


def _worst_error(sums: Sequence[Sum], rounded: Sequence[_RoundedInput], bits: int) -> float:
    biases = np.ldexp([[each.bias] for each in sums], bits)
    return float(np.abs(np.sum([each.errors for each in rounded], axis=0) + biases.round() - biases).max())


def _assemble(sums: Sequence[Sum], rounded: Sequence[_RoundedInput], bits: int) -> list[RoundedSum]:
    return [
        RoundedSum(
            bits=bits, bias=round(math.ldexp(each.bias, bits)), terms=[own.terms[output] for own in rounded]
        )
        for output, each in enumerate(sums)
    ]


def peak_of(each: Sum, inputs: Sequence[Input]) -> float:
    return abs(each.bias) + sum(term.peak(input) for term, input in zip(each.terms, inputs, strict=True))
