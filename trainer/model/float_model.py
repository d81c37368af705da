"""A model as a method or an import delivers it, before it has an integer form."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..heads.protocol import Head
from ..inputs.input import Input
from ..inputs.screening import lacks_result, screen_all
from ..scorers import Scorer
from ..support.arrays import Floats, Values


@dataclass(frozen=True)
class FloatModel:
    inputs: Sequence[Input]
    scorer: Scorer
    head: Head
    fixed_grids: Collection[str] = ()  # the inputs that keep their resolution
    score_bits: int | None = None  # an earlier model's scale, which the integer score keeps

    def score(self, values: Values) -> Floats:
        return self.scorer.score(screen_all(self.inputs, values)[0])

    def margins(self, values: Values) -> Floats:
        """What the task's metrics take: NaN where the device would give no result."""
        usable, statuses = screen_all(self.inputs, values)
        margins = self.head.margins(self.scorer.score(usable))
        return np.where(lacks_result(self.inputs, statuses), np.nan, margins)
