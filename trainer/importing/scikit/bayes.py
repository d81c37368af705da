"""Gaussian naive Bayes, in which each feature adds a parabola to each class's score."""

from typing import Any

import numpy as np

from ...support.arrays import Floats
from ..protocol import Link
from ..structures import FeatureSum
from .member import ScikitMember


class NaiveBayes(ScikitMember):
    advice = (
        "Its scores may be too large for 32 bits, as when a column hardly varies within a class. "
        "Put a StandardScaler before it, and fit it with a larger var_smoothing, such as 0.01 or 0.1."
    )

    def _of_classes(self, likelihoods: Floats) -> Floats:
        """Only the differences between classes count, and those bend less than the parabolas do."""
        if self.outputs == 1:
            return likelihoods[:, 1:] - likelihoods[:, :1]
        differences: Floats = likelihoods - likelihoods.mean(axis=1, keepdims=True)
        return differences

    def scores(self, transformed: Any) -> Floats:
        scores = self._of_classes(self.fitted.predict_joint_log_proba(transformed).astype(np.float64))
        return scores[:, 0] if self.outputs == 1 else scores

    def structure(self) -> FeatureSum:
        if not (self.fitted.class_prior_ > 0).all():
            raise self.refusal("gives a class a prior of 0. Leave that class out.")

        def term(feature: int, values: Floats) -> Floats:
            distances = values[:, np.newaxis] - self.fitted.theta_[:, feature]
            return self._of_classes(-(distances**2) / (2 * self.fitted.var_[:, feature]))

        return FeatureSum(term)

    def link(self) -> Link | None:
        return self.logits()
