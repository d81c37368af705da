"""How far an import's scores may be from its source's, if its labels and probabilities are to be kept."""

import math
from dataclasses import dataclass

from ..heads.calibration import Calibration
from ..heads.shares import Shares
from ..model.quantising import spread_of
from ..support.arrays import Floats
from .protocol import Link, Member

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

    def of_each(self, curves: int) -> float:
        """Their worst errors add up in E. On real rows they partly cancel, as independent errors do."""
        of_all = min(_of_score(_FOR_CURVES, self.steepness), _OF_SPREAD * self.spread)
        return of_all / math.sqrt(max(1, curves))


def tolerance_of(member: Member, scores: Floats) -> Tolerance:
    blending = member.blending()
    return Tolerance(spread_of(scores), blending.steepness if blending else _steepness(member.link()))


def rounding_allowed(link: Link | None) -> float:
    """Of the scores that the link takes."""
    return _of_score(_FOR_ROUNDING, _steepness(link))


def _of_score(probability: float, steepness: float) -> float:
    return probability / steepness if steepness else math.inf


def _steepness(link: Link | None) -> float:
    if link is None:
        return 0.0
    if isinstance(link, Calibration):
        return link.slope if link.link == "linear" else link.slope / 4
    if isinstance(link, Shares) and link.link == "linear":
        return link.slope / _SMALLEST_TOTAL if link.offset else link.slope
    return link.slope / 2
