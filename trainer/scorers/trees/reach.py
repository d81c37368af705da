"""Which of an input's positions can reach a node of a tree."""

from __future__ import annotations

from dataclasses import dataclass

from ...inputs.input import Input
from .tree import IntegerSplit


@dataclass(frozen=True)
class PositionReach:
    """Some of an input's positions."""

    positions: range | tuple[int, ...]  # a range for a number
    missing: bool

    @classmethod
    def whole(cls, input: Input) -> PositionReach:
        return cls(category_positions(input) if input.categories else range(input.span + 1), True)

    @property
    def is_empty(self) -> bool:
        return not self.positions and not self.missing

    def divide(self, split: IntegerSplit) -> tuple[PositionReach, PositionReach]:
        """Those that go left, and those that go right."""
        left: range | tuple[int, ...]
        right: range | tuple[int, ...]
        if split.threshold is None:
            listed = set(split.categories or ())
            left = tuple(at for at in self.positions if at in listed)
            right = tuple(at for at in self.positions if at not in listed)
        else:
            assert isinstance(self.positions, range)
            start, stop = self.positions.start, self.positions.stop
            left = range(start, min(stop, split.threshold + 1))
            right = range(max(start, split.threshold + 1), stop)
        return (
            PositionReach(left, self.missing and split.missing_left),
            PositionReach(right, self.missing and not split.missing_left),
        )


def category_positions(input: Input) -> tuple[int, ...]:
    """The last is that of an unknown category."""
    return tuple(range(input.span + 2))
