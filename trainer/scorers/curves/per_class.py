"""A sum of curves for each class. An input's curves bend at the same places, so its segment is found once."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from ...inputs.input import NO_POSITION, Input
from ...support.arrays import Floats, Ints, Positions, Values
from ...support.frozen import require
from ..protocol import Description, IntegerScorer, Picture, Scorer, SelfTest
from ..sweeps import sweep, unflagged
from .rounding import check_together, round_together
from .scorer import IntegerSumOfCurves, SumOfCurves


class IntegerCurvesPerClass(IntegerScorer):
    shape: Literal["curves per class"] = "curves per class"
    sums: tuple[IntegerSumOfCurves, ...] = Field(min_length=2)

    @property
    def outputs(self) -> int:
        return len(self.sums)

    def score(self, positions: Positions) -> Ints:
        return np.column_stack([each.score(positions) for each in self.sums])

    def explain(self, positions: Positions) -> list[Ints]:
        """An input's effect is its term, less the term that it has when it is missing."""
        return [
            np.column_stack([each.terms[index](position) - each.terms[index].missing for each in self.sums])
            for index, position in enumerate(positions)
        ]

    @property
    def explained_bias(self) -> Ints:
        scores: Ints = self.score([np.array([NO_POSITION])] * len(self.sums[0].terms))[0]
        return scores

    def peak(self, inputs: Sequence[Input]) -> int:
        require(all(each.bits == self.bits for each in self.sums), "the classes differ in their scale")
        return max(each.peak(inputs) for each in self.sums)

    def explaining_work(self, inputs: Sequence[Input]) -> int:
        return 2 * len(inputs) ** 2  # each input takes two predictions

    def corners(self, inputs: Sequence[Input]) -> Ints:
        return self.sums[0].corners(inputs)

    def probes(self, inputs: Sequence[Input]) -> Ints:
        probes = []
        for index, input in enumerate(inputs):
            of_all = np.concatenate([each.terms[index].probes(input) for each in self.sums])
            probes.append(unflagged(input, np.unique(of_all)))
        return sweep(probes)

    def self_test(self, inputs: Sequence[Input], record_bytes: int) -> SelfTest:
        return self.sums[0].self_test(inputs, record_bytes)


class CurvesPerClass(Scorer):
    shape: Literal["curves per class"] = "curves per class"
    sums: tuple[SumOfCurves, ...] = Field(min_length=2)

    @property
    def outputs(self) -> int:
        return len(self.sums)

    def score(self, values: Values) -> Floats:
        return np.column_stack([each.score(values) for each in self.sums])

    def _terms(self, index: int, column: Floats) -> Floats:
        return np.column_stack([each.terms[index](column) for each in self.sums])

    def rescore(self, scores: Floats, values: Values, index: int, column: Floats) -> Floats:
        return scores + (self._terms(index, column) - self._terms(index, values[index]))

    def explain(self, values: Values) -> list[Floats]:
        missing = np.array([np.nan])
        return [
            self._terms(index, column) - self._terms(index, missing) for index, column in enumerate(values)
        ]

    @property
    def explained_bias(self) -> Floats:
        scores: Floats = self.score([np.array([np.nan])] * len(self.sums[0].terms))[0]
        return scores

    def picture(self, index: int) -> Picture:
        return Picture(lambda column: self._terms(index, column))

    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description:
        named = list(zip(score_names, self.sums, strict=True))
        starts = ", ".join(f'"{name}" {each.bias:.3g}' for name, each in named)
        summary = (
            f"Each class starts from its own number ({starts}) and adds each input's points. They run straight "
            "between listed values, and stay level beyond those or the valid range. A class that is not listed "
            "gets none."
        )
        by_input = []
        for index, input in enumerate(inputs):
            terms = {name: each.terms[index] for name, each in named}
            lines = [f'"{name}": {term.describe(input)}' for name, term in terms.items() if term.peak(input)]
            by_input.append("\n".join(lines))
        return Description(summary, by_input)

    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        return max(each.harm_of_step(index, coarser, seen) for each in self.sums)

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        return max(each.rounding_of(inputs, names) for each in self.sums)

    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        assert isinstance(integer, IntegerCurvesPerClass)
        return max(each.error(inputs, twin) for each, twin in zip(self.sums, integer.sums, strict=True))

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerCurvesPerClass]:
        for rounded in round_together(self.sums, inputs, tolerance, bits):
            sums = [IntegerSumOfCurves(**vars(each)) for each in rounded]
            yield IntegerCurvesPerClass(bits=sums[0].bits, sums=sums)

    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        assert isinstance(integer, IntegerCurvesPerClass)
        check_together(self.sums, inputs, integer.sums)
