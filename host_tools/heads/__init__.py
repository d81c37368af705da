"""What checks and reports do differently for each head. A head is a file with a `HostHead`, and a row here."""

from ...trainer.heads import LargestHead, ThresholdHead, ValueHead
from ...trainer.model.model import Model
from .largest import LargestHost
from .protocol import HostHead
from .threshold import ThresholdHost
from .value import ValueHost

_HOST_HEADS: dict[type, type[HostHead]] = {
    ThresholdHead: ThresholdHost,
    LargestHead: LargestHost,
    ValueHead: ValueHost,
}


def host_head(model: Model) -> HostHead:
    return _HOST_HEADS[type(model.head)](model)
