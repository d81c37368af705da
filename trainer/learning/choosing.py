"""Choosing a study's features: on all its windows, and again without each fold."""

from typing import get_args

import numpy as np
from joblib import Parallel, delayed

from ..data.folds import some_of_each
from ..errors import InputError
from ..fitting.admission import Admit
from ..fitting.search import Search
from ..fitting.trials import LeftOut, Trials
from ..fitting.workers import usable_cores
from ..model.model import Model, Optimize
from ..recordings.study import Study
from ..signals.streams import Scaling
from ..support.arrays import Floats, Ints
from ..support.progress import Progress
from ..tasks.protocol import Task
from .assembling import signal_model
from .bank import bank
from .candidates import as_dataset, compute
from .costs import NO_LIMITS, Costs
from .limits import Choice, within_budget
from .lines import Line, Lines
from .selection import Selection
from .sizes import straight_lines
from .trials import Splits

_CHOOSING_ROWS = 8_000
_CHOOSING = "Choosing features in each fold"


class Chooser:
    """It holds the whole bank for a sample of the windows, in which the classes are as even as they can be."""

    def __init__(self, study: Study, task: Task, most: int, admit: Admit | None, progress: Progress) -> None:
        self._study, self._task, self._most = study, task, most
        self._admit, self._progress = admit, progress
        rows = some_of_each(task.strata(study.truth), _CHOOSING_ROWS, study.seed)
        features = bank(Scaling(study.channels, study.window), study.rate)
        self.candidates = compute(study, features, rows, progress)
        outputs = task.loss(study.truth).outputs
        self._costs = {
            mode: Costs(features, study.window, study.hop, outputs, mode) for mode in get_args(Optimize)
        }

    def of_all(self, name: str) -> Choice:
        """On all windows, within the limits that the budget comes to."""
        lines, admit = self._lines(np.arange(len(self.candidates.rows))), self._admit
        if not lines.varies.any():
            raise InputError(
                f"{self._study.source}: all labelled windows are alike, so there is nothing to learn."
            )

        def choose(costs: Costs, limits: Floats) -> Line:
            return Selection(lines, costs, limits, self._most).best()

        if admit is None:
            return Choice(choose(self._costs["speed"], NO_LIMITS), self._costs["speed"], NO_LIMITS)
        return within_budget(
            choose, lambda chosen: admit(self._lines_model(chosen, name)), self._costs, self._progress
        )

    def of_folds(self, splits: Splits, whole: Choice) -> dict[LeftOut, list[int]]:
        """The choice without each fold and each two, wherever one can be made, within the `whole`'s limits."""

        def choose(left_out: LeftOut) -> list[int]:
            rows = splits.fitted(left_out, self.candidates.rows)
            if not (len(rows) and self._task.can_fit(self._study.truth[self.candidates.rows[rows]])):
                return []
            return Selection(self._lines(rows), whole.costs, whole.limits, self._most).best().chosen

        _, *left_outs = splits.every_left_out
        threads = Parallel(usable_cores(), require="sharedmem", return_as="generator")
        choices = {}
        self._progress(_CHOOSING, 0, len(left_outs))
        for done, chosen in enumerate(threads(delayed(choose)(left_out) for left_out in left_outs)):
            self._progress(_CHOOSING, done + 1, len(left_outs))
            if chosen:
                choices[left_outs[done]] = chosen
        return choices

    def _lines(self, rows: Ints) -> Lines:
        truth = self._study.truth[self.candidates.rows[rows]]
        return Lines(self.candidates.values[rows], truth, self._task.loss(truth))

    def _lines_model(self, chosen: list[int], name: str) -> Model:
        data = as_dataset(self._study, self.candidates, chosen)
        setting = straight_lines(data, len(chosen))
        fitted = Search(data, [setting], Trials(data, [])).fit(setting)
        features = [self.candidates.features[index] for index in chosen]
        return signal_model(self._study, data, features, setting, fitted, name)
