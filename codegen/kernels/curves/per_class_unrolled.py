"""One input's curves as a function: find the row of its segment or category, and add each class's rise."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...c.branches import Condition, Leaf, Node, branch, lines
from ...c.comments import noted
from ...c.literals import modular, wrap
from ...c.rom import Column, Rom
from ...interface import Field
from ...stages.screening.quick import QuickCheck, quick_check
from ...units import number, stretch, value_at
from ..segments import FRACTION_BITS
from .terms import ClassTerms


@dataclass(frozen=True)
class UnrolledInput:
    field: Field
    check: QuickCheck
    table: Rom | None  # a row per segment or category, if those differ
    search: list[str]  # the body of a function that gives the `row` of a position `at`, if one is needed
    body: list[str]


class _Rows:
    """Numbers that have a value in each row. One that is the same in all is a constant, and takes no column."""

    def __init__(self, field: Field, notes: Sequence[str]) -> None:
        self._prefix, self._name, self._notes = field.prefix, f"by_{field.name}", notes
        self._columns: dict[str, Column] = {}

    @property
    def table(self) -> Rom | None:
        return (
            Rom(self._prefix, self._name, self._columns, self._notes, is_struct=True)
            if self._columns
            else None
        )

    def number(self, name: str, values: Sequence[int], meaning: str) -> str:
        """C for it, modulo 2^32."""
        wrapped = list(map(wrap, values))
        if len(set(wrapped)) == 1:
            return modular(wrapped[0])
        self._columns[name] = Column(wrapped, meaning)
        assert self.table
        return f"{self._prefix}_modular((int32_t){self.table.member(name)})"


def unroll_input(terms: ClassTerms) -> UnrolledInput:
    field = terms.field
    if field.input.categories and len(field.input.categories) > 2:
        return _of_categories(terms)
    return _of_segments(terms)


def _heights_note(terms: ClassTerms, knot: int) -> str:
    return ", ".join(number(term.curve.heights[knot], term.bits) for term in terms.by_class.values())


def _row_declaration(table: Rom, index: str) -> list[str]:
    return [f"const struct {table.symbol}_row *row = &{table.symbol}[{index}];", ""]


def _of_categories(terms: ClassTerms) -> UnrolledInput:
    field = terms.field
    known = range(field.input.span + 1)
    notes = [
        f"{field.input.name} {value_at(field.input, at)}: {_heights_note(terms, at)} points" for at in known
    ]
    rows, body = _Rows(field, notes), []
    for place, term in terms.by_class.items():
        rises = [term.curve.heights[at] - term.curve.start for at in known]
        if any(rises):
            body.append(f"sums[{place}] += {rows.number(f'rise_{place}', rises, terms.title(place))};")
    if rows.table:
        body = _row_declaration(rows.table, "at") + body
    return UnrolledInput(field, quick_check(field), rows.table, [], body)


def _of_segments(terms: ClassTerms) -> UnrolledInput:
    """Level stretches at the two ends need no row: a position there is moved to the nearest knot."""
    field, knots, prefix = terms.field, terms.first.curve.knots, terms.field.prefix
    end = min(terms.walked, field.input.span) if field.input.categories else terms.walked
    first = next((index for index in range(end) if not terms.is_level(index)), end)
    used = range(first, end)
    notes = [
        f"{terms.stretch(index)}: {_heights_note(terms, index)} to {_heights_note(terms, index + 1)} points"
        for index in used
    ]
    rows = _Rows(field, notes)
    statements = [_add_class(terms, place, used, rows) for place in terms.by_class]
    sums = [statement for statement in statements if statement]
    if not sums:
        return UnrolledInput(field, quick_check(field), None, [], [])
    body, search = [], []
    if knots[end] < field.input.span:
        body.append(
            noted(f"const uint32_t steps = (at < {knots[end]}u) ? at : {knots[end]}u;", "level beyond")
        )
    else:
        body.append("const uint32_t steps = at;")
    if rows.table:
        search = lines(_search(terms, rows.table, used, first))
        body += [f"const struct {rows.table.symbol}_row *row = {prefix}_find_{field.name}(at);"]
    body.append("")
    if first:
        level = f"{stretch(field.input, 0, knots[first])}: level"
        body.append(noted(f"if (at <= {knots[first]}u) {{ return; }}", level))
    return UnrolledInput(field, quick_check(field), rows.table, search, body + sums)


def _add_class(terms: ClassTerms, place: int, used: range, rows: _Rows) -> str:
    """Add rise + slope * (steps - knot), with the constant parts folded into one. Empty if that is nothing."""
    term, title, prefix = terms.by_class[place], terms.title(place), terms.field.prefix
    curve, knots, heights = term.curve, term.curve.knots, term.curve.heights
    segments = [curve.segments[index] for index in used]
    slopes = [segment.slope for segment in segments]
    offsets = [heights[index] - curve.start - knots[index] * curve.segments[index].slope for index in used]
    parts = []
    if any(slopes):
        parts.append(f"{prefix}_times(steps, {rows.number(f'slope_{place}', slopes, f'{title}: per step')})")
    if any(offsets):
        parts.append(rows.number(f"offset_{place}", offsets, f"{title}: at step 0"))
    if any(fractions := [segment.fraction for segment in segments]):
        knot = rows.number("knot", [knots[index] for index in used], "where it begins")
        drop = rows.number("drop", [segment.drop for segment in segments], "low bits that a fraction ignores")
        fraction = rows.number(f"fraction_{place}", fractions, f"{title}: what the slope lacks")
        parts.append(f"((((steps - {knot}) >> {drop}) * {fraction}) >> ({FRACTION_BITS}u - {drop}))")
    if not parts:
        return ""
    note = f"{title}, {term.segment_notes[used[0]]}" if len(used) == 1 else title
    return noted(f"sums[{place}] += {' + '.join(parts)};", note)


def _search(terms: ClassTerms, table: Rom, used: range, first: int) -> Node:
    """A binary search over the knots."""
    if len(used) == 1:
        return Leaf([f"return &{table.symbol}[{used[0] - first}];"], terms.stretch(used[0]))
    half = len(used) // 2
    knot = terms.first.curve.knots[used[half]]
    lower, upper = _search(terms, table, used[:half], first), _search(terms, table, used[half:], first)
    return branch(Condition(f"at <= {knot}u"), Condition(f"at > {knot}u"), lower, upper)
