"""P-code's integer operations on known values. Operands are unsigned, and the caller wraps the result.

Two differ from P-code's own: PIECE takes the low part first, and UnsignedSaturate is ARM's.
"""

from collections.abc import Callable


def _signed(a: int, bits: int) -> int:
    return a - (1 << bits) if a >> (bits - 1) else a


def _overflows(result: int, bits: int) -> bool:
    half = 1 << (bits - 1)
    return not -half <= result < half


OPERATIONS: dict[str, Callable[[int, int, int], int]] = {
    "INT_ZEXT": lambda a, _, bits: a,
    "INT_SEXT": lambda a, _, bits: _signed(a, bits),
    "SUBPIECE": lambda a, skipped, bits: a >> 8 * skipped,
    "PIECE": lambda a, b, bits: a + (b << bits),
    "INT_ADD": lambda a, b, bits: a + b,
    "INT_SUB": lambda a, b, bits: a - b,
    "INT_2COMP": lambda a, _, bits: -a,
    "INT_MULT": lambda a, b, bits: a * b,
    "INT_LEFT": lambda a, b, bits: a << min(b, bits),
    "INT_RIGHT": lambda a, b, bits: a >> b,
    "INT_SRIGHT": lambda a, b, bits: _signed(a, bits) >> b,
    "INT_NEGATE": lambda a, _, bits: ~a,
    "INT_AND": lambda a, b, bits: a & b,
    "INT_OR": lambda a, b, bits: a | b,
    "INT_XOR": lambda a, b, bits: a ^ b,
    "INT_EQUAL": lambda a, b, bits: a == b,
    "INT_NOTEQUAL": lambda a, b, bits: a != b,
    "INT_LESS": lambda a, b, bits: a < b,
    "INT_LESSEQUAL": lambda a, b, bits: a <= b,
    "INT_SLESS": lambda a, b, bits: _signed(a, bits) < _signed(b, bits),
    "INT_SLESSEQUAL": lambda a, b, bits: _signed(a, bits) <= _signed(b, bits),
    "INT_CARRY": lambda a, b, bits: (a + b) >> bits,
    "INT_SCARRY": lambda a, b, bits: _overflows(_signed(a, bits) + _signed(b, bits), bits),
    "INT_SBORROW": lambda a, b, bits: _overflows(_signed(a, bits) - _signed(b, bits), bits),
    "BOOL_NEGATE": lambda a, _, bits: a == 0,
    "UnsignedSaturate": lambda a, width, bits: min(max(_signed(a, bits), 0), (1 << width) - 1),
}
