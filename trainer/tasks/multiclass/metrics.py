"""The one definition of each metric of several classes.

A model's answers are its scores, a column per class, with NaN for no result. No figure gains from not
answering: such a row is a miss for its own class, and a false call for every other, as with two classes.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.arrays import Floats, Ints


def calls_of(margins: Floats) -> Ints:
    """Each row's class. No result counts as one past the last."""
    calls: Ints = np.where(np.isnan(margins[:, 0]), margins.shape[1], margins.argmax(axis=1))
    return calls


def confusion_of(truth: Ints, margins: Floats) -> Ints:
    """A row per true class, and a column per call, with no result last."""
    classes = margins.shape[1]
    cells = np.bincount(truth * (classes + 1) + calls_of(margins), minlength=classes * (classes + 1))
    return cells.reshape(classes, classes + 1)


def class_fractions(confusion: NDArray[Any]) -> Mapping[str, tuple[NDArray[Any], NDArray[Any]]]:
    """Each figure's numerators and denominators, by class."""
    found, rows, lacking = confusion.diagonal(), confusion.sum(axis=1), confusion[:, -1]
    called = confusion[:, :-1].sum(axis=0) + lacking.sum() - lacking
    others = rows.sum() - rows
    return {
        "recall": (found, rows),
        "specificity": (others - (called - found), others),
        "precision": (found, called),
        "f1": (2 * found, rows + called),
    }


def classes_in_f1(confusion: NDArray[Any]) -> Ints:
    """As in scikit-learn, those that occur or are called."""
    return np.flatnonzero(confusion.sum(axis=1) + confusion[:, :-1].sum(axis=0))


def metrics_of(confusion: NDArray[Any]) -> dict[str, float]:
    """Balanced accuracy is the mean recall of the classes that occur."""
    fractions, in_f1 = class_fractions(confusion), classes_in_f1(confusion)
    (found, rows), (twice_found, either) = fractions["recall"], fractions["f1"]
    return {
        "balanced_accuracy": float(np.mean(found[rows > 0] / rows[rows > 0])),
        "macro_f1": float(np.mean(twice_found[in_f1] / either[in_f1])),
        "accuracy": float(found.sum() / rows.sum()),
        "no_result": float(confusion[:, -1].sum() / rows.sum()),
    }
