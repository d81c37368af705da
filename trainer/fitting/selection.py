"""Choosing a setting by cross-validation, and fitting it with its threshold and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.dataset import Dataset, Sample
from ..data.folds import limited
from ..inputs.input import lacks_result, screen_all
from ..methods.method import Fit
from ..model.quantising import FloatModel
from ..support.frozen import Bools, Floats
from ..tasks.binary.metrics import has_both_classes
from ..tasks.binary.thresholds import balanced_threshold, calibrate, recall_threshold
from .settings import Candidate, Setting, cross_validate

_EQUAL_AUC = 0.001


@dataclass(frozen=True)
class Selected:
    setting: Setting
    columns: list[int]  # of the dataset
    model: FloatModel
    usual_threshold: float  # what the threshold would be without a demand on recall

    def margins(self, data: Dataset) -> Floats:
        """Scores less the threshold: NaN where the device would give no result."""
        inputs = self.model.inputs
        values, statuses = screen_all(inputs, [data.values[column] for column in self.columns])
        margins = self.model.scorer.score(values) - self.model.threshold
        return np.where(lacks_result(inputs, statuses), np.nan, margins)


@dataclass(frozen=True)
class Selection:
    data: Dataset
    settings: Sequence[Setting]
    min_recall: float | None = None

    @cached_property
    def sample(self) -> Sample:
        return self.data.clean()

    @cached_property
    def candidates(self) -> dict[Setting, Candidate]:
        return {
            candidate.setting: candidate for candidate in cross_validate(limited(self.data), self.settings)
        }

    def best(self, among: Sequence[Setting] | None = None) -> Setting:
        """The smallest of the most accurate. Without cross-validation, the simplest with the most features."""
        among = among or self.settings
        if not self.candidates:
            return max(among, key=lambda setting: setting.features)
        aucs = {setting: self.candidates[setting].auc for setting in among}
        enough = max(aucs.values()) - _EQUAL_AUC
        return min(
            (s for s in among if aucs[s] >= enough), key=lambda setting: (setting.cost, -aucs[setting])
        )

    def fit(self, setting: Setting) -> Selected:
        fit = setting.fit(self.sample)
        features = [self.sample.features[column] for column in fit.columns]
        scores, positive = self._scores(setting, fit)
        answered = ~np.isnan(scores)
        usual = fit.threshold
        if usual is None:
            usual = balanced_threshold(scores[answered], positive[answered])
        model = FloatModel(
            inputs=[feature.input for feature in features],
            scorer=fit.scorer,
            threshold=usual
            if self.min_recall is None
            else recall_threshold(scores, positive, self.min_recall),
            calibration=calibrate(scores[answered], positive[answered]),
            fixed_grids={feature.input.name for feature in features if feature.column.has_fixed_grid},
            score_bits=self.data.like.integer.scorer.bits if self.data.like else None,
        )
        return Selected(setting, fit.columns, model, usual)

    def _scores(self, setting: Setting, fit: Fit) -> tuple[Floats, Bools]:
        """Out of fold, with NaN for no result, and their labels. Failing that, of the fitted rows."""
        candidate = self.candidates.get(setting)
        if candidate and has_both_classes(candidate.positive[~np.isnan(candidate.margins)]):
            return candidate.margins + (fit.threshold or 0), candidate.positive
        values = [self.sample.features[column].values for column in fit.columns]
        return fit.scorer.score(values), self.sample.positive
