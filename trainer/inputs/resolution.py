"""Choosing each input's grid: the data's own decimals, coarser only where the model loses nothing."""

import math
from collections.abc import Callable

import numpy as np

from ..support.arrays import Floats
from .input import Input, narrowest_type, to_steps

_WIDE_SPAN = 2**20  # a 32-bit field needs no more steps than this, and the kernels are more exact for it
_FIRST_FEW, _BLOCK = 64, 2**15
_FINEST_EXPONENT = -290  # 10 to the opposite power must fit a double
_MOST_DIGITS = 1e12  # steps from zero, beyond which decimals are noise
_DOUBLE_ROUNDING = 1e-13
_LARGEST = 1e9  # steps from zero; twice this still fits 31 bits


def coarsest_needed(magnitude: float) -> int:
    """The finest exponent at which 32 bits reach `magnitude`."""
    return (
        max(_FINEST_EXPONENT, math.ceil(math.log10(magnitude / _LARGEST))) if magnitude else _FINEST_EXPONENT
    )


def decimals_exponent(values: Floats) -> int:
    """The exponent of the last decimal in `values`, up to twelve digits or so. Whole numbers give 0."""
    exponent = 0
    # The first few values usually settle it, and the rest then need one look, a cacheful at a time.
    for block in (
        values[:_FIRST_FEW],
        *(values[first : first + _BLOCK] for first in range(_FIRST_FEW, len(values), _BLOCK)),
    ):
        while len(block := _off_grid(block, exponent)):
            if exponent == _FINEST_EXPONENT or to_steps(np.abs(block).max(), exponent) > _MOST_DIGITS:
                return exponent
            exponent -= 1
    return exponent


def _off_grid(values: Floats, exponent: int) -> Floats:
    """Those that are no whole number of steps, allowing for a double's or a float32's own rounding."""
    with np.errstate(over="ignore", invalid="ignore"):
        nearest = to_steps(np.rint(to_steps(values, exponent)), -exponent)
        differs = nearest != values
        values, nearest = values[differs], nearest[differs]
        off: Floats = values[
            (np.abs(nearest - values) > _DOUBLE_ROUNDING * np.abs(values))
            & (nearest.astype(np.float32) != values)
        ]
    return off


def coarsen(input: Input, harmless: Callable[[Input], bool]) -> Input:
    """The finest grid that fits 16 bits, if `harmless` allows it. Otherwise a moderate 32-bit one."""
    best = candidate = input
    while candidate.type == "int32" and (coarser := _ten_times_coarser(candidate)) and harmless(coarser):
        candidate = coarser
        if best.span > _WIDE_SPAN or candidate.type != "int32":
            best = candidate
    return best


def _ten_times_coarser(input: Input) -> Input | None:
    exact = list(input.missing_codes)
    if input.declared_range:
        exact += [input.low, input.high]
    if input.categories or any(steps % 10 for steps in exact):
        return None
    low, high = input.low // 10, math.ceil(input.high / 10)
    low = max(low, 1) if input.low > 0 else low
    codes = tuple(code // 10 for code in input.missing_codes)
    changes = {"exponent": input.exponent + 1, "low": low, "high": high, "missing_codes": codes}
    return input.model_copy(update=changes | {"type": narrowest_type(low, high, codes)})
