"""Choosing each input's grid: the data's own decimals, coarser only where the model loses nothing."""

import math
from collections.abc import Callable

import numpy as np

from .frozen import Floats
from .inputs import Input, narrowest_type, to_steps

_WIDE_SPAN = 2**20  # a 32-bit field needs no more steps than this, and the kernels are more exact for it
_LARGEST = 1e9  # steps from zero; twice this still fits 31 bits


def coarsest_needed(magnitude: float) -> int:
    """The finest exponent at which 32 bits reach `magnitude`."""
    return max(-290, math.ceil(math.log10(magnitude / _LARGEST))) if magnitude else -290


def decimals_exponent(values: Floats) -> int:
    """The exponent of the last decimal in `values`, which are finite. Whole numbers give 0."""
    rest = values
    for exponent in range(0, -290, -1):
        # A few values usually show that more decimals are needed, which spares a pass over all of them.
        if len(_off_grid(rest[:64], exponent)):
            continue
        typical = np.abs(rest[:64]).max(initial=0)
        if to_steps(typical, exponent) > 1e3 * _LARGEST or not len(rest := _off_grid(rest, exponent)):
            break
    return exponent


def _off_grid(values: Floats, exponent: int) -> Floats:
    nearest = to_steps(np.rint(to_steps(values, exponent)), -exponent)
    differs = nearest != values
    values, nearest = values[differs], nearest[differs]
    with np.errstate(over="ignore"):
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
