"""Which report a training gets."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ...trainer.data.dataset import Dataset
from .blocks import Block
from .signal_train_report import signal_training_blocks, signal_training_object
from .train_report import training_blocks, training_object

if TYPE_CHECKING:  # these are slow to import
    from ...trainer.fitting.nested import Training
    from ...trainer.fitting.training import TableTraining
    from ...trainer.learning.training import SignalTraining
    from ...trainer.recordings.study import Study
    from ..checks.cost import Cost


def training_report(
    training: Training, data: Dataset | Study, cost: Cost | None
) -> tuple[dict[str, object], list[Block]]:
    """As JSON, and for a reader. There is a `cost` only with a budget or a board."""
    if isinstance(data, Dataset):
        of_table = cast("TableTraining", training)
        return training_object(of_table, data, cost), training_blocks(of_table, data, cost)
    of_signals = cast("SignalTraining", training)
    return signal_training_object(of_signals, data, cost), signal_training_blocks(of_signals, data, cost)
