"""The parts of reports that depend on the task. A task is a file that has `TaskReport`, and a row here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from ....trainer.model.model import Model
from ....trainer.support.arrays import Values
from ....trainer.tasks.binary.task import BinaryTask
from ....trainer.tasks.multiclass.task import MulticlassTask
from ....trainer.tasks.protocol import Task, Truth
from ....trainer.tasks.regression.task import RegressionTask
from ..blocks import Block
from . import binary, multiclass, regression

if TYPE_CHECKING:  # these are slow to import
    from ....trainer.evaluation.comparing import Comparison, Contender
    from ....trainer.evaluation.evaluating import Evaluation


class TaskReport(Protocol):
    SUBGROUP_METRICS: Sequence[str]  # those shown for each subgroup
    WORST_FIRST: str  # what the subject with the largest `Task.shortfall` has
    FEATURES_METRICS: Mapping[str, str]  # those shown against the number of features, with their names
    SAME_ANSWER: str  # what to call the model that always gives it
    NO_RESULT_RULE: str  # how the metrics treat a row without a result
    BASELINES_NOTE: str  # how scikit-learn's models differ from ours in a comparison

    def column_names(self, task: Task) -> dict[str, str]:
        """The task's metrics, each with a name that is short enough to head a column."""

    def term_blocks(self, model: Model, values: Values, truth: Truth) -> list[Block]:
        """A plot of each input's term over its rows, and the key to them."""

    def count_blocks(self, task: Task, found: Evaluation) -> list[Block]:
        """What evaluate says under its metrics."""

    def curve_blocks(self, model: Model, found: Evaluation) -> list[Block]:
        """What it plots of all rows."""

    def closing_blocks(self, found: Evaluation) -> list[Block]:
        """What it shows after the subgroups."""

    def evaluation_fields(self, found: Evaluation) -> dict[str, Any]:
        """What the task adds to evaluate's JSON."""

    def comparison_blocks(self, found: Comparison) -> list[Block]:
        """What compare shows under its metrics."""

    def comparison_fields(self, found: Comparison) -> dict[str, Any]:
        """What the task adds to compare's JSON."""

    def contender_fields(self, contender: Contender) -> dict[str, Any]:
        """And to each model's entry there."""


_TASK_REPORTS: dict[type[Task], TaskReport] = {
    BinaryTask: binary,
    MulticlassTask: multiclass,
    RegressionTask: regression,
}


def task_report(task: Task) -> TaskReport:
    return _TASK_REPORTS[type(task)]
