"""The curves of every class, as they stand during a fit.

All classes have the same prior, so their order does not matter. Its size is learnt for each feature: one that
separates classes sharply earns steep curves, while the others stay shrunk.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from ...data.dataset import Sample
from ...scorers import CurvesPerClass, SumOfCurves
from ...support.arrays import Floats
from ..bases import Basis
from ..design import Design
from ..levels import Levels
from .objective import Objective, weighted_by
from .quasi_newton import quasi_newton

_TOLERANCE = 0.002  # of the loss, per coefficient. Chance alone gains 0.5 for each.
_STEPS_PER_ROUND = 15  # after so many, the Hessian is formed anew
_MOST_ROUNDS = 12
_TRUST = 2.0  # the stated prior counts as so many of a feature's coefficients
_SETTLED = 1.5  # a fit goes on while a feature's variance changes by more than this factor
_MOST_VARIANCE = 1e4  # keeps curves finite where they separate the classes entirely


class ClassProblem:
    def __init__(self, bases: Sequence[Basis], sample: Sample) -> None:
        self.bases, self._truth, self._loss = bases, sample.truth, sample.task.loss(sample.truth)
        self.classes, self._design = self._loss.outputs, Design(bases, len(sample.truth))
        self.biases = np.zeros(self.classes)
        self.coefficients = [np.zeros((self.classes, basis.width)) for basis in bases]
        self.has_curve = np.zeros((self.classes, len(bases)), dtype=bool)
        self.variances = np.ones(len(bases))  # of each feature's prior, relative to its basis's
        self._scores = np.zeros((self.classes, len(sample.truth)))

    def narrowed(self, chosen: list[int], sample: Sample) -> Self:
        """A copy for the chosen features alone, which are those of `sample`. It has yet to be refitted."""
        pairs = zip(chosen, sample.features, strict=True)
        copy = type(self)([replace(self.bases[index], feature=feature) for index, feature in pairs], sample)
        copy.biases, copy.coefficients = self.biases.copy(), [self.coefficients[i].copy() for i in chosen]
        copy.has_curve, copy.variances = self.has_curve[:, chosen], self.variances[chosen]
        return copy

    def gains(self, chosen: list[int]) -> Floats:
        """Per feature, the sum of what its curve promises to each class."""
        _, pulls, curvatures = self._loss.at(self._scores.T, self._truth)
        design, gains = self._design, np.zeros(len(self.bases))
        for gradient, curvature in zip(pulls.T @ design.matrix.T, curvatures.T, strict=True):
            gains += design.gains(chosen, gradient, weighted_by(curvature, design.matrix))
        for index in set(design.beside).difference(chosen):
            levels, values = Levels(self.bases[index]), self.bases[index].feature.values
            gains[index] = sum(levels.gain(values, *own) for own in zip(pulls.T, curvatures.T, strict=True))
        return gains

    def fit(self, chosen: list[int]) -> None:
        self.has_curve[:, chosen] = True
        self.refit()

    def refit(self) -> None:
        """Fit the curves that there are, in turns with the variances."""
        for _ in range(_MOST_ROUNDS):
            before = self.variances.copy()
            has_converged = self._round()
            if has_converged and np.abs(np.log(self.variances / before)).max() < np.log(_SETTLED):
                return

    def _round(self) -> bool:
        """Some steps, and then MacKay's update of the variances. True if the steps reached the minimum."""
        for index, basis in enumerate(self.bases):
            self._design.penalties[index] = basis.penalty / self.variances[index]
        objective = Objective(self._design, self.has_curve, self._loss, self._truth)
        features = objective.features
        start = np.column_stack([self.biases, *(self.coefficients[index] for index in features)])
        objective.invert_hessian(start)
        tolerance = _TOLERANCE * start.size
        point, has_converged = quasi_newton(objective.at, objective.guess, start, tolerance, _STEPS_PER_ROUND)

        self._scores = objective.scores(point)
        self.biases, coefficients = objective.split(point)
        for index, own in zip(features, coefficients, strict=True):
            self.coefficients[index] = own
        squares, determined = objective.evidence(point)
        variances = (squares * self.variances[features] + _TRUST) / (determined + _TRUST)
        self.variances[features] = np.minimum(variances, _MOST_VARIANCE)
        return has_converged

    def scorer(self, chosen: Sequence[int]) -> CurvesPerClass:
        """Each term is zero at its feature's fill. Where all classes have a curve, the first one's becomes flat."""
        biases, terms = self.biases.copy(), []
        for index in chosen:
            basis, coefficients = self.bases[index], self.coefficients[index]
            if self.has_curve[:, index].all():
                coefficients = coefficients - coefficients[0]
            parts = [basis.term(own, basis.at_fill) for own in coefficients]
            terms.append([term for term, _ in parts])
            biases += [level for _, level in parts]
        by_class = zip(biases - biases[0], zip(*terms, strict=True), strict=True)
        return CurvesPerClass(sums=[SumOfCurves(bias=bias, terms=own) for bias, own in by_class])
