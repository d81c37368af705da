"""Classification metrics. They need numpy alone, because verifying must not import scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .frozen import Bools, Floats


def split_counts(values: NDArray[Any], positive: Bools) -> tuple[NDArray[Any], Floats, Floats]:
    """The distinct values in order, and for each the negatives and the positives at or below it."""
    ordered = np.sort(values)
    last = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
    distinct = ordered[last]
    # Two plain sorts are several times faster than one that carries the labels along.
    positives = np.searchsorted(np.sort(values[positive]), distinct, side="right").astype(np.float64)
    return distinct, last + 1 - positives, positives


def roc(truth: Bools, score: NDArray[Any]) -> tuple[Floats, Floats]:
    """False and true positive rates, from (1, 1) down to (0, 0)."""
    _, negatives, positives = split_counts(score, truth)
    return np.append(1, 1 - negatives / negatives[-1]), np.append(1, 1 - positives / positives[-1])


def auc(truth: Bools, score: NDArray[Any]) -> float:
    """The share of positive-negative pairs that are in the right order. A tie counts half."""
    negatives, positives = np.sort(score[~truth]), np.sort(score[truth])
    below = negatives.searchsorted(positives).sum() + negatives.searchsorted(positives, "right").sum()
    return float(below / (2 * len(negatives) * len(positives)))


@dataclass(frozen=True)
class Confusion:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @classmethod
    def of(cls, truth: Bools, positive: Bools) -> Self:
        cells = truth & positive, ~truth & positive, truth & ~positive, ~truth & ~positive
        return cls(*(int(np.count_nonzero(cell)) for cell in cells))

    @property
    def fractions(self) -> dict[str, tuple[int, int]]:
        """Each metric's numerator and denominator."""
        tp, fp, fn, tn = self.true_positives, self.false_positives, self.false_negatives, self.true_negatives
        return {
            "accuracy": (tp + tn, tp + fp + fn + tn),
            "precision": (tp, tp + fp),
            "recall": (tp, tp + fn),
            "specificity": (tn, tn + fp),
            "f1": (2 * tp, 2 * tp + fp + fn),
        }


def measure(truth: Bools, score: NDArray[Any], positive: Bools) -> dict[str, float]:
    """The metrics that the rows at hand define. Precision is 0 when nothing is called positive."""
    fractions = Confusion.of(truth, positive).fractions
    metrics = {name: hits / max(n, 1) for name, (hits, n) in fractions.items() if n or name == "precision"}
    return metrics | ({"auc": auc(truth, score)} if 0 < truth.sum() < len(truth) else {})


def fold_auc(truths: Sequence[Bools], scores: Sequence[Floats]) -> float:
    """The mean over folds, whose scores need not be comparable. Pooled, if a fold lacks a class."""
    if all(0 < truth.sum() < len(truth) for truth in truths):
        return float(np.mean([auc(truth, score) for truth, score in zip(truths, scores, strict=True)]))
    return auc(np.concatenate(truths), np.concatenate(scores))


def measure_folds(truths: Sequence[Bools], margins: Sequence[Floats]) -> dict[str, float]:
    """The metrics of all folds together. A margin above zero is positive."""
    truth, margin = np.concatenate(truths), np.concatenate(margins)
    return measure(truth, margin, margin > 0) | {"auc": fold_auc(truths, margins)}
