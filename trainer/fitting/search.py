"""Choosing a setting by cross-validation, and fitting it with its head."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.dataset import Dataset, Sample
from ..data.folds import folds, limited
from ..inputs.screening import lacks_result, screen_all
from ..methods import METHODS
from ..methods.method import Fit
from ..model.float_model import FloatModel
from ..support.arrays import Floats, Ints
from ..support.threads import map_threads
from ..tasks.protocol import Truth
from .settings import Setting

_EQUAL_MERIT = 0.001


@dataclass(frozen=True)
class _Trial:
    """A setting's results out of fold."""

    scores: Floats  # less each fold's own threshold, if the method has one; NaN for no result
    truth: Truth
    merit: float


class Search:
    def __init__(self, data: Dataset, settings: Sequence[Setting]) -> None:
        self.data, self.settings = data, settings
        self._fits: dict[Setting, Fit] = {}

    @cached_property
    def sample(self) -> Sample:
        return self.data.clean()

    @cached_property
    def _trials(self) -> dict[Setting, _Trial]:
        return _cross_validate(limited(self.data), self.settings)

    def best(self, among: Sequence[Setting] | None = None) -> Setting:
        """The smallest of the most accurate. Without cross-validation, the simplest with the most features."""
        among = among or self.settings
        if not self._trials:
            return max(among, key=lambda setting: setting.features)
        merits = {setting: self._trials[setting].merit for setting in among}
        enough = max(merits.values()) - _EQUAL_MERIT
        accurate = [setting for setting in among if merits[setting] >= enough]
        return min(accurate, key=lambda setting: (setting.flash(self.data.outputs), -merits[setting]))

    def fit(self, setting: Setting, min_recall: float | None = None) -> FloatModel:
        if setting not in self._fits:
            self._fits[setting] = setting.fit(self.sample)
        fit, like = self._fits[setting], self.data.like
        features = [self.sample.features[column] for column in fit.columns]
        return FloatModel(
            inputs=[feature.input for feature in features],
            scorer=fit.scorer,
            head=self.data.task.fit_head(*self._scores(setting, fit), fit.threshold, min_recall),
            fixed_grids={feature.input.name for feature in features if feature.column.has_fixed_grid},
            score_bits=like.integer.scorer.bits if like else None,
        )

    def _scores(self, setting: Setting, fit: Fit) -> tuple[Floats, Truth]:
        """Out of fold, with NaN for no result, and their truth. Failing that, of the fitted rows."""
        trial = self._trials.get(setting)
        if trial and self.data.task.can_fit(trial.truth[~np.isnan(trial.scores)]):
            return trial.scores + (fit.threshold or 0), trial.truth
        values = [self.sample.features[column].values for column in fit.columns]
        return fit.scorer.score(values), self.sample.truth


def _cross_validate(data: Dataset, settings: Sequence[Setting]) -> dict[Setting, _Trial]:
    """Empty when there are too few rows. Cleaning, too, is learnt inside each training fold."""
    splits = folds(data)
    if not splits:
        return {}

    def test(split: tuple[Ints, Ints]) -> dict[Setting, Floats]:
        fitted, tested = split
        return _test_scores(data.take(fitted).clean(), settings, [values[tested] for values in data.values])

    results = map_threads(test, splits, len(data) * len(data.columns))
    truths = [data.truth[tested] for _, tested in splits]
    truth, trials = np.concatenate(truths), {}
    for setting in settings:
        scores = [fold[setting] for fold in results]
        trials[setting] = _Trial(np.concatenate(scores), truth, data.task.merit(truths, scores))
    return trials


def _test_scores(sample: Sample, settings: Sequence[Setting], values: list[Floats]) -> dict[Setting, Floats]:
    """Each column is screened once, for all the settings that use it."""
    inputs = [feature.input for feature in sample.features]
    usable, statuses = screen_all(inputs, values)
    found = {}
    for setting, fit in _fit_all(sample, settings):
        scores = fit.scorer.score([usable[column] for column in fit.columns]) - (fit.threshold or 0)
        own_statuses = [statuses[column] for column in fit.columns]
        if np.any(own_statuses):
            scores[lacks_result([inputs[column] for column in fit.columns], own_statuses)] = np.nan
        found[setting] = scores
    return found


def _fit_all(sample: Sample, settings: Sequence[Setting]) -> Iterator[tuple[Setting, Fit]]:
    for method in dict.fromkeys(setting.method for setting in settings):
        own = [setting for setting in settings if setting.method == method]
        yield from zip(own, METHODS[method].fits(sample, [setting.plan for setting in own]), strict=True)
