"""How far an import's scores may be from its source's, if its labels and probabilities are to be kept."""

import math
from dataclasses import dataclass

from ..heads.calibration import Calibration
from ..heads.shares import Shares
from .protocol import Link

PROBABILITY_ERROR = 0.005  # the most by which the device's may differ from the source's
# Of that, for rounding the scores and for making lines of curves. Neither comes near its worst case on real rows.
_FOR_ROUNDING, _FOR_CURVES = 0.001, 0.003
_OF_SPREAD = 0.001  # an error of this share of the interquartile range changes about one label in 5,000
# With clipped scores, a class's share moves further the smaller their total is.
_SMALLEST_TOTAL = 0.1


@dataclass(frozen=True)
class Tolerance:
    spread: float  # the interquartile range of the source's scores
    steepness: float  # the most that a probability moves for each 1 of the scores

    def _of_score(self, probability: float) -> float:
        return probability / self.steepness if self.steepness else math.inf

    @property
    def of_rounding(self) -> float:
        return self._of_score(_FOR_ROUNDING)

    def of_each(self, curves: int) -> float:
        """Their worst errors add up, whereas their usual ones partly cancel."""
        curves = max(1, curves)
        return min(self._of_score(_FOR_CURVES) / curves, _OF_SPREAD * self.spread / math.sqrt(curves))


def steepness_of(link: Link | None) -> float:
    if link is None:
        return 0.0
    if isinstance(link, Calibration):
        return link.slope if link.link == "linear" else link.slope / 4
    if isinstance(link, Shares) and link.link == "linear":
        return link.slope / _SMALLEST_TOTAL if link.offset else link.slope
    return link.slope / 2
