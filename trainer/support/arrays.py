"""The array types that models compute on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# One array per input. A value is physical, or a category's index, or NaN for missing.
Values = Sequence[Floats]
# One array per input. A position counts steps from the low end of the range, or is a category's index.
Positions = Sequence[Ints]

INT32_MAX = 2**31 - 1


def covered(starts: Ints, ends: Ints, rows: int) -> Bools:
    """Per row, whether any of these stretches holds it."""
    opened = np.bincount(starts, minlength=rows + 1) - np.bincount(ends, minlength=rows + 1)
    return opened.cumsum()[:rows] > 0
