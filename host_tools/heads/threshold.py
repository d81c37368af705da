"""The head of a two-class model: its threshold, its probability function and its labels."""

from collections.abc import Mapping

import numpy as np

from ...trainer.heads.calibration import IntegerCalibration
from ...trainer.heads.results import Label, Results
from ...trainer.inputs.input import Flag
from ...trainer.model.model import Model
from ...trainer.support.arrays import INT32_MAX, Ints
from ..link.device import Device

_POWERS_OF_TWO = 2 ** np.arange(32)
_RANDOM_SCORES = 128
_THINNING = 8  # one label is asked with every score, and the others with one score in so many


def hello_faults(device: Device) -> list[str]:
    given, wanted = device.session.hello.threshold, device.model.integer.head.threshold
    if given == wanted:
        return []
    return [f"Its threshold is {given}, and the model's is {wanted}."]


def function_faults(device: Device) -> list[str]:
    """Each label is asked with other flags, of which the probability takes no notice."""
    head = device.model.integer.head
    scores = _telling_scores(head.calibration)
    for label, flags, asked in [
        (Label.NEGATIVE, 0, scores),
        (Label.POSITIVE, sum(Flag), scores[::_THINNING]),
        (Label.NO_RESULT, Flag.MISSING, scores[::_THINNING]),
    ]:
        questions = Results(asked, np.full(len(asked), label), np.full(len(asked), flags, dtype=np.uint8))
        if not np.array_equal(device.probabilities(questions, flags), head.device_probability(questions)):
            return ["Its probability function differs."]
    return []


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


def label_text(label: int) -> str:
    if label not in set(Label):
        return f"label {label}"
    return Label(label).name.lower().replace("_", " ")


def label_name(model: Model, label: int) -> object:
    negative, positive = model.head.labels.names
    names: dict[int, object] = {Label.NEGATIVE: negative, Label.POSITIVE: positive}
    return names.get(label, label_text(label))


def metrics_text(metrics: Mapping[str, float]) -> str:
    names = {"auc": "AUC", "recall": "sensitivity", "specificity": "specificity"}
    if metrics.get("no_result"):
        names["no_result"] = "no result"
    return ", ".join(f"{text} {metrics[name]:.3f}" for name, text in names.items() if name in metrics)


def parameters(model: Model) -> dict[str, object]:
    return {"threshold": model.head.threshold}
