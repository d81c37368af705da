"""Forward selection: the next feature is the one that would gain most."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from ..support.arrays import Floats

CHOOSING_ROWS = 20_000  # of a large table, so many place the knots and pick the features
_ONE_BY_ONE = 8  # beyond this many, several are added at once


class Problem(Protocol):
    def gains(self, chosen: list[int]) -> Floats:
        """Per feature, what adding it to the last fit would gain. Minus infinity for the chosen ones."""

    def fit(self, chosen: list[int]) -> None: ...


def stride(taken: int, wanted: int) -> int:
    """How many to add before the next fit."""
    return 1 if taken < _ONE_BY_ONE else min(wanted - taken, taken // 3)


def forward(problem: Problem, sizes: Sequence[int], features: int) -> Iterator[list[int]]:
    """The chosen features at each rising size, with the problem fitted to them."""
    chosen = list(range(features)) if min(sizes) == features else []
    for size in sizes:
        while len(chosen) < size:
            best_first = np.argsort(-problem.gains(chosen), kind="stable")
            chosen += best_first[: stride(len(chosen), size)].tolist()
            if len(chosen) < size:
                problem.fit(chosen)
        problem.fit(chosen)
        yield list(chosen)
