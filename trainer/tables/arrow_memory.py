"""Bytes for pyarrow's readers that work in threads."""

import pyarrow as pa


def arrow_copy(data: bytes | memoryview) -> pa.Buffer:
    """A copy in pyarrow's own memory.

    A thread may let go of its input after the read has returned. To free Python's memory it needs the interpreter's
    lock, and if Python is exiting by then, the process aborts or hangs.
    """
    copy = pa.allocate_buffer(len(data))
    memoryview(copy).cast("B")[:] = data
    return copy
