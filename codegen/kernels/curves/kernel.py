"""Kernels for a sum of curves.

Both add up each term's rise above its value at position 0. Those first values are folded into the bias.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise

from ....trainer.model.model import Optimize
from ....trainer.scorers.curves.scorer import IntegerSumOfCurves
from ....trainer.scorers.curves.term import IntegerCurve
from ....trainer.scorers.lookup import IntegerLookup
from ....trainer.scorers.segment import Segment
from ...c.branches import Node, branch, lines
from ...c.literals import wrap
from ...c.rom import Rom, array
from ...interface import Field, Interface
from ...stages.screening.stage import Screening, quick_check, screening


@dataclass(frozen=True)
class Unrolled:
    field: Field
    table: Rom | None
    body: list[str]


@dataclass(frozen=True)
class Pair:
    """Two straight lines that lie side by side in the struct, which the Cortex-M4 does in one go."""

    first: Field
    second: Field
    slopes: tuple[int, int]


@dataclass(frozen=True)
class CurvesKernel:
    screening: Screening
    folded_bias: int  # modulo 2^32
    unrolled: list[Unrolled]
    pairs: list[Pair]
    tables: dict[str, Rom]


def _as_curve(term: IntegerCurve | IntegerLookup) -> IntegerCurve:
    """A category table is a curve with a knot at every position."""
    if isinstance(term, IntegerCurve):
        return term
    steps = [Segment(length=1, slope=after - before) for before, after in pairwise(term.entries[:-1])]
    return IntegerCurve(start=term.values[0], segments=steps, missing=term.missing)


def _plus(value: int, product: str = "{}u") -> str:
    """` + 5u` or ` - 5u`, and nothing for zero."""
    value = wrap(value)
    return f" {'-' if value < 0 else '+'} {product.format(abs(value))}" if value else ""


def fraction_product(prefix: str, steps: str, segment: Segment) -> str:
    """The C for the fractional part of `Segment.rise`."""
    if not segment.fraction:
        return ""
    steps = f"{steps} >> {segment.drop}" if segment.drop else steps
    return f" + ({prefix}_times({steps}, {segment.fraction}u) >> {16 - segment.drop})"


def _add_segment(prefix: str, knot: int, rise: int, segment: Segment) -> list[str]:
    change = _plus(segment.slope, f"{prefix}_times(at, {{}}u)") + _plus(rise - knot * segment.slope)
    change += fraction_product(prefix, f"(at - {knot}u)" if knot else "at", segment)
    return [f"*sum = *sum{change};", "return 1;"] if change else ["return 1;"]


def _search(field: Field, curve: IntegerCurve, beyond: str) -> Node:
    """A binary search over the knots. Only its last leaf can be out of range, so only that one checks."""
    knots, heights = curve.knots, curve.heights
    leaves: list[Node] = [
        _add_segment(field.prefix, knot, height - curve.start, segment)
        for knot, height, segment in zip(knots, heights, curve.segments, strict=False)
    ] or [["return 1;"]]
    leaves[-1] = branch(beyond, "", ["return 0;"], leaves[-1])

    def between(first: int, end: int) -> Node:
        if end - first == 1:
            return leaves[first]
        middle = (first + end) // 2
        knot = knots[middle]
        return branch(f"at <= {knot}u", f"at > {knot}u", between(first, middle), between(middle, end))

    return between(0, len(leaves))


def _unroll(field: Field, term: IntegerCurve | IntegerLookup) -> Unrolled:
    check, curve, table = quick_check(field), _as_curve(term), None
    body = [check.declaration]
    if isinstance(term, IntegerCurve):
        body += [f"if ({hole}) {{ return 0; }}" for hole in check.holes]
        body += lines(_search(field, curve, check.beyond))
    else:
        body.append(f"if ({check.flagged}) {{ return 0; }}")
        if len(term.values) == 2:
            body += _add_segment(field.prefix, 0, 0, curve.segments[0])
        else:
            table = array(field.prefix, f"rises_{field.name}", [wrap(v - curve.start) for v in term.values])
            body += [f"*sum += {field.prefix}_modular({table.read('at')});", "return 1;"]
    if not any("*sum" in line for line in body):
        body.insert(1, "(void)sum; /* this curve is flat */")
    return Unrolled(field, table, body)


def _short_slope(field: Field, term: IntegerCurve | IntegerLookup) -> int | None:
    """The slope of a straight line whose positions and slope both fit a signed 16-bit lane."""
    segments = _as_curve(term).segments[: field.input.span if field.input.categories else None]
    if field.bits != 16 or field.sparse or quick_check(field).holes or len(segments) != 1:
        return None
    (line,) = segments
    return line.slope if not line.fraction and max(abs(line.slope), line.length) < 2**15 else None


def _pairs(interface: Interface, scorer: IntegerSumOfCurves) -> list[Pair]:
    pairs: list[Pair] = []
    for first, second in pairwise(interface.members):
        low, high = (_short_slope(field, scorer.terms[field.index]) for field in (first, second))
        if low is not None and high is not None and not (pairs and pairs[-1].second is first):
            pairs.append(Pair(first, second, (low, high)))
    return pairs


def curves_kernel(interface: Interface, scorer: IntegerSumOfCurves, optimize: Optimize) -> CurvesKernel:
    curves = [_as_curve(term) for term in scorer.terms]
    # A flat last segment adds nothing, so the table leaves it out.
    walks = [c.segments[:-1] if c.segments and not c.segments[-1].exact_slope else c.segments for c in curves]
    segments = [segment for walk in walks for segment in walk]
    tables = {
        "starts": [curve.start for curve in curves],
        "first_segments": list(accumulate(map(len, walks), initial=0)),
        "lengths": [segment.length for segment in segments],
        "slopes": [wrap(segment.slope) for segment in segments],
    }
    if any(segment.fraction for segment in segments):
        tables |= {"fractions": [s.fraction for s in segments], "drops": [s.drop for s in segments]}
    columns = {"missing": [wrap(curve.missing - curve.start) for curve in curves]}
    if optimize == "size":
        columns["end_segment"] = tables["first_segments"][1:]
    else:
        columns["beyond"] = [wrap(curve.heights[-1] - curve.start) for curve in curves]
    return CurvesKernel(
        screening=screening(interface, columns),
        folded_bias=(scorer.bias + sum(tables["starts"])) % 2**32,
        unrolled=[_unroll(field, term) for field, term in zip(interface.fields, scorer.terms, strict=True)],
        pairs=_pairs(interface, scorer),
        tables={name: array(interface.prefix, name, values) for name, values in tables.items()},
    )
