"""Which positions a split sends each way, and that in the user's units."""

from ....trainer.inputs.input import Input
from ....trainer.scorers.trees.reach import PositionReach, category_positions
from ....trainer.scorers.trees.tree import IntegerSplit
from ...units import any_of, category_names, value_at

# For a split on categories: 1 or 0 for going left when missing, and then the same for each position.
LeftSet = tuple[int, ...]


def left_set(input: Input, split: IntegerSplit) -> LeftSet:
    listed = set(split.categories or ())
    return (int(split.missing_left), *(int(at in listed) for at in category_positions(input)))


def describe_sides(input: Input, split: IntegerSplit) -> tuple[str, str]:
    """What goes left and what goes right: age <= 65 years or missing."""
    left, right = PositionReach.whole(input).divide(split)
    if split.threshold is None:
        return _describe_categories(input, left), _describe_categories(input, right)
    value = value_at(input, split.threshold)
    return _describe_numbers(input, left, f"<= {value}"), _describe_numbers(input, right, f"> {value}")


def _describe_categories(input: Input, side: PositionReach) -> str:
    names = category_names(input)
    chosen = [names[at] for at in side.positions]
    if side.missing:
        chosen.append("missing")
    return f"{input.name} is {any_of(chosen)}" if chosen else f"no value of {input.name}"


def _describe_numbers(input: Input, side: PositionReach, comparison: str) -> str:
    if not side.positions:
        return f"{input.name} is missing" if side.missing else f"no value of {input.name}"
    if len(side.positions) > input.span:
        return f"any value of {input.name}" if side.missing else f"{input.name} is not missing"
    return f"{input.name} {comparison} or missing" if side.missing else f"{input.name} {comparison}"
