"""What comes before and after a kernel: the screening of inputs, and a folder for each head."""

from collections.abc import Callable

from ...trainer.heads.protocol import Head
from ...trainer.heads.threshold import ThresholdHead
from ...trainer.model.model import Model
from .protocol import HeadStage
from .threshold.head import ThresholdStage

_HEADS: dict[type[Head], Callable[[Model], HeadStage]] = {
    ThresholdHead: ThresholdStage,
}


def head_of(model: Model) -> HeadStage:
    return _HEADS[type(model.head)](model)
