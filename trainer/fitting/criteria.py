"""What settings are compared by. It is a mean over rows, so the noise of a difference can be told too.

A criterion works in two steps. `marks` keeps one number of each tested row, however many scores it has.
`credits` turns the marks of all folds into each row's share of the criterion. More is better, and 1 is perfect.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..support.arrays import Bools, Floats, Ints
from ..tasks.binary.metrics import has_both_classes, placements
from ..tasks.protocol import Truth


@dataclass(frozen=True)
class Criterion:
    marks: Callable[[Truth, Floats], Floats]  # its scores are NaN for no result
    credits: Callable[[Sequence[Truth], Sequence[Floats]], Floats]


def _own_scores(truth: Truth, scores: Floats) -> Floats:
    return scores


def _shares_of_auc(positive: Bools, scores: Floats) -> Floats:
    """Their mean is the AUC, and its variance is DeLong's."""
    placed = placements(positive, scores)
    auc, class_sizes = placed[positive].mean(), np.where(positive, positive.sum(), (~positive).sum())
    credits: Floats = auc + (placed - auc) * len(scores) / class_sizes
    return credits


def _auc_credits(truths: Sequence[Bools], scores: Sequence[Floats]) -> Floats:
    """Within each fold, since the folds' scores need not be comparable. Pooled, if a fold lacks a class."""
    if all(map(has_both_classes, truths)):
        return np.concatenate(list(map(_shares_of_auc, truths, scores)))
    return _shares_of_auc(np.concatenate(truths), np.concatenate(scores))


def _soft_hits(truth: Ints, logits: Floats) -> Floats:
    """1 less half the Brier score. Like a hit it runs from 0 to 1, but it does not jump at the border."""
    chances = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    chances[np.arange(len(truth)), truth] -= 1
    hits: Floats = np.nan_to_num(1 - (chances**2).sum(axis=1) / 2)
    return hits


def _balanced_credits(truths: Sequence[Ints], hits: Sequence[Floats]) -> Floats:
    """Every class weighs the same."""
    truth, pooled = np.concatenate(truths), np.concatenate(hits)
    counts = np.bincount(truth)
    present = counts > 0
    means = np.bincount(truth, pooled) / counts.clip(min=1)
    weights = len(truth) / present.sum() / counts[truth]
    credits: Floats = means[present].mean() + weights * (pooled - means[truth])
    return credits


def _r2_credits(truths: Sequence[Floats], values: Sequence[Floats]) -> Floats:
    """A row without a result gets no credit."""
    truth, estimates = np.concatenate(truths), np.concatenate(values)
    variance = float(truth.var()) or 1.0
    credits: Floats = np.nan_to_num(1 - (truth - estimates) ** 2 / variance)
    return credits


CRITERIA = {
    "binary": Criterion(_own_scores, _auc_credits),
    "multiclass": Criterion(_soft_hits, _balanced_credits),
    "regression": Criterion(_own_scores, _r2_credits),
}
