"""Kernels for a sum of curves.

Both add up each term's rise above its value at position 0. Those first values are folded into the start.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.curves.scorer import IntegerSumOfCurves
from ....trainer.scorers.segment import Segment
from ...c.comments import noted
from ...c.literals import signed, wrap
from ...c.rom import Column, Rom, array
from ...interface import Field, Interface
from ...stages.screening.table import screening
from ...units import points, value_at
from ..protocol import Kernel, OwnTerm
from ..segments import FRACTION_BITS
from .terms import Term, as_curve
from .unrolled import Lane, Unrolled, calls, pairs, unroll


@dataclass(frozen=True, kw_only=True)
class CurvesKernel(Kernel):
    start: int  # the score with every input at position 0
    start_points: str
    tables: dict[str, Rom]
    fraction_bits: int = FRACTION_BITS
    # For speed alone:
    unrolled: list[Unrolled]
    pairs: list[tuple[Lane, Lane]]
    paired: list[Field]
    unpaired: list[Field]

    def calls(self, helper: str) -> bool:
        return calls(self.unrolled, helper)


def curves_kernel(model: Model, interface: Interface, optimize: Optimize) -> CurvesKernel:
    scorer, prefix = model.integer.scorer, interface.prefix
    assert isinstance(scorer, IntegerSumOfCurves)
    terms = [Term(field, as_curve(scorer.terms[field.index]), scorer.bits) for field in interface.fields]
    curves, tables = [term.curve for term in terms], _tables(prefix, terms)

    columns = {"missing": Column([wrap(c.missing - c.start) for c in curves], "the rise of a missing value")}
    if optimize == "speed":
        rises = [wrap(curve.heights[-1] - curve.start) for curve in curves]
        columns["beyond"] = Column(rises, "the rise above the range, or of an unknown category")
    elif all(term.is_one_line and _walked(term) for term in terms):
        del tables["lengths"], tables["first_segments"]
    else:
        ends = list(accumulate(len(_walked(term)) for term in terms))
        columns["end_segment"] = Column(ends, "the segment after its last")

    unrolled_terms = terms if optimize == "speed" else []
    lanes = pairs(unrolled_terms)
    paired = {lane.field.index for pair in lanes for lane in pair}
    start = scorer.bias + sum(curve.start for curve in curves)
    bias = f"{prefix.upper()}_BIAS"
    return CurvesKernel(
        template=f"kernels/curves/{optimize}.h.j2",
        screening=screening(interface, columns, [term.flagged_note for term in terms]),
        term=OwnTerm(f"{prefix}_term(input, at)", f"The terms and {bias} add up to the score."),
        interface_lines=[noted(f"#define {bias} {signed(scorer.bias)}", points(scorer.bias, scorer.bits))],
        start=start,
        start_points=points(start, scorer.bits),
        tables=tables,
        unrolled=[unroll(term) for term in unrolled_terms],
        pairs=lanes,
        paired=[field for field in interface.fields if field.index in paired],
        unpaired=[field for field in interface.fields if field.index not in paired],
    )


def _walked(term: Term) -> Sequence[Segment]:
    """A flat last segment adds nothing, so the tables leave it out."""
    segments = term.curve.segments
    return segments[:-1] if segments and segments[-1].exact_slope == 0 else segments


def _notes(term: Term) -> list[str]:
    """For its start, and then for each segment in the tables."""
    input, walked = term.field.input, len(_walked(term))
    notes = [term.knot_notes[0], *term.segment_notes[:walked]]
    if walked < len(term.curve.segments):
        notes[-1] += (
            ", and so if unknown" if input.categories else f", then level to {value_at(input, input.span)}"
        )
    return notes


def _tables(prefix: str, terms: Sequence[Term]) -> dict[str, Rom]:
    segments = [segment for term in terms for segment in _walked(term)]
    firsts = list(accumulate((len(_walked(term)) for term in terms), initial=0))
    start_notes, notes = [], []
    for term in terms:
        of_start, *of_segments = _notes(term)
        start_notes.append(of_start)
        notes += of_segments
    tables = [
        array(prefix, "starts", [term.curve.start for term in terms], start_notes),
        array(prefix, "first_segments", firsts),
        array(prefix, "lengths", [segment.length for segment in segments], notes),
        array(prefix, "slopes", [wrap(segment.slope) for segment in segments], notes),
    ]
    if any(segment.fraction for segment in segments):
        tables.append(array(prefix, "fractions", [segment.fraction for segment in segments], notes))
        tables.append(array(prefix, "drops", [segment.drop for segment in segments]))
    return {table.name: table for table in tables}
