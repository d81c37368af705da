"""How far subjects agree on a gradient. What helps only some of them is of little use to a new one."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.arrays import Floats, Ints

_MOST_UNITS = 64  # more are pooled, which saves time and leaves the variance of their sum about as it is
_HALVED_AT = 5  # standard errors. Of thousands of candidates, some reach 3 or 4 by chance.


class Agreement:
    """Between units, which are subjects, recordings or blocks of time.

    They are compared within each stratum, so a class that only one unit has is no disagreement.
    """

    def __init__(self, units: Ints, strata: Ints) -> None:
        units = np.unique(units % _MOST_UNITS, return_inverse=True)[1]
        strata = np.unique(strata, return_inverse=True)[1]
        self.order = np.lexsort((strata, units))  # of the rows that `gradients` takes
        counts = np.zeros((units.max() + 1, strata.max() + 1), dtype=np.int64)
        np.add.at(counts, (units, strata), 1)
        self._shares = (counts / counts.sum(axis=0)).astype(np.float32)
        edges = pairwise([0, *counts[counts > 0].cumsum()])
        self._cells = [
            (unit, stratum, slice(start, stop))
            for (unit, stratum), (start, stop) in zip(np.argwhere(counts), edges, strict=True)
        ]

    def gradients(self, pulls: NDArray[Any], columns: NDArray[Any]) -> tuple[Floats, Floats]:
        """By score and column. Then by score, unit and column, how far the unit's part is from its share."""
        by_unit, by_stratum = (
            np.zeros((pulls.shape[1], count, columns.shape[1]), columns.dtype) for count in self._shares.shape
        )
        for unit, stratum, rows in self._cells:
            part = pulls[rows].T @ columns[rows]
            by_unit[:, unit] += part
            by_stratum[:, stratum] += part
        return by_stratum.sum(axis=1, dtype=np.float64), by_unit - self._shares @ by_stratum


def trust(gradients: Floats, deviations: Floats) -> Floats:
    """From 0 to 1, for each column. `deviations` has a row per unit."""
    squares, variances = np.square(gradients), np.square(deviations).sum(axis=0)
    whole = squares + _HALVED_AT**2 * variances
    return np.asarray(squares / np.where(whole > 0, whole, 1), dtype=np.float64)
