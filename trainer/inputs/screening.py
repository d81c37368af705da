"""Screening all inputs of a record, and the rule by which it then gets no result."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..support.arrays import Bools, Floats, Values
from .input import Input


def screen_all(inputs: Sequence[Input], values: Values) -> tuple[list[Floats], list[NDArray[np.uint8]]]:
    """Per input, the values that a float scorer takes, and their flags."""
    screened = [input.screen(column) for input, column in zip(inputs, values, strict=True)]
    return [column for column, _ in screened], [status for _, status in screened]


def lacks_result(inputs: Sequence[Input], statuses: Sequence[NDArray[np.uint8]]) -> Bools:
    """Per record, whether more than half the inputs are flagged, or a required one is."""
    flagged = np.array(statuses) != 0
    lacking: Bools = flagged[[input.required for input in inputs]].any(axis=0) | (
        2 * flagged.sum(axis=0) > len(inputs)
    )
    return lacking
