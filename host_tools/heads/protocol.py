"""What the host asks of every head."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ...codegen.stages.protocol import score_checksums
from ...trainer.heads.results import Label, Results
from ...trainer.model.model import Model
from ...trainer.support.arrays import Floats, Ints
from ..link.device import Device


class HostHead(ABC):
    headline_metrics: ClassVar[Mapping[str, str]]  # the few that say most, and their names
    score_name: ClassVar[str] = "score"  # of a result's first member
    outcome_name: ClassVar[str] = "label"  # of what `outcome` gives

    def __init__(self, model: Model) -> None:
        self.model = model

    def score_errors(self, device: Device, records: Ints) -> Ints:
        """Per record, 0 if the scorer's own scores are right. Errors of its terms add up, modulo 2^32."""
        given, _ = device.scores(records, self.model.integer.scorer.outputs)
        return (given - score_checksums(self.model, records)) % 2**32

    @abstractmethod
    def faults(self, device: Device, vectors: Ints) -> list[str]:
        """A sentence for each of the head's parameters and C functions that the device has wrong."""

    @property
    @abstractmethod
    def label_texts(self) -> Mapping[int, str]:
        """What the header calls each label that is a result."""

    def label_text(self, label: int) -> str:
        """A faulty device may send any byte."""
        return "no result" if label == Label.NO_RESULT else self.label_texts.get(label, f"label {label}")

    @abstractmethod
    def outcome(self, score: int, label: int) -> object:
        """A device's answer as the user's table would have it, or else as the header calls its label."""

    def shifts(self, before: Results, after: Results) -> Floats:
        """How far each outcome has moved, in its own unit. NaN for labels, and without a result."""
        return np.full(len(before.label), np.nan)

    def changes_text(self, changes: str, mean_shift: float | None, max_shift: float | None) -> str:
        """What disturbances did, given the number of results that `Head.differ` counts."""
        return f"The disturbances changed the label of {changes}."

    def metrics_text(self, metrics: Mapping[str, float]) -> str:
        names = dict(self.headline_metrics)
        if metrics.get("no_result"):
            names["no_result"] = "no result"
        return ", ".join(f"{text} {metrics[name]:.3f}" for name, text in names.items() if name in metrics)

    @abstractmethod
    def parameters(self) -> dict[str, object]:
        """What `train --json` gives of the head."""
