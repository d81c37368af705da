"""Which task a table, or a saved model, has."""

import pandas as pd

from ..errors import InputError
from ..heads import AnyHead
from ..heads.largest import MAX_CLASSES, LargestHead
from ..heads.threshold import ThresholdHead
from ..support.options import check_choice
from ..support.privacy import is_code
from ..tables import Table
from ..tables.cells import is_number
from .binary.task import BinaryTask
from .multiclass.task import MulticlassTask
from .protocol import Task, only_for_two_classes
from .regression.target import read_values
from .regression.task import RegressionTask
from .request import TargetRequest
from .target import TargetColumn

TASKS: dict[str, type[Task]] = {task.name: task for task in (BinaryTask, MulticlassTask, RegressionTask)}
_MOST_CODES = 20  # different whole numbers, which may still stand for classes


def task_of_table(table: Table, target: str, request: TargetRequest, like: AnyHead | None) -> Task:
    """With `like`, results must go on meaning what they do in that earlier model."""
    if request.task is not None:
        check_choice("--task", request.task, TASKS)
    old = task_of_head(like) if like else None
    if old and request.task not in (None, old.name):
        raise InputError(f"The old model's task is {old.name}, not {request.task}. Train without --like.")
    name = old.name if old else request.task or _default_task(table, target, request)
    if (request.positive or request.negative) and not TASKS[name].has_two_classes:
        raise only_for_two_classes("--positive" if request.positive else "--negative", name)
    return old.again(table, target, request) if old else TASKS[name].of_table(table, target, request)


def task_of_head(head: AnyHead) -> Task:
    if isinstance(head, ThresholdHead):
        return BinaryTask(head.labels)
    if isinstance(head, LargestHead):
        return MulticlassTask(head.classes)
    return RegressionTask(head.quantity)


def _default_task(table: Table, target: str, request: TargetRequest) -> str:
    if request.positive or request.negative:
        return BinaryTask.name
    is_numeric = request.kind != "category" and table.kind(target) == "number"
    # Naming a million different numbers as labels would take seconds.
    if is_numeric and len(pd.unique(table.row_hashes([target]))) > MAX_CLASSES**2:
        return RegressionTask.name
    column = TargetColumn(table, target, request.missing)
    if len(column.counts) == 1 and is_numeric and not all(map(is_code, column.counts)):
        return RegressionTask.name
    if len(column.counts) <= 2:
        return BinaryTask.name
    if request.kind == "number" or (is_numeric and len(column.counts) > _MOST_CODES):
        return RegressionTask.name
    # Among numbers, a text that many rows have is a label, as stage 3a is. A rare one is a slip.
    if not is_numeric or not all(map(is_number, column.counts.keys() - column.rare)):
        return MulticlassTask.name
    if (read_values(table, target, request.missing) % 1 > 0).any():
        return RegressionTask.name
    raise column.refusal(
        "These could be classes or amounts. Give --task multiclass to tell them all apart, "
        "--task regression to estimate the number, or --positive with the labels of one side of two."
    )
