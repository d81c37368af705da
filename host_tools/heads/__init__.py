"""What checks and reports do differently for each head. A head is a file that has `HostHead`, and a row here."""

from collections.abc import Mapping
from typing import Protocol

from ...trainer.heads.threshold import ThresholdHead
from ...trainer.model.model import Model
from ..link.device import Device
from . import threshold


class HostHead(Protocol):
    def hello_faults(self, device: Device) -> list[str]:
        """A sentence for each of the head's parameters that the device's hello gives wrongly."""

    def function_faults(self, device: Device) -> list[str]:
        """A sentence for each of the head's own C functions that answers wrongly."""

    def label_text(self, label: int) -> str:
        """A label as the header calls it. A faulty device may send any byte."""

    def label_name(self, model: Model, label: int) -> object:
        """A label as the user's table calls it, or else as the header does."""

    def metrics_text(self, metrics: Mapping[str, float]) -> str:
        """The few metrics that say most, on one line."""

    def parameters(self, model: Model) -> dict[str, object]:
        """What `train --json` gives of the head."""


_HOST_HEADS: dict[type, HostHead] = {ThresholdHead: threshold}


def host_head(model: Model) -> HostHead:
    return _HOST_HEADS[type(model.head)]
