"""One input's curves as a function: find the row of its segment or category, and add each class's rise."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...c.branches import indented
from ...c.comments import noted
from ...c.literals import signed, wrap
from ...c.rom import Column, Rom
from ...interface import Field
from ...stages.screening.quick import quick_check, span_of
from ...units import number, stretch
from .terms import ClassTerms
from .unrolled import Unrolled

_FLAGGED = "return 0;"
_DONE = "return 1;"


class _Rows:
    """Numbers that have a value in each row. One that is the same in all is a constant, and takes no column."""

    def __init__(self, field: Field, notes: Sequence[str]) -> None:
        self._prefix, self._name, self._notes = field.prefix, f"by_{field.name}", notes
        self._columns: dict[str, Column] = {}

    @property
    def table(self) -> Rom | None:
        if not self._columns:
            return None
        return Rom(self._prefix, self._name, self._columns, self._notes, is_struct=True)

    def _cell(self, name: str, values: Sequence[int], meaning: str) -> str:
        self._columns[name] = Column(values, meaning)
        assert self.table
        return self.table.member(name)

    def signed(self, name: str, values: Sequence[int], meaning: str) -> str:
        """C for an int32_t that equals it modulo 2^32."""
        wrapped = list(map(wrap, values))
        if len(set(wrapped)) == 1:
            return signed(wrapped[0])
        return f"(int32_t){self._cell(name, wrapped, meaning)}"

    def unsigned(self, name: str, values: Sequence[int], meaning: str) -> str:
        if len(set(values)) == 1:
            return f"{values[0]}u"
        return f"(uint32_t){self._cell(name, values, meaning)}"


@dataclass(frozen=True)
class _Stretch:
    """The positions after those of the stretch before it, and what to do with them."""

    last: str  # C for the highest
    statements: str
    note: str


def unroll_input(terms: ClassTerms) -> Unrolled:
    """Its function returns 1, or adds nothing and returns 0 for a flagged value."""
    categories = terms.field.input.categories
    if categories and len(categories) > 2:
        table, body = _of_categories(terms)
    else:
        table, body = _of_segments(terms)
    return Unrolled(terms.field, table, [quick_check(terms.field).declaration, *body, _DONE])


def _leave_if_flagged(field: Field) -> str:
    return noted(f"if ({quick_check(field).flagged}) {{ {_FLAGGED} }}", "flagged")


def _only_checked(field: Field) -> list[str]:
    return [noted("(void)sums;", "its curves are flat"), _leave_if_flagged(field)]


def _row_declaration(table: Rom) -> str:
    return f"const struct {table.symbol}_row *row;"


def _of_categories(terms: ClassTerms) -> tuple[Rom | None, list[str]]:
    field, known = terms.field, range(terms.field.input.span + 1)
    notes = [f"{terms.category(at)}: {_by_class(terms, [at])}" for at in known]
    rows, sums = _Rows(field, notes), []
    for place, term in terms.by_class.items():
        rises = [term.curve.heights[at] - term.curve.start for at in known]
        if any(map(wrap, rises)):
            rise = rows.signed(f"rise_{place}", rises, terms.title(place))
            sums.append(
                noted(
                    f"{field.prefix}_plus(sums, {place}u, {field.prefix}_modular({rise}));",
                    terms.title(place),
                )
            )
    if not (table := rows.table):
        return None, _only_checked(field)
    return table, [
        _row_declaration(table),
        _leave_if_flagged(field),
        f"row = &{table.symbol}[at];",
        *sums,
    ]


def _by_class(terms: ClassTerms, knots: Sequence[int]) -> str:
    """The points at these knots, in the classes whose curves are not flat: "a" -1 to +2, "b" 0 to +3 points."""
    parts = []
    for place, term in terms.not_flat.items():
        heights = " to ".join(number(term.curve.heights[knot], term.bits) for knot in knots)
        parts.append(f"{terms.title(place)} {heights}")
    return f"{', '.join(parts)} points"


def _of_segments(terms: ClassTerms) -> tuple[Rom | None, list[str]]:
    """Level stretches at the two ends need no row. The lower adds nothing, and the upper adds what its knot does."""
    field, knots = terms.field, terms.first.curve.knots
    end = min(terms.walked, field.input.span) if field.input.categories else terms.walked
    first = next((index for index in range(end) if not terms.is_level(index)), end)
    used = range(first, end)
    rows = _Rows(field, [f"{terms.stretch(index)}: {_by_class(terms, [index, index + 1])}" for index in used])
    is_clipped = knots[end] < field.input.span
    steps = "steps" if is_clipped else "at"
    sums = [line for place in terms.by_class for line in _add_class(terms, place, used, rows, steps)]
    if not sums:
        return None, _only_checked(field)
    declarations = ["uint32_t steps = at;"] if is_clipped else []
    if table := rows.table:
        pin = f"{field.prefix.upper()}_PIN(row);"
        return table, [*declarations, _row_declaration(table), *_find_row(terms, table, used), pin, *sums]
    checks = [_leave_if_flagged(field)]
    if first:
        checks.append(noted(f"if (at <= {knots[first]}u) {{ {_DONE} }}", _level(field, 0, knots[first])))
    if is_clipped:
        note = _level(field, knots[end], field.input.span)
        checks.append(noted(f"if (at > {knots[end]}u) {{ steps = {knots[end]}u; }}", note))
    return None, [*declarations, *checks, *sums]


def _level(field: Field, first: int, last: int) -> str:
    return f"{stretch(field.input, first, last)}: level"


def _add_class(terms: ClassTerms, place: int, used: range, rows: _Rows, steps: str) -> list[str]:
    """Add rise + slope * (steps - knot), with the constant parts folded into one."""
    term, title, prefix = terms.by_class[place], terms.title(place), terms.field.prefix
    curve, knots, heights = term.curve, term.curve.knots, term.curve.heights
    segments = [curve.segments[index] for index in used]
    slopes = [segment.slope for segment in segments]
    offsets = [heights[index] - curve.start - knots[index] * curve.segments[index].slope for index in used]
    note = f"{title}, {term.segment_notes[used[0]]}" if len(used) == 1 else title
    lines = []
    if any(slopes) or any(offsets):
        slope = rows.signed(f"slope_{place}", slopes, f"{title}: per step")
        if any(offsets):
            offset = rows.signed(f"offset_{place}", offsets, f"{title}: at step 0")
            lines.append(noted(f"{prefix}_line(sums, {place}u, {steps}, {slope}, {offset});", note))
        else:
            lines.append(noted(f"{prefix}_slope(sums, {place}u, {steps}, {slope});", note))
    if any(fractions := [segment.fraction for segment in segments]):
        knot = rows.unsigned("knot", [knots[index] for index in used], "where it begins")
        drop = rows.unsigned(
            "drop", [segment.drop for segment in segments], "low bits that a fraction ignores"
        )
        fraction = rows.unsigned(f"fraction_{place}", fractions, f"{title}: what the slope lacks")
        rest = f"{prefix}_fraction({steps} - {knot}, {fraction}, {drop})"
        lines.append(noted(f"sums[{place}] += {rest};", note))
    return lines


def _find_row(terms: ClassTerms, table: Rom, used: range) -> list[str]:
    """Only the highest stretch can be out of range, so only the way to that one checks."""
    field, knots = terms.field, terms.first.curve.knots
    low, high = knots[used.start], knots[used.stop]
    stretches = [_Stretch(f"{low}u", _DONE, _level(field, 0, low))] if low else []
    for row, index in enumerate(used):
        last = span_of(field) if knots[index + 1] == field.input.span else f"{knots[index + 1]}u"
        stretches.append(_Stretch(last, f"row = &{table.symbol}[{row}];", terms.stretch(index)))
    if high < field.input.span:
        statements = f"{stretches[-1].statements} steps = {high}u;"
        stretches.append(_Stretch(span_of(field), statements, _level(field, high, field.input.span)))
    stretches.append(_Stretch("", _FLAGGED, "flagged"))
    holes = [noted(f"if ({hole}) {{ {_FLAGGED} }}", "a missing code") for hole in quick_check(field).holes]
    return holes + _search(stretches)


def _search(stretches: Sequence[_Stretch]) -> list[str]:
    if len(stretches) == 1:
        return [noted(stretches[0].statements, stretches[0].note)]
    half = (len(stretches) + 1) // 2
    lower, upper = indented(_search(stretches[:half])), indented(_search(stretches[half:]))
    return [f"if (at <= {stretches[half - 1].last}) {{", *lower, "} else {", *upper, "}"]
