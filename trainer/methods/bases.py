"""The columns that one feature brings to a logistic fit, and the term that their coefficients make."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from ..data.features import Feature
from ..scorers.curves.term import Curve
from ..scorers.lookup import Lookup
from ..support.arrays import Floats


@dataclass(frozen=True)
class Basis:
    """For a number, a ramp from 0 to 1 between each pair of knots. For a category, an indicator each."""

    feature: Feature
    penalty: Floats
    knots: Floats | None = None
    signs: Floats | None = None  # each ramp may only rise (+1) or only fall (-1), or is level (0)
    target: float | None = None

    @property
    def width(self) -> int:
        return len(self.penalty)

    def design(self, values: Floats) -> Floats:
        if self.knots is None:
            return np.asarray(values == np.arange(self.width)[:, np.newaxis], dtype=np.float64)
        ramps = ramps_of(values, self.knots)
        return ramps if self.signs is None else ramps * self.signs[:, np.newaxis]

    @cached_property
    def at_fill(self) -> Floats:
        """The design of a row with a gap."""
        return self.design(np.array([self.feature.fill]))[:, 0]

    def term(self, coefficients: Floats, means: Floats) -> tuple[Curve | Lookup, float]:
        """The term, and what it leaves to the bias. It is zero at its target, or else on average."""
        level = float(coefficients @ means)
        if self.knots is None:
            values = (coefficients - level).tolist()
            return Lookup(values=values, unknown=0, missing=values[int(self.feature.fill)]), level
        rises = coefficients if self.signs is None else coefficients * self.signs
        heights = list(accumulate(rises.tolist(), initial=0.0))  # so few are quicker in plain Python
        level = level if self.target is None else max(heights)
        curve = Curve(
            knots=self.knots.tolist(),
            values=[height - level for height in heights],
            missing=float(coefficients @ self.at_fill) - level,
            target=self.target,
        )
        return curve, level


def ramps_of(values: Floats, knots: Floats) -> Floats:
    """A row for each pair of neighbouring knots, which runs from 0 at the first to 1 at the second."""
    starts, ends = knots[:-1, np.newaxis], knots[1:, np.newaxis]
    ramps = values - starts
    ramps /= ends - starts
    return ramps.clip(0, 1, out=ramps)


def category_basis(feature: Feature, prior: float) -> Basis:
    """`prior` is the expected standard deviation of each category's value, in logits."""
    return Basis(feature, np.eye(feature.categories) / prior**2)
