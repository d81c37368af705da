"""The head of a two-class model: its threshold, its probability function and its labels."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ...trainer.heads.calibration import IntegerCalibration
from ...trainer.heads.results import Label, Results
from ...trainer.heads.threshold import IntegerThresholdHead, ThresholdHead
from ...trainer.inputs.input import Flag
from ...trainer.support.arrays import INT32_MAX, Ints
from ..link.device import Device
from .protocol import HostHead

_POWERS_OF_TWO = 2 ** np.arange(32)
_RANDOM_SCORES = 128
_THINNING = 8  # one label is asked with every score, and the others with one score in so many


class ThresholdHost(HostHead):
    headline_metrics: ClassVar[Mapping[str, str]] = {
        "auc": "AUC",
        "recall": "sensitivity",
        "specificity": "specificity",
    }

    def score_errors(self, device: Device, records: Ints) -> Ints:
        errors: Ints = device.predict(records).score - self.model.reference(records).score
        return errors

    def faults(self, device: Device, vectors: Ints) -> list[str]:
        head, given, faults = self.model.head_as(IntegerThresholdHead), device.session.hello.threshold, []
        if given != head.threshold:
            faults.append(f"Its threshold is {given}, and the model's is {head.threshold}.")
        if not _has_same_probabilities(device, head):
            faults.append("Its probability function differs.")
        return faults

    @property
    def label_texts(self) -> Mapping[int, str]:
        return {Label.NEGATIVE: "negative", Label.POSITIVE: "positive"}

    def outcome(self, score: int, label: int) -> object:
        negative, positive = self.model.head_as(ThresholdHead).labels.names
        names: dict[int, object] = {Label.NEGATIVE: negative, Label.POSITIVE: positive}
        return names.get(label, self.label_text(label))

    def parameters(self) -> dict[str, object]:
        return {"threshold": self.model.head_as(ThresholdHead).threshold}


def _has_same_probabilities(device: Device, head: IntegerThresholdHead) -> bool:
    """Each label is asked with other flags, of which the probability takes no notice."""
    scores = _telling_scores(head.calibration)
    for label, flags, asked in [
        (Label.NEGATIVE, 0, scores),
        (Label.POSITIVE, sum(Flag), scores[::_THINNING]),
        (Label.NO_RESULT, Flag.MISSING, scores[::_THINNING]),
    ]:
        questions = Results(asked, np.full(len(asked), label), np.full(len(asked), flags, dtype=np.uint8))
        if not np.array_equal(device.probabilities(questions, flags), head.device_probability(questions)):
            return False
    return True


def _telling_scores(calibration: IntegerCalibration | None) -> Ints:
    """Scores at and beside each entry of the table, far beyond its ends, and where the probability steps up."""
    far_and_near = np.concatenate([[0], _POWERS_OF_TWO, -_POWERS_OF_TWO])
    scores = [far_and_near]
    if calibration:
        origin = calibration.origin
        entries = origin + (np.arange(len(calibration.table)) << calibration.shift)
        inside = origin + np.random.default_rng(0).integers(calibration.last + 1, size=_RANDOM_SCORES)
        before_step = _last_with_same_probability(calibration, inside)
        scores += [
            origin + far_and_near,
            entries - 1,
            entries,
            entries + 1,
            inside,
            before_step,
            before_step + 1,
        ]
    return np.unique(np.concatenate(scores).clip(-INT32_MAX - 1, INT32_MAX))


def _last_with_same_probability(calibration: IntegerCalibration, scores: Ints) -> Ints:
    probabilities = calibration(scores)
    for step in _POWERS_OF_TWO[::-1]:
        scores = np.where(calibration(scores + step) == probabilities, scores + step, scores)
    return scores
