"""What every kernel gives the header. A shape's subclass adds what its own templates print."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..stages.screening.table import Screening


@dataclass(frozen=True)
class OwnTerm:
    """Of a scorer that explains itself by a term per input, and not by each input's effect."""

    code: str  # C for the term, from `in`, `input` and its position `at`
    meaning: str  # a sentence for the interface


@dataclass(frozen=True, kw_only=True)
class Kernel:
    # It defines NAME_sums(in, sums), which stores each score modulo 2^32 and returns the tally of the flags.
    # Its functions take and pass on `in` as `stages/screening/record.py` spells it.
    template: str
    screening: Screening
    # Of several classes: if it is more than 1, NAME_sums stores each score in steps of this size, NAME_LEAF_STEP.
    # Those, and their differences, fit 16 bits. So the head ranks small numbers, and multiplies only the lead.
    score_step: int = 1
    term: OwnTerm | None = None
    wide_bits: int | None = None  # of its sums, if it keeps them in more than 32
    interface_lines: Sequence[str] = ()  # the documented constants that only this shape has
