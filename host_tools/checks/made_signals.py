"""Synthetic samples for `profile`: plausible ones for the mean, and hard ones for the worst case."""

import math

import numpy as np

from ...trainer.signals.front_end import FrontEnd
from ...trainer.support.arrays import Floats, Ints

_PLAUSIBLE_SWING, _PLAUSIBLE_NOISE = 0.1, 0.02  # as shares of the way from mid-range to an end
_PERIODS = 8, 80  # samples
_FEWEST_SAMPLES = 32  # of each hard run


def _in_steps(front_end: FrontEnd, shares: Floats) -> Ints:
    """-1 is the low end of each channel's range, and 1 its high end."""
    lows = np.array([channel.low for channel in front_end.channels])
    spans = np.array([channel.span for channel in front_end.channels])
    steps: Ints = lows + np.rint((shares.clip(-1, 1) + 1) / 2 * spans).astype(np.int64)
    return steps


def plausible_run(front_end: FrontEnd, windows: int) -> Ints:
    """In each channel a wave of its own, with noise."""
    random, channels, read = np.random.default_rng(0), len(front_end.channels), front_end.pace.thinned
    times = np.arange(read.window + (windows - 1) * read.hop)[:, np.newaxis]
    waves = np.sin(2 * np.pi * times / random.uniform(*_PERIODS, channels))
    shares = _PLAUSIBLE_SWING * waves + _PLAUSIBLE_NOISE * random.standard_normal(waves.shape)
    return _run_of(front_end, shares)


def hard_runs(front_end: FrontEnd) -> list[Ints]:
    """Each is within range, keeps taking some branch of the code, and lasts a window or more."""
    read = front_end.pace.thinned
    length = read.window * math.ceil(_FEWEST_SAMPLES / read.window)
    random, times = np.random.default_rng(0), np.arange(length)
    turns = np.where(times % 2, 1.0, -1.0)
    # Extremes start anew with each hop, so these set a new one with every sample.
    rising = (times % read.hop + 1) / read.hop
    shapes = [
        turns,
        turns * rising,
        2 * rising - 1,
        1 - 2 * rising,
        1 - 2 * rising**2,
        2 * rising**2 - 1,
        random.uniform(-1, 1, length),
        np.sin(times / 3),
        np.zeros(length),  # all but stuck
    ]
    return [_run_of(front_end, shares[:, np.newaxis]) for shares in shapes]


def flagged_run(front_end: FrontEnd) -> Ints:
    """A window of samples that are all too low, one of all too high, one of both by turns, and one that is stuck."""
    limits = [np.iinfo(channel.type) for channel in front_end.channels]
    ends = np.array([[each.min for each in limits], [each.max for each in limits]])
    turns = np.arange(front_end.pace.thinned.window) % 2
    read = np.concatenate(
        [
            ends[0] + turns[:, np.newaxis],
            ends[1] - turns[:, np.newaxis],
            ends[turns],
            ends[np.zeros_like(turns)],
        ]
    )
    return front_end.pace.spread(read)


def _run_of(front_end: FrontEnd, shares: Floats) -> Ints:
    """Of which these are read. The first of each window is made to differ from the second, so none is stuck."""
    run = _in_steps(front_end, shares)
    firsts = np.arange(0, len(run) - 1, front_end.pace.thinned.window)
    for index, channel in enumerate(front_end.channels):
        same = firsts[run[firsts, index] == run[firsts + 1, index]]
        run[same, index] += np.where(run[same, index] < channel.high, 1, -1)
    return front_end.pace.spread(run)
