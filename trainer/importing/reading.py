"""A member's structure as one of firmfit's scorers."""

from dataclasses import dataclass

from ..scorers import Scorer


@dataclass(frozen=True)
class Reading:
    used: list[int]  # the raw columns that are its inputs
    scorer: Scorer
    # The most by which its scores differ from the source's on the inputs' grids, since curves are made of lines.
    approximation: float = 0.0
