"""The subgroups that `evaluate --by` scores apart."""

import math
from itertools import pairwise

import numpy as np

from ..support.arrays import Floats, Ints
from ..support.privacy import FEWEST_ROWS, is_code
from ..tables import Table

_MOST_GROUPS = 30
_MOST_SUBJECTS = 1_000
_FEW_VALUES = 10  # of a measurement, which are not worth binning


def subgroups(table: Table, by: str, *, are_subjects: bool) -> dict[str, Ints]:
    """The rows of each subject or category, or for a measurement about a quarter of the rows each."""
    codes, names = table.categories(by)
    if not are_subjects and table.kind(by) == "number" and not _are_codes(codes, names):
        codes, names = _quarters(table.numbers(by))
    counts = np.bincount(codes + 1, minlength=len(names) + 1)
    blank, *rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(counts)[:-1])
    largest = np.argsort(-counts[1:], kind="stable")[: _MOST_SUBJECTS if are_subjects else _MOST_GROUPS]
    # Smaller subgroups are pooled, lest a report point to a patient.
    named = sorted(code for code in largest if len(rows[code]) >= FEWEST_ROWS)
    groups = {names[code]: rows[code] for code in named}
    groups["(small groups)"] = np.flatnonzero((codes >= 0) & ~np.isin(codes, named))
    groups["(blank)"] = blank
    return {name: members for name, members in groups.items() if len(members)}


def _are_codes(codes: Ints, names: list[str]) -> bool:
    """A few values, or whole numbers that many rows share, such as those of twenty wards."""
    if len(names) <= _FEW_VALUES:
        return True
    typical_rows = np.median(np.bincount(codes[codes >= 0]))
    return len(names) <= _MOST_GROUPS and all(map(is_code, names)) and bool(typical_rows >= 2 * FEWEST_ROWS)


def _quarters(values: Floats) -> tuple[Ints, list[str]]:
    quartiles = np.quantile(values[np.isfinite(values)], [0.25, 0.5, 0.75])
    width = np.ptp(quartiles) or abs(quartiles[0]) or 1
    cuts = np.unique(quartiles.round(1 - math.floor(math.log10(width))))
    names = [f"up to {cuts[0]:g}", *(f"over {a:g} to {b:g}" for a, b in pairwise(cuts)), f"over {cuts[-1]:g}"]
    return np.where(np.isnan(values), -1, np.searchsorted(cuts, values)), names
