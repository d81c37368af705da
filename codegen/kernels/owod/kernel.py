"""Kernels for the published OWOD."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.lookup import IntegerLookup
from ....trainer.scorers.owod import term as distance
from ....trainer.scorers.owod.scorer import IntegerOwod
from ....trainer.scorers.owod.term import IntegerDistance
from ...c.literals import modular
from ...c.rom import Column, Rom, array
from ...interface import Field, Interface
from ...stages.screening.quick import QuickCheck, quick_check
from ...stages.screening.table import describe_range, screening
from ...units import category_points, number, points
from ..protocol import Kernel, OwnTerm
from ..segments import plus_fraction

# Of a numeric input's distance, in the order in which NAME_distance takes them.
_PARAMETERS = {
    "step": "u per step of the field, before u_shift",
    "centre": "the target's position, times step",
    "u_shift": "the bits of those two that u does without",
    "mantissa": "a, times a power of two",
    "shift": "which brings mantissa * g to the score's scale",
}
_CELLS_PER_OCTAVE = 16


@dataclass(frozen=True)
class Unrolled:
    note: str
    check: QuickCheck
    term: str


@dataclass(frozen=True)
class Grid:
    """How u finds its cell in the table of g."""

    u_bits: int = distance.U_BITS
    g_bits: int = distance.G_BITS
    cell_mask: int = 2**distance.G_BITS - 1
    fine_end: int = distance.FINE_END
    middle_end: int = distance.MIDDLE_END
    middle_offset: int = distance.MIDDLE_OFFSET
    octave_offset: int = distance.OCTAVE_OFFSET
    cells_per_octave: int = _CELLS_PER_OCTAVE
    octave_end_bits: int = distance.G_BITS + _CELLS_PER_OCTAVE.bit_length()


@dataclass(frozen=True, kw_only=True)
class OwodKernel(Kernel):
    curve: Rom | None  # g, if any input is a number
    category_terms: Rom | None  # if any is a category
    grid: Grid
    cutoff: str
    scaled_width: str  # C for cut-off * n * width
    unrolled: list[Unrolled]


def owod_kernel(model: Model, interface: Interface, optimize: Optimize) -> OwodKernel:
    scorer, prefix, fields = model.integer.scorer, interface.prefix, interface.fields
    assert isinstance(scorer, IntegerOwod)
    terms, bits = scorer.terms, scorer.bits
    # Per input, the term of each category and then of an unknown one.
    lookups = [[*term.values, term.unknown] if isinstance(term, IntegerLookup) else [] for term in terms]
    firsts = list(accumulate(map(len, lookups), initial=0))[:-1]

    columns = {"missing": Column([term.missing for term in terms], "the term of a missing value")}
    curve = category_terms = None
    if any(lookups):
        columns["first_term"] = Column(firsts, f"its first row in {prefix}_category_terms")
        notes = [note for f in fields for note in category_points(f.input, lookups[f.index], bits)]
        category_terms = array(prefix, "category_terms", [term for own in lookups for term in own], notes)
    if not all(lookups):
        for name, meaning in _PARAMETERS.items():
            columns[name] = Column([getattr(term, name, 0) for term in terms], meaning)
        curve = array(prefix, "curve", scorer.table)

    descriptions = model.scorer.describe(model.inputs, model.head.score_names).inputs
    notes = [_note(field, scorer, descriptions[field.index]) for field in fields]

    def unroll(field: Field) -> Unrolled:
        term = terms[field.index]
        if isinstance(term, IntegerDistance):
            value = _distance(prefix, term)
        else:
            assert category_terms
            first = firsts[field.index]
            value = "(uint32_t)" + category_terms.read(f"{first}u + at" if first else "at")
        return Unrolled(f"{describe_range(field)}: {notes[field.index]}", quick_check(field), value)

    cutoff = scorer.cutoff
    return OwodKernel(
        template=f"kernels/owod/{optimize}.h.j2",
        screening=screening(interface, columns, notes),
        term=OwnTerm(
            f"{prefix}_term(&{prefix}_inputs[input], at)", "The term is the input's weighted distance."
        ),
        curve=curve,
        category_terms=category_terms,
        grid=Grid(),
        cutoff=f"{cutoff.exact_slope / len(fields):.4f}",
        scaled_width=f"{prefix}_times(width, {cutoff.slope}u)" + plus_fraction(prefix, "width", cutoff),
        unrolled=[unroll(field) for field in fields],
    )


def _distance(prefix: str, term: IntegerDistance) -> str:
    arguments = ", ".join(modular(getattr(term, name)) for name in _PARAMETERS)
    return f"{prefix}_distance(at, {arguments})"


def _note(field: Field, scorer: IntegerOwod, description: str) -> str:
    term, bits = scorer.terms[field.index], scorer.bits
    missing = f"missing {points(term.missing, bits)}"
    if isinstance(term, IntegerLookup):
        return f"see {field.prefix}_category_terms; {missing}"
    lowest, highest = term(np.array([0, field.input.span]), np.array(scorer.table)).tolist()
    return f"{description}; {number(lowest, bits)} and {points(highest, bits)} at the ends; {missing}"
