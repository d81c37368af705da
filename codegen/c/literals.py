"""Integer constants that mean the same whether int has 16 or 32 bits."""

from collections.abc import Iterable

_TYPES = {
    "uint8_t": (0, 2**8 - 1),
    "uint16_t": (0, 2**16 - 1),  # before int16_t, since Thumb loads it in one instruction
    "int16_t": (-(2**15), 2**15 - 1),
    "int32_t": (-(2**31), 2**31 - 1),
    "uint32_t": (0, 2**32 - 1),
}
TYPES = list(_TYPES)  # narrowest first


def signed(value: int) -> str:
    if value in (-(2**15), -(2**31)):  # the magnitude alone would have a wider type
        return f"({value + 1} - 1)"
    return f"({value})" if value < 0 else str(value)


def wrap(value: int) -> int:
    """The int32 that equals `value` modulo 2^32."""
    return (value + 2**31) % 2**32 - 2**31


def narrowest(values: Iterable[int]) -> str:
    values = list(values)
    return next(name for name, (low, high) in _TYPES.items() if low <= min(values) and max(values) <= high)
