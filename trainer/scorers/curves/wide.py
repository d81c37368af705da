"""Parabolas whose sums need more than 32 bits, as in naive Bayes when a column hardly varies within a class.

Such a class can trail by billions, while a hundredth decides between the next two. So the sums are kept whole,
in as many limbs of 16 bits as they need. Only their differences are then cut off, where no probability is left.
"""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ...inputs.input import NO_POSITION, Input
from ...support.arrays import Floats, Ints, Positions, Values
from ...support.frozen import Frozen, require
from ..lookup import Lookup, check_terms
from ..protocol import Description, IntegerScorer, Scorer, SelfTest
from ..scale import require_rounded
from ..sweeps import SAMPLE_BYTES, range_ends, room, unflagged, within
from .parabolas import Parabolas, Square
from .per_class import CurvesPerClass
from .rounding import peak_of
from .scorer import SumOfCurves
from .term import Curve

LIMB_BITS = 16
SCORE_BITS = LIMB_BITS  # so that a score is two whole limbs of a sum
FURTHEST = 1024  # in log-odds. Beyond 746, a double's probability is exactly 0.
LARGEST_SCORE = FURTHEST << SCORE_BITS

_DOUBLE_ROUNDING = 2.0**-53  # of a result
_ROUNDINGS_OF_A_TERM = 8
_TRIED_POSITIONS = 17  # of a number, evenly spread
_ROUNDS = 3  # through all inputs, in search of a record at which no class is cut off

Parabola = tuple[int, int, int]  # (a, b, c), which after so many steps adds (a * steps + b) * steps + c


def _leads(sums: NDArray[Any], models: int) -> NDArray[Any]:
    """Each class's sum less the largest of its model. A model's lone sum is such a difference already."""
    by_model = sums.reshape(len(sums), models, -1)
    if by_model.shape[2] == 1:
        return sums
    leads: NDArray[Any] = (by_model - by_model.max(axis=2, keepdims=True)).reshape(sums.shape)
    return leads


def cut_off(sums: NDArray[Any], models: int = 1, furthest: int = FURTHEST) -> NDArray[Any]:
    return _leads(sums, models).clip(-furthest, furthest)


class Pieces(Frozen):
    """One input's terms. From each of `starts` on, there is a parabola for each score. The first is for a gap."""

    starts: tuple[int, ...] = Field(min_length=2)
    parabolas: tuple[tuple[Parabola, ...], ...]

    def __call__(self, positions: Ints) -> NDArray[np.object_]:
        """A row per position, in Python's own integers."""
        distinct, which = np.unique(positions, return_inverse=True)
        piece = np.searchsorted(self.starts, distinct, side="right") - 1
        steps = (distinct - np.array(self.starts)[piece]).astype(object)[:, np.newaxis]
        a, b, c = np.moveaxis(np.array(self.parabolas, dtype=object)[piece], -1, 0)
        terms: NDArray[np.object_] = ((a * steps + b) * steps + c)[which]
        return terms

    def peak(self, input: Input) -> int:
        lengths: list[int] = np.diff([*self.starts, input.span + 2]).tolist()
        pieces = zip(lengths, self.parabolas, strict=True)
        return max((abs(a) * steps + abs(b)) * steps + abs(c) for steps, own in pieces for a, b, c in own)

    def corners(self, input: Input) -> Ints:
        spread_out = np.linspace(0, input.span, _TRIED_POSITIONS)
        starts = np.array(self.starts)
        return unflagged(input, within(input, np.concatenate([spread_out, starts - 1, starts, starts + 1])))


class IntegerWideParabolas(IntegerScorer):
    shape: Literal["wide parabolas"] = "wide parabolas"
    dropped_limbs: int = Field(ge=1)  # the lowest of a sum, which its score does without
    terms: tuple[Pieces, ...] = Field(min_length=1)  # those of the first input include the biases
    models: int = Field(default=1, ge=1)

    @property
    def outputs(self) -> int:
        return len(self.terms[0].parabolas[0])

    def limbs(self, inputs: Sequence[Input]) -> int:
        """Enough for the difference of two sums with its sign, and for a score."""
        largest = 2 * sum(term.peak(input) for term, input in zip(self.terms, inputs, strict=True))
        return max(largest.bit_length() // LIMB_BITS + 1, self.dropped_limbs + 2)

    def _sums(self, positions: Positions) -> Any:
        return sum(term(position) for term, position in zip(self.terms, positions, strict=True))

    def score(self, positions: Positions) -> Ints:
        sums, dropped = self._sums(positions), LIMB_BITS * self.dropped_limbs
        differences = cut_off(
            sums[:, 0] if self.outputs == 1 else sums, self.models, LARGEST_SCORE << dropped
        )
        scores: Ints = (differences >> dropped).astype(np.int64)
        return scores

    def peak(self, inputs: Sequence[Input]) -> int:
        return LARGEST_SCORE

    def explaining_work(self, inputs: Sequence[Input]) -> int:
        return 2 * len(inputs) ** 2 * self.outputs

    def _closest_call(self, corners: Sequence[Ints]) -> list[int]:
        """A record at which the classes are near each other. At most others, the cut-off would hide a mistake."""
        record = [int(own[0]) for own in corners]
        sums = self._sums([np.array([position]) for position in record])
        for _ in range(_ROUNDS):
            for index, (term, own) in enumerate(zip(self.terms, corners, strict=True)):
                tried = sums - term(np.array([record[index]])) + term(own)
                best = np.abs(_leads(tried, self.models)).sum(axis=1).argmin()
                record[index], sums = int(own[best]), tried[best]
        return record

    def corners(self, inputs: Sequence[Input]) -> Ints:
        """From the closest call, one input at a time goes through its corners."""
        corners = [term.corners(input) for term, input in zip(self.terms, inputs, strict=True)]
        record, records = self._closest_call(corners), [range_ends(inputs)]
        for index, own in enumerate(corners):
            records.append(np.tile(record, (len(own), 1)))
            records[-1][:, index] = own
        return np.concatenate(records)

    def probes(self, inputs: Sequence[Input]) -> Ints:
        return self.corners(inputs)

    def self_test(self, inputs: Sequence[Input], record_bytes: int) -> SelfTest:
        return SelfTest(
            np.random.default_rng(0).permutation(self.corners(inputs))[: room(SAMPLE_BYTES, record_bytes)],
            "They are a sample: a class that is far behind hides a wrong number, so checksum the flash too.",
        )


class WideParabolas(Scorer):
    """Its scores are the inner ones, `cut_off`."""

    shape: Literal["wide parabolas"] = "wide parabolas"
    inner: Annotated[SumOfCurves | CurvesPerClass | Parabolas, Field(discriminator="shape")]
    models: int = Field(default=1, ge=1)  # whose scores stand side by side, as those of a calibration's folds

    usual_error: ClassVar[float] = 0.01
    loose_bound_advice: ClassVar[str] = (
        "At the ends of the valid ranges its sums are so large that doubles lose their decimals. "
        "Narrower ranges or a larger var_smoothing would lower it."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.outputs % self.models == 0, "each model must have the same number of scores")
        return self

    @property
    def outputs(self) -> int:
        return self.inner.outputs

    def score(self, values: Values) -> Floats:
        return cut_off(self.inner.score(values), self.models)

    def error_after(self, error: float) -> float:
        """The most that a score moves, if no inner one moves by more than `error`."""
        return min(error if self.outputs == self.models else 2 * error, 2 * FURTHEST)

    def _parts(self, inputs: Sequence[Input]) -> list[tuple[SumOfCurves, list[Square]]]:
        """Of each score."""
        curves, squares = self.inner, list[Square]()
        if isinstance(curves, Parabolas):
            curves.check_squares(inputs)
            squares = list(curves.squares)
            curves = curves.inner
        sums = curves.sums if isinstance(curves, CurvesPerClass) else [curves]
        return [(own, [each for each in squares if each.output == output]) for output, own in enumerate(sums)]

    def _rounded(self, inputs: Sequence[Input]) -> IntegerWideParabolas:
        """In exact fractions, so that every machine gets the same integers."""
        parts = self._parts(inputs)
        for curves, _ in parts:
            check_terms(inputs, curves.terms)
        # Each coefficient is off by up to a half, so all terms together by less than 1 of a score.
        worst = sum((input.span + 1) ** 2 for input in inputs)
        dropped_limbs = math.ceil(worst.bit_length() / LIMB_BITS)
        scale = 2 ** (SCORE_BITS + LIMB_BITS * dropped_limbs)
        terms = []
        for index, input in enumerate(inputs):
            starts = _starts(input, [curves.terms[index] for curves, _ in parts])
            ends = [*starts[1:], input.span]
            by_score = []
            for curves, squares in parts:
                own_squares = [square for square in squares if square.input == index]
                bias = Fraction(curves.bias if index == 0 else 0)
                term = curves.terms[index]
                exact = (
                    _parabola(input, term, own_squares, *piece) for piece in zip(starts, ends, strict=True)
                )
                by_score.append([[round(part * scale) for part in (a, b, c + bias)] for a, b, c in exact])
            terms.append(Pieces(starts=starts, parabolas=list(zip(*by_score, strict=True))))
        return IntegerWideParabolas(
            bits=SCORE_BITS, dropped_limbs=dropped_limbs, terms=terms, models=self.models
        )

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerWideParabolas]:
        require(bits in (None, SCORE_BITS), "wide parabolas cannot keep an earlier scale")
        yield self._rounded(inputs)

    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        require_rounded(self._rounded(inputs) == integer, "parabola")

    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        """The integer sums are all but exact. What counts is the rounding of the float form's own doubles."""
        of_sums = 0.0
        for curves, squares in self._parts(inputs):
            peak = peak_of(curves, inputs)
            peak += sum(abs(each.curvature) * each.furthest(inputs[each.input]) ** 2 for each in squares)
            most_knots = max((len(term.knots) for term in curves.terms if isinstance(term, Curve)), default=0)
            roundings = len(inputs) + len(squares) + most_knots + _ROUNDINGS_OF_A_TERM
            of_sums = max(of_sums, roundings * peak)
        # A value or a knot is not exactly its decimal either. Together they are off by so many half steps.
        of_values = sum(
            4 * max(abs(input.low), abs(input.high)) * self.inner.rounding_of(inputs, [input.name])
            for input in inputs
        )
        of_doubles = (of_sums + of_values) * _DOUBLE_ROUNDING
        of_coefficients, of_dropped_limbs = 2.0**-SCORE_BITS, 1
        return math.ldexp(self.error_after(of_doubles + of_coefficients), SCORE_BITS) + of_dropped_limbs

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        return self.error_after(self.inner.rounding_of(inputs, names))

    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        return self.error_after(self.inner.harm_of_step(index, coarser, seen))

    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description:
        total = "the total" if self.outputs == 1 else "each class's total"
        return Description(
            f"Each input adds points to {total}: a number along a parabola or a curve. "
            f"A class that trails by over {FURTHEST:,} points counts as trailing by that much.",
            [],
        )


def _starts(input: Input, terms: Sequence[Curve | Lookup]) -> list[int]:
    """A gap, and the positions from which all these terms are straight."""
    if input.categories:
        return list(range(NO_POSITION, input.span + 2))
    corners = {corner for term in terms if isinstance(term, Curve) for corner in term.corners(input).tolist()}
    return [NO_POSITION, *sorted(corners - {input.span} | {0})]


def _parabola(
    input: Input, term: Curve | Lookup, squares: Sequence[Square], start: int, end: int
) -> tuple[Fraction, Fraction, Fraction]:
    if isinstance(term, Lookup):
        return Fraction(), Fraction(), Fraction(term.entries[start])
    if start == NO_POSITION:
        return Fraction(), Fraction(), Fraction(term.missing)
    step = Fraction(10) ** input.exponent
    value = (input.low + start) * step
    a, c = Fraction(), _height(term, value)
    b = (_height(term, (input.low + end) * step) - c) / max(end - start, 1)
    for square in squares:
        curvature, offset = Fraction(square.curvature), value - Fraction(square.centre)
        a, b, c = a + curvature * step**2, b + 2 * curvature * offset * step, c + curvature * offset**2
    return a, b, c


def _height(curve: Curve, value: Fraction) -> Fraction:
    after = bisect_right(curve.knots, value)
    if after in (0, len(curve.knots)):
        return Fraction(curve.values[max(0, after - 1)])
    left, right = map(Fraction, curve.knots[after - 1 : after + 1])
    low, high = map(Fraction, curve.values[after - 1 : after + 1])
    return low + (high - low) * (value - left) / (right - left)
