"""Work on large arrays in threads. numpy releases the interpreter's lock while it computes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")
_LARGE = 50_000  # cells; below this, threads cost more than they save
_MOST_THREADS = 4  # each holds a few copies of a column


def map_threads(work: Callable[[Item], Result], items: Sequence[Item], cells: int) -> list[Result]:
    """`cells` is how many numbers each item works on."""
    if cells < _LARGE:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(cpu_count(), _MOST_THREADS)) as threads:
        return list(threads.map(work, items))
