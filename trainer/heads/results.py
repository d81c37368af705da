"""What a model answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..support.arrays import Bools, Ints


class Label(IntEnum):
    """Of two classes. More classes count from 1 in their order, and an estimated value is labelled 1."""

    NO_RESULT = 0
    NEGATIVE = 1
    POSITIVE = 2


@dataclass(frozen=True)
class Results:
    """One entry per record, as in the device's result struct. Scores are floats or integers.

    Of several classes, `score` is the winner's lead over the runner-up. In regression it is the value.
    """

    score: NDArray[Any]
    label: Ints
    flags: NDArray[np.uint8]
    class_scores: NDArray[Any] | None = None  # a column per class, where there are several scores

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        by_class = [part.class_scores for part in parts if part.class_scores is not None]
        return cls(
            np.concatenate([part.score for part in parts]),
            np.concatenate([part.label for part in parts]),
            np.concatenate([part.flags for part in parts]),
            np.concatenate(by_class) if by_class else None,
        )

    def take(self, chosen: Bools | Ints) -> Self:
        by_class = None if self.class_scores is None else self.class_scores[chosen]
        return type(self)(self.score[chosen], self.label[chosen], self.flags[chosen], by_class)

    @property
    def is_integer(self) -> bool:
        """Whether these are the device's own scores."""
        return bool(self.score.dtype.kind == "i")

    @property
    def lacking(self) -> Bools:
        """Which records have no result."""
        lacking: Bools = self.label == Label.NO_RESULT
        return lacking
