"""Kernels for a sum of curves per class. An input's segment is found once, and then every class adds its rise."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.curves.per_class import IntegerCurvesPerClass
from ....trainer.scorers.segment import Segment
from ...c.literals import wrap
from ...c.rom import Column, Rom, array
from ...interface import Interface
from ...stages.screening.table import screening
from ...units import points
from ..protocol import Kernel
from ..registers import high_sums
from ..segments import FRACTION_BITS
from .per_class_unrolled import unroll_input
from .terms import ClassTerms, Term, as_curve
from .unrolled import Unrolled, calls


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
    unrolled: list[Unrolled]  # for speed alone

    @property
    def has_rows(self) -> bool:
        return any(each.table for each in self.unrolled)

    @property
    def in_high_registers(self) -> int:
        """On a Cortex-M0, the sums of the classes before this one stay in high registers. 0 for none."""
        count = high_sums(len(self.moving))
        return self.moving[0] + count if count > 0 else 0

    def calls(self, helper: str) -> bool:
        return calls(self.unrolled, helper)


def per_class_kernel(model: Model, interface: Interface, optimize: Optimize) -> PerClassKernel:
    scorer, names = model.integer.scorer, model.head.score_names
    assert isinstance(scorer, IntegerCurvesPerClass)
    terms = [
        [Term(field, as_curve(each.terms[field.index]), scorer.bits) for field in interface.fields]
        for each in scorer.sums
    ]
    starts = [
        each.bias + sum(term.curve.start for term in own)
        for each, own in zip(scorer.sums, terms, strict=True)
    ]
    # A method may hold the first class at a constant, since only the differences between scores count.
    moving = list(range(1 if all(term.is_flat for term in terms[0]) else 0, len(names)))
    inputs = [
        ClassTerms({place: terms[place][field.index] for place in moving}, names)
        for field in interface.fields
    ]
    columns = {}
    if optimize == "size":
        tables = _walked_tables(interface.prefix, inputs)
        if all(each.first.is_one_line and each.walked for each in inputs):
            del tables["lengths"]
        else:
            ends = accumulate(each.walked for each in inputs)
            columns["end_segment"] = Column(list(ends), "the segment after its last")
    else:
        tables = _flagged_tables(interface.prefix, inputs)
        ends = accumulate(len(each.not_flat) for each in inputs)
        columns["end_curve"] = Column(list(ends), "the curve after its last")
    notes = [f'"{name}": {points(start, scorer.bits)}' for name, start in zip(names, starts, strict=True)]
    return PerClassKernel(
        template=f"kernels/curves/per_class_{optimize}.h.j2",
        screening=screening(interface, columns),
        starts=list(map(Start, starts, notes)),
        moving=moving,
        tables={"starts": array(interface.prefix, "starts", starts, notes), **tables},
        unrolled=[unroll_input(each) for each in inputs] if optimize == "speed" else [],
    )


def _flagged_tables(prefix: str, inputs: Sequence[ClassTerms]) -> dict[str, Rom]:
    places, missing, beyond, names, notes = [], [], [], [], []
    for each in inputs:
        for place, term in each.not_flat.items():
            places.append(place)
            missing.append(wrap(term.curve.missing - term.curve.start))
            beyond.append(wrap(term.curve.heights[-1] - term.curve.start))
            names.append(f"{each.title(place)}, {each.field.input.name}")
            notes.append(f"{names[-1]}: {term.flagged_note}")
    tables = [
        array(prefix, "curve_classes", places, names),
        array(prefix, "missing_rises", missing, notes),
        array(prefix, "beyond_rises", beyond, names),
    ]
    return {table.name: table for table in tables}


def _walked_tables(prefix: str, inputs: Sequence[ClassTerms]) -> dict[str, Rom]:
    """The rises of missing values lie apart, so that they neither widen the slopes nor burden NAME_push."""
    shared: list[Segment] = []
    cells: list[Segment] = []
    shared_notes, notes, missing, missing_notes = [], [], [], []
    for each in inputs:
        for at, term in each.by_class.items():
            missing.append(wrap(term.curve.missing - term.curve.start))
            missing_notes.append(
                f"{each.title(at)}, {each.field.input.name} missing: {points(term.curve.missing, term.bits)}"
            )
        for index in range(each.walked):
            shared.append(each.first.curve.segments[index])
            shared_notes.append(each.stretch(index))
            for at, term in each.by_class.items():
                cells.append(term.curve.segments[index])
                notes.append(f"{each.title(at)}, {term.segment_notes[index]}")
    tables = [
        array(prefix, "missing_rises", missing, missing_notes),
        array(prefix, "lengths", [segment.length for segment in shared], shared_notes),
        array(prefix, "slopes", [wrap(segment.slope) for segment in cells], notes),
    ]
    if any(segment.fraction for segment in cells):
        tables.append(array(prefix, "fractions", [segment.fraction for segment in cells]))
        tables.append(array(prefix, "drops", [segment.drop for segment in shared]))
    return {table.name: table for table in tables}
