"""The one definition of each metric. It needs numpy alone, because verifying must not import scikit-learn.

A model's answers are margins: its scores less its threshold, so positive above zero, and NaN for no result.
No figure gains from not answering. A row without a result counts as a wrong answer, and in the AUC as a tie.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...support.arrays import Bools, Floats


def split_counts(values: NDArray[Any], positive: Bools) -> tuple[NDArray[Any], Floats, Floats]:
    """The distinct values in order, and for each the negatives and the positives at or below it."""
    ordered = np.sort(values)
    last = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
    distinct = ordered[last]
    # Two plain sorts are several times faster than one that carries the labels along.
    positives = np.searchsorted(np.sort(values[positive]), distinct, side="right").astype(np.float64)
    return distinct, last + 1 - positives, positives


def roc(truth: Bools, margins: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates as the threshold rises. With every row answered, from (1, 1) to (0, 0)."""
    answered = ~np.isnan(margins)
    if not answered.any():
        return np.ones(1), np.zeros(1)
    _, negatives, positives = split_counts(margins[answered], truth[answered])
    cleared, found = np.append(0, negatives), positives[-1] - np.append(0, positives)
    return 1 - cleared / np.count_nonzero(~truth), found / np.count_nonzero(truth)


def encode_categories(values: Floats, categories: int, positive: Bools) -> Floats:
    """How far each category leans to the positives (Eq. 5 of Lolaev et al. 2023), and last 0.5 for an unknown one."""
    positions = values.astype(np.int64)
    of_positives, of_negatives = (
        np.bincount(positions[side], minlength=categories + 1) / side.sum() for side in (positive, ~positive)
    )
    total = of_positives + of_negatives
    encoded: Floats = np.divide(of_positives, total, out=np.full(len(total), 0.5), where=total > 0)
    encoded[-1] = 0.5
    return encoded


def has_both_classes(truth: Bools) -> bool:
    return bool(truth.any() and not truth.all())


def auc(truth: Bools, margins: NDArray[Any]) -> float:
    """The share of positive-negative pairs that are in the right order. A tie counts half."""
    answered = ~np.isnan(margins)
    negatives, positives = np.sort(margins[answered & ~truth]), np.sort(margins[answered & truth])
    pairs = len(negatives) * len(positives)
    if not pairs:
        return 0.5
    below = negatives.searchsorted(positives).sum() + negatives.searchsorted(positives, "right").sum()
    area = float(below / (2 * pairs))
    answered_share = pairs / (np.count_nonzero(truth) * np.count_nonzero(~truth))
    # Ties would lift a model that is worse than chance.
    return min(area, area * answered_share + 0.5 * (1 - answered_share))


def placements(truth: Bools, margins: Floats) -> Floats:
    """Per row, the share of its pairs with the other class that are in the right order. A tie counts half."""
    shares, answered = np.full(len(truth), 0.5), ~np.isnan(margins)
    for side, signed in (truth, margins), (~truth, -margins):
        others, own = np.sort(signed[answered & ~side]), signed[answered & side]
        beaten = (others.searchsorted(own) + others.searchsorted(own, "right")) / 2
        ties = np.count_nonzero(~answered & ~side)
        shares[answered & side] = (beaten + ties / 2) / np.count_nonzero(~side)
    return shares


@dataclass(frozen=True)
class Confusion:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    positives_without_result: int
    negatives_without_result: int

    @classmethod
    def of(cls, truth: Bools, margins: Floats) -> Self:
        return cls(*(int(np.count_nonzero(cell)) for cell in confusion_cells(truth, margins)))


def is_right(truth: Bools, margins: Floats) -> Bools:
    return np.where(truth, margins > 0, margins <= 0)


def confusion_cells(truth: Bools, margins: Floats) -> list[Bools]:
    """The rows behind each count of a `Confusion`."""
    positive, negative, lacking = margins > 0, margins <= 0, np.isnan(margins)
    return [
        truth & positive,
        ~truth & positive,
        truth & negative,
        ~truth & negative,
        truth & lacking,
        ~truth & lacking,
    ]


def fractions(counts: Sequence[Any]) -> dict[str, tuple[Any, Any]]:
    """Each metric's numerator and denominator, from the counts of a `Confusion` or from arrays of them."""
    found, false_positives, false_negatives, cleared, lacking_positives, lacking_negatives = counts
    missed = false_negatives + lacking_positives
    not_cleared = false_positives + lacking_negatives
    rows = found + missed + cleared + not_cleared
    return {
        "accuracy": (found + cleared, rows),
        "precision": (found, found + not_cleared),
        "recall": (found, found + missed),
        "specificity": (cleared, cleared + not_cleared),
        "f1": (2 * found, 2 * found + missed + not_cleared),
        "no_result": (lacking_positives + lacking_negatives, rows),
    }


def metrics_of(truth: Bools, margins: Floats) -> dict[str, float]:
    """The metrics that the rows at hand define. Precision is 0 when nothing is called positive."""
    metrics = {}
    for name, (hits, rows) in fractions(astuple(Confusion.of(truth, margins))).items():
        if rows or name == "precision":
            metrics[name] = hits / max(rows, 1)
    if has_both_classes(truth):
        metrics["auc"] = auc(truth, margins)
    return metrics


def fold_auc(truths: Sequence[Bools], margins: Sequence[Floats]) -> float:
    """The mean over folds, whose scores need not be comparable. Pooled, if a fold lacks a class."""
    if all(map(has_both_classes, truths)):
        return float(np.mean(list(map(auc, truths, margins))))
    return auc(np.concatenate(truths), np.concatenate(margins))
