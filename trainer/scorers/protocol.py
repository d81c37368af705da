"""What every shape of scorer offers. Code outside this folder asks these, and never which shape it has.

A scorer turns a model's inputs into scores. It has a float form, which is fitted or imported, an integer form,
which the device computes, and a proven bound between the two. With one output, an array of scores or terms has
an entry per record. With several, it has a row per record and a column per output, and a bound holds for each.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ..inputs.input import NO_POSITION, Input
from ..support.arrays import INT32_MAX, Floats, Ints, Positions, Values
from ..support.frozen import Frozen


@dataclass(frozen=True)
class Description:
    """A scorer in words that a clinician can read."""

    summary: str
    inputs: list[str]  # what each input adds; empty if they only count together


@dataclass(frozen=True)
class Picture:
    """One input's term, for a plot."""

    points: Callable[[Floats], Floats]
    target: float | None = None


@dataclass(frozen=True)
class SelfTest:
    positions: Ints
    coverage: str  # a sentence for the header


def _effects(
    score: Callable[[Any], NDArray[Any]], columns: Sequence[NDArray[Any]], missing: float
) -> list[NDArray[Any]]:
    """Per input, the score less the score that the record would have without that input."""
    whole = score(columns)
    return [
        whole - score([*columns[:index], np.full_like(column, missing), *columns[index + 1 :]])
        for index, column in enumerate(columns)
    ]


class IntegerScorer(Frozen):
    """Its score stands for the float score times 2^bits. It takes positions, which are always within range."""

    shape: str
    bits: int = Field(ge=-900, le=900)

    @property
    def outputs(self) -> int:
        return 1

    @abstractmethod
    def score(self, positions: Positions) -> Ints: ...

    def explain(self, positions: Positions) -> list[Ints]:
        """A term per input, as the header's explain function gives it. By default, its effect on the score."""
        return _effects(self.score, positions, NO_POSITION)

    @property
    def explained_bias(self) -> int | Ints | None:
        """What the terms lack to add up to the score, or None if they do not add up."""
        return None

    @abstractmethod
    def peak(self, inputs: Sequence[Input]) -> int:
        """No score or partial sum is larger in size. Raises ValueError if the scorer does not fit the inputs."""

    @property
    def branches(self) -> int:
        """How many decisions its unrolled code holds, where that can be too many to compile."""
        return 0

    def explaining_work(self, inputs: Sequence[Input]) -> int:
        """How many walks of a tree, or as much other work, it takes to explain one record's every input."""
        return 1

    # Test vectors, as positions with a row per record. They come from the parameters, never from patients.

    @abstractmethod
    def corners(self, inputs: Sequence[Input]) -> Ints:
        """Records that visit every part. Only paths that need a flagged input have one."""

    @abstractmethod
    def probes(self, inputs: Sequence[Input]) -> Ints:
        """Records at which any one wrong parameter shows, if it can change a score."""

    @abstractmethod
    def self_test(self, inputs: Sequence[Input], record_bytes: int) -> SelfTest:
        """The few that a device can afford to store."""


class Scorer(Frozen):
    """The float form. It takes values that are already screened: within range, or NaN for missing."""

    shape: str
    # E as a share of the scores' interquartile range, above which training says so, and why it may be.
    usual_error: ClassVar[float] = 0.001
    loose_bound_advice: ClassVar[str] = "Narrower valid ranges would lower it."
    # The most steps of one input that its certificate can cover.
    most_steps: ClassVar[int] = INT32_MAX

    @property
    def outputs(self) -> int:
        return 1

    @abstractmethod
    def score(self, values: Values) -> Floats: ...

    def scaled(self, factor: float, shift: float = 0.0) -> Self:
        """The scorer whose one score is this one's times a positive `factor`, plus `shift`."""
        raise ValueError(f'a scorer of the shape "{self.shape}" cannot estimate a value')

    def rescore(self, scores: Floats, values: Values, index: int, column: Floats) -> Floats:
        """What the `scores` of `values` become when `column` replaces the values of one input."""
        return self.score([*values[:index], column, *values[index + 1 :]])

    # The integer form, and the bound

    @abstractmethod
    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerScorer]:
        """Integer forms whose E is within `tolerance`, cheapest first, and last the most exact one in any case.

        With `bits`, they all have that scale.
        """

    @abstractmethod
    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        """Raise ValueError unless `integer` is what rounding this scorer gives."""

    @abstractmethod
    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        """A bound on the difference between the two scores at every position, in integer units."""

    @abstractmethod
    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        """How far rounding these inputs to their steps may excusably move the score."""

    def rounding(self, inputs: Sequence[Input]) -> float:
        """The most that rounding every measurement to its step can move the score."""
        return self.rounding_of(inputs, {input.name for input in inputs})

    @abstractmethod
    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        """How far a coarser step for one input moves the score, given the most that it did on the training rows."""

    # Explanations

    def explain(self, values: Values) -> list[Floats]:
        """A term per input. By default, its effect on the score."""
        return _effects(self.score, values, np.nan)

    @property
    def explained_bias(self) -> float | Floats | None:
        """What the terms lack to add up to the score, or None if they do not add up."""
        return None

    def weights(self, values: Values) -> dict[int, Floats]:
        """By input, each record's weight in the sense of OWOD, for the inputs that have one."""
        return {}

    def picture(self, index: int) -> Picture | None:
        """None if the input has no term of its own."""
        return None

    @abstractmethod
    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description: ...

    def describe_rounding(self, bound: str) -> str:
        """What the figure of `rounding` means."""
        return f"For all inputs together, that is at most {bound}."

    def describe_threshold(self, threshold: float, outcome: str) -> str:
        return f"A total above {threshold:.3g} means {outcome}."
