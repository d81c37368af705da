"""The head of a regression: the score behind the value, and the value in its own unit."""

from collections.abc import Mapping
from decimal import Decimal
from typing import ClassVar

import numpy as np

from ...trainer.heads.results import Results
from ...trainer.heads.value import ESTIMATED, ValueHead
from ...trainer.support.arrays import Floats, Ints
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

    def shifts(self, before: Results, after: Results) -> Floats:
        return self.model.head.least_move(before, after)

    def changes_text(self, changes: str, mean_shift: float | None, max_shift: float | None) -> str:
        text = f"The disturbances took away or noticeably moved the value of {changes}."
        if mean_shift is None:
            return text
        unit = self.model.head_as(ValueHead).quantity.unit_suffix
        return (
            f"{text} Values moved by {mean_shift:.3g}{unit} on average, and by {max_shift:.3g}{unit} at most."
        )

    def parameters(self) -> dict[str, object]:
        quantity = self.model.head_as(ValueHead).quantity
        return {"unit": quantity.unit, "resolution": quantity.step}
