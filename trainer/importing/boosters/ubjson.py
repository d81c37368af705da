"""Universal Binary JSON, as far as XGBoost writes it. XGBoost's own reader runs past the end of a short file."""

from typing import Any

import numpy as np

from ...support.frozen import require

_NUMBERS = {b"i": ">i1", b"U": ">u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def loads(data: bytes) -> Any:
    """As `json.loads` would give it. Raises ValueError or KeyError if it is damaged."""
    return _Reader(data).value()


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def value(self) -> Any:
        marker = self._take(1)
        if marker == b"{":
            members = {}
            while not self._passes(b"}"):
                key = self._text()
                members[key] = self.value()
            return members
        if marker == b"[":
            return self._array()
        if marker == b"S":
            return self._text()
        if marker in _CONSTANTS:
            return _CONSTANTS[marker]
        return self._numbers(marker, 1)[0]

    def _array(self) -> list[Any]:
        """It may begin with its length, and before that with the one type of its entries."""
        if self._passes(b"$"):
            marker = self._take(1)
            require(self._passes(b"#"), "a typed array has a length")
            return self._numbers(marker, self._length())
        if self._passes(b"#"):
            return [self.value() for _ in range(self._length())]
        entries = []
        while not self._passes(b"]"):
            entries.append(self.value())
        return entries

    def _numbers(self, marker: bytes, count: int) -> list[Any]:
        kind = np.dtype(_NUMBERS[marker])
        numbers: list[Any] = np.frombuffer(self._take(count * kind.itemsize), kind).tolist()
        return numbers

    def _length(self) -> int:
        require(self._passes(b"L"), "XGBoost's lengths have 64 bits")
        return int.from_bytes(self._take(8))

    def _text(self) -> str:
        return self._take(self._length()).decode()

    def _passes(self, marker: bytes) -> bool:
        """Whether this comes next. If so, it is taken."""
        is_next = self.data.startswith(marker, self.at)
        if is_next:
            self.at += len(marker)
        return is_next

    def _take(self, count: int) -> bytes:
        start, self.at = self.at, self.at + count
        require(self.at <= len(self.data), "the file ends early")
        return self.data[start : self.at]
