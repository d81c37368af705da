"""The head of a regression: the score behind the value, and the value in its own unit."""

from collections.abc import Mapping
from decimal import Decimal
from typing import ClassVar

import numpy as np

from ...trainer.heads.value import ESTIMATED, ValueHead
from ...trainer.support.arrays import Ints
from ..link.device import Device
from .protocol import HostHead


class ValueHost(HostHead):
    headline_metrics: ClassVar[Mapping[str, str]] = {"r2": "R²", "mae": "MAE"}
    score_name = "steps"
    outcome_name = "value"

    def faults(self, device: Device, vectors: Ints) -> list[str]:
        if wrong := np.count_nonzero(self.score_errors(device, vectors)):
            return [f"Before it is rounded, its score differs on {wrong:,} test vectors."]
        return []

    @property
    def label_texts(self) -> Mapping[int, str]:
        return {ESTIMATED: "estimated"}

    def outcome(self, score: int, label: int) -> object:
        if label != ESTIMATED:
            return self.label_text(label)
        return float(Decimal(score).scaleb(self.model.head_as(ValueHead).quantity.exponent))

    def parameters(self) -> dict[str, object]:
        quantity = self.model.head_as(ValueHead).quantity
        return {"unit": quantity.unit, "resolution": quantity.step}
