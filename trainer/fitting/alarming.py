"""Giving a model its alarm. The operating point comes from scores of results that their model has never seen."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..alarms.choosing import Point, Scored
from ..alarms.counting import count
from ..alarms.course import Course
from ..alarms.figures import AlarmFigures, alarm_figures
from ..alarms.operating import CAUTION, Choice, choose
from ..alarms.wishes import AlarmWishes
from ..errors import InputError
from ..heads.results import Label
from ..inputs.input import Input
from ..inputs.screening import screen_all
from ..model.float_model import FloatModel
from ..signals.alarm import Alarm, Alarms
from ..support.arrays import Floats, Ints
from .search import Search
from .settings import Setting

_NEVER_TESTED = -1


@dataclass(frozen=True)
class Watched:
    """All results of the training data, and not only those that have a label or were sampled."""

    wishes: AlarmWishes
    alarm: Alarm  # as far as the wishes fix it
    course: Course
    values: Callable[[Input], Floats]
    sampled: Ints  # which results the rows of the trials are
    units: Ints  # per result, what the folds keep together
    chooses_size: bool = False  # as `size_for_events` does


@dataclass(frozen=True)
class Armed:
    fitted: FloatModel
    alarm: Alarm | None = None
    choice: Choice | None = None  # where a rate of false alarms was asked for

    @property
    def missed(self) -> int:
        """Events, out of fold."""
        assert self.choice
        return self.choice.events - self.choice.point.found


@dataclass(frozen=True)
class AlarmTraining:
    figures: AlarmFigures | None  # cross-validated, with the operating point chosen inside each fold
    choice: Choice | None

    @property
    def metrics(self) -> dict[str, float]:
        return {name: each.value for name, each in self.figures.metrics.items()} if self.figures else {}

    @property
    def settings(self) -> dict[str, float]:
        return {"max_false_alarms": self.choice.per_hour} if self.choice else {}

    @property
    def cautions(self) -> list[str]:
        if self.choice is None:
            return []
        rate = self.figures.metrics.get("false_alarms_per_hour") if self.figures else None
        if rate is None or rate.low <= self.choice.per_hour:
            return self.choice.cautions
        return [
            *self.choice.cautions,
            f"{CAUTION}its cross-validated rate of {rate.value:.3g} false alarms an hour is clearly above the "
            f"{self.choice.per_hour:g} asked for. Subjects differ, so set each one's threshold with firmfit tune.",
        ]


class Alarming:
    def __init__(self, watched: Watched, tested: Sequence[Ints]) -> None:
        """`tested` has each fold's rows of the trials."""
        if watched.wishes.max_false_alarms is not None and not tested:
            raise InputError(
                "--max-false-alarms needs scores of subjects that were not fitted, and there are too few subjects "
                "or events to cross-validate. Train with --alarm K/N, and then give other recordings to firmfit tune."
            )
        self._watched, self._folds = watched, _folds_of(watched, tested)

    def arm(self, search: Search, setting: Setting, fitted: FloatModel) -> Armed:
        """`fitted` is the search's own fit of that setting."""
        watched = self._watched
        if watched.wishes.max_false_alarms is None:
            return Armed(fitted, watched.alarm)
        choice = choose(self._unseen(search, setting, fitted), watched.wishes, watched.alarm)
        return Armed(_at(fitted, choice.point), choice.point.alarm, choice)

    def test(self, folds: Sequence[Armed]) -> AlarmFigures | None:
        """Of each fold's model and alarm, on that fold."""
        if not folds:
            return None
        is_tested = self._folds != _NEVER_TESTED
        course = self._watched.course.take(is_tested)
        is_lacking, raised, ends = np.zeros(len(course), dtype=np.bool_), [], []
        for fold, armed in enumerate(folds):
            assert armed.alarm is not None
            own = self._folds[is_tested] == fold
            scored, places = self._scored(armed.fitted, [fold]), np.flatnonzero(own)
            alarms = scored.alarms(armed.alarm)
            is_lacking[own] = scored.is_lacking
            raised.append(places[alarms.raised])
            ends.append(places[alarms.ends - 1] + 1)
        every_alarm = Alarms(np.sort(np.concatenate(raised)), np.sort(np.concatenate(ends)))
        return alarm_figures(course, count(course, every_alarm), is_lacking)

    def _unseen(self, search: Search, setting: Setting, fitted: FloatModel) -> Scored:
        """Out of fold. Only a search inside one of very few folds must do with the scores of its own fit."""
        candidates = search.without_each_fold(setting)
        if not candidates:
            return self._scored(fitted, search.own_folds)
        chosen = np.isin(self._folds, list(candidates))
        scores = np.empty((int(chosen.sum()), search.data.outputs))
        for fold, candidate in candidates.items():
            values = [self._watched.values(input)[self._folds == fold] for input in candidate.inputs]
            own = search.on_own_scale(
                setting, candidate, candidate.scores(*screen_all(candidate.inputs, values))
            )
            scores[self._folds[chosen] == fold] = own.reshape(len(own), -1)
        # Few false alarms take a high threshold, and one above all of the fit's own scores would never be passed.
        scores = scores.clip(max=search.ceiling(setting))
        single = scores[:, 0] if search.data.task.has_two_classes else None
        labels = fitted.head.label(scores if single is None else single)
        labels[np.isnan(scores).any(axis=1)] = Label.NO_RESULT
        return Scored(self._watched.course.take(chosen), labels, single)

    def _scored(self, fitted: FloatModel, folds: Sequence[int]) -> Scored:
        chosen = np.isin(self._folds, folds)
        results = fitted.results([self._watched.values(input)[chosen] for input in fitted.inputs])
        return Scored.of(self._watched.course.take(chosen), results)


def size_for_events(winner: Setting, among: Sequence[Setting], missed: Callable[[Setting], int]) -> Setting:
    """The winner, unless the same with more features misses clearly fewer events.

    Settings are ranked on a sample of the windows, which hardly shows the few that an alarm turns on. Each try
    costs a sweep over all windows, so only the largest and one halfway to it are tried.
    """
    larger = [each for each in among if each.family == winner.family and each.features > winner.features]
    if not larger or not missed(winner):
        return winner
    larger.sort(key=lambda each: each.features)
    tried = [winner, larger[(len(larger) - 1) // 2], larger[-1]]
    fewest = min(map(missed, tried))
    return next(each for each in tried if missed(each) <= fewest + math.sqrt(fewest + 1))


def _at(fitted: FloatModel, point: Point) -> FloatModel:
    if point.threshold is None:
        return fitted
    return replace(fitted, head=fitted.head.model_copy(update={"threshold": point.threshold}))


def _folds_of(watched: Watched, tested: Sequence[Ints]) -> Ints:
    """A result goes with the sampled one before it in its unit, or else after. No fit saw a unit that has none."""
    folds = np.full(len(watched.course), np.nan)
    folds[watched.sampled] = _NEVER_TESTED
    for fold, rows in enumerate(tested):
        folds[watched.sampled[rows]] = fold
    filled = pd.Series(folds).groupby(watched.units).ffill().groupby(watched.units).bfill().to_numpy()
    return np.where(np.isnan(filled), watched.units % max(1, len(tested)), filled).astype(np.int64)
