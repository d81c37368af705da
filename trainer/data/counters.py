"""Numbers that count rows or time. They measure nothing, yet in a sorted table they predict the label."""

import re

import numpy as np
import pandas as pd

from ..support.arrays import Floats
from .subjects import words_of

_ROW_NAME = re.compile(r"|index|no|nr|row|row (no|nr|num|number|id)|rownames|unnamed \d+|s no|sl no|sr no")
_DATE_WORD = re.compile(r".*(date|datum|timestamp)|(date|fecha).*|dob|birthday|dt|[a-z]{3,}dt|y+mm(dd)?")
_NO_DATE = re.compile(r"\w*(idate|udate|sedate|mandate)\b|\bto date")  # candidate, exudate, steps to date
_TIME_WORDS = {"time", "day", "ts", "epoch", "on", "at"}  # also found in durations, such as survival_time
_FEWEST_ROWS = 20  # that show a counter by their values alone
_HEAD = 2_000  # rows that settle most columns
_BAD_CELLS = 0.02  # of the rows, which do not change what a column is
_TIES = 9  # where a measurement would show this many, having none has a chance of e^-9
_STRAY = 0.1  # of its range: how far a counter departs from a straight line
_FLAT = 0.4  # interquartile range over range: 0.5 for evenly spread days, and under 0.35 for a bell

# Spreadsheets count days from 1900.
_DAYS_TO_1910 = 3_654
DAYS_FROM_2010_TO_2035 = (40_179, 49_674)
_UNIX_SECONDS_FROM_1990_TO_2050 = (6.3e8, 2.6e9)
_DIGITS_FROM_1900_TO_2050 = (1900_01_01, 2050_12_31)


def why_no_measurement(name: str, values: Floats) -> str | None:
    """Whether a numeric column holds "dates" or "row numbers"."""
    values = values if np.isfinite(values).all() else values[np.isfinite(values)]
    if len(values) < 2:
        return None
    if _is_date(name, values):
        return "dates"
    return "row numbers" if _is_row_number(name, values) else None


def _is_whole(values: Floats) -> bool:
    return np.array_equal(values, np.rint(values))


def _is_row_number(name: str, values: Floats) -> bool:
    head = values[:_HEAD]
    if not _is_whole(head) or _ties(head) > _BAD_CELLS * len(head):
        return False
    if (ties := _ties(values)) > _BAD_CELLS * len(values):
        return False
    if name.isascii() and _ROW_NAME.fullmatch(" ".join(words_of(name))):
        return True
    if len(values) < _FEWEST_ROWS:
        return False
    expected_ties = len(values) ** 2 / (2 * (np.ptp(values) + 1))
    return bool(expected_ties >= _TIES * (1 + ties)) or _runs_evenly(values)


def _ties(values: Floats) -> int:
    return len(values) - len(np.unique(values))


def _runs_evenly(values: Floats) -> bool:
    """Only rising or only falling, at a steady pace. A sorted measurement is steep at its ends instead."""
    steps = np.diff(values)
    line = np.linspace(values[0], values[-1], len(values))
    one_way = (steps >= 0).all() or (steps <= 0).all()
    return bool(one_way and np.abs(values - line).max() < _STRAY * np.ptp(values))


def _is_date(name: str, values: Floats) -> bool:
    """A spreadsheet's count of days, Unix time, or digits such as 20240131."""
    sample = values[:: 1 + len(values) // _HEAD]
    least, most = np.quantile(sample, [_BAD_CELLS, 1 - _BAD_CELLS], method="nearest")
    words = words_of(_NO_DATE.sub("", " ".join(words_of(name))))
    if any(map(_DATE_WORD.fullmatch, words)):
        return bool(least >= _DAYS_TO_1910)

    def within(ends: tuple[float, float], unit: float = 1) -> bool:
        return bool(ends[0] * unit <= least and most <= ends[1] * unit)

    if within(_DIGITS_FROM_1900_TO_2050) and _is_whole(values):
        digits = sample.astype(np.int64).astype(str)
        is_bad = pd.to_datetime(digits, format="%Y%m%d", errors="coerce").isna()
        return bool(np.mean(is_bad) <= _BAD_CELLS)
    is_unix = any(within(_UNIX_SECONDS_FROM_1990_TO_2050, unit) for unit in (1, 1e3, 1e6, 1e9))
    if _TIME_WORDS & set(words):
        return is_unix or within(DAYS_FROM_2010_TO_2035)
    if len(values) < _FEWEST_ROWS:
        return False
    if is_unix:
        return bool((np.diff(values) >= 0).all())
    if not (within(DAYS_FROM_2010_TO_2035) and _is_whole(values)):
        return False
    return bool(np.ptp(np.percentile(values, [25, 75])) > _FLAT * np.ptp(values))
