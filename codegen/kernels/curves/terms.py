"""One input's term as both kernels see it: a curve, and what its parts mean in the user's units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ....trainer.scorers.curves.term import IntegerCurve
from ....trainer.scorers.lookup import IntegerLookup
from ....trainer.scorers.segment import Segment
from ...interface import Field
from ...units import category_points, points, points_between, stretch, value_at


@dataclass(frozen=True)
class Term:
    field: Field
    curve: IntegerCurve
    bits: int  # of the score

    @cached_property
    def knot_notes(self) -> list[str]:
        """The value and the points at each knot. For categories, the last knot is the unknown one."""
        input, curve = self.field.input, self.curve
        if input.categories:
            return category_points(input, curve.heights, self.bits)
        knots = zip(curve.knots, curve.heights, strict=True)
        return [f"{input.name} {value_at(input, at)}: {points(height, self.bits)}" for at, height in knots]

    @cached_property
    def segment_notes(self) -> list[str]:
        """The range and the points of each segment. For categories, those of the one that it leads to."""
        if self.field.input.categories:
            return self.knot_notes[1:]
        segments = zip(pairwise(self.curve.knots), pairwise(self.curve.heights), strict=True)
        return [
            f"{stretch(self.field.input, *ends)}: {points_between(*heights, self.bits)}"
            for ends, heights in segments
        ]

    @property
    def is_flat(self) -> bool:
        curve = self.curve
        return curve.missing == curve.start and not any(segment.exact_slope for segment in curve.segments)

    @property
    def is_one_line(self) -> bool:
        """Then no position lies beyond its segment, and a kernel needs no length of that."""
        return len(self.curve.segments) == 1

    @property
    def flagged_note(self) -> str:
        """The points of a value that raises a flag."""
        input, curve = self.field.input, self.curve
        missing = points(curve.missing, self.bits)
        lowest, highest = points(curve.start, self.bits), points(curve.heights[-1], self.bits)
        if input.categories:
            return f"missing {missing}, unknown {highest}"
        if input.out_of_range == "missing":
            return f"missing or outside {missing}"
        return f"missing {missing}, below {lowest}, above {highest}"


@dataclass(frozen=True)
class ClassTerms:
    """One input's terms in several classes. Their curves have the same knots."""

    by_class: dict[int, Term]
    names: Sequence[str]  # of all classes

    @property
    def first(self) -> Term:
        return next(iter(self.by_class.values()))

    @property
    def field(self) -> Field:
        return self.first.field

    @property
    def not_flat(self) -> dict[int, Term]:
        return {place: term for place, term in self.by_class.items() if not term.is_flat}

    def category(self, position: int) -> str:
        return f"{self.field.input.name} {value_at(self.field.input, position)}"

    def title(self, place: int) -> str:
        return f'"{self.names[place]}"'

    def is_level(self, segment: int) -> bool:
        return not any(term.curve.segments[segment].exact_slope for term in self.by_class.values())

    @property
    def walked(self) -> int:
        """How many segments there are before the level ones at the end, which add nothing."""
        count = len(self.first.curve.segments)
        while count and self.is_level(count - 1):
            count -= 1
        return count

    def stretch(self, segment: int) -> str:
        """The values that a segment covers. For categories, the one that it leads to."""
        input, knots = self.field.input, self.first.curve.knots
        if input.categories:
            return self.category(segment + 1)
        return stretch(input, knots[segment], knots[segment + 1])


def as_curve(term: IntegerCurve | IntegerLookup) -> IntegerCurve:
    """A category table is a curve with a knot at every position."""
    if isinstance(term, IntegerCurve):
        return term
    heights = [*term.values, term.unknown]
    steps = [Segment(length=1, slope=after - before) for before, after in pairwise(heights)]
    return IntegerCurve(start=heights[0], segments=steps, missing=term.missing)
