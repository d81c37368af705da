"""Fits with folds left out, each made once for all the searches that need it.

A search inside fold k of five takes the other four as its own folds. So the fit without folds j and k serves
the search inside j as well as the one inside k, and the fit without k alone is also the outer search's.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data.dataset import Dataset
from ..data.folds import draws, folds, limited
from ..inputs.screening import screen_all
from ..support.arrays import Floats, Ints
from ..support.progress import Progress, silent
from ..tasks.protocol import Truth
from .candidates import Candidate, fit_all
from .criteria import CRITERIA
from .settings import Setting
from .workers import Workers

LeftOut = frozenset[int]
TrialRequest = tuple[LeftOut, Sequence[Setting]]


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    marks: dict[int, Floats]  # of each fold that was left out


class Trials:
    """`tested` holds the rows of each fold. `may_spawn` lets slow trials run in other processes."""

    ranks_finely = False  # see Standings

    def __init__(
        self, data: Dataset, tested: Sequence[Ints], progress: Progress = silent, may_spawn: bool = False
    ) -> None:
        self.data, self.tested = data, tested
        self.draws = draws(self.data)
        self._progress = progress
        self.workers = Workers(len(self.data) * len(self.data.columns), may_spawn)
        self._done: dict[tuple[LeftOut, Setting], Trial] = {}

    @classmethod
    def of(cls, whole: Dataset, progress: Progress = silent, may_spawn: bool = False) -> Self:
        """On the usual folds, of a sample if the table is large. With too few rows, there are none."""
        data = limited(whole)
        return cls(data, [rows for _, rows in folds(data)], progress, may_spawn)

    def fitted_rows(self, left_out: LeftOut) -> Ints:
        is_fitted = np.ones(len(self.data), dtype=bool)
        for fold in left_out:
            is_fitted[self.tested[fold]] = False
        return np.flatnonzero(is_fitted)

    def data_without(self, left_out: LeftOut) -> Dataset:
        """All rows, with whatever has been learnt beforehand from those outside these folds."""
        return self.data

    def can_leave_out(self, left_out: LeftOut) -> bool:
        rows = self.fitted_rows(left_out)
        rows = rows[self.data.within_declared_ranges[rows]]
        return len(rows) > 0 and self.data.task.can_fit(self.data.truth[rows])

    def truth(self, fold: int) -> Truth:
        truth: Truth = self.data.truth[self.tested[fold]]
        return truth

    def values(self, fold: int, columns: Sequence[int]) -> list[Floats]:
        return [self.data.values[column][self.tested[fold]] for column in columns]

    def get(self, left_out: LeftOut, setting: Setting) -> Trial:
        """One that was run."""
        return self._done[left_out, setting]

    def run(self, requests: Iterable[TrialRequest], title: str) -> None:
        """Whichever of these have not been run yet."""
        wanted: dict[LeftOut, dict[Setting, None]] = {}
        for left_out, settings in requests:
            for setting in settings:
                if (left_out, setting) not in self._done:
                    wanted.setdefault(left_out, {})[setting] = None
        if not wanted:
            return
        jobs = [
            (
                self.data_without(left_out),
                self.fitted_rows(left_out),
                {fold: self.tested[fold] for fold in left_out},
                [*settings],
            )
            for left_out, settings in wanted.items()
        ]
        self._progress(title, 0, len(jobs))
        finished = zip(wanted, self.workers.map(_run, jobs), strict=True)
        for count, (left_out, trials) in enumerate(finished, 1):
            self._done |= {(left_out, setting): trial for setting, trial in trials.items()}
            self._progress(title, count, len(jobs))


def _run(
    data: Dataset, fitted: Ints, tested: dict[int, Ints], settings: list[Setting]
) -> dict[Setting, Trial]:
    """Cleaning, too, is learnt from the fitted rows alone. Each column is screened once for all settings."""
    sample, rows = data.take(fitted).clean(), np.concatenate(list(tested.values()))
    usable, statuses = screen_all([feature.input for feature in sample.features], data.take(rows).values)
    borders = np.cumsum([len(own) for own in tested.values()])[:-1]
    trials = {}
    for setting, candidate in fit_all(sample, settings):
        columns = candidate.fit.columns
        scores = candidate.scores(
            [usable[column] for column in columns], [statuses[column] for column in columns]
        )
        marks = CRITERIA[data.task.name].marks(data.truth[rows], scores)
        trials[setting] = Trial(candidate, dict(zip(tested, np.split(marks, borders), strict=True)))
    return trials
