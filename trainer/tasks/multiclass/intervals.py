"""95% confidence intervals of the metrics of several classes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...support.arrays import Floats, Ints
from ..binary.intervals import f1_interval
from ..intervals import Estimate, Resampling, over_subjects, wilson
from .metrics import calls_of, class_fractions, classes_in_f1, confusion_of


@dataclass(frozen=True)
class ClassFigures:
    """One class against the rest."""

    rows: int
    metrics: dict[str, Estimate]  # those of recall, specificity, precision and f1 that the rows define


class Intervals:
    """Around the figures of these rows. A row whose subject is -1 is a subject of its own."""

    def __init__(self, truth: Ints, margins: Floats, subjects: Ints | None) -> None:
        self._truth, self._calls, self._has_subjects = truth, calls_of(margins), subjects is not None
        self._lacking = self._calls == margins.shape[1]
        self._confusion = confusion_of(truth, margins)
        self._draws = Resampling(np.full(len(truth), -1) if subjects is None else subjects)
        self._resampled = [self._resample(index) for index in range(margins.shape[1])]

    def _resample(self, index: int) -> dict[str, tuple[Floats, int]]:
        """A class's figures in each draw, and how many subjects they rest on."""
        is_own, is_called, draws = self._truth == index, self._calls == index, self._draws
        found, rows = draws.per_subject(is_own & is_called), draws.per_subject(is_own)
        called = draws.per_subject(is_called | (self._lacking & ~is_own))
        others = draws.per_subject(~is_own)
        return {
            "recall": draws.ratio(found, rows),
            "specificity": draws.ratio(others - (called - found), others),
            "precision": draws.ratio(found, called),
            "f1": draws.ratio(2 * found, rows + called),
        }

    def by_class(self) -> list[ClassFigures]:
        figures = []
        for index, rows in enumerate(self._confusion.sum(axis=1).tolist()):
            each = {name: self._of_class(index, name) for name in self._resampled[index]}
            figures.append(ClassFigures(rows, {name: found for name, found in each.items() if found}))
        return figures

    def _of_class(self, index: int, name: str) -> Estimate | None:
        hits, rows = (int(counts[index]) for counts in class_fractions(self._confusion)[name])
        if not rows:
            return None
        of_rows = f1_interval(hits, rows) if name == "f1" else wilson(hits / rows, rows)
        return over_subjects(of_rows, *self._resampled[index][name]) if self._has_subjects else of_rows

    def overall(self, metrics: Mapping[str, float]) -> dict[str, Estimate]:
        occurring = np.flatnonzero(self._confusion.sum(axis=1))
        found = {
            "balanced_accuracy": self._mean(metrics["balanced_accuracy"], "recall", occurring),
            "macro_f1": self._mean(metrics["macro_f1"], "f1", classes_in_f1(self._confusion)),
        }
        everyone = self._draws.per_subject(np.ones(len(self._truth)))
        for name, rows in ("accuracy", self._calls == self._truth), ("no_result", self._lacking):
            found[name] = wilson(metrics[name], len(rows))
            if self._has_subjects:
                resampled = self._draws.ratio(self._draws.per_subject(rows), everyone)
                found[name] = over_subjects(found[name], *resampled)
        return found

    def _mean(self, value: float, name: str, classes: Ints) -> Estimate:
        """The classes' own intervals allow for few rows, and resampling for errors that go together."""
        each = [estimate for index in classes if (estimate := self._of_class(index, name))]
        resampled = np.nanmean([self._resampled[index][name][0] for index in classes], axis=0)
        moved = value - np.mean([estimate.value for estimate in each])
        return over_subjects(_independent_mean(value, each), resampled + moved, self._draws.count)


def _independent_mean(value: float, parts: Sequence[Estimate]) -> Estimate:
    """The parts' distances to each end add in squares, as in Newcombe's interval of a difference."""
    below = math.hypot(*(part.value - part.low for part in parts)) / len(parts)
    above = math.hypot(*(part.high - part.value for part in parts)) / len(parts)
    return Estimate(value, value, value).covering(value - below, value + above)
