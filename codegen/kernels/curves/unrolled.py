"""Curves as straight-line code: a function per input, and pairs of lines for the Cortex-M4."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...c.branches import Condition, Leaf, Node, branch, guard, lines
from ...c.comments import comment
from ...c.literals import signed, wrap
from ...c.rom import Rom, array
from ...interface import Field
from ...stages.screening.quick import quick_check, span_of
from ...units import stretch
from ..segments import plus_fraction
from .terms import Term

_FLAGGED = Leaf(["return 0;"], "flagged")
_DONE = "return 1;"
_LANE_LIMIT = 2**15


@dataclass(frozen=True)
class Unrolled:
    field: Field
    table: Rom | None
    body: list[str]


def calls(unrolled: Sequence[Unrolled], helper: str) -> bool:
    """Whether the unrolled code needs the function NAME_helper."""
    return any(f"{each.field.prefix}_{helper}(" in line for each in unrolled for line in each.body)


@dataclass(frozen=True)
class Lane:
    """A straight line whose positions and slope both fit a signed 16-bit half of a register."""

    field: Field
    span: str
    slope: int
    notes: list[str]


def unroll(term: Term) -> Unrolled:
    field, table = term.field, None
    check = quick_check(field)
    if not field.input.categories:
        node = _search(term, check.beyond)
        for hole in reversed(check.holes):
            node = guard(hole, Leaf(_FLAGGED.statements, "flagged: a missing code"), node)
    elif len(field.input.categories) == 2:
        statements = _add_segment(term, 0)
        node = guard(check.flagged, _FLAGGED, Leaf(statements, "; ".join(term.knot_notes[:2])))
    else:
        known = term.curve.heights[:-1]
        rises = [wrap(height - term.curve.start) for height in known]
        table = array(field.prefix, f"by_{field.name}", rises, term.knot_notes[: len(known)])
        statements = [f"*sum += {field.prefix}_modular((int32_t){table.read('at')});", _DONE]
        node = guard(check.flagged, _FLAGGED, Leaf(statements))
    body = [check.declaration, *lines(node)]
    if not any(line.lstrip().startswith("*sum") for line in body):
        body.insert(1, f"(void)sum; {comment('this curve is flat')}")
    return Unrolled(field, table, body)


def _plus(value: int, product: str = "{}u") -> str:
    """` + 5u` or ` - 5u`, and nothing for zero."""
    value = wrap(value)
    if value == 0:
        return ""
    sign = "-" if value < 0 else "+"
    return f" {sign} {product.format(abs(value))}"


def _add_segment(term: Term, index: int) -> list[str]:
    """Add rise + slope * (at - knot), with the constant parts folded into one."""
    prefix, curve = term.field.prefix, term.curve
    knot, segment = curve.knots[index], curve.segments[index]
    if wrap(segment.slope) and _climbs(term):
        total = f"{prefix}_climb(*sum, at, {signed(wrap(segment.slope))})"
    else:
        total = "*sum" + _plus(segment.slope, f"{prefix}_times(at, {{}}u)")
    total += _plus(curve.heights[index] - curve.start - knot * segment.slope)
    total += plus_fraction(prefix, f"(at - {knot}u)" if knot else "at", segment)
    return [_DONE] if total == "*sum" else [f"*sum = {total};", _DONE]


def _climbs(term: Term) -> bool:
    """On an AVR, NAME_climb is quicker than NAME_times but longer. That pays for a curve with one product."""
    field = term.field
    products = sum(segment.slope != 0 for segment in term.curve.segments)
    return field.bits == 16 and not field.sparse and (products == 1 or bool(field.input.categories))


def _search(term: Term, beyond: str) -> Node:
    """A binary search over the knots. Only its last leaf can be out of range, so only that one checks."""
    field, curve = term.field, term.curve
    knots = curve.knots
    if not curve.segments:
        return guard(beyond, _FLAGGED, Leaf([_DONE], term.knot_notes[0]))
    leaves = [Leaf(_add_segment(term, index), note) for index, note in enumerate(term.segment_notes)]

    def note(first: int, end: int) -> str:
        """A single segment has a note of its own."""
        return stretch(field.input, knots[first], knots[end]) if end - first > 1 else ""

    def between(first: int, end: int) -> Node:
        if end - first == 1:
            return guard(beyond, _FLAGGED, leaves[first]) if end == len(leaves) else leaves[first]
        middle = (first + end) // 2
        lower = Condition(f"at <= {knots[middle]}u", note(first, middle))
        upper = Condition(f"at > {knots[middle]}u", note(middle, end))
        return branch(lower, upper, between(first, middle), between(middle, end))

    return between(0, len(leaves))


def _lane(term: Term) -> Lane | None:
    field, segments, notes = term.field, term.curve.segments, term.segment_notes
    if field.input.categories:  # the last segment leads to the unknown category, which is flagged
        segments, notes = segments[:-1], term.knot_notes[:-1]
    if field.bits != 16 or field.sparse or quick_check(field).holes or len(segments) != 1:
        return None
    (line,) = segments
    if line.fraction or max(abs(line.slope), line.length) >= _LANE_LIMIT:
        return None
    return Lane(field, span_of(field), line.slope, notes)


def pairs(terms: Sequence[Term]) -> list[tuple[Lane, Lane]]:
    """Lanes that lie side by side in the struct, which the Cortex-M4 does in one go."""
    in_memory_order = sorted(terms, key=lambda term: term.field.offset)
    found: list[tuple[Lane, Lane]] = []
    last_paired = None
    for first, second in pairwise(map(_lane, in_memory_order)):
        if first and second and first is not last_paired:
            found.append((first, second))
            last_paired = second
    return found
