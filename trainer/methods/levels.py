"""A feature with many categories, fitted beside the design matrix, in which it would cost its width squared."""

import numpy as np

from ..support.arrays import Floats
from .bases import Basis

_MOST_IN_DESIGN = 16  # categories
_LONGEST_STEP = 2.0  # logits; a category whose rows are all of one class would overshoot


def has_many_levels(basis: Basis) -> bool:
    return basis.feature.categories > _MOST_IN_DESIGN


class Levels:
    """A value per category. No row has two, so with the other features held, each has its own Newton step."""

    def __init__(self, basis: Basis) -> None:
        self._penalty = np.diag(basis.penalty)
        self.coefficients = np.zeros(basis.width)
        self.shares = self._totals(basis.feature.values, np.ones(len(basis.feature.values)))
        self.shares /= len(basis.feature.values)

    def scores(self, values: Floats) -> Floats:
        """What it adds to each row. An unknown category adds nothing."""
        return np.append(self.coefficients, 0)[values.astype(np.int64)]

    def step(self, values: Floats, pulls: Floats, curvatures: Floats) -> float:
        """Take one Newton step, given each row's slopes of the loss. Returns the fall in loss that it promised."""
        pull, curvature = self._slopes(values, pulls, curvatures)
        self.coefficients += (pull / curvature).clip(-_LONGEST_STEP, _LONGEST_STEP)
        return float((pull**2 / curvature).sum()) / 2

    def gain(self, values: Floats, pulls: Floats, curvatures: Floats) -> float:
        """Twice the fall in loss that adding it would give, less what so many values gain by chance."""
        pull, curvature = self._slopes(values, pulls, curvatures)
        return float((pull**2 / curvature - (1 - self._penalty / curvature)).sum())

    def _slopes(self, values: Floats, pulls: Floats, curvatures: Floats) -> tuple[Floats, Floats]:
        pull = self._totals(values, pulls) - self._penalty * self.coefficients
        return pull, self._totals(values, curvatures) + self._penalty

    def _totals(self, values: Floats, weights: Floats) -> Floats:
        width = len(self.coefficients)
        return np.bincount(values.astype(np.int64), weights, width)[:width].astype(np.float64)
