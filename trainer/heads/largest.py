"""The head of a model of several classes: the largest score wins, and of equal ones the first."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ..errors import InputError
from ..scorers import Scorer
from ..scorers.scale import headroom
from ..support.arrays import INT32_MAX, Floats, Ints
from ..support.frozen import Frozen, digest32, require
from .calibration import CERTAIN, DECIMALS, NO_PROBABILITY
from .labels import Name
from .protocol import Decider, Head
from .results import Results
from .shares import IntegerLinearShares, IntegerLogisticShares, Shares
from .softmax import IntegerSoftmax, Softmax

MAX_CLASSES = 64
FIRST_CLASS = 1  # its label, since 0 is no result


class Classes(Frozen):
    """In the order of their scores and labels."""

    target: str | None = None
    names: tuple[Name, ...] = Field(min_length=2, max_length=MAX_CLASSES)
    missing: tuple[str, ...] = ()  # what stands for a gap in the target
    kept_meaning: int | None = None  # of the model that this one was trained to be like

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(len(set(map(str, self.names))) == len(self.names), "the classes' names must differ")
        return self

    @property
    def meaning(self) -> int:
        if self.kept_meaning is not None:
            return self.kept_meaning
        return digest32([self.target, list(map(str, self.names))])


def leaders(scores: NDArray[Any]) -> tuple[Ints, Ints]:
    """Each record's winner and runner-up, as columns of `scores`."""
    winner, others = scores.argmax(axis=1), scores.astype(np.float64)
    others[np.arange(len(scores)), winner] = -np.inf
    return winner, others.argmax(axis=1)


def _lead(parts: NDArray[Any], scores: NDArray[Any]) -> NDArray[Any]:
    """Of the class with the largest score, over the one with the next."""
    records, (winner, runner_up) = np.arange(len(scores)), leaders(scores)
    lead: NDArray[Any] = parts[records, winner] - parts[records, runner_up]
    return lead


def _class_scores(results: Results) -> NDArray[Any]:
    if results.class_scores is None:
        raise InputError("These results lack the score of each class. Device.results gives them.")
    return results.class_scores


class _Largest(Decider):
    kind: Literal["largest"] = "largest"

    def label(self, scores: NDArray[Any]) -> Ints:
        labels: Ints = scores.argmax(axis=1) + FIRST_CLASS
        return labels

    def _results(self, scores: NDArray[Any], label: Ints, flags: NDArray[np.uint8]) -> Results:
        return Results(_lead(scores, scores), label, flags, scores)

    def margins(self, results: Results) -> Floats:
        return np.where(results.lacking[:, np.newaxis], np.nan, _class_scores(results))

    def probability(self, results: Results) -> Floats:
        """Of each record's own label."""
        return self.probabilities(results)[np.arange(len(results.label)), results.label - FIRST_CLASS]


class IntegerLargestHead(_Largest):
    calibration: IntegerSoftmax | IntegerLinearShares | IntegerLogisticShares | None

    def device_probabilities(self, results: Results) -> Ints:
        """What the header's function gives."""
        scores = _class_scores(results)
        known = self.calibration(scores) if self.calibration else np.full(scores.shape, NO_PROBABILITY)
        return np.where(results.lacking[:, np.newaxis], NO_PROBABILITY, known)

    def probabilities(self, results: Results) -> Floats:
        parts = self.device_probabilities(results)
        return np.where(parts == NO_PROBABILITY, np.nan, parts / CERTAIN)


class LargestHead(_Largest, Head):
    classes: Classes
    calibration: Softmax | Shares | None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if isinstance(self.calibration, Softmax):
            require(len(self.calibration.offsets) == len(self.classes.names), "each class needs one offset")
        return self

    @property
    def target(self) -> str | None:
        return self.classes.target

    @property
    def missing(self) -> tuple[str, ...]:
        return self.classes.missing

    @property
    def meaning(self) -> int:
        return self.classes.meaning

    @property
    def score_names(self) -> list[str]:
        return list(map(str, self.classes.names))

    @property
    def alarm_labels(self) -> dict[str, int]:
        return {name: label for label, name in enumerate(self.score_names, FIRST_CLASS)}

    def quantise(self, bits: int, peak: int) -> IntegerLargestHead:
        require(peak * headroom(len(self.classes.names)) < INT32_MAX, "a lead could overflow 32 bits")
        return IntegerLargestHead(calibration=self.calibration.quantise(bits) if self.calibration else None)

    def unscaled(self, results: Results, step: float) -> Floats:
        scores: Floats = _class_scores(results) * step
        return scores

    def least_move(self, wanted: Results, given: Results) -> Floats:
        """The winner may fall by half its lead, while the runner-up rises by the other half."""
        half: Floats = wanted.score / 2
        return half

    def probabilities(self, results: Results) -> Floats:
        scores = _class_scores(results)
        known = self.calibration(scores) if self.calibration else np.full(scores.shape, np.nan)
        return np.where(results.lacking[:, np.newaxis], np.nan, known)

    def spell(self, results: Results) -> NDArray[np.object_]:
        return np.array([None, *self.classes.names], dtype=object)[results.label]

    def columns(self, results: Results, form: Decider) -> dict[str, NDArray[Any]]:
        columns = {
            "label": self.spell(results),
            "score": results.score,
            "probability": form.probability(results).round(DECIMALS),
            "flags": results.flags,
        }
        by_class = zip(self.classes.names, form.probabilities(results).round(DECIMALS).T, strict=True)
        return columns | {f"probability_{name}": column for name, column in by_class}

    def share(self, parts: NDArray[Any], results: Results) -> NDArray[Any]:
        return _lead(parts, _class_scores(results))

    def explained_columns(self, results: Results) -> dict[str, NDArray[Any]]:
        _, runner_up = leaders(_class_scores(results))
        names = np.array(self.classes.names, dtype=object)[runner_up]
        names[results.lacking] = None
        return {"runner_up": names}

    def describe(self, scorer: Scorer) -> str:
        return "The class with the largest total wins."
