"""Kernels for the published OWOD."""

from dataclasses import dataclass
from itertools import accumulate

from ....trainer.scorers.lookup import IntegerLookup
from ....trainer.scorers.owod import term as distance
from ....trainer.scorers.owod.scorer import IntegerOwod
from ....trainer.scorers.owod.term import IntegerDistance
from ...c.rom import Rom, array
from ...interface import Field, Interface
from ...stages.screening.stage import QuickCheck, Screening, quick_check, screening
from ..curves.kernel import fraction_product

_PARAMETERS = ("step", "centre", "u_shift", "mantissa", "shift")


@dataclass(frozen=True)
class Unrolled:
    field: Field
    check: QuickCheck
    term: str


@dataclass(frozen=True)
class SpreadKernel:
    screening: Screening
    unrolled: list[Unrolled]
    tables: dict[str, Rom]
    cutoff: str  # C for cut-off * n * width
    zones: dict[str, int]


def spread_kernel(interface: Interface, scorer: IntegerOwod) -> SpreadKernel:
    prefix, terms = interface.prefix, scorer.terms
    lookups = [term.entries[:-1] if isinstance(term, IntegerLookup) else [] for term in terms]
    firsts = list(accumulate(map(len, lookups), initial=0))
    tables, columns = {}, {"missing": [term.missing for term in terms]}
    if any(lookups):
        columns["first_term"] = firsts[:-1]
        tables["category_terms"] = array(prefix, "category_terms", [v for lookup in lookups for v in lookup])
    if not all(lookups):
        columns |= {name: [getattr(term, name, 0) for term in terms] for name in _PARAMETERS}
        tables["curve"] = array(prefix, "curve", scorer.table)

    def unroll(field: Field, term: IntegerDistance | IntegerLookup) -> Unrolled:
        if isinstance(term, IntegerLookup):
            value = "(uint32_t)" + tables["category_terms"].read(f"{firsts[field.index]}u + at")
        else:
            value = (
                f"{prefix}_distance(at, {term.step}u, {term.centre % 2**32}u, "
                f"{term.u_shift}u, {term.mantissa}u, {term.shift}u)"
            )
        return Unrolled(field, quick_check(field), value)

    return SpreadKernel(
        screening=screening(interface, columns),
        unrolled=[unroll(field, term) for field, term in zip(interface.fields, terms, strict=True)],
        tables=tables,
        cutoff=f"{prefix}_times(width, {scorer.cutoff.slope}u)"
        + fraction_product(prefix, "width", scorer.cutoff),
        zones={
            "fine_end": distance.FINE_END,
            "middle_end": distance.MIDDLE_END,
            "middle_offset": distance.MIDDLE_OFFSET,
            "octave_offset": distance.OCTAVE_OFFSET,
        },
    )
