"""Positions and scores in the user's own units, for the comments beside the code."""

import math
from collections.abc import Sequence

from ..trainer.inputs.input import Input

_MOST_LISTED = 8


def number(score: int, bits: int) -> str:
    """An integer score, or a part of one, on the float model's scale."""
    return f"{math.ldexp(score, -bits):+.3g}" if score else "0"


def points(score: int, bits: int) -> str:
    return f"{number(score, bits)} points"


def points_between(first: int, last: int, bits: int) -> str:
    return points(first, bits) if first == last else f"{number(first, bits)} to {points(last, bits)}"


def value_at(input: Input, position: int) -> str:
    """1.90 mg/dL, or "east"."""
    if not input.categories:
        return input.spell(input.low + position) + input.unit_suffix
    return category_names(input)[position]


def category_names(input: Input) -> list[str]:
    """By position. The last stands for every category that the model does not know."""
    return [*(f'"{name}"' for name in input.categories or ()), "unknown"]


def stretch(input: Input, first: int, last: int) -> str:
    """Of a numeric input: creatinine 0.70 to 0.90 mg/dL."""
    return f"{input.name} {input.spell(input.low + first)} to {value_at(input, last)}"


def category_points(input: Input, terms: Sequence[int], bits: int) -> list[str]:
    """A note for each of the first positions: ward "east": -0.37 points."""
    named = zip(category_names(input), terms, strict=False)
    return [f"{input.name} {name}: {points(term, bits)}" for name, term in named]


def any_of(names: Sequence[str]) -> str:
    """A list that stays short, however many names there are."""
    listed = " or ".join(names[:_MOST_LISTED])
    others = len(names) - _MOST_LISTED
    return f"{listed} or {others:,} more" if others > 0 else listed
