"""The task of two classes. Its truth is whether a row is positive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ...heads.labels import Labels, Name
from ...heads.results import Label, Results
from ...heads.threshold import ThresholdHead
from ...model.model import Model
from ...support.arrays import Bools, Floats, Ints
from ...tables import Table
from ..intervals import Estimate
from ..loss import Loss
from ..peers import Peers
from ..protocol import FEW_ROWS, Calibrated, Task
from ..reliability import calibration_bins
from ..request import TargetRequest
from ..target import TargetColumn
from .head_fitting import balanced_threshold, calibrate, recall_threshold
from .intervals import estimates
from .leaks import AUC, column_leaks, differ, own_auc
from .loss import LogLoss
from .mcnemar import mcnemar
from .metrics import Confusion, fold_auc, has_both_classes, is_right, metrics_of
from .target import labels_like, new_data_labels, read_labels, training_labels

_NEAR_CHANCE = 0.6  # AUC


@dataclass(frozen=True)
class BinaryTask(Task):
    labels: Labels

    name: ClassVar[str] = "binary"
    metric_names: ClassVar[Mapping[str, str]] = {
        "accuracy": "accuracy",
        "precision": "precision",
        "recall": "recall (sensitivity)",
        "specificity": "specificity",
        "f1": "F1",
        "auc": "AUC",
        "no_result": "no result",
    }
    merit_name: ClassVar[str] = "auc"
    has_two_classes: ClassVar[bool] = True

    @classmethod
    def of_table(cls, table: Table, target: str, request: TargetRequest) -> Self:
        column = TargetColumn(table, target, request.missing)
        return cls(training_labels(column, request.positive, request.negative))

    def again(self, table: Table, target: str, request: TargetRequest) -> Self:
        column = TargetColumn(table, target, request.keeping(self.labels.missing).missing)
        return type(self)(labels_like(self.labels, table, column, request.positive, request.negative))

    def read(self, table: Table, target: str) -> tuple[Bools, Bools]:
        labels = read_labels(self.labels, table, target)
        labelled = labels != Label.NO_RESULT
        return labelled, labels[labelled] == Label.POSITIVE

    @property
    def why_unread(self) -> str:
        return "their label is blank, or on neither side"

    def read_all(
        self, table: Table, target: str, positive: Sequence[Name], negative: Sequence[Name]
    ) -> tuple[Bools, Bools]:
        request = TargetRequest(positive=positive, negative=negative).keeping(self.labels.missing)
        column = TargetColumn(table, target, request.missing)
        return BinaryTask(new_data_labels(self.labels, table, column, positive, negative)).read(table, target)

    def summary(self, truth: Bools) -> str:
        positives = [f'"{name}"' for name in self.labels.positives]
        negatives = [f'"{name}"' for name in self.labels.negatives]
        if self.labels.rare_are_negative:
            negatives.append("a label too rare to be named")
        positive, negative = " or ".join(positives), " or ".join(negatives)
        return f"{truth.sum():,} positive ({positive}), {(~truth).sum():,} negative ({negative})"

    def strata(self, truth: Bools) -> Ints:
        return truth.astype(np.int64)

    def can_fit(self, truth: Bools) -> bool:
        return has_both_classes(truth)

    def loss(self, truth: Bools) -> Loss:
        return LogLoss()

    def fit_head(
        self, scores: Floats, truth: Bools, threshold: float | None, min_recall: float | None
    ) -> ThresholdHead:
        answered = ~np.isnan(scores)
        if min_recall is not None:
            threshold = recall_threshold(scores, truth, min_recall)
        elif threshold is None:
            threshold = balanced_threshold(scores[answered], truth[answered])
        calibration = calibrate(scores[answered], truth[answered])
        return ThresholdHead(labels=self.labels, threshold=threshold, calibration=calibration)

    def metrics(self, truth: Bools, margins: Floats) -> dict[str, float]:
        return metrics_of(truth, margins)

    def merit(self, truths: Sequence[Bools], margins: Sequence[Floats]) -> float:
        return fold_auc(truths, margins)

    def estimates(
        self, metrics: Mapping[str, float], truth: Bools, margins: Floats, subjects: Ints | None
    ) -> dict[str, Estimate]:
        return estimates(metrics, truth, margins, subjects)

    def baseline(self, truth: Bools) -> dict[str, float]:
        return metrics_of(truth, np.full(len(truth), 1.0 if truth.mean() > 0.5 else -1.0))

    @property
    def class_names(self) -> list[str]:
        return list(map(str, self.labels.names))

    def answers(self, margins: Floats) -> Floats:
        return np.where(np.isnan(margins), np.nan, margins > 0)

    def confusion(self, truth: Bools, margins: Floats) -> Confusion:
        return Confusion.of(truth, margins)

    def calibration(self, model: Model, results: Results, truth: Bools) -> Calibrated:
        chance = model.probability(results)
        known = ~np.isnan(chance)
        brier = float(np.mean((chance - truth)[known] ** 2)) if known.any() else None
        return calibration_bins(chance[known], truth[known]), brier

    def peers(self) -> Peers:
        from .peers import PEERS

        return PEERS

    def p_value(self, truth: Bools, first: Floats, second: Floats, subjects: Ints | None) -> float:
        return mcnemar(is_right(truth, first), is_right(truth, second), subjects)

    def own_merit(self, values: Floats, categories: int, truth: Bools) -> float:
        return own_auc(values, categories, truth)

    def differ(self, first: Bools, second: Bools) -> bool:
        return differ(first, second)

    def leaks(
        self, name: str, values: Floats, categories: int, merit: float, truth: Bools, tests: int
    ) -> list[str]:
        return column_leaks(name, values, categories, merit, truth, tests)

    def too_good(self, metrics: Mapping[str, float], own_merits: Mapping[str, float]) -> list[str]:
        return AUC.together(metrics["auc"], own_merits)

    def cautions(
        self, truth: Bools, metrics: Mapping[str, float], tested: Sequence[Bools], noun: str
    ) -> list[str]:
        cautions = []
        if (fewest := min(truth.sum(), (~truth).sum())) < FEW_ROWS:
            cautions.append(
                f"The smaller class has only {fewest} {noun}s, so every figure here is very uncertain."
            )
        if not all(map(has_both_classes, tested)):
            cautions.append(
                "Some folds hold one class only, so the AUC is pooled over all folds, and is less reliable."
            )
        if metrics["auc"] < _NEAR_CHANCE:
            cautions.append(f"Its cross-validated AUC of {metrics['auc']:.2f} is close to chance, or worse.")
        return cautions
