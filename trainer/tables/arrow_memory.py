"""Bytes for pyarrow's readers that work in threads."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_COUNTED_AT_ONCE = 2**18  # bytes, which fit the CPU's cache


def arrow_copy(data: bytes) -> pa.Buffer:
    """A copy in pyarrow's own memory.

    A thread may let go of its input after the read has returned. To free Python's memory it needs the interpreter's
    lock, and if Python is exiting by then, the process aborts or hangs.
    """
    copy = pa.allocate_buffer(len(data))
    memoryview(copy).cast("B")[:] = data
    return copy


class Text:
    """A file as UTF-8 with LF line ends. It is held once, in pyarrow's memory, for all the times that it is parsed."""

    def __init__(self, data: bytes) -> None:
        if data.endswith(b"\n\n"):  # too common to take the slow way, as other blank lines do
            data = data.rstrip(b"\n")
        self._buffer = arrow_copy(data)
        self.has_quotes = b'"' in data

    def __reduce__(self) -> tuple[object, ...]:
        return Text, (self._buffer.to_pybytes(),)  # a buffer that pickle restores would be Python's

    @property
    def codes(self) -> NDArray[np.uint8]:
        return np.frombuffer(self._buffer, np.uint8)

    def count_lines(self) -> int:
        blocks = np.array_split(self.codes, self._buffer.size // _COUNTED_AT_ONCE + 1)
        return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)

    def open(self, offset: int = 0) -> pa.BufferReader:
        reader = pa.BufferReader(self._buffer)
        reader.seek(offset)
        return reader
