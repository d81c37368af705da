"""The published OWOD without its division: cut-off * n * (max - min) - (sum - n * min) over the terms."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from ...inputs.input import Input
from ...support.arrays import Floats, Ints, Positions, Values
from ...support.frozen import require
from ..lookup import IntegerLookup, Lookup, check_terms
from ..protocol import Description, IntegerScorer, Picture, Scorer, SelfTest
from ..scale import finest_bits, require_rounded
from ..segment import Segment
from ..sweeps import SAMPLE_BYTES, room, sweep, unflagged
from .term import Distance, IntegerDistance, curve_table, entries_needed, entropy

MAX_SPAN = 2**24  # the certificate tries every position of every input


class IntegerOwod(IntegerScorer):
    shape: Literal["owod"] = "owod"
    terms: tuple[Annotated[IntegerDistance | IntegerLookup, Field(discriminator="kind")], ...]
    cutoff: Segment  # multiplies max - min by cut-off * n; its length is the largest term
    table: tuple[Annotated[int, Field(ge=0, lt=2**16)], ...]

    def explain(self, positions: Positions) -> list[Ints]:
        table = np.array(self.table, dtype=np.int64)
        return [
            term(position, table) if isinstance(term, IntegerDistance) else term(position)
            for term, position in zip(self.terms, positions, strict=True)
        ]

    def score(self, positions: Positions) -> Ints:
        terms = np.array(self.explain(positions))
        least = terms.min(axis=0)
        score: Ints = self.cutoff.rise(terms.max(axis=0) - least) - (terms - least).sum(axis=0)
        return score

    def peak(self, inputs: Sequence[Input]) -> int:
        check_terms(inputs, self.terms)
        require(0 <= self.cutoff.exact_slope <= len(inputs), "the cut-off must lie between 0 and 1")
        for term, input in zip(self.terms, inputs, strict=True):
            require(input.span <= MAX_SPAN, f'"{input.name}" has over {MAX_SPAN:,} steps: coarsen it')
            require(0 <= term.missing <= self.cutoff.length, f'the term of "{input.name}" is too large')
            require(
                _largest(term, input, self.table) <= self.cutoff.length,
                f'the term of "{input.name}" is too large',
            )
            if isinstance(term, IntegerDistance):
                require(
                    len(self.table) >= entries_needed(term.highest_u(input)), "the table of g is too short"
                )
            else:
                require(min(term.entries) >= 0, f'the term of "{input.name}" is negative')
        return len(inputs) * self.cutoff.length

    def corners(self, inputs: Sequence[Input]) -> Ints:
        return sweep([term.corners(input) for term, input in zip(self.terms, inputs, strict=True)])

    def probes(self, inputs: Sequence[Input]) -> Ints:
        table, pairs = np.array(self.table, dtype=np.int64), zip(self.terms, inputs, strict=True)
        return sweep([unflagged(input, term.probes(input, table)) for term, input in pairs])

    def self_test(self, inputs: Sequence[Input], record_bytes: int) -> SelfTest:
        return SelfTest(
            np.random.default_rng(0).permutation(self.corners(inputs))[: room(SAMPLE_BYTES, record_bytes)],
            "They reach every input's weight, but a wrong table entry may go unseen, so checksum the flash too.",
        )


def _largest(term: IntegerDistance | IntegerLookup, input: Input, table: Sequence[int]) -> int:
    if isinstance(term, IntegerLookup):
        return term.peak(input)
    return max(
        term.missing, max(table[: entries_needed(term.highest_u(input))]) * term.mantissa >> term.shift
    )


class Owod(Scorer):
    shape: Literal["owod"] = "owod"
    usual_error: ClassVar[float] = math.inf  # the table of g sets it, and no user can change that
    most_steps: ClassVar[int] = MAX_SPAN
    terms: tuple[Annotated[Distance | Lookup, Field(discriminator="kind")], ...]
    cutoff: float = Field(ge=0, le=1)
    # For a categorical input, the entropy that gives each category its weight in an explanation.
    entropies: dict[int, Lookup] = Field(default_factory=dict)

    def explain(self, values: Values) -> list[Floats]:
        return [term(column) for term, column in zip(self.terms, values, strict=True)]

    def _parts(self, values: Values) -> tuple[Floats, Floats]:
        """sum - n * min, and n * (max - min)."""
        terms = np.array(self.explain(values))
        terms -= terms.min(axis=0)
        return terms.sum(axis=0), len(terms) * terms.max(axis=0)

    def owod(self, values: Values) -> Floats:
        """The paper's ratio. Where all terms are equal it has no value, and is taken as 1: negative."""
        above, width = self._parts(values)
        return np.divide(above, width, out=np.ones(len(above)), where=width > 0)

    def score(self, values: Values) -> Floats:
        above, width = self._parts(values)
        return self.cutoff * width - above

    def weights(self, values: Values) -> dict[int, Floats]:
        """Each record's own: an input's entropy over the sum of all."""
        entropies = [
            entropy(term.u(values[index]))
            if isinstance(term, Distance)
            else self.entropies[index](values[index])
            for index, term in enumerate(self.terms)
        ]
        total = np.sum(entropies, axis=0)
        return {index: own / np.where(total > 0, total, 1) for index, own in enumerate(entropies)}

    def picture(self, index: int) -> Picture:
        return self.terms[index].picture

    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description:
        summary = "Each input's weighted distance from its target gives the OWOD."
        return Description(
            summary, [term.describe(input) for term, input in zip(self.terms, inputs, strict=True)]
        )

    def describe_threshold(self, threshold: float, outcome: str) -> str:
        rule = f"Below {self.cutoff:.3f}, it means {outcome}."
        if threshold:
            rule += f" The demand on recall moves the score's threshold from 0 to {threshold:.3g}."
        return rule

    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        return seen  # the bound is for the few values that sit next to a target, so the rows decide

    def _magnify(self, errors: list[float]) -> float:
        """What errors in the terms can do to the score, which is K * max + (n - K) * min - sum."""
        return sum(errors) + len(errors) * max(errors)

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        pairs = zip(self.terms, inputs, strict=True)
        return self._magnify([term.rounding(input) if input.name in names else 0 for term, input in pairs])

    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        assert isinstance(integer, IntegerOwod)
        check_terms(inputs, self.terms)
        table, errors = np.array(integer.table, dtype=np.int64), []
        for term, input, twin in zip(self.terms, inputs, integer.terms, strict=True):
            if isinstance(term, Distance):
                assert isinstance(twin, IntegerDistance)
                errors.append(term.error(input, twin, table, integer.bits))
            else:
                errors.append(max(map(abs, term.error(input, twin, integer.bits))))
        cutoff = integer.cutoff
        product = abs(cutoff.exact_slope - self.cutoff * len(inputs)) * cutoff.length + cutoff.slack
        return self._magnify(errors) + product

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerOwod]:
        """The one integer form. The table of g sets its error, so a smaller scale would save nothing."""
        peak = max(term.peak(input) for term, input in zip(self.terms, inputs, strict=True))
        # The factor 2 covers the table's last cell, and 2^25 keeps every mantissa within 16 bits.
        yield self._at_scale(inputs, finest_bits(max(2 * len(inputs), 2**6) * peak, bits))

    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        assert isinstance(integer, IntegerOwod)
        wanted = self._at_scale(inputs, integer.bits)
        for input, twin, own in zip(inputs, integer.terms, wanted.terms, strict=True):
            require_rounded(twin == own, f'term of "{input.name}"')
        require_rounded(integer.table == wanted.table, "table of g")
        require_rounded(integer.cutoff == wanted.cutoff, "cut-off")

    def _at_scale(self, inputs: Sequence[Input], bits: int) -> IntegerOwod:
        terms = [term.quantise(input, bits) for term, input in zip(self.terms, inputs, strict=True)]
        twins = list(zip(terms, inputs, strict=True))
        reach = [term.highest_u(input) for term, input in twins if isinstance(term, IntegerDistance)]
        table = curve_table()[: entries_needed(max(reach, default=0))]
        largest = max(1, *(_largest(term, input, table) for term, input in twins))
        return IntegerOwod(
            bits=bits,
            terms=terms,
            cutoff=Segment.fine(largest, math.floor(self.cutoff * len(terms) * 2**16) / 2**16),
            table=table,
        )
