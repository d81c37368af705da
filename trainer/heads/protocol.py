"""What every head offers. A head turns a scorer's scores into results, and has a float and an integer form.

`scores` have an entry per record, or a row per record if the scorer has several outputs.
"""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..scorers import Scorer
from ..support.arrays import Bools, Floats, Ints
from ..support.frozen import Frozen
from .results import Label, Results

_NO_CLASSES = "This model estimates a value, which has no probability."


class Decider(Frozen):
    """What both forms do, each on its own kind of score."""

    kind: str

    @abstractmethod
    def label(self, scores: NDArray[Any]) -> Ints:
        """Each record's label, were it to get a result."""

    def decide(self, scores: NDArray[Any], flags: NDArray[np.uint8], lacking: Ints) -> Results:
        """`lacking` lists the records that get no result."""
        label = self.label(scores)
        label[lacking] = Label.NO_RESULT
        return self._results(scores, label, flags)

    def _results(self, scores: NDArray[Any], label: Ints, flags: NDArray[np.uint8]) -> Results:
        return Results(scores, label, flags)

    @abstractmethod
    def margins(self, results: Results) -> Floats:
        """What the task's metrics take: NaN where there is no result."""

    def probability(self, results: Results) -> Floats:
        """NaN without a result, or without a calibration."""
        raise InputError(_NO_CLASSES)

    def probabilities(self, results: Results) -> Floats:
        """The same with a column for each class."""
        raise InputError(_NO_CLASSES)


class Head(Decider):
    """The float form. It also knows what the results stand for."""

    @property
    @abstractmethod
    def target(self) -> str | None:
        """The name of the column that it predicts."""

    @property
    @abstractmethod
    def missing(self) -> tuple[str, ...]:
        """The codes and words that stand for a gap in that column."""

    @property
    @abstractmethod
    def meaning(self) -> int:
        """32 bits that differ between heads whose results stand for different things."""

    @property
    def score_names(self) -> list[str]:
        """What each of the scores that it takes stands for."""
        return [self.target or "score"]

    @property
    def alarm_labels(self) -> dict[str, int]:
        """The labels that could raise an alarm, by name."""
        return {}

    # The integer form, and the bound

    @property
    def points_per_unit(self) -> float:
        """The device counts a score in points, which are the float score times this."""
        return 1.0

    @property
    def own_error(self) -> float:
        """What the head's own rounding adds to E."""
        return 0.0

    def takes(self, bits: int) -> bool:
        """Whether it has an integer form for scores with so many fraction bits."""
        return True

    @abstractmethod
    def quantise(self, bits: int, peak: int) -> Decider:
        """The integer form, for scores at that scale and no larger than `peak`."""

    def unscaled(self, results: Results, step: float) -> Floats:
        """What the device's results give for the float scores, where an integer score counts such a `step`."""
        scores: Floats = results.score * step
        return scores

    def differ(self, wanted: Results, given: Results, score_iqr: float) -> Bools:
        """Where the device's results, `given`, are not the float model's in a way that a user would mind."""
        differ: Bools = wanted.label != given.label
        return differ

    @abstractmethod
    def least_move(self, wanted: Results, given: Results) -> Floats:
        """Where they differ: how far the scores must have moved for that."""

    # For the user

    @abstractmethod
    def spell(self, results: Results) -> NDArray[Any]:
        """Each result in the user's own terms. Where there is none, a label is None and a value is NaN."""

    @abstractmethod
    def columns(self, results: Results, form: Decider) -> dict[str, NDArray[Any]]:
        """What `predict` writes of results that this head, or its integer `form`, has given."""

    def share(self, parts: NDArray[Any], results: Results) -> NDArray[Any]:
        """Given a part of each of the scorer's scores: what that is of the result's score."""
        return parts

    def explained_columns(self, results: Results) -> dict[str, NDArray[Any]]:
        """What else a reader of those shares needs to know."""
        return {}

    @abstractmethod
    def describe(self, scorer: Scorer) -> str:
        """How a score becomes a result, in words."""
