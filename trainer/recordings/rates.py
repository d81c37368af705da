"""A study's one rate, from the user, a model, the files' headers and their time columns, which must all agree."""

import math
import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.subjects import words_of
from ..errors import InputError
from ..tables.cells import quoted
from .clock import ALL_UNITS, USUAL_UNITS, Pace, Timing

SAME_RATE = 0.02  # so 250 Hz is not 256 Hz
_ONE_RECORDING = 0.05  # how far one recording's own clock may be from the study's
_NEARLY_WHOLE = 0.005  # 49.9 Hz is 50 Hz
_LONGEST_IN_SECONDS = 0.2  # a period of at most this is in seconds: in milliseconds it would mean 5 kHz
_SLOWEST_SENSOR = 4.0  # Hz; slower rows with uneven stamps are events, such as heartbeats
_UNEVEN = 0.01  # of a period
_COUNTS_SAMPLES = re.compile(r"(sample|frame|row)s?( (index|idx|no|nr|number|id))?|index|n|count(er)?|seq")


@dataclass(frozen=True)
class Clock:
    """What one file, or one part of a table, says of its rate."""

    source: str
    stated: float | None
    timing: Timing | None


@dataclass(frozen=True)
class _Rate:
    hertz: float
    claim: str  # who says so, as in "--rate is"
    advice: str


def check_given(rate: object, models: float | None, option: str = "--rate") -> None:
    if rate is None:
        return
    if not (isinstance(rate, numbers.Real) and 0 < float(rate) < math.inf):
        raise InputError(f"{option} is the samples per second, such as 50, not {rate!r}.")
    if models is not None:
        _check(_of_model(models), f"{option} is", float(rate), SAME_RATE)


def are_events(clocks: Sequence[Clock]) -> bool:
    """Whether a time column that nobody named times beats or the like, which have no fixed rate."""
    paces = [
        (pace, clock.timing.unit or 1.0) for clock in clocks if clock.timing for pace in clock.timing.paces
    ]
    if not paces or any(clock.stated for clock in clocks):
        return False
    is_slow = np.median([pace.period * unit for pace, unit in paces]) * _SLOWEST_SENSOR > 1
    return bool(is_slow and np.median([pace.jitter for pace, _ in paces]) > _UNEVEN)


def settle_rate(clocks: Sequence[Clock], given: float | None, models: float | None) -> float | None:
    """None if nothing states or shows one."""
    rate = _of_model(models) if models else None
    if rate is None and given:
        rate = _Rate(
            float(given),
            "--rate is",
            "Correct --rate or leave it out. For recordings with time stamps, --resample HZ can take its place.",
        )
    for clock in clocks:
        if clock.stated:
            rate = rate or _of_file(clock.stated, f"{clock.source} is at")
            _check(rate, f"{clock.source} is at", clock.stated, SAME_RATE)

    measured: list[tuple[str, float, Pace]] = []
    for clock in clocks:
        if clock.timing and clock.timing.paces:
            unit = time_unit(clock.source, clock.timing, rate.hertz if rate else None)
            for pace in clock.timing.paces:
                where = (
                    clock.source
                    if pace.recording == clock.source
                    else f"{clock.source}, recording {quoted(pace.recording)},"
                )
                claim = f"by its column {quoted(clock.timing.column)}, {where} is at"
                measured.append((claim, 1 / (pace.period * unit), pace))
    if not measured:
        return rate.hertz if rate else None
    measured.sort(key=lambda each: each[1])
    samples = np.cumsum([pace.samples for _, _, pace in measured])
    claim, typical, pace = measured[int(samples.searchsorted(samples[-1] / 2))]
    rate = rate or _of_file(_rounded(typical, pace.doubt), claim)
    _check(rate, claim, typical, SAME_RATE + pace.doubt)
    for claim, hertz, pace in measured:
        _check(rate, claim, hertz, _ONE_RECORDING + pace.doubt)
    return rate.hertz


def _of_model(hertz: float) -> _Rate:
    return _Rate(
        hertz,
        "the model takes",
        "Train a model at the data's rate, or with --resample, which then applies to new data too.",
    )


def _of_file(hertz: float, claim: str) -> _Rate:
    return _Rate(
        hertz, claim, "Leave some out, or bring those with time stamps to one rate with --resample HZ."
    )


def _check(rate: _Rate, claim: str, hertz: float, tolerance: float) -> None:
    if abs(hertz - rate.hertz) > tolerance * rate.hertz:
        raise InputError(
            f"The rates disagree: {claim} {hertz:.4g} Hz, but {rate.claim} {rate.hertz:g} Hz. {rate.advice}"
        )


def time_unit(source: str, timing: Timing, rate: float | None) -> float:
    """In seconds. Where the column does not show it, the rate does."""
    if timing.unit:
        return timing.unit
    period = float(np.median([pace.period for pace in timing.paces]))
    if rate and _COUNTS_SAMPLES.fullmatch(" ".join(words_of(timing.column))):
        return 1 / rate
    if rate:
        fitting = [unit for unit in ALL_UNITS if abs(period * unit * rate - 1) <= _ONE_RECORDING]
        return min(fitting or USUAL_UNITS, key=lambda unit: abs(math.log(period * unit * rate)))
    if timing.may_be_days and period < 1:
        raise InputError(
            f"{source}: {quoted(timing.column)} could be seconds, or a spreadsheet's dates, which count days. "
            "Save it formatted as dates, give --rate, or put the unit in its name, as in time_s or time_days."
        )
    if period <= _LONGEST_IN_SECONDS * (1 + SAME_RATE):
        return 1.0
    raise InputError(
        f"{source}: {quoted(timing.column)} rises by {period:.4g} per sample, which could be seconds, milliseconds "
        f"or less. Give the samples per second with --rate, or put the unit in its name, as in time_ms."
    )


def _rounded(hertz: float, doubt: float) -> float:
    """A clock's own error is no part of the rate."""
    is_whole = abs(hertz - round(hertz)) <= min(doubt + _NEARLY_WHOLE, SAME_RATE / 2) * hertz
    exact = float(f"{hertz:.4g}")
    is_exact = math.isclose(hertz, float(f"{hertz:.3g}"), rel_tol=1e-6)  # such as 51.2
    return float(round(hertz)) if is_whole and not is_exact else exact
