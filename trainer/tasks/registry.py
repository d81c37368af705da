"""Which task a table, or a saved model, has."""

from collections.abc import Sequence

from ..heads import AnyHead
from ..heads.labels import Name
from ..heads.threshold import ThresholdHead
from ..tables import Table
from .binary.target import TargetColumn, labels_like, training_labels
from .binary.task import BinaryTask
from .protocol import Task


def task_of_table(
    table: Table, target: str, positive: Sequence[Name], negative: Sequence[Name], like: AnyHead | None
) -> Task:
    """With `like`, results must go on meaning what they do in that earlier model."""
    column = TargetColumn(table, target)
    if like:
        assert isinstance(like, ThresholdHead)
        return BinaryTask(labels_like(like.labels, table, column, positive, negative))
    return BinaryTask(training_labels(column, positive, negative))


def task_of_head(head: AnyHead) -> Task:
    assert isinstance(head, ThresholdHead)
    return BinaryTask(head.labels)
