"""What a time column says: how fast samples come, and where some were lost.

Stamps jitter, repeat, and come in bursts. What tells a jump from all those is that the samples after it stay late.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..data.counters import DAYS_FROM_2010_TO_2035
from ..data.subjects import words_of
from ..errors import InputError
from ..support.arrays import Bools, Floats, Ints
from ..tables.cells import quoted
from .samples import Jumps, Samples

# Seconds per unit, and how a column's name may say so.
_UNITS = {
    1e-9: {"ns", "nsec", "nano", "nanos", "nanosecond", "nanoseconds"},
    1e-6: {"us", "usec", "micro", "micros", "microsecond", "microseconds"},
    1e-3: {"ms", "msec", "milli", "millis", "millisecond", "milliseconds"},
    1.0: {"s", "sec", "secs", "second", "seconds"},
    60.0: {"min", "mins", "minute", "minutes"},
    3600.0: {"hour", "hours"},
    86400.0: {"days"},  # not "day", as in time_of_day
}
ALL_UNITS = tuple(_UNITS)
USUAL_UNITS = (1.0, 1e-3, 1e-6, 1e-9)
_UNIX_SECONDS_FROM_2010_TO_2040 = (1.26e9, 2.2e9)
_FEWEST_STAMPS = 3
_REACH = 32  # stamps, over which jitter averages out
_SAME_BURST = 0.25  # of a period: stamps that are closer came together
_CATCHING_UP = 8  # stamps, within which samples that were only late are on time again
_JITTER_MARGIN = 1.5  # times the jitter that early stamps show
_RARE = 0.1  # of the steps; longer ones that are commoner than this are a coarse clock's


@dataclass(frozen=True)
class Pace:
    """Of one recording."""

    recording: str
    period: float  # in the column's own unit
    samples: int  # that it was measured on
    doubt: float  # as a share of the period
    jitter: float  # typical, as a share of the period


@dataclass(frozen=True)
class Timing:
    column: str
    unit: float | None  # in seconds, if the column shows it
    paces: list[Pace]
    jumps: Jumps
    may_be_days: bool  # as a spreadsheet counts its dates


def named_unit(name: str) -> float | None:
    words = set(words_of(name.replace("\N{MICRO SIGN}", "u").replace("\N{GREEK SMALL LETTER MU}", "u")))
    return next((unit for unit, spellings in _UNITS.items() if words & spellings), None)


def read_timing(samples: Samples, column: str) -> Timing:
    table = samples.table
    times = table.seconds(column)
    paces, rows, lost = [], [Jumps().rows], [Jumps().lost]
    for recording, start in zip(samples.recordings, samples.starts.tolist(), strict=True):
        stamped = start + np.flatnonzero(np.isfinite(times[start : start + recording.samples]))
        steps = np.diff(times[stamped])
        if (steps < 0).any():
            raise InputError(
                f"{table.source}, row {table.rows[stamped[(steps < 0).argmax() + 1]]}: the time in "
                f"{quoted(column)} runs backwards. Sort the rows by time. If a new recording starts there, "
                "name the column that tells recordings apart with --recording."
            )
        if np.count_nonzero(steps) + 1 >= _FEWEST_STAMPS:
            pace, jumps = _follow(recording.name, _ticks(times, stamped), times)
            paces.append(pace)
            rows.append(jumps.rows)
            lost.append(jumps.lost)
    ends = np.array([np.fmin.reduce(times), np.fmax.reduce(times)])
    unit = 1.0 if table.kind(column) == "date" else named_unit(column) or _epoch_unit(ends)
    may_be_days = _lie_within(ends, DAYS_FROM_2010_TO_2035)
    return Timing(column, unit, paces, Jumps(np.concatenate(rows), np.concatenate(lost)), may_be_days)


def _epoch_unit(ends: Floats) -> float | None:
    fitting = (unit for unit in USUAL_UNITS if _lie_within(ends * unit, _UNIX_SECONDS_FROM_2010_TO_2040))
    return next(fitting, None)


def _lie_within(ends: Floats, limits: tuple[float, float]) -> bool:
    """`ends` are the earliest time and the latest."""
    return bool(limits[0] <= ends[0] and ends[1] <= limits[1])


def _ticks(times: Floats, stamped: Ints) -> Ints:
    """The rows at which the clock moves on: the first of those with one stamp, or of a burst."""
    ticks = stamped[np.append(True, np.diff(times[stamped]) > 0)]
    shortest = _SAME_BURST * _rough_period(times, ticks)
    bursts: Ints = ticks[np.append(True, np.diff(times[ticks]) > shortest)]
    return bursts


def _rough_period(times: Floats, ticks: Ints) -> float:
    reach = min(max(1, len(ticks) // 8), _REACH)
    later, earlier = ticks[reach:], ticks[:-reach]
    return float(np.median((times[later] - times[earlier]) / (later - earlier)))


def _follow(name: str, ticks: Ints, times: Floats) -> tuple[Pace, Jumps]:
    spans, counts = np.diff(times[ticks]), np.diff(ticks)
    # Under a coarse clock, the first stamp of a run has fewer samples than the others.
    full_counts = np.maximum(counts, np.median(counts))
    period = _rough_period(times, ticks)
    earliness = float(np.quantile(counts * period - spans, 0.99))
    tolerance = max(period / 2, _JITTER_MARGIN * earliness)
    is_long = spans - full_counts * period > tolerance
    if is_long.any() and is_long.mean() < _RARE:
        period = float(spans[~is_long].sum() / counts[~is_long].sum())
    is_jump = is_long & _stays_late(spans - counts * period, is_long, tolerance)

    is_whole = ~is_jump & ~np.append(True, is_jump[:-1])
    if is_whole.any():
        period = float(spans[is_whole].sum() / counts[is_whole].sum())
    measured = max(1, int(counts[is_whole].sum()))
    jitter = float(np.median(np.abs(spans / period - counts)))
    lost = np.rint(spans[is_jump] / period - counts[is_jump]).clip(1, 2**48).astype(np.int64)
    doubt = 2 * tolerance / period / measured  # the first stamp and the last may each be that far off
    return Pace(name, period, measured, doubt, jitter), Jumps(ticks[1:][is_jump], lost)


def _stays_late(delays: Floats, is_long: Bools, tolerance: float) -> Bools:
    """Per long step, whether even the promptest stamp after it is later than the promptest before it."""
    lateness = np.pad(np.append(0, delays.cumsum()), _CATCHING_UP - 1, mode="edge")
    nearby, steps = sliding_window_view(lateness, _CATCHING_UP), np.flatnonzero(is_long)
    stays = np.zeros(len(delays), dtype=bool)
    promptest_after = nearby[steps + _CATCHING_UP].min(axis=1)
    suspects = promptest_after - nearby[steps].min(axis=1) > tolerance
    run_start = 0
    for step, after in zip(steps[suspects], promptest_after[suspects], strict=True):
        # What came before the last jump says nothing of this step.
        if after - lateness[max(step, run_start) : step + _CATCHING_UP].min() > tolerance:
            stays[step], run_start = True, step + _CATCHING_UP
    return stays
