"""Choosing a setting by cross-validation, and fitting it with its head."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset, Sample
from ..heads.protocol import Head
from ..inputs.screening import screen_all
from ..methods.method import Fit
from ..model.float_model import FloatModel
from ..support.arrays import Floats
from ..tasks.protocol import Truth
from .candidates import Candidate, fit_all
from .criteria import CRITERIA
from .settings import Setting
from .standings import Standings
from .trials import LeftOut, TrialRequest, Trials

_FEWEST_FOLDS = 2
# The heats are the first folds, on which every setting is tested: two, or one that has so many rows.
_HEAT_FOLDS, _HEAT_ROWS = 2, 200
# Below so many rows, a fit's scores can be over so many times larger or smaller than those of its folds.
_STEADY_ROWS, _SAME_SCALE = 1_000, 2.0


class Search:
    """One that is `inside` a fold of shared `trials` never sees that fold's rows."""

    def __init__(
        self,
        data: Dataset,
        settings: Sequence[Setting],
        trials: Trials | None = None,
        inside: int | None = None,
    ) -> None:
        self.data, self.settings = data, settings
        self.trials = trials or Trials.of(data)
        self._hidden: LeftOut = frozenset() if inside is None else frozenset([inside])
        self._candidates: dict[Setting, Candidate] = {}
        self._credits: dict[tuple[Setting, int], Floats] = {}

    def inside(self, fold: int) -> "Search":
        """The same search on the other folds alone."""
        hidden = frozenset([fold])
        data = self.trials.data_without(hidden).take(self.trials.fitted_rows(hidden))
        return Search(data, self.settings, self.trials, fold)

    @cached_property
    def sample(self) -> Sample:
        return self.data.clean()

    @property
    def own_folds(self) -> list[int]:
        """Those whose rows it may see."""
        return [fold for fold in range(len(self.trials.tested)) if fold not in self._hidden]

    # Choosing

    def best(self, among: Sequence[Setting] | None = None) -> Setting:
        """Without cross-validation, the simplest with the most features."""
        if len(offered := among or self.settings) == 1 or not self._folds:
            return max(offered, key=lambda setting: (setting.gives_curves, setting.features))
        return self._standings(among or self.contenders, self._folds).winner()

    @cached_property
    def contenders(self) -> Sequence[Setting]:
        """The settings that are tested on every fold."""
        return self._standings(self.settings, self._heats).contenders() if self._heats else self.settings

    def heats(self) -> list[TrialRequest]:
        """The trials that `contenders` needs."""
        return self._requests(self.settings, self._heats)

    def finals(self, among: Sequence[Setting] | None = None) -> list[TrialRequest]:
        """The trials that `best` needs after those."""
        return self._requests(among or self.contenders, self._folds)

    @cached_property
    def _folds(self) -> list[int]:
        """Empty when there are too few rows."""
        if not self._hidden:
            return self.own_folds
        own = [fold for fold in self.own_folds if self.trials.can_leave_out(self._hidden | {fold})]
        return own if len(own) >= _FEWEST_FOLDS and self._can_score(own) else []

    @cached_property
    def _heats(self) -> list[int]:
        """None for curves alone, which are quick to fit, or for a single method."""
        methods = {setting.method for setting in self.settings}
        if not self._folds or len(methods) == 1 or all(setting.gives_curves for setting in self.settings):
            return []
        is_large = len(self.trials.tested[self._folds[0]]) >= _HEAT_ROWS
        heats = self._folds[: 1 if is_large else _HEAT_FOLDS]
        return heats if self._can_score(heats) else []

    def _can_score(self, folds: Sequence[int]) -> bool:
        return self.data.task.can_fit(np.concatenate([self.trials.truth(fold) for fold in folds]))

    def _requests(self, settings: Sequence[Setting], folds: Sequence[int]) -> list[TrialRequest]:
        """Forward selection steps through the sizes that it is asked for, so a fit comes with its smaller ones."""
        most: dict[object, int] = {}
        for setting in settings:
            most[setting.family] = max(setting.features, most.get(setting.family, 0))
        smaller = [setting for setting in self.settings if setting.features < most.get(setting.family, 0)]
        return [(self._hidden | {fold}, [*settings, *smaller]) for fold in folds]

    def _standings(self, settings: Sequence[Setting], folds: Sequence[int]) -> Standings:
        trials = self.trials
        trials.run(self._requests(settings, folds), "Cross-validating")
        truths, credits = [trials.truth(fold) for fold in folds], {}
        for setting in settings:
            key = setting, len(folds)
            if key not in self._credits:
                marks = [trials.get(self._hidden | {fold}, setting).marks[fold] for fold in folds]
                self._credits[key] = CRITERIA[self.data.task.name].credits(truths, marks)
            credits[setting] = self._credits[key]
        rows = np.concatenate([trials.tested[fold] for fold in folds])
        draws = None if trials.draws is None else trials.draws[rows]
        return Standings(credits, draws, self.data.outputs, trials.ranks_finely)

    def merits(self, settings: Sequence[Setting]) -> dict[Setting, float]:
        """Each one's own, out of fold. Empty when there are too few rows."""
        if not self._folds:
            return {}
        self.trials.run(self._requests(settings, self._folds), "Cross-validating")
        merits = {}
        for setting in settings:
            scores, truth = self._out_of_fold(setting)
            merits[setting] = self.data.task.merit(self._by_fold(truth), self._by_fold(scores))
        return merits

    # Fitting

    def fit(self, setting: Setting, min_recall: float | None = None) -> FloatModel:
        candidate, like = self._candidate(setting), self.data.like
        columns = [self.data.columns[column] for column in candidate.fit.columns]
        return FloatModel(
            inputs=candidate.inputs,
            scorer=candidate.fit.scorer,
            head=self._head(setting, min_recall),
            fixed_grids={column.name for column in columns if column.has_fixed_grid},
            score_bits=like.integer.scorer.bits if like else None,
        )

    def without_each_fold(self, setting: Setting) -> dict[int, Candidate]:
        """Empty when there are too few rows."""
        self.trials.run(self._requests([setting], self._folds), "Cross-validating")
        return {fold: self.trials.get(self._hidden | {fold}, setting).candidate for fold in self._folds}

    def on_own_scale(self, setting: Setting, candidate: Candidate, scores: Floats) -> Floats:
        """One of those candidates' scores, as they would be on the scale of its own fit.

        On few rows, a network's penalty may nearly flatten one fit and spare the next, and trees may stop early.
        A threshold among the folds' scores could then lie beyond all of its own.
        """
        fit = self._candidate(setting).fit
        if fit.threshold is not None:
            return scores + fit.threshold
        if not self._may_be_unsteady:
            return scores
        own, theirs = self._on_sample(fit), self._on_sample(candidate.fit)
        ratio = own.std() / theirs.std() if np.ptp(own) and np.ptp(theirs) else 1.0
        if 1 / _SAME_SCALE <= ratio <= _SAME_SCALE:
            return scores
        rescaled: Floats = own.mean() + (scores - theirs.mean()) * ratio
        return rescaled

    def ceiling(self, setting: Setting) -> float:
        """The highest score that its own fit is known to give. On many rows, it gives whatever its folds do."""
        return self._on_sample(self._candidate(setting).fit).max() if self._may_be_unsteady else np.inf

    @property
    def _may_be_unsteady(self) -> bool:
        return self.data.task.has_two_classes and len(self.data) < _STEADY_ROWS

    def _candidate(self, setting: Setting) -> Candidate:
        if self._hidden:
            self.trials.run(self._requests([setting], [*self._hidden]), "Cross-validating")
            return self.trials.get(self._hidden, setting).candidate
        if setting not in self._candidates:
            self._candidates.update(fit_all(self.sample, [setting]))
        return self._candidates[setting]

    def _head(self, setting: Setting, min_recall: float | None) -> Head:
        """From out-of-fold scores, or failing that from those of the fitted rows. A value's head needs neither."""
        fit, task = self._candidate(setting).fit, self.data.task
        if self._folds and task.has_classes:
            scores, truth = self._out_of_fold(setting)
            by_fold = zip(self.without_each_fold(setting).values(), self._by_fold(scores), strict=True)
            scores = np.concatenate([self.on_own_scale(setting, *each) for each in by_fold])
            answered = ~np.isnan(scores).reshape(len(truth), -1).any(axis=1)
            if answered.any() and task.can_fit(truth[answered]):
                return task.fit_head(scores, truth, fit.threshold, min_recall)
        return task.fit_head(self._on_sample(fit), self.sample.truth, fit.threshold, min_recall)

    def _on_sample(self, fit: Fit) -> Floats:
        return fit.scorer.score([self.sample.features[column].values for column in fit.columns])

    def _by_fold(self, per_row: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(per_row, np.cumsum([len(self.trials.tested[fold]) for fold in self._folds])[:-1])

    def _out_of_fold(self, setting: Setting) -> tuple[Floats, Truth]:
        trials, scores = self.trials, []
        for fold, candidate in self.without_each_fold(setting).items():
            values = trials.values(fold, candidate.fit.columns)
            scores.append(candidate.scores(*screen_all(candidate.inputs, values)))
        return np.concatenate(scores), np.concatenate([trials.truth(fold) for fold in self._folds])
