"""Telling a recording, whose neighbouring rows are near copies, from a table that is merely sorted."""

import math
from collections.abc import Sequence

import numpy as np

from ..support.arrays import Floats
from .dataset import Dataset

_FEWEST_ROWS, _MOST_ROWS = 100, 100_000
_ALIKE = 0.5  # the variance of steps between rows over that of the values; independent rows give 2
_LAG = 10  # rows
_NEARER = 0.75  # roughness at the next row over that at `_LAG` rows; independent rows give 1
_SMOOTHEST = 0.8  # the share of rows that count; the rest may lie where a sort key starts again
_TAIL = 0.01  # the share of values at each end that is clipped, since spikes would hide the rest


def looks_like_a_recording(data: Dataset) -> bool:
    if len(data) < _FEWEST_ROWS:
        return False
    columns = [values[:_MOST_ROWS] for values in data.values]
    keys = _sort_keys([*columns, data.truth[:_MOST_ROWS].astype(np.float64)])
    series = [
        _without_gaps_and_spikes(values)
        for index, (column, values) in enumerate(zip(data.columns, columns, strict=True))
        if not column.categories and index not in keys
    ]
    series = [values for values in series if len(values) > 2 * _LAG and values.var()]
    alike = [values for values in series if np.diff(values).var() < _ALIKE * values.var()]
    if keys:
        # Whatever goes with a sort key drifts along the table too, but is no closer at the very next row.
        alike = [values for values in alike if _roughness(values, 1) < _NEARER * _roughness(values, _LAG)]
    return len(series) > 1 and 2 * len(alike) > len(series)


def _sort_keys(columns: Sequence[Floats]) -> list[int]:
    """The column that only rises or only falls, then the one that does so where the first is tied, and so on."""
    keys: list[int] = []
    tied = np.arange(len(columns[0]) - 1)  # rows that equal the next one in every key so far

    def is_sorted(values: Floats) -> bool:
        steps = values[tied + 1] - values[tied]
        return len(steps) >= _LAG and bool((steps > 0).any() != (steps < 0).any())

    while (key := next((i for i, values in enumerate(columns) if is_sorted(values)), None)) is not None:
        keys.append(key)
        tied = tied[columns[key][tied + 1] == columns[key][tied]]
    return keys


def _without_gaps_and_spikes(values: Floats) -> Floats:
    present = values[np.isfinite(values)]
    return present.clip(*np.quantile(present, [_TAIL, 1 - _TAIL])) if len(present) else present


def _roughness(values: Floats, lag: int) -> float:
    """How far a row lies from the middle of those `lag` before and after it, but for the few that lie furthest."""
    bends = np.sort(np.abs(values[2 * lag :] + values[: -2 * lag] - 2 * values[lag:-lag]))
    return float(bends[: math.ceil(_SMOOTHEST * len(bends))].mean())
