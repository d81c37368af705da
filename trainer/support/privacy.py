"""Texts that so few rows have that they could point to a patient. They are counted, and never named."""

import re
from collections.abc import Sequence

import numpy as np

from .arrays import Ints

FEWEST_ROWS = 5  # a text or a subgroup needs this many rows to be named
SMALL_TABLE = 20  # rows; below this, one row is no small share
_WHOLE = re.compile(r"-?\d{1,9}")


def is_code(name: str) -> bool:
    """Whether a category is a whole number, which says nothing without its key."""
    return bool(_WHOLE.fullmatch(name))


def count_categories(codes: Ints, names: Sequence[str]) -> dict[str, int]:
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    return dict(zip(names, counts.tolist(), strict=True))


def rare_texts(codes: Ints, names: Sequence[str]) -> set[str]:
    """Of a column's categories: those with fewer than five rows, or in a small table only one."""
    if all(map(is_code, names)):
        return set()
    if len(names) > 2:
        fewest = min(FEWEST_ROWS, max(2, len(codes) // SMALL_TABLE))
    else:
        fewest = 2 if len(codes) >= SMALL_TABLE else 1
    return {name for name, count in count_categories(codes, names).items() if count < fewest}
