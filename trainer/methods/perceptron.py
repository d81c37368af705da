"""Fitting one hidden layer of ReLUs to a task's loss, by L-BFGS.

Arrays have a column per record, and are in single precision, which halves the time.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ..support.arrays import Floats, Ints
from ..tasks.loss import Loss
from ..tasks.protocol import Truth

Singles = NDArray[np.float32]
_START_BIAS = 0.5  # most units begin active, so the first steps fit a linear model
_START_SIZE = 1.0
_MEMORY = 10  # steps from which L-BFGS estimates the curvature
_SETTLED = 1e-5  # a relative fall of the loss at which it stops


@dataclass(frozen=True)
class Perceptron:
    """The last column of each matrix holds the biases."""

    hidden: Floats  # a row per unit
    output: Floats  # a row per output

    @classmethod
    def random(cls, taken: int, units: int, outputs: int, start: float, seed: int) -> Self:
        random = np.random.default_rng(seed)
        hidden = random.normal(0, _START_SIZE / np.sqrt(taken), (units, taken + 1))
        output = random.normal(0, _START_SIZE / np.sqrt(units), (outputs, units + 1))
        hidden[:, -1] = random.uniform(0, _START_BIAS, units)
        output[:, -1] = start
        return cls(hidden, output)

    def activations(self, design: Singles) -> Singles:
        active: Singles = np.maximum(self.hidden.astype(np.float32) @ design, 0)
        return active

    def deviation(self, design: Singles) -> float:
        """The standard deviation of the score that varies most."""
        return float((self.output[:, :-1] @ self.activations(design)).std(axis=1).max())

    def taking(self, columns: Ints) -> Self:
        """With only these rows of the design. They are centred, so the others stay at their means."""
        return type(self)(self.hidden[:, [*columns, -1]], self.output)

    def narrowed(self, design: Singles, units: int) -> Self:
        """With the units that best stand in for the rest, chosen one by one, and least squares for the outputs."""
        if units >= len(self.hidden):
            return self
        activations = self.activations(design).astype(np.float64)
        means = activations.mean(axis=1)
        centred = activations - means[:, np.newaxis]
        covariance, weights = centred @ centred.T / design.shape[1], self.output[:, :-1]
        left = covariance.copy()  # what the kept units do not explain
        kept: list[int] = []
        for _ in range(units):
            variances = left.diagonal() + _SETTLED
            gains = ((weights @ left) ** 2).sum(axis=0) / variances
            gains[kept] = -1
            kept.append(best := int(gains.argmax()))
            left -= np.outer(left[best], left[best]) / variances[best]
        own = covariance[np.ix_(kept, kept)] + _SETTLED * np.eye(units)
        fewer = np.linalg.solve(own, covariance[kept] @ weights.T).T
        biases = self.output[:, -1] + weights @ means - fewer @ means[kept]
        return type(self)(self.hidden[kept], np.column_stack([fewer, biases]))


@dataclass(frozen=True)
class Problem:
    design: Singles  # standardised activations, and a last row of ones
    truth: Truth
    loss: Loss

    def _at(self, activations: Singles, output: NDArray[Any]) -> tuple[float, Floats, Floats]:
        scores = output[:, :-1].astype(np.float32) @ activations + output[:, -1:]
        return self.loss.at(scores[0] if len(scores) == 1 else scores.T, self.truth)

    def dispersion(self, network: Perceptron) -> float:
        """How large the errors are beside those that the loss expects. For least squares, their variance."""
        _, pulls, curvatures = self._at(network.activations(self.design), network.output)
        return float((pulls**2).sum() / max(curvatures.sum(), _SETTLED))

    def improve(self, start: Perceptron, of_hidden: Floats, of_output: float, evaluations: int) -> Perceptron:
        """Each weight costs half its square times a penalty: `of_hidden` by row of the design, or `of_output`."""
        penalties = Perceptron(np.zeros_like(start.hidden), np.zeros_like(start.output))
        penalties.hidden[:, :-1], penalties.output[:, :-1] = of_hidden, of_output
        penalty, rows = _flat(penalties.hidden, penalties.output), len(self.truth)

        def unflat(flat: Floats) -> Perceptron:
            hidden, output = flat[: start.hidden.size], flat[start.hidden.size :]
            return Perceptron(hidden.reshape(start.hidden.shape), output.reshape(start.output.shape))

        def objective(flat: Floats) -> tuple[float, Floats]:
            network = unflat(flat)
            activations = network.activations(self.design)
            total, pulls, _ = self._at(activations, network.output)
            on_scores = np.atleast_2d(pulls.T).astype(np.float32)
            on_levels = np.dot(network.output[:, :-1].T.astype(np.float32), on_scores)
            on_levels *= activations > 0
            on_output = np.column_stack([on_scores @ activations.T, on_scores.sum(axis=1)])
            shrinkage = penalty * flat
            slope = shrinkage - _flat(on_levels @ self.design.T, on_output)
            return (total + float(shrinkage @ flat) / 2) / rows, slope / rows

        options = {"maxfun": evaluations, "maxcor": _MEMORY, "ftol": _SETTLED**2, "gtol": _SETTLED}
        first = _flat(start.hidden, start.output)
        return unflat(minimize(objective, first, jac=True, method="L-BFGS-B", options=options).x)


def _flat(hidden: NDArray[Any], output: NDArray[Any]) -> Floats:
    return np.concatenate([hidden.ravel(), output.ravel()])
