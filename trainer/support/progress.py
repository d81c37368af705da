"""How long jobs report that they are moving."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all


def silent(task: str, done: int, total: int) -> None:
    pass


def collect(results: Iterable[Result], total: int, task: str, progress: Progress) -> list[Result]:
    """Wait for all the results, and report each as it comes."""
    collected = []
    progress(task, 0, total)
    for result in results:
        collected.append(result)
        progress(task, len(collected), total)
    return collected
