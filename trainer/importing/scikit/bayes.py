"""Gaussian naive Bayes, in which each feature adds a parabola to each class's score."""

from typing import Any

import numpy as np

from ...scorers.curves.wide import cut_off
from ...support.arrays import Floats
from ..protocol import Link, Member
from ..structures import FeatureSum
from .member import ScikitMember


class NaiveBayes(ScikitMember):
    advice = (
        "Its scores may be too large for 32 bits, as when a column hardly varies within a class. "
        "Put a StandardScaler before it, and fit it with a larger var_smoothing, such as 0.01 or 0.1."
    )

    def __init__(self, fitted: Any, name: str) -> None:
        super().__init__(fitted, name)
        if not (fitted.class_prior_ > 0).all():
            raise self.refusal("gives a class a prior of 0. Leave that class out.")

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
        return FeatureSum(lambda feature, values: self._of_classes(self._terms(feature, values)))

    def _terms(self, feature: int, values: Floats) -> Floats:
        """What it adds to each class's likelihood, but for a constant."""
        distances = values[:, np.newaxis] - self.fitted.theta_[:, feature]
        terms: Floats = -(distances**2) / (2 * self.fitted.var_[:, feature])
        return terms

    def link(self) -> Link | None:
        return self.logits()

    def widened(self) -> Member | None:
        return WideBayes(self.fitted, self.name)


class WideBayes(NaiveBayes):
    """The mean of the classes would hand one's billions to all, and a double would then lose their decimals."""

    def _sums(self, transformed: Any) -> Floats:
        likelihoods: Floats = self.fitted.predict_joint_log_proba(transformed).astype(np.float64)
        return likelihoods[:, 1] - likelihoods[:, 0] if self.outputs == 1 else likelihoods

    def scores(self, transformed: Any) -> Floats:
        return cut_off(self._sums(transformed))

    def structure(self) -> FeatureSum:
        def beside_the_flattest(feature: int, values: Floats) -> Floats:
            terms = self._terms(feature, values)
            differences: Floats = terms - terms[:, [self.fitted.var_[:, feature].argmax()]]
            return differences

        return FeatureSum(super().structure().term if self.outputs == 1 else beside_the_flattest, self._sums)
