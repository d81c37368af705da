"""What is known of a register or a word of memory, over all the records that reach a place in the code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from . import integers, intervals
from .intervals import MAX_BITS, Interval, between

# Of postponed steps. Their evaluation stays within Python's limit on recursion, and yet what is merged at each
# leaf of a large tree is never worked out unless it is needed.
_MAX_DEPTH = 400


@dataclass(frozen=True, eq=False, slots=True)
class Varying:
    """An interval for each cell of one input. Without an input, one interval for all records."""

    input: int | None
    interval: Interval


class Postponed:
    """A value that is worked out only if a branch or an address needs it. Most flags and sums never are."""

    __slots__ = ("arguments", "depth", "function", "result")

    def __init__(self, function: Callable[..., "Known"], arguments: tuple[Any, ...], depth: int) -> None:
        self.function, self.arguments, self.depth = function, arguments, depth
        self.result: Known = None


Known: TypeAlias = int | Varying | None  # None could be anything
Value: TypeAlias = Known | Postponed


def postpone(function: Callable[..., Known], a: Value, b: Value, *more: object) -> Value:
    depth = 1 + max(a.depth if type(a) is Postponed else 0, b.depth if type(b) is Postponed else 0)
    value = Postponed(function, (a, b, *more), depth)
    return value if depth < _MAX_DEPTH else evaluate(value)


def evaluate(value: Value) -> Known:
    if not isinstance(value, Postponed):
        return value
    if value.arguments:
        a, b, *more = value.arguments
        value.result = value.function(evaluate(a), evaluate(b), *more)
        value.arguments, value.depth = (), 0
    return value.result


def interval_of(value: Known, size: int, input: int | None) -> Interval:
    """The interval of a value of `size` bytes, in each cell of `input`."""
    if value is None:
        return between(0, 256**size - 1)
    if isinstance(value, int):
        return between(value, value)
    if value.input in (input, None):
        return value.interval
    return between(value.interval.low.min(), value.interval.high.max())


def simplest(input: int | None, interval: Interval, size: int) -> Known:
    """What is known of a value of `size` bytes, given its intervals before they wrap around."""
    low, high = np.asarray(interval.low, np.int64), np.asarray(interval.high, np.int64)
    least, most, top = int(low.min()), int(high.max()), 256**size - 1
    if least < 0 or most > top:
        low, high = intervals.wrap(interval, 8 * size)
        least, most = int(low.min()), int(high.max())
    if least == most:
        return least
    if low.shape != high.shape:
        low, high = np.broadcast_arrays(low, high)
    if least == 0 and most == top and low.max() == 0 and high.min() == top:
        return None
    return Varying(input, Interval(low, high))


def inputs_of(*values: Known) -> set[int]:
    return {value.input for value in values if isinstance(value, Varying) and value.input is not None}


def apply(operation: str, a: Value, b: Value, sizes: tuple[int, int, int]) -> Value:
    """The result of an operation. `sizes` are the bytes of `a`, `b` and the result."""
    if operation not in integers.OPERATIONS:
        return None
    if type(a) is int and type(b) is int:
        return integers.OPERATIONS[operation](a, b, 8 * sizes[0]) % (1 << 8 * sizes[2])
    return postpone(_apply_to_intervals, a, b, operation, sizes)


def _apply_to_intervals(a: Known, b: Known, operation: str, sizes: tuple[int, int, int]) -> Known:
    if isinstance(a, int) and isinstance(b, int):
        return evaluate(apply(operation, a, b, sizes))
    if 8 * max(sizes) > MAX_BITS:
        return None
    inputs = inputs_of(a, b)
    input = inputs.pop() if len(inputs) == 1 else None
    operands = interval_of(a, sizes[0], input), interval_of(b, sizes[1], input)
    result = intervals.OPERATIONS[operation](*operands, 8 * sizes[0])
    return simplest(input, result, sizes[2])
