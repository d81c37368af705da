"""A model as a method or an import delivers it, before it has an integer form."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..heads.protocol import Decider, Head
from ..heads.results import Results
from ..inputs.input import Input
from ..inputs.screening import lacks_result, screen_all
from ..scorers import Scorer
from ..signals.front_end import FrontEnd
from ..support.arrays import Floats, Values


@dataclass(frozen=True)
class FloatModel:
    inputs: Sequence[Input]
    scorer: Scorer
    head: Head
    fixed_grids: Collection[str] = ()  # the inputs that keep their resolution
    score_bits: int | None = None  # an earlier model's scale, which the integer score keeps
    front_end: FrontEnd | None = None
    approximation: float = 0.0  # as a Model has it
    most_error: float = math.inf  # a limit on the error of rounding, beside the usual one

    def score(self, values: Values) -> Floats:
        return self.scorer.score(screen_all(self.inputs, values)[0])

    def results(self, values: Values) -> Results:
        usable, statuses = screen_all(self.inputs, values)
        return decide(self.head, self.scorer.score(usable), self.inputs, statuses)

    def margins(self, values: Values) -> Floats:
        """What the task's metrics take: NaN where the device would give no result."""
        return self.head.margins(self.results(values))


def decide(
    head: Decider, scores: NDArray[Any], inputs: Sequence[Input], statuses: Sequence[NDArray[np.uint8]]
) -> Results:
    """The head's results, but none for a record with too many flags."""
    flags = np.bitwise_or.reduce(statuses)
    flagged = np.flatnonzero(flags)
    lacking = lacks_result(inputs, [status[flagged] for status in statuses])
    return head.decide(scores, flags, flagged[lacking])


def in_points(scorer: Scorer, head: Head) -> Scorer:
    """The float scorer of which the integer one is a rounding."""
    return scorer if head.points_per_unit == 1 else scorer.scaled(head.points_per_unit)
