"""The features among which a front end is chosen."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import combinations, pairwise

from ..signals.axes import sensors
from ..signals.features import Feature
from ..signals.streams import MOST_AXIS, Channel, Scaling, Stream
from ..signals.tallies import OF_BEATS, Detector

MOST_CANDIDATES = 2_500
_LEVEL_POOLS = ("total", "least", "most", "range")
_LAGS = (1, 2, 3, 4, 6, 8, 11, 16, 22, 31)
_BEAT_MEMORIES = (0.5, 2.0)  # seconds in which an envelope falls to a third
_BEAT_RESTS = (0.08, 0.2, 0.33)  # seconds: for fibrillation, for an ECG, and for pulses and steps
_FEWEST_RESTS = 4  # in a window, for its beats to be worth counting
_THRESHOLDS = 8
_SHORTEST_REST = 8  # samples
_MOST_PAIRED = 12  # sources, of which every two are compared


class Detail(IntEnum):
    """How many kinds of feature a source gets."""

    ENERGIES = 0  # one per octave
    BANDS = 1  # more filters, and their peaks and signs
    FULL = 2  # also rhythms, thresholds and beats


def bank(scaling: Scaling, rate: float | None) -> list[Feature]:
    """In the order of their streams. Of many channels, only the first get every kind of feature."""
    channels = scaling.channels
    sources = [Stream(channels=[index]) for index in range(len(channels))]
    sources += [Stream(channels=axes) for axes in three_axes(channels)]
    pairs = list(_of_pairs(sources, scaling))
    counts = {detail: len(list(_of_source(sources[0], scaling, rate, detail))) for detail in Detail}
    room = MOST_CANDIDATES - len(pairs)
    usual = Detail.BANDS if counts[Detail.BANDS] * len(sources) <= room else Detail.ENERGIES
    full = (room - counts[usual] * len(sources)) // (counts[Detail.FULL] - counts[usual])
    features: list[Feature] = []
    for place, source in enumerate(sources):
        features += _of_source(source, scaling, rate, Detail.FULL if place < full else usual)
    return features + pairs


def three_axes(channels: Sequence[Channel]) -> list[tuple[int, ...]]:
    """Those of a sensor whose steps are alike, and whose squares fit."""
    found = []
    for axes in sensors([channel.name for channel in channels]):
        own = [channels[index] for index in axes]
        has_one_step = len({channel.exponent for channel in own}) == 1
        if len(own) == 3 and has_one_step and all(channel.largest <= MOST_AXIS for channel in own):
            found.append(axes)
    return found


def _slowest_shift(window: int) -> int:
    """A stage should settle within about half a window."""
    return min(8, max(2, round(math.log2(window)) - 1))


def _band(source: Stream, shift: int, smoothings: int) -> Stream:
    return Stream(channels=source.channels, smoothing=[shift] * smoothings, highpass=shift)


def _depths(shift: int, detail: Detail) -> list[int]:
    """How many low-passes come before a high-pass. Without a shift, they would smooth nothing."""
    if shift == 0:
        return [0]
    return [1] if detail == Detail.ENERGIES else [0, 1, 2]


def _of_source(source: Stream, scaling: Scaling, rate: float | None, detail: Detail) -> Iterator[Feature]:
    slowest = _slowest_shift(scaling.window)
    for pool in ("total", "range") if detail == Detail.ENERGIES else _LEVEL_POOLS:
        yield Feature(pool=pool, stream=source)
    for shift in range(slowest + 1):
        for smoothings in _depths(shift, detail):
            stream = _band(source, shift, smoothings)
            yield Feature(pool="size", stream=stream)
            if detail >= Detail.BANDS and smoothings < 2:
                yield from _of_swing(stream, scaling, detail)
            if detail == Detail.FULL and smoothings == 0 and shift in (0, slowest - 1):
                yield from _of_thresholds(stream, scaling)
            if detail == Detail.FULL and rate and (shift, smoothings) in _beat_bands(rate):
                yield from _of_beats(stream, scaling.window, rate)
        if detail == Detail.FULL and shift in (2, 4):
            smoothed = Stream(channels=source.channels, smoothing=[shift])
            yield from (Feature(pool=pool, stream=smoothed) for pool in ("least", "most", "range"))


def _of_swing(stream: Stream, scaling: Scaling, detail: Detail) -> Iterator[Feature]:
    """How often a sign differs from an earlier one is a one-bit autocorrelation, which shows a rhythm."""
    yield Feature(pool="peak", stream=stream)
    yield Feature(pool="below", stream=stream)
    has_every_lag = detail == Detail.FULL and stream.highpass in (0, 2, 4) and not stream.smoothing
    for lag in _LAGS if has_every_lag else [1]:
        if lag <= scaling.window // 2:
            yield Feature(pool="differing", stream=stream, other=stream, lag=lag)


def _of_thresholds(stream: Stream, scaling: Scaling) -> Iterator[Feature]:
    """Powers of two, from an eighth of the range down."""
    highest = scaling.top(stream).bit_length() - 3
    for bits in range(max(0, highest - _THRESHOLDS), highest):
        yield Feature(pool="exceeding", stream=stream, threshold=2**bits)


def _beat_bands(rate: float) -> list[tuple[int, int]]:
    """As (shift, smoothings): the change, the sharp part of a heartbeat, and the slow wave of a pulse or a step."""
    sharp, slow = (min(8, max(1, round(math.log2(rate / (2 * math.pi * hertz))))) for hertz in (10, 2))
    return [(0, 0), (sharp, 0), (sharp, 1), (slow, 1)]


def _of_beats(stream: Stream, window: int, rate: float) -> Iterator[Feature]:
    decays = {min(16, max(1, round(math.log2(seconds * rate)))) for seconds in _BEAT_MEMORIES}
    rests = {round(seconds * rate) for seconds in _BEAT_RESTS}
    for decay in sorted(decays):
        for rest in sorted(rest for rest in rests if _SHORTEST_REST <= rest <= window / _FEWEST_RESTS):
            detector = Detector(decay=decay, rest=rest)
            yield from (Feature(pool=pool, stream=stream, detector=detector) for pool in OF_BEATS)


def _of_pairs(sources: Sequence[Stream], scaling: Scaling) -> Iterator[Feature]:
    """Whether two sources move together, and which one leads. Of many, only whether neighbours move together."""
    slow = min(4, _slowest_shift(scaling.window))
    is_few = len(sources) <= _MOST_PAIRED
    shifts = [(0, 0), (2, 2), (slow, slow), (0, slow), (slow, 0)] if is_few else [(2, 2)]
    for first, second in combinations(sources, 2) if is_few else pairwise(sources):
        for own, other in dict.fromkeys(shifts):
            yield Feature(pool="differing", stream=_band(first, own, 0), other=_band(second, other, 0))
