"""Choosing a study's stride and features: on all its windows, and again without each fold."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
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
from ..recordings.study import Study, task_of
from ..signals.features import Feature
from ..signals.streams import Scaling, Stream
from ..support.arrays import Bools, Floats, Ints
from ..support.progress import Progress
from .assembling import signal_model
from .bank import bank
from .candidates import Candidate, Candidates, as_dataset, compute
from .costs import INSTRUCTIONS, NO_LIMITS, Costs
from .limits import Choice, within_budget
from .lines import Line, Lines
from .selection import Selection
from .sizes import straight_lines
from .strides import best_stride, pace_of
from .trials import Splits

_CHOOSING_ROWS = 8_000
_SELDOM_STUCK = 0.001  # of those windows. A stride must lose a few, at the ends of a real failure.
_CHOOSING = "Choosing features in each fold"


class Chooser:
    """It holds each stride's bank for a sample of the windows, in which the classes are as even as they can be."""

    def __init__(self, study: Study, most: int, strides: Sequence[int], progress: Progress) -> None:
        self._study, self._task, self._most = study, task_of(study), most
        self._strides, self._progress = strides, progress
        self._rows = some_of_each(self._task.strata(study.truth), _CHOOSING_ROWS, study.seed)
        self._start = strides[0]  # of the next search for a stride
        self.bank = cache(self._bank_anew)
        self._usable, self._costs = cache(self._usable_anew), cache(self._costs_anew)
        self._lines_of_all = cache(partial(self._lines, np.arange(len(self._rows))))

    def within(self, optimize: Optimize, limits: Floats) -> Choice:
        """On all windows, and within limits on estimated costs."""
        choice = self._choose(self._lines_of_all, optimize, limits, self._start)
        self._start = choice.stride
        return choice

    def of_all(self, name: str, admit: Admit | None) -> Choice:
        """On all windows, within the limits that the budget comes to."""
        if not np.ptp(self.bank(self._start).values, axis=0).any():
            raise InputError(
                f"{self._study.source}: all labelled windows are alike, so there is nothing to learn."
            )
        if not self._usable(self._start).any():
            raise InputError(
                f"{self._study.source}: with --stride {self._start}, no channel changes within some windows, "
                "so those would get no result. Give a shorter stride."
            )
        if admit is None:
            return self.within("speed", NO_LIMITS)
        return within_budget(
            self.within,
            lambda choice: admit(self.lines_model(choice.stride, choice.line.chosen, name)),
            self._progress,
        )

    def of_folds(self, splits: Splits, whole: Choice) -> dict[LeftOut, list[Candidate]]:
        """The choice without each fold and each two, wherever one can be made, within the `whole`'s limits."""

        def choose(left_out: LeftOut) -> list[Candidate]:
            rows = splits.fitted(left_out, self._rows)
            if not (len(rows) and self._task.can_fit(self._study.truth[self._rows[rows]])):
                return []
            return self.taken(
                self._choose(partial(self._lines, rows), whole.optimize, whole.limits, whole.stride)
            )

        self._lines_of_all.cache_clear()  # each holds a copy of its bank
        for stride in self._strides_within(whole.limits):  # here, or two threads might both compute it
            self._usable(stride)
        _, *left_outs = splits.every_left_out
        threads = Parallel(usable_cores(), require="sharedmem", return_as="generator")
        choices = {}
        self._progress(_CHOOSING, 0, len(left_outs))
        for done, chosen in enumerate(threads(delayed(choose)(left_out) for left_out in left_outs)):
            self._progress(_CHOOSING, done + 1, len(left_outs))
            if chosen:
                choices[left_outs[done]] = chosen
        return choices

    def taken(self, choice: Choice) -> list[Candidate]:
        return [self.bank(choice.stride).columns[index] for index in choice.line.chosen]

    def lines_model(self, stride: int, chosen: list[int], name: str) -> Model:
        """Some features of a bank, each with a straight line."""
        candidates = self.bank(stride)
        data = as_dataset(self._study, candidates, chosen)
        setting = straight_lines(data, len(chosen))
        fitted = Search(data, [setting], Trials(data, [])).fit(setting)
        columns = [candidates.columns[index] for index in chosen]
        try:
            return signal_model(self._study, data, columns, setting, fitted, name)
        except InputError:
            if fitted.score_bits is None:
                raise
            # An earlier model's scale is too fine for them. They only gauge costs, and another scorer may fit it.
            return signal_model(self._study, data, columns, setting, replace(fitted, score_bits=None), name)

    def _lines(self, rows: Ints, stride: int) -> Lines:
        windows, study = self._rows[rows], self._study
        units = study.units[study.labelled][windows]
        return Lines(self.bank(stride).values[rows], study.truth[windows], units, self._task)

    def _choose(
        self, lines_at: Callable[[int], Lines], optimize: Optimize, limits: Floats, start: int
    ) -> Choice:
        def line_at(stride: int) -> Line:
            costs = self._costs(stride)[optimize]
            return Selection(lines_at(stride), self._usable(stride), costs, limits, self._most).best()

        strides = self._strides_within(limits)
        stride, line = best_stride(line_at, strides, start if start in strides else strides[0])
        return Choice(line, stride, self._costs(stride), optimize, limits)

    def _strides_within(self, limits: Floats) -> Sequence[int]:
        """A stride saves only instructions."""
        return self._strides if np.isfinite(limits[INSTRUCTIONS]) else self._strides[:1]

    def _bank_anew(self, stride: int) -> Candidates:
        read = pace_of(self._study, stride).thinned
        features = bank(Scaling(self._study.channels, read.window), read.rate)
        return compute(
            self._study, [Candidate(stride, each) for each in features], self._rows, self._progress
        )

    def _usable_anew(self, stride: int) -> Bools:
        """Per feature. A quiet channel can look stuck when few of its samples are read, and is then left alone."""
        candidates = self.bank(stride)
        if stride == 1:
            return np.ones(len(candidates.columns), dtype=np.bool_)
        shares = (candidates.stuck[stride] & ~self._truly_stuck).mean(axis=0)
        quiet = set(np.flatnonzero(shares > _SELDOM_STUCK).tolist())
        return np.array([quiet.isdisjoint(candidate.feature.channels) for candidate in candidates.columns])

    @cached_property
    def _truly_stuck(self) -> Bools:
        if 1 in self._strides:
            return self.bank(1).stuck[1]
        anything = Candidate(1, Feature(pool="total", stream=Stream(channels=[0])))
        return compute(self._study, [anything], self._rows, self._progress).stuck[1]

    def _costs_anew(self, stride: int) -> dict[Optimize, Costs]:
        features = [candidate.feature for candidate in self.bank(stride).columns]
        pace, outputs = pace_of(self._study, stride), self._task.loss(self._study.truth).outputs
        return {mode: Costs(features, pace, outputs, mode) for mode in get_args(Optimize)}
