"""The steps of a member whose scores become probabilities by more than a head's link."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..scorers.blend.steps import Line, Step
from ..support.arrays import Floats
from .knots import choose_knots

_LINE_ERROR = 2e-4  # in a probability or its logarithm; it changes about one label in 10,000
_LAST_BIT = 2.0**-27  # of a probability, for each fold that must fit the total


@dataclass(frozen=True)
class Blending:
    """Each fold's scores go through the steps, and the folds' probabilities add up."""

    folds: int
    steps: list[Step]
    errors: list[float]  # the most that each step differs from the source's own

    @property
    def tie(self) -> float:
        """How far above a tie the device's total can lie, since each fold's probability rounds up."""
        return _LAST_BIT * self.folds**2

    def error_after(self, error: float) -> float:
        """How far the totals can be from the source's, if the scores are within `error` of its own."""
        for step, own in zip(self.steps, self.errors, strict=True):
            error = step.error_after(error) + own
        return self.folds * min(error, 1)

    @property
    def steepness(self) -> float:
        """How far a probability moves for each 1 of the scores, over a short way."""
        way = 0.01
        return (self.error_after(way) - self.error_after(0)) / self.folds / way


def line_along(
    function: Callable[[Floats], Floats], places: Floats, keeps_levels: bool = False
) -> tuple[Line, float]:
    """Few of the points of a function that never turns, and the most that their line is off at the others.

    The places are so close that the function is as good as straight between two.
    """
    places = np.unique(places)
    values = function(places)
    # The last bit of a double may go the wrong way.
    values = (np.maximum if values[-1] >= values[0] else np.minimum).accumulate(values)
    allowed = np.full(len(places), _LINE_ERROR)
    if keeps_levels:
        level = np.flatnonzero(np.diff(values) == 0)
        allowed[level] = allowed[level + 1] = 0
    knots = choose_knots(places, values[:, np.newaxis], allowed, most=len(places))
    assert knots is not None
    line = Line(knots=places[knots].tolist(), values=values[knots].tolist())
    return line, float(np.abs(line(places) - values).max())
