"""What comes before and after a kernel: the front end, screening, a folder for each head, and the alarm."""

from ...trainer.heads import LargestHead, ThresholdHead, ValueHead
from ...trainer.heads.protocol import Head
from ...trainer.model.model import Model
from .largest.head import LargestStage
from .protocol import HeadStage
from .threshold.head import ThresholdStage
from .value.head import ValueStage

_HEADS: dict[type[Head], type[HeadStage]] = {
    ThresholdHead: ThresholdStage,
    LargestHead: LargestStage,
    ValueHead: ValueStage,
}


def head_of(model: Model) -> HeadStage:
    return _HEADS[type(model.head)](model)
