"""Work on large arrays in threads. numpy releases the interpreter's lock while it computes."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_LARGE = 50_000  # cells; below this, threads cost more than they save
_BLOCK = 2**16  # rows at a time, so that temporaries stay in the CPU's cache
_MOST_THREADS = 4  # each holds a few copies of a column


def map_threads(work: Callable[[Item], Result], items: Sequence[Item], cells: int) -> list[Result]:
    """`cells` is how many numbers each item works on."""
    if cells < _LARGE or len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        return list(threads.map(work, items))


def blocks(rows: int) -> list[slice]:
    return [slice(first, first + _BLOCK) for first in range(0, max(rows, 1), _BLOCK)]


def map_blocks(work: Callable[[slice], Result], rows: int) -> list[Result]:
    return map_threads(work, blocks(rows), rows)
