"""What every kernel gives the header. A shape's subclass adds what its own templates print."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..stages.screening.table import Screening


@dataclass(frozen=True, kw_only=True)
class Kernel:
    template: str  # defines NAME_predict, which ends by calling the head's NAME_decide
    screening: Screening
    term: str  # C for the term that NAME_explain gives, from `in`, `input` and its position `at`
    term_meaning: str  # a sentence for the interface
    interface_lines: Sequence[str] = ()  # the documented constants that only this shape has
