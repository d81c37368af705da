"""The threshold head in C: the labels, the decision and the probability."""

from dataclasses import dataclass

import numpy as np

from ....trainer.heads.calibration import CERTAIN, NO_PROBABILITY, IntegerCalibration
from ....trainer.heads.labels import Labels
from ....trainer.heads.results import Label
from ....trainer.heads.threshold import IntegerThresholdHead, ThresholdHead
from ....trainer.model.model import Model
from ....trainer.support.arrays import INT32_MAX, Ints
from ...c.identifiers import model_prefix
from ...c.literals import signed, string_literal
from ...c.rom import Rom, array
from ...units import any_of, points
from ..approximation import source_claims
from ..protocol import Draw, HeadStage
from .records import KEPT_PER_SIDE, at_threshold, near_threshold


@dataclass(frozen=True)
class Probability:
    """A calibration's table, and the numbers that interpolate in it."""

    table: Rom
    calibration: IntegerCalibration
    origin_points: str
    cell_points: str
    cell_mask: int
    within_bits: int  # of the place within a cell


class ThresholdStage(HeadStage):
    folder = "threshold"
    asks_for_sums_once = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        integer, labels = model.head_as(IntegerThresholdHead), model.head_as(ThresholdHead).labels
        bits, prefix = model.integer.scorer.bits, model_prefix(model.name)
        negative, positive = labels.names
        self.purpose = _purpose(labels, self.things, prefix.upper())
        self.numbers = {
            **{label.name: signed(label.value) for label in Label},
            "THRESHOLD": signed(integer.threshold),
            "CERTAIN": signed(CERTAIN),
            "NO_PROBABILITY": signed(NO_PROBABILITY),
        }
        self.texts = {"NEGATIVE_NAME": string_literal(negative), "POSITIVE_NAME": string_literal(positive)}
        self.label_constants = {Label.POSITIVE.value: Label.POSITIVE.name}
        self.functions = {"probability": "int16_t"}
        self.threshold_points = points(integer.threshold, bits)
        self.margins_fit = model.certificate.peak + abs(integer.threshold) < INT32_MAX
        self.probability = _probability(prefix, integer.calibration, bits) if integer.calibration else None

    def claims(self, error: str) -> list[str]:
        return [
            f"score / 2^{self.model.integer.scorer.bits} is within E = {error} of the float model's score "
            f"({self.integer_error} in integer units).",
            "So both give the same label whenever the float score is further than E from the threshold, "
            f"{self.model.head_as(ThresholdHead).threshold:.9g}.",
            *source_claims(self.model),
        ]

    def test_records(self, seeds: Ints, draw: Draw) -> Ints:
        closest = near_threshold(self.model, seeds, draw)
        return np.concatenate([closest, at_threshold(self.model, closest[0], draw)])

    def stored_records(self, seeds: Ints, draw: Draw) -> Ints:
        """The closest on each side."""
        return near_threshold(self.model, seeds, draw)[::KEPT_PER_SIDE]


def _purpose(labels: Labels, things: str, prefix: str) -> str:
    subject = f'"{labels.target}"' if labels.target else "the label"
    positives = any_of([f'"{name}"' for name in labels.positives])
    return f"Detects: {things} in which {subject} is {positives}. For those, it is meant to answer {prefix}_POSITIVE."


def _probability(prefix: str, calibration: IntegerCalibration, bits: int) -> Probability:
    cell = 2**calibration.shift
    return Probability(
        table=array(prefix, "probabilities", calibration.table),
        calibration=calibration,
        origin_points=points(calibration.origin, bits),
        cell_points=points(cell, bits),
        cell_mask=cell - 1,
        within_bits=calibration.shift - calibration.drop,
    )
