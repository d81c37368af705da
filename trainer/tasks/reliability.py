"""Whether probabilities mean what they say."""

from dataclasses import dataclass

import numpy as np

from ..support.arrays import Bools, Floats

_MOST_BINS = 10
_ROWS_PER_BIN = 20


@dataclass(frozen=True)
class CalibrationBin:
    rows: int
    predicted: float
    observed: float


def calibration_bins(chance: Floats, came_true: Bools) -> list[CalibrationBin]:
    """Of equally many rows each, in rising order of their chance."""
    count = min(_MOST_BINS, max(1, len(chance) // _ROWS_PER_BIN))
    bins = [rows for rows in np.array_split(np.argsort(chance, kind="stable"), count) if len(rows)]
    return [
        CalibrationBin(len(rows), float(chance[rows].mean()), float(came_true[rows].mean())) for rows in bins
    ]
