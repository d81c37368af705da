"""Kernels for a sum of curves per class. An input's segment is found once, and then every class adds its rise."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.curves.per_class import IntegerCurvesPerClass
from ....trainer.scorers.curves.term import IntegerCurve
from ....trainer.scorers.segment import Segment
from ...c.literals import wrap
from ...c.rom import Column, Rom, array
from ...interface import Interface
from ...stages.screening.table import screening
from ...units import points
from ..protocol import Kernel
from ..segments import FRACTION_BITS
from .per_class_unrolled import UnrolledInput, unroll_input
from .terms import ClassTerms, Term, as_curve


@dataclass(frozen=True)
class Start:
    """A class's score with every input at position 0."""

    score: int
    note: str


@dataclass(frozen=True, kw_only=True)
class PerClassKernel(Kernel):
    starts: list[Start]
    moving: list[int]  # the classes that have any rise; only they have cells in the tables
    tables: dict[str, Rom]
    fraction_bits: int = FRACTION_BITS
    unrolled: list[UnrolledInput]  # for speed alone


def per_class_kernel(model: Model, interface: Interface, optimize: Optimize) -> PerClassKernel:
    scorer, names = model.integer.scorer, model.head.score_names
    assert isinstance(scorer, IntegerCurvesPerClass)
    curves = [[as_curve(term) for term in each.terms] for each in scorer.sums]
    starts = [
        each.bias + sum(curve.start for curve in own) for each, own in zip(scorer.sums, curves, strict=True)
    ]
    # A method may hold the first class at a constant, since only the differences between scores count.
    moving = list(range(0 if any(map(_rises, curves[0])) else 1, len(names)))
    inputs = [
        ClassTerms({at: Term(field, curves[at][field.index], scorer.bits) for at in moving}, names)
        for field in interface.fields
    ]
    columns = {}
    if optimize == "size":
        tables = _walked_tables(interface.prefix, inputs)
        ends = accumulate(1 + terms.walked for terms in inputs)
        columns["end_segment"] = Column(list(ends), "the segment after its last")
    else:
        tables = _flagged_tables(interface.prefix, inputs)
    notes = [f'"{name}": {points(start, scorer.bits)}' for name, start in zip(names, starts, strict=True)]
    return PerClassKernel(
        template=f"kernels/curves/per_class_{optimize}.h.j2",
        screening=screening(interface, columns),
        starts=list(map(Start, starts, notes)),
        moving=moving,
        tables={"starts": array(interface.prefix, "starts", starts, notes), **tables},
        unrolled=[unroll_input(terms) for terms in inputs] if optimize == "speed" else [],
    )


def _rises(curve: IntegerCurve) -> bool:
    return curve.missing != curve.start or any(segment.exact_slope for segment in curve.segments)


def _flagged_tables(prefix: str, inputs: Sequence[ClassTerms]) -> dict[str, Rom]:
    terms = [term for each in inputs for term in each.by_class.values()]
    notes = [
        f"{each.title(place)}, {each.field.input.name}: {term.flagged_note}"
        for each in inputs
        for place, term in each.by_class.items()
    ]
    columns = {
        "missing": Column(
            [wrap(term.curve.missing - term.curve.start) for term in terms], "of a missing value"
        ),
        "beyond": Column(
            [wrap(term.curve.heights[-1] - term.curve.start) for term in terms],
            "above the range, or of an unknown category",
        ),
    }
    return {"flagged": Rom(prefix, "flagged_rises", columns, notes)}


def _walked_tables(prefix: str, inputs: Sequence[ClassTerms]) -> dict[str, Rom]:
    """An input's first segment is one step long, and only a missing value takes that step."""
    shared: list[Segment] = []
    cells: list[Segment] = []
    shared_notes, notes = [], []
    for each in inputs:
        shared.append(Segment(length=1, slope=0))
        shared_notes.append(f"{each.field.input.name} missing")
        for at, term in each.by_class.items():
            cells.append(Segment(length=1, slope=term.curve.missing - term.curve.start))
            notes.append(f"{each.title(at)}, {shared_notes[-1]}: {points(term.curve.missing, term.bits)}")
        for index in range(each.walked):
            shared.append(each.first.curve.segments[index])
            shared_notes.append(each.stretch(index))
            for at, term in each.by_class.items():
                cells.append(term.curve.segments[index])
                notes.append(f"{each.title(at)}, {term.segment_notes[index]}")
    tables = [
        array(prefix, "lengths", [segment.length for segment in shared], shared_notes),
        array(prefix, "slopes", [wrap(segment.slope) for segment in cells], notes),
    ]
    if any(segment.fraction for segment in cells):
        tables.append(array(prefix, "fractions", [segment.fraction for segment in cells]))
        tables.append(array(prefix, "drops", [segment.drop for segment in shared]))
    return {table.name: table for table in tables}
