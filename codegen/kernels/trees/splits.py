"""Which positions a split sends each way, and that in the user's units."""

from __future__ import annotations

from dataclasses import dataclass

from ....trainer.inputs.input import Input
from ....trainer.scorers.trees.tree import IntegerSplit
from ...units import any_of, category_names, value_at

# For a split on categories: 1 or 0 for going left when missing, and then the same for each position.
LeftSet = tuple[int, ...]


@dataclass(frozen=True)
class Reach:
    """Some of an input's positions."""

    positions: range | tuple[int, ...]  # a range for a number
    missing: bool

    @classmethod
    def whole(cls, input: Input) -> Reach:
        return cls(_category_positions(input) if input.categories else range(input.span + 1), True)

    @property
    def is_empty(self) -> bool:
        return not self.positions and not self.missing

    def divide(self, split: IntegerSplit) -> tuple[Reach, Reach]:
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
            Reach(left, self.missing and split.missing_left),
            Reach(right, self.missing and not split.missing_left),
        )


def _category_positions(input: Input) -> tuple[int, ...]:
    """The last is that of an unknown category."""
    return tuple(range(input.span + 2))


def left_set(input: Input, split: IntegerSplit) -> LeftSet:
    listed = set(split.categories or ())
    return (int(split.missing_left), *(int(at in listed) for at in _category_positions(input)))


def describe_sides(input: Input, split: IntegerSplit) -> tuple[str, str]:
    """What goes left and what goes right: age <= 65 years or missing."""
    left, right = Reach.whole(input).divide(split)
    if split.threshold is None:
        return _describe_categories(input, left), _describe_categories(input, right)
    value = value_at(input, split.threshold)
    return _describe_numbers(input, left, f"<= {value}"), _describe_numbers(input, right, f"> {value}")


def _describe_categories(input: Input, side: Reach) -> str:
    names = category_names(input)
    chosen = [names[at] for at in side.positions]
    if side.missing:
        chosen.append("missing")
    return f"{input.name} is {any_of(chosen)}" if chosen else f"no value of {input.name}"


def _describe_numbers(input: Input, side: Reach, comparison: str) -> str:
    if not side.positions:
        return f"{input.name} is missing" if side.missing else f"no value of {input.name}"
    if len(side.positions) > input.span:
        return f"any value of {input.name}" if side.missing else f"{input.name} is not missing"
    return f"{input.name} {comparison} or missing" if side.missing else f"{input.name} {comparison}"
