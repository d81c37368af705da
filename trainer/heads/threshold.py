"""The head of a two-class model: positive above a threshold. A tie is negative."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..scorers import Scorer
from ..support.arrays import INT32_MAX, Floats, Ints
from ..support.frozen import Int32
from .calibration import CERTAIN, DECIMALS, NO_PROBABILITY, Calibration, IntegerCalibration
from .labels import Labels
from .protocol import Decider, Head
from .results import Label, Results


class _Threshold(Decider):
    kind: Literal["threshold"] = "threshold"
    threshold: float

    def label(self, scores: NDArray[Any]) -> Ints:
        labels: Ints = np.add(scores > self.threshold, Label.NEGATIVE, dtype=np.int64)  # POSITIVE is one more
        return labels

    def margins(self, results: Results) -> Floats:
        return np.where(results.lacking, np.nan, results.score - self.threshold)

    def probabilities(self, results: Results) -> Floats:
        positive = self.probability(results)
        return np.column_stack([1 - positive, positive])


class IntegerThresholdHead(_Threshold):
    threshold: Int32
    calibration: IntegerCalibration | None

    def device_probability(self, results: Results) -> Ints:
        """What the header's probability function gives."""
        known = self.calibration(results.score) if self.calibration else NO_PROBABILITY
        return np.where(results.lacking, NO_PROBABILITY, known)

    def probability(self, results: Results) -> Floats:
        parts = self.device_probability(results)
        return np.where(parts == NO_PROBABILITY, np.nan, parts / CERTAIN)


class ThresholdHead(_Threshold, Head):
    labels: Labels
    calibration: Calibration | None

    @property
    def target(self) -> str | None:
        return self.labels.target

    @property
    def missing(self) -> tuple[str, ...]:
        return self.labels.missing

    @property
    def meaning(self) -> int:
        return self.labels.meaning

    @property
    def alarm_labels(self) -> dict[str, int]:
        return {str(self.labels.names[1]): Label.POSITIVE.value}

    def quantise(self, bits: int, peak: int) -> IntegerThresholdHead:
        # An integer is above the floor exactly when it is above the scaled threshold.
        scaled = min(max(math.ldexp(self.threshold, bits), -INT32_MAX), INT32_MAX - 1)
        calibration = self.calibration.quantise(bits, peak) if self.calibration else None
        return IntegerThresholdHead(threshold=math.floor(scaled), calibration=calibration)

    def least_move(self, wanted: Results, given: Results) -> Floats:
        distance: Floats = np.abs(wanted.score - self.threshold)
        return distance

    def probability(self, results: Results) -> Floats:
        known = self.calibration(results.score) if self.calibration else np.nan
        return np.where(results.lacking, np.nan, known)

    def spell(self, results: Results) -> NDArray[np.object_]:
        return np.array([None, *self.labels.names], dtype=object)[results.label]

    def columns(self, results: Results, form: Decider) -> dict[str, NDArray[Any]]:
        return {
            "label": self.spell(results),
            "score": results.score,
            "probability": form.probability(results).round(DECIMALS),
            "flags": results.flags,
        }

    def describe(self, scorer: Scorer) -> str:
        return scorer.describe_threshold(self.threshold, f'"{self.labels.names[1]}"')
