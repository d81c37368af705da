"""The task of several classes. Its truth is a class's index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...heads.labels import Name, plain_names
from ...heads.largest import MAX_CLASSES, Classes, LargestHead
from ...heads.results import Results
from ...model.model import Model
from ...support.arrays import Bools, Floats, Ints
from ...tables import Table, category_key
from ...tables.cells import quoted
from ..binary.leaks import differ
from ..intervals import Estimate, p_of_zero_mean
from ..loss import Loss
from ..peers import Peers
from ..protocol import FEW_ROWS, Calibrated, Task
from ..reliability import calibration_bins
from ..request import TargetRequest
from ..target import TargetColumn, check_same_target
from .head_fitting import calibrate
from .intervals import ClassFigures, Intervals
from .leaks import BALANCED_ACCURACY, column_leaks, own_balanced_accuracy
from .loss import SoftmaxLoss
from .metrics import calls_of, confusion_of, metrics_of
from .target import check_new_data, classes_like, read_classes, training_classes

_NEAR_CHANCE = 0.15  # of the way from chance to a balanced accuracy of 1


@dataclass(frozen=True)
class MulticlassTask(Task):
    classes: Classes
    # The training table's rows of each class. A sample of a large table has more than its share of a rare one.
    sizes: tuple[int, ...] | None = None

    name: ClassVar[str] = "multiclass"
    metric_names: ClassVar[Mapping[str, str]] = {
        "balanced_accuracy": "balanced accuracy",
        "macro_f1": "macro F1",
        "accuracy": "accuracy",
        "no_result": "no result",
    }
    merit_name: ClassVar[str] = "balanced_accuracy"

    @classmethod
    def of_array(cls, y: NDArray[Any], target: str | None = None) -> tuple[Self, Ints]:
        """With its truth. The classes are sorted, as a scikit-learn classifier's `classes_` are."""
        names, truth, sizes = np.unique(y, return_inverse=True, return_counts=True)
        if not 2 <= len(names) <= MAX_CLASSES:
            found = "one class" if len(names) < 2 else f"{len(names):,} classes"
            raise InputError(f"y has {found}, and a classifier takes 2 to {MAX_CLASSES}.")
        classes = Classes(target=target, names=plain_names(names))
        return cls(classes, tuple(sizes.tolist())), truth.astype(np.int64)

    @classmethod
    def of_table(cls, table: Table, target: str, request: TargetRequest) -> Self:
        column = TargetColumn(table, target, request.missing)
        return cls._sized(training_classes(column), column)

    def again(self, table: Table, target: str, request: TargetRequest) -> Self:
        check_same_target(self.classes.target, table, target)
        column = TargetColumn(table, target, request.keeping(self.classes.missing).missing)
        return self._sized(classes_like(self.classes, column), column)

    @classmethod
    def _sized(cls, classes: Classes, column: TargetColumn) -> Self:
        return cls(classes, tuple(column.counts[category_key(name)] for name in classes.names))

    @property
    def _quoted(self) -> list[str]:
        return [quoted(str(name)) for name in self.classes.names]

    def _counts(self, truth: Ints) -> Ints:
        return np.bincount(truth, minlength=len(self.classes.names))

    def _weights(self, truth: Ints) -> Floats:
        """By class: for how many of the training table's rows each of these stands."""
        if self.sizes is None:
            return np.ones(len(self.classes.names))
        weights: Floats = np.array(self.sizes) / self._counts(truth).clip(min=1)
        return weights

    def read(self, table: Table, target: str) -> tuple[Bools, Ints]:
        truth = read_classes(self.classes, table, target)
        return truth >= 0, truth[truth >= 0]

    @property
    def why_unread(self) -> str:
        return "their label is blank"

    def read_all(
        self, table: Table, target: str, positive: Sequence[Name], negative: Sequence[Name]
    ) -> tuple[Bools, Ints]:
        if positive or negative:
            self.require_two_classes("--positive" if positive else "--negative")
        check_new_data(self.classes, TargetColumn(table, target, self.classes.missing))
        return self.read(table, target)

    def summary(self, truth: Ints) -> str:
        counts = zip(self._counts(truth), self._quoted, strict=True)
        return ", ".join(f"{count:,} of {name}" for count, name in counts)

    def strata(self, truth: Ints) -> Ints:
        return truth

    def can_fit(self, truth: Ints) -> bool:
        """A fold may lack a class that one subject has. It then misses those rows, as the figures should show."""
        return bool(np.count_nonzero(self._counts(truth)) > 1)

    def loss(self, truth: Ints) -> Loss:
        return SoftmaxLoss(truth, len(self.classes.names))

    def fit_head(
        self, scores: Floats, truth: Ints, threshold: float | None, min_recall: float | None
    ) -> LargestHead:
        answered = ~np.isnan(scores[:, 0])
        calibration = calibrate(scores[answered], truth[answered], self._weights(truth))
        return LargestHead(classes=self.classes, calibration=calibration)

    def metrics(self, truth: Ints, margins: Floats) -> dict[str, float]:
        return metrics_of(confusion_of(truth, margins))

    def merit(self, truths: Sequence[Ints], margins: Sequence[Floats]) -> float:
        return self.metrics(np.concatenate(truths), np.concatenate(margins))[self.merit_name]

    def metrics_of_folds(self, truths: Sequence[Ints], margins: Sequence[Floats]) -> dict[str, float]:
        """At the training table's own prevalence."""
        truth = np.concatenate(truths)
        return metrics_of(confusion_of(truth, np.concatenate(margins)) * self._weights(truth)[:, np.newaxis])

    def estimates(
        self, metrics: Mapping[str, float], truth: Ints, margins: Floats, subjects: Ints | None
    ) -> dict[str, Estimate]:
        return Intervals(truth, margins, subjects).overall(metrics)

    def baseline(self, truth: Ints) -> dict[str, float]:
        counts = self._counts(truth)
        confusion = np.zeros((len(counts), len(counts) + 1))
        confusion[:, counts.argmax()] = counts
        return metrics_of(confusion)

    @property
    def class_names(self) -> list[str]:
        return list(map(str, self.classes.names))

    def answers(self, margins: Floats) -> Floats:
        return np.where(np.isnan(margins[:, 0]), np.nan, calls_of(margins))

    def confusion(self, truth: Ints, margins: Floats) -> list[list[int]]:
        counts: list[list[int]] = confusion_of(truth, margins).tolist()
        return counts

    def calibration(self, model: Model, results: Results, truth: Ints) -> Calibrated:
        """The bins are of the probability of the label given. The Brier score sums over all classes."""
        known = ~np.isnan(model.probability(results))
        if not known.any():
            return [], None
        errors = model.probabilities(results) - np.eye(len(self.classes.names))[truth]
        is_right = calls_of(model.margins(results)) == truth
        brier = float(np.mean(np.sum(errors[known] ** 2, axis=1)))
        return calibration_bins(model.probability(results)[known], is_right[known]), brier

    def details(self, truth: Ints, margins: Floats, subjects: Ints | None) -> dict[Name, ClassFigures]:
        return dict(zip(self.classes.names, Intervals(truth, margins, subjects).by_class(), strict=True))

    def peers(self) -> Peers:
        from .peers import peers_of

        return peers_of(len(self.classes.names))

    def p_value(self, truth: Ints, first: Floats, second: Floats, subjects: Ints | None) -> float:
        """A paired t-test of each row's part in the difference in balanced accuracy."""
        surplus = (calls_of(first) == truth).astype(np.float64) - (calls_of(second) == truth)
        return p_of_zero_mean(surplus / self._counts(truth)[truth], subjects)

    def own_merit(self, values: Floats, categories: int, truth: Ints) -> float:
        return own_balanced_accuracy(values, categories, truth)

    def differ(self, first: Ints, second: Ints) -> bool:
        classes = len(self.classes.names)
        return any(differ(first == index, second == index, classes) for index in range(classes))

    def leaks(
        self, name: str, values: Floats, categories: int, merit: float, truth: Ints, tests: int
    ) -> list[str]:
        found = [f'"{name}": {leak}' for leak in column_leaks(values, categories, truth, self._quoted, tests)]
        return found + BALANCED_ACCURACY.alone(name, merit, len(values))

    def too_good(self, metrics: Mapping[str, float], own_merits: Mapping[str, float]) -> list[str]:
        return BALANCED_ACCURACY.together(metrics[self.merit_name], own_merits)

    def cautions(
        self, truth: Ints, metrics: Mapping[str, float], tested: Sequence[Ints], noun: str
    ) -> list[str]:
        cautions, counts = [], self._counts(truth)
        if counts.min() < FEW_ROWS:
            cautions.append(
                f"The smallest class, {self._quoted[counts.argmin()]}, has only {counts.min()} {noun}s, "
                "so the balanced accuracy and the macro F1 are very uncertain."
            )
        folds_with = np.count_nonzero([self._counts(fold) for fold in tested], axis=0)
        if lone := [name for name, folds in zip(self._quoted, folds_with, strict=True) if folds <= 1]:
            cautions.append(
                f"The {noun}s of {', '.join(lone)} lie in one fold, so cross-validation cannot both learn and test "
                "them. They may come from one subject, or one stretch of time."
            )
        merit, chance = metrics[self.merit_name], 1 / len(counts)
        if merit < chance + _NEAR_CHANCE * (1 - chance):
            cautions.append(
                f"Its cross-validated balanced accuracy of {merit:.2f} is close to chance ({chance:.2f}), or worse."
            )
        return cautions
