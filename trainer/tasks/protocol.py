"""What every task offers. Code outside this folder asks these, and never which task it has.

A task says how the target column is read, what fitting minimises, how folds are stratified, and how answers
are scored. Its `truth` has an entry per row. Its `margins` are what the model's head makes of the scores,
with NaN for no result.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..heads.labels import Name
from ..heads.protocol import Head
from ..heads.results import Results
from ..model.model import Model
from ..support.arrays import Bools, Floats, Ints
from ..tables import Table
from .intervals import Estimate
from .loss import Loss
from .peers import Peers
from .reliability import CalibrationBin
from .request import TargetRequest

Truth = NDArray[Any]
Calibrated = tuple[list[CalibrationBin], float | None]  # with the Brier score
FEW_ROWS = 20  # of a class: figures that rest on fewer get a caution


def only_for_two_classes(what: str, task: str) -> InputError:
    return InputError(f"{what} is for two classes, and this task is {task}.")


class Task(ABC):
    name: ClassVar[str]  # as --task spells it
    metric_names: ClassVar[Mapping[str, str]]  # in the order of a report
    merit_name: ClassVar[str]  # the metric by which settings are chosen; higher is better
    has_two_classes: ClassVar[bool] = False  # a positive and a negative one, with a threshold between them
    has_classes: ClassVar[bool] = True

    def require_two_classes(self, what: str) -> None:
        """Refuse an option, a method or a command that needs them."""
        if not self.has_two_classes:
            raise only_for_two_classes(what, self.name)

    # The target

    @classmethod
    @abstractmethod
    def of_table(cls, table: Table, target: str, request: TargetRequest) -> Self:
        """For training. A target that it cannot learn is refused."""

    @abstractmethod
    def again(self, table: Table, target: str, request: TargetRequest) -> Self:
        """The same for a model whose results must go on meaning what this task's do."""

    @abstractmethod
    def read(self, table: Table, target: str) -> tuple[Bools, Truth]:
        """Which rows have a usable target, and the truth of those rows."""

    @property
    @abstractmethod
    def why_unread(self) -> str:
        """What the other rows lack, to end the sentence "Rows left out because"."""

    def for_new_data(self, table: Table, target: str) -> tuple[Self, list[str]]:
        """The task that also knows which of this table's targets stand for a gap, and warnings about them."""
        return self, []

    @abstractmethod
    def read_all(
        self, table: Table, target: str, positive: Sequence[Name], negative: Sequence[Name]
    ) -> tuple[Bools, Truth]:
        """The same for new data, which may spell its labels otherwise. What it cannot place is refused."""

    @abstractmethod
    def summary(self, truth: Truth) -> str:
        """What these rows hold, in words."""

    @abstractmethod
    def strata(self, truth: Truth) -> Ints:
        """Per row, from 0: the kinds of row of which each fold or sample should have its share."""

    @abstractmethod
    def can_fit(self, truth: Truth) -> bool:
        """Whether these rows are varied enough to fit a model to, or to score one on."""

    # Fitting

    @abstractmethod
    def loss(self, truth: Truth) -> Loss:
        """What a method minimises on these rows."""

    @abstractmethod
    def fit_head(
        self, scores: Floats, truth: Truth, threshold: float | None, min_recall: float | None
    ) -> Head:
        """Given out-of-fold scores, with NaN for no result, and the method's own `threshold` if it has one."""

    # Metrics

    @abstractmethod
    def metrics(self, truth: Truth, margins: Floats) -> dict[str, float]:
        """Those that these rows define."""

    @abstractmethod
    def merit(self, truths: Sequence[Truth], margins: Sequence[Floats]) -> float:
        """Over several folds."""

    def metrics_of_folds(self, truths: Sequence[Truth], margins: Sequence[Floats]) -> dict[str, float]:
        pooled = self.metrics(np.concatenate(truths), np.concatenate(margins))
        return pooled | {self.merit_name: self.merit(truths, margins)}

    @abstractmethod
    def estimates(
        self, metrics: Mapping[str, float], truth: Truth, margins: Floats, subjects: Ints | None
    ) -> dict[str, Estimate]:
        """95% intervals around the `metrics` of these rows."""

    @abstractmethod
    def baseline(self, truth: Truth) -> dict[str, float]:
        """The metrics of always giving the same answer."""

    def decimals(self, metric: str) -> int:
        """How many a report shows."""
        return 3

    # What evaluate and compare add to the metrics

    @property
    def class_names(self) -> list[str]:
        """In the order of their truths, from 0."""
        return []

    @abstractmethod
    def answers(self, margins: Floats) -> Floats:
        """What the model takes each row's truth to be, or NaN."""

    def errors(self, truth: Truth, margins: Floats) -> Floats:
        """Per row. With classes, 1 for a wrong answer or for none."""
        errors: Floats = (self.answers(margins) != truth).astype(np.float64)
        return errors

    def shortfall(self, truth: Truth, margins: Floats) -> float:
        """Of any rows, such as one subject's. With classes, 1 less the balanced accuracy of those that they have."""
        errors = self.errors(truth, margins)
        return float(np.mean([errors[truth == each].mean() for each in np.unique(truth)]))

    def confusion(self, truth: Truth, margins: Floats) -> Any:
        """The rows counted by their class and their answer, or None without classes."""
        return None

    def calibration(self, model: Model, results: Results, truth: Truth) -> Calibrated:
        """Of the rows that get a probability."""
        return [], None

    def details(self, truth: Truth, margins: Floats, subjects: Ints | None) -> Any:
        """What else the task's own report shows of a model."""
        return None

    @abstractmethod
    def peers(self) -> Peers:
        """This imports scikit-learn, which is slow."""

    @abstractmethod
    def p_value(self, truth: Truth, first: Floats, second: Floats, subjects: Ints | None) -> float:
        """For two models being as good as each other, given their margins on the same rows."""

    # Warnings

    @abstractmethod
    def own_merit(self, values: Floats, categories: int, truth: Truth) -> float:
        """How well one column predicts the target by itself. It has no gaps, and 0 `categories` if numeric."""

    @abstractmethod
    def differ(self, first: Truth, second: Truth) -> bool:
        """Whether two sets of rows differ in their target by more than chance, and enough to matter."""

    @abstractmethod
    def leaks(
        self, name: str, values: Floats, categories: int, merit: float, truth: Truth, tests: int
    ) -> list[str]:
        """Signs that a column, with its gaps and its own `merit`, gives the target away. It is one of `tests`."""

    @abstractmethod
    def too_good(self, metrics: Mapping[str, float], own_merits: Mapping[str, float]) -> list[str]:
        """Signs that the inputs of a model do so together."""

    @abstractmethod
    def cautions(
        self, truth: Truth, metrics: Mapping[str, float], tested: Sequence[Truth], noun: str
    ) -> list[str]:
        """Why cross-validated `metrics` are poor or uncertain, given the truth of each `tested` fold.

        `noun` is "row" or "window".
        """
