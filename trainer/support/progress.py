"""How long jobs report that they are moving."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all


def silent(task: str, done: int, total: int) -> None:
    pass
