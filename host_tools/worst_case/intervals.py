"""P-code's integer operations on intervals: each result holds every result of operands within theirs.

An interval is of unsigned values, of at most 32 bits. Its ends are arrays, so one call does many at once.
Each operation takes its operands and their width in bits, and may leave the wrapping of its result to `wrap`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_BITS = 32  # so that no sum or product overflows numpy's 64


class Interval(NamedTuple):
    low: NDArray[Any]
    high: NDArray[Any]


def between(low: int, high: int) -> Interval:
    return Interval(np.array(low, np.int64), np.array(high, np.int64))


def wrap(a: Interval, bits: int) -> Interval:
    """Modulo 2^bits. An interval that passes a multiple of that could be anything."""
    top = (1 << bits) - 1
    low, high = np.asarray(a.low, np.int64), np.asarray(a.high, np.int64)
    whole = low >> bits == high >> bits
    return Interval(np.where(whole, low & top, 0), np.where(whole, high & top, top))


def _signed(a: Interval, bits: int) -> Interval:
    half = 1 << (bits - 1)
    if a.high.max() < half:
        return a
    low, high = wrap(Interval(a.low + half, a.high + half), bits)
    return Interval(low - half, high - half)


def _add(a: Interval, b: Interval) -> Interval:
    return Interval(a.low + b.low, a.high + b.high)


def _subtract(a: Interval, b: Interval) -> Interval:
    return Interval(a.low - b.high, a.high - b.low)


def _over_corners(function: np.ufunc, a: Interval, b: Interval) -> Interval:
    corners = [function(left, right) for left in a for right in b]
    return Interval(np.min(corners, axis=0), np.max(corners, axis=0))


def _shift_left(a: Interval, b: Interval, bits: int) -> Interval:
    low, high = a.low << np.minimum(b.low, bits - 1), a.high << np.minimum(b.high, bits - 1)
    # A shift by the whole width, or more, leaves zero.
    return Interval(np.where(b.high < bits, low, 0), np.where(b.low < bits, high, 0))


def _shift_right(a: Interval, b: Interval, bits: int) -> Interval:
    return _over_corners(np.right_shift, a, Interval(np.minimum(b.low, bits), np.minimum(b.high, bits)))


def _loose_bits(a: Interval) -> NDArray[Any]:
    """The bits that vary within an interval: the highest in which its ends differ, and all below."""
    _, length = np.frexp(a.low ^ a.high)
    return np.asarray((1 << length.astype(np.int64)) - 1)


def _are_conditions(a: Interval, b: Interval) -> bool:
    """Whether both are only ever 0 or 1, as the CPU's flags are. That takes a fraction of the work."""
    return bool((a.high | b.high).max() <= 1)


def _and(a: Interval, b: Interval) -> Interval:
    if _are_conditions(a, b):
        return Interval(a.low & b.low, a.high & b.high)
    loose_a, loose_b = _loose_bits(a), _loose_bits(b)
    sure_a, sure_b = a.low & ~loose_a, b.low & ~loose_b
    # A mask that keeps all the bits that vary also keeps the order of the values.
    ordered = (loose_a & ~sure_b == 0) & (loose_b & ~sure_a == 0)
    highest = np.minimum((sure_a | loose_a) & (sure_b | loose_b), np.minimum(a.high, b.high))
    return Interval(
        np.where(ordered, a.low & b.low, sure_a & sure_b), np.where(ordered, a.high & b.high, highest)
    )


def _invert(a: Interval, bits: int) -> Interval:
    top = (1 << bits) - 1
    return Interval(top - a.high, top - a.low)


def _or(a: Interval, b: Interval, bits: int) -> Interval:
    if _are_conditions(a, b):
        return Interval(a.low | b.low, a.high | b.high)
    return _invert(_and(_invert(a, bits), _invert(b, bits)), bits)


def _xor(a: Interval, b: Interval) -> Interval:
    loose = _loose_bits(a) | _loose_bits(b)
    return Interval((a.low ^ b.low) & ~loose, (a.low ^ b.low) | loose)


# The interval of a condition runs from whether it must hold to whether it can.
def _less(a: Interval, b: Interval) -> Interval:
    return Interval(a.high < b.low, a.low < b.high)


def _equal(a: Interval, b: Interval) -> Interval:
    return Interval((a.low == b.high) & (a.high == b.low), (a.low <= b.high) & (b.low <= a.high))


def _not(a: Interval) -> Interval:
    return Interval(a.high == 0, a.low == 0)


def _overflows(result: Interval, bits: int) -> Interval:
    half = 1 << (bits - 1)
    return Interval(
        (result.high < -half) | (result.low >= half), (result.low < -half) | (result.high >= half)
    )


def _saturate(a: Interval, width: Interval, bits: int) -> Interval:
    low, high = _signed(a, bits)
    return Interval(low.clip(0, (1 << width.low) - 1), high.clip(0, (1 << width.low) - 1))


OPERATIONS: dict[str, Callable[[Interval, Interval, int], Interval]] = {
    "INT_ZEXT": lambda a, _, bits: a,
    "INT_SEXT": lambda a, _, bits: _signed(a, bits),
    "SUBPIECE": lambda a, skipped, bits: Interval(a.low >> 8 * skipped.low, a.high >> 8 * skipped.low),
    "PIECE": lambda a, b, bits: _add(a, Interval(b.low << bits, b.high << bits)),
    "INT_ADD": lambda a, b, bits: _add(a, b),
    "INT_SUB": lambda a, b, bits: _subtract(a, b),
    "INT_2COMP": lambda a, _, bits: Interval(-a.high, -a.low),
    "INT_MULT": lambda a, b, bits: _over_corners(np.multiply, _signed(a, bits), _signed(b, bits)),
    "INT_LEFT": _shift_left,
    "INT_RIGHT": _shift_right,
    "INT_SRIGHT": lambda a, b, bits: _shift_right(_signed(a, bits), b, bits),
    "INT_NEGATE": lambda a, _, bits: _invert(a, bits),
    "INT_AND": lambda a, b, bits: _and(a, b),
    "INT_OR": _or,
    "INT_XOR": lambda a, b, bits: _xor(a, b),
    "INT_EQUAL": lambda a, b, bits: _equal(a, b),
    "INT_NOTEQUAL": lambda a, b, bits: _not(_equal(a, b)),
    "INT_LESS": lambda a, b, bits: _less(a, b),
    "INT_LESSEQUAL": lambda a, b, bits: _not(_less(b, a)),
    "INT_SLESS": lambda a, b, bits: _less(_signed(a, bits), _signed(b, bits)),
    "INT_SLESSEQUAL": lambda a, b, bits: _not(_less(_signed(b, bits), _signed(a, bits))),
    "INT_CARRY": lambda a, b, bits: Interval((a.low + b.low) >> bits, (a.high + b.high) >> bits),
    "INT_SCARRY": lambda a, b, bits: _overflows(_add(_signed(a, bits), _signed(b, bits)), bits),
    "INT_SBORROW": lambda a, b, bits: _overflows(_subtract(_signed(a, bits), _signed(b, bits)), bits),
    "BOOL_NEGATE": lambda a, _, bits: _not(a),
    "UnsignedSaturate": _saturate,
}
