"""A blend, in float and in integer form. Its inner scorer has each fold's scores in turn."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from numpy.typing import NDArray
from pydantic import Field, model_validator

from ...inputs.input import Input
from ...support.arrays import Floats, Ints, Positions, Values
from ...support.frozen import require
from ..curves.parabolas import IntegerParabolas, Parabolas
from ..curves.per_class import CurvesPerClass, IntegerCurvesPerClass
from ..curves.scorer import IntegerSumOfCurves, SumOfCurves
from ..curves.wide import IntegerWideParabolas, WideParabolas
from ..network.scorer import IntegerNetwork, Network
from ..protocol import Description, IntegerScorer, Scorer, SelfTest
from ..scale import require_rounded
from ..trees.scorer import IntegerSumOfTrees, SumOfTrees
from .steps import IntegerStep, Scale, Step

_MOST_STEPS = 4
_LEAST_TRIED = 1e-6  # of the tolerance: an inner error that no scale is likely to reach


def blended(scores: NDArray[Any], folds: int, steps: Sequence[Callable[[Any], Any]]) -> NDArray[Any]:
    by_fold = scores.reshape(len(scores), folds, -1)
    for step in steps:
        by_fold = step(by_fold)
    totals: NDArray[Any] = by_fold.sum(axis=1)
    return totals[:, 0] if totals.shape[1] == 1 else totals


class IntegerBlend(IntegerScorer):
    shape: Literal["blend"] = "blend"
    inner: Annotated[
        IntegerSumOfCurves
        | IntegerCurvesPerClass
        | IntegerSumOfTrees
        | IntegerNetwork
        | IntegerParabolas
        | IntegerWideParabolas,
        Field(discriminator="shape"),
    ]
    folds: int = Field(ge=1)
    steps: tuple[IntegerStep, ...] = Field(min_length=1, max_length=_MOST_STEPS)

    @property
    def outputs(self) -> int:
        return self.inner.outputs // self.folds

    def score(self, positions: Positions) -> Ints:
        return blended(self.inner.score(positions), self.folds, self.steps)

    def peak(self, inputs: Sequence[Input]) -> int:
        between = max(step.peak for step in self.steps)
        return max(self.inner.peak(inputs), between, self.folds * self.steps[-1].peak)

    @property
    def branches(self) -> int:
        return self.inner.branches

    def explaining_work(self, inputs: Sequence[Input]) -> int:
        return self.folds * max(self.inner.explaining_work(inputs), 2 * len(inputs) ** 2)

    def corners(self, inputs: Sequence[Input]) -> Ints:
        return self.inner.corners(inputs)

    def probes(self, inputs: Sequence[Input]) -> Ints:
        return self.inner.probes(inputs)

    def self_test(self, inputs: Sequence[Input], record_bytes: int) -> SelfTest:
        coverage = "They are a sample: a calibration can hide a wrong number, so checksum the flash too."
        return SelfTest(self.inner.self_test(inputs, record_bytes).positions, coverage)


class Blend(Scorer):
    """Its scores are the folds' probabilities, added up."""

    shape: Literal["blend"] = "blend"
    inner: Annotated[
        SumOfCurves | CurvesPerClass | SumOfTrees | Network | Parabolas | WideParabolas,
        Field(discriminator="shape"),
    ]
    folds: int = Field(ge=1)
    steps: tuple[Step, ...] = Field(min_length=1, max_length=_MOST_STEPS)

    usual_error: ClassVar[float] = 0.01
    loose_bound_advice: ClassVar[str] = (
        "It allows for a score that lies just where a calibration jumps, which few do. "
        'With method="sigmoid" there are no jumps.'
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.inner.outputs % self.folds == 0, "each fold must have the same number of scores")
        return self

    @property
    def outputs(self) -> int:
        return self.inner.outputs // self.folds

    def score(self, values: Values) -> Floats:
        return blended(self.inner.score(values), self.folds, self.steps)

    def error_after(self, error: float) -> float:
        """The most that a score moves, if no inner one moves by more than `error`."""
        for step in self.steps:
            error = step.error_after(error)
        return self.folds * error

    def _around(self, inputs: Sequence[Input], inner: IntegerScorer) -> tuple[IntegerBlend, float]:
        """The integer form with this inner one, and its error."""
        require_rounded(inner.shape == self.inner.shape and inner.outputs == self.inner.outputs, "blend")
        scale = Scale(
            inner.bits, inner.peak(inputs), math.ldexp(self.inner.error(inputs, inner), -inner.bits)
        )
        require(scale.peak < 2**31 - 1, "a score could overflow 32 bits")
        steps = []
        for step in self.steps:
            rounded, scale = step.quantise(scale, self.folds, self.outputs)
            steps.append(rounded)
        blend = IntegerBlend(bits=scale.bits, inner=inner, folds=self.folds, steps=steps)
        return blend, self.folds * scale.error

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerBlend]:
        require(bits is None, "a blend cannot keep an earlier scale")
        # The inner error that uses up half the tolerance. The other half is for the steps' own rounding.
        allowed = tolerance
        while self.error_after(allowed) > tolerance / 2 and allowed > _LEAST_TRIED * tolerance:
            allowed /= 2
        for inner in self.inner.quantise(inputs, allowed):
            yield self._around(inputs, inner)[0]

    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        assert isinstance(integer, IntegerBlend)
        require_rounded(self._around(inputs, integer.inner)[0] == integer, "blend")
        self.inner.check_rounding(inputs, integer.inner)

    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        assert isinstance(integer, IntegerBlend)
        return math.ldexp(self._around(inputs, integer.inner)[1], integer.bits)

    def rounding(self, inputs: Sequence[Input]) -> float:
        return self.error_after(self.inner.rounding(inputs))

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        return self.error_after(self.inner.rounding_of(inputs, names))

    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        return self.error_after(self.inner.harm_of_step(index, coarser, seen))

    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description:
        if self.folds == 1:
            summary = f'The scores of one model, of the shape "{self.inner.shape}", become probabilities.'
        else:
            summary = (
                f'{self.folds} models of the shape "{self.inner.shape}" give probabilities, which add up.'
            )
        return Description(f"{summary} Inputs count only in combination.", [])
