"""What a model answers."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.arrays import Ints


class Label(IntEnum):
    NO_RESULT = 0
    NEGATIVE = 1
    POSITIVE = 2


@dataclass(frozen=True)
class Results:
    """One entry per record, as in the device's result struct. Scores are floats or integers."""

    score: NDArray[Any]
    label: Ints
    flags: NDArray[np.uint8]

    @property
    def is_integer(self) -> bool:
        """Whether these are the device's own scores."""
        return bool(self.score.dtype.kind == "i")
