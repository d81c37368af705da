"""Choosing how many samples to pass over. Fewer samples leave more instructions for each, and blur each feature."""

from collections.abc import Callable, Sequence
from functools import cache

from ..errors import InputError
from ..recordings.study import Study
from ..signals.pace import STRIDES, Pace
from .lines import Line

_FEWEST_READ = 8  # samples of a window, unless the user asks for fewer


def pace_of(study: Study, stride: int) -> Pace:
    return Pace(study.rate, study.window, study.hop, stride)


def strides_for(study: Study, given: int | None) -> list[int]:
    """Those that may be chosen. The first is taken unless instructions are limited."""
    possible = [stride for stride in STRIDES if pace_of(study, stride).is_possible]
    if given is None:
        return [
            1,
            *(stride for stride in possible[1:] if pace_of(study, stride).thinned.window >= _FEWEST_READ),
        ]
    if given not in possible:
        raise InputError(
            f"--stride is {given}. With a window of {study.window:,} samples and a hop of {study.hop:,}, "
            f"it may be {', '.join(map(str, possible))}."
        )
    return [int(given)]


def best_stride(line_at: Callable[[int], Line], strides: Sequence[int], start: int) -> tuple[int, Line]:
    """The loss falls and then rises again with the stride, so this walks downhill from `start`."""
    line_at, place = cache(line_at), strides.index(start)
    while not line_at(strides[place]).chosen and place + 1 < len(strides):  # nothing fits yet
        place += 1
    for step in 1, -1:
        while place + step in range(len(strides)):
            if line_at(strides[place + step]).loss >= line_at(strides[place]).loss:
                break
            place += step
    return strides[place], line_at(strides[place])
