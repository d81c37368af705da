"""Choosing each input's grid: the data's own decimals, coarser only where the model loses nothing."""

import math
from collections.abc import Callable

import numpy as np

from ..support.arrays import Floats
from .input import Input, narrowest_type, to_steps

_WIDE_SPAN = 2**20  # a 32-bit field needs no more steps than this, and the kernels are more exact for it
_BLOCK = 2**15
_LARGEST = 1e9  # steps from zero; twice this still fits 31 bits


def coarsest_needed(magnitude: float) -> int:
    """The finest exponent at which 32 bits reach `magnitude`."""
    return max(-290, math.ceil(math.log10(magnitude / _LARGEST))) if magnitude else -290


def decimals_exponent(values: Floats) -> int:
    """The exponent of the last decimal in `values`, up to twelve digits or so. Whole numbers give 0."""
    exponent = 0
    # The first few values usually settle it, and the rest then need one look, a cacheful at a time.
    for block in values[:64], *(values[first : first + _BLOCK] for first in range(64, len(values), _BLOCK)):
        while len(block := _off_grid(block, exponent)):
            if exponent == -290 or to_steps(np.abs(block).max(), exponent) > 1e3 * _LARGEST:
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
            (np.abs(nearest - values) > 1e-13 * np.abs(values)) & (nearest.astype(np.float32) != values)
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
    exact = [*input.missing_codes, *((input.low, input.high) if input.declared_range else ())]
    if input.categories or any(steps % 10 for steps in exact):
        return None
    low, high = input.low // 10, -(-input.high // 10)
    low = max(low, 1) if input.low > 0 else low
    codes = tuple(code // 10 for code in input.missing_codes)
    changes = {"exponent": input.exponent + 1, "low": low, "high": high, "missing_codes": codes}
    return input.model_copy(update=changes | {"type": narrowest_type(low, high, codes)})
