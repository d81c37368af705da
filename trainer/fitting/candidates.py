"""Fitting several settings to one sample, and scoring their fits on other rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Sample
from ..inputs.input import Input
from ..inputs.screening import lacks_result
from ..methods import METHODS
from ..methods.method import Fit
from ..support.arrays import Floats
from .settings import Setting


@dataclass(frozen=True)
class Candidate:
    """A fit with its inputs: a model but for its head."""

    fit: Fit
    inputs: list[Input]

    def scores(self, usable: Sequence[Floats], statuses: Sequence[NDArray[np.uint8]]) -> Floats:
        """Given its own inputs, screened. Less the method's threshold if it has one, and NaN for no result."""
        scores = self.fit.scorer.score(usable) - (self.fit.threshold or 0)
        if np.any(statuses):
            scores[lacks_result(self.inputs, statuses)] = np.nan
        return scores


def fit_all(sample: Sample, settings: Sequence[Setting]) -> Iterator[tuple[Setting, Candidate]]:
    if sample.shortlist is None:
        yield from _fit_together(sample, settings)
        return
    for size in dict.fromkeys(setting.features for setting in settings):
        columns = sample.shortlist[:size]
        narrowed = replace(sample, features=[sample.features[column] for column in columns])
        own = [setting for setting in settings if setting.features == size]
        fitted = dict(_fit_together(narrowed, [replace(setting, features=len(columns)) for setting in own]))
        for setting in own:
            found = fitted[replace(setting, features=len(columns))]
            fit = replace(found.fit, columns=[columns[place] for place in found.fit.columns])
            yield setting, Candidate(fit, found.inputs)


def _fit_together(sample: Sample, settings: Sequence[Setting]) -> Iterator[tuple[Setting, Candidate]]:
    """Each method gets all its plans at once, so that they can share their work."""
    for method in dict.fromkeys(setting.method for setting in settings):
        own = [setting for setting in settings if setting.method == method]
        fits = METHODS[method].fits(sample, [setting.plan for setting in own])
        for setting, fit in zip(own, fits, strict=True):
            yield setting, Candidate(fit, [sample.features[column].input for column in fit.columns])
