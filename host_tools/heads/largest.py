"""The head of several classes: every class's score and probability, and their labels."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ...codegen.stages.protocol import SCORE_FACTOR, checksum
from ...trainer.heads.largest import FIRST_CLASS, IntegerLargestHead, LargestHead
from ...trainer.support.arrays import Ints
from ..link.device import Device
from .protocol import HostHead


class LargestHost(HostHead):
    headline_metrics: ClassVar[Mapping[str, str]] = {
        "balanced_accuracy": "balanced accuracy",
        "macro_f1": "macro F1",
    }
    score_name = "lead"

    def faults(self, device: Device, vectors: Ints) -> list[str]:
        wanted, names = self.model.reference(vectors), self.model.head.score_names
        assert wanted.class_scores is not None
        of_scores, of_probabilities = device.scores(vectors, len(names))
        differs = of_scores % 2**32 != checksum(wanted.class_scores, factor=SCORE_FACTOR)
        if differs.any():
            first = vectors[differs][:1]
            right = wanted.class_scores[differs][0]
            wrong = [name for at, name in enumerate(names) if device.scores(first, at)[0][0] != right[at]]
            listed = ", ".join(f'"{name}"' for name in wrong) or "their checksum"
            return [f"Its scores differ on {differs.sum():,} test vectors, first in {listed}."]
        # The link's checksum starts from 1 if both functions return what predict does.
        probabilities = self.model.head_as(IntegerLargestHead).device_probabilities(wanted)
        if (of_probabilities != checksum(np.insert(probabilities, 0, 1, axis=1), bits=16)).any():
            return ["Its probabilities differ, or the result that comes with them or with the scores."]
        return []

    @property
    def label_texts(self) -> Mapping[int, str]:
        return {
            label: f'class "{name}"' for label, name in enumerate(self.model.head.score_names, FIRST_CLASS)
        }

    def outcome(self, score: int, label: int) -> object:
        names = dict(enumerate(self.model.head_as(LargestHead).classes.names, FIRST_CLASS))
        return names.get(label, self.label_text(label))

    def parameters(self) -> dict[str, object]:
        return {"classes": self.model.head_as(LargestHead).classes.names}
