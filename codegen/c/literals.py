"""Strings, and integer constants that mean the same whether int has 16 or 32 bits."""

from collections.abc import Iterable
from itertools import groupby

_TYPES = {
    "uint8_t": (0, 2**8 - 1),
    "uint16_t": (0, 2**16 - 1),  # before int16_t, since Thumb loads it in one instruction
    "int16_t": (-(2**15), 2**15 - 1),
    "int32_t": (-(2**31), 2**31 - 1),
    "uint32_t": (0, 2**32 - 1),
}
TYPES = list(_TYPES)  # narrowest first
_LOWEST_OF_A_TYPE = (-(2**15), -(2**31))


def signed(value: int) -> str:
    """A constant that is safe inside any expression."""
    if value in _LOWEST_OF_A_TYPE:  # the magnitude alone would have a wider type
        return f"({value + 1} - 1)"
    return f"({value})" if value < 0 else str(value)


def modular(value: int) -> str:
    """A constant for sums that are kept modulo 2^32. A negative one still looks negative."""
    return f"((uint32_t){value})" if value < 0 else f"{value}u"


def initialiser(value: int, type: str) -> str:
    if is_unsigned(type):
        return f"{value}u"
    return signed(value) if value in _LOWEST_OF_A_TYPE else str(value)


def hexadecimal(value: int) -> str:
    return f"0x{value:08X}u"


def is_unsigned(type: str) -> bool:
    return type.startswith("u")


def bytes_of(type: str) -> int:
    low, high = _TYPES[type]
    return (high - low).bit_length() // 8


def wrap(value: int) -> int:
    """The int32 that equals `value` modulo 2^32."""
    return (value + 2**31) % 2**32 - 2**31


def narrowest(values: Iterable[int]) -> str:
    values = list(values)
    return next(name for name, (low, high) in _TYPES.items() if low <= min(values) and max(values) <= high)


def narrowest_unsigned(top: int) -> str:
    return next(name for name, (low, high) in _TYPES.items() if low == 0 and top <= high)


def _is_plain(byte: int) -> bool:
    character = chr(byte)
    return character.isascii() and character.isprintable() and character not in '"\\?'


def string_literal(text: object) -> str:
    """Runs of escapes stand in quotes of their own, so that a reader sees where each ends."""
    runs = []
    for is_plain, run in groupby(str(text).encode(), _is_plain):
        runs.append("".join(chr(byte) if is_plain else f"\\{byte:03o}" for byte in run))
    return '"' + '" "'.join(runs) + '"'
