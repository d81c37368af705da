"""Samples that are made from a model alone, and on which a mistake in its front end shows.

A feature is a logarithm, or has lost its low bits, so a small mistake shows only in a small signal, and an overflow
only in a large one. Hence many amplitudes, and many of them at the ends of the ranges.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ....trainer.model.model import Model
from ....trainer.signals.front_end import FrontEnd
from ....trainer.signals.streams import Channel, Stream
from ....trainer.signals.tallies import Detector
from ....trainer.support.arrays import Ints

_NOISE_SAMPLES = 6000  # or more, if windows are long
_WIDEST_FIELD = 32  # bits
_LEAST_STRETCHES = 4
_MOST_STRETCHES = 60


def test_signals(model: Model) -> list[Ints]:
    """Runs, each of which follows an init. A run has a row per sample, and a column of field values per channel."""
    front_end = model.front_end
    assert front_end
    # The samples that are passed over would be flagged, and would end a channel's stillness.
    unread = np.array([np.iinfo(channel.type).min for channel in front_end.channels])
    noise_samples = _NOISE_SAMPLES // front_end.stride
    return [front_end.pace.spread(run, unread) for run in _Signals(front_end.thinned, noise_samples).runs()]


test_signals.__test__ = False  # type: ignore[attr-defined]  # pytest would take it for a test


class _Signals:
    def __init__(self, front_end: FrontEnd, noise_samples: int) -> None:
        self._front_end, self._channels, self._noise_samples = front_end, front_end.channels, noise_samples
        self._window, self._hop = front_end.window, front_end.hop
        self._random = np.random.default_rng(0)
        self._lows = np.array([channel.low for channel in self._channels])
        self._highs = np.array([channel.high for channel in self._channels])
        self._middles = (self._lows + self._highs) // 2

    def runs(self) -> Iterator[Ints]:
        yield self._noises()
        yield self._full_scale()
        yield from self._ends()
        yield self._stuck()
        features = self._front_end.features
        for stream, detector in dict.fromkeys((f.stream, f.detector) for f in features if f.detector):
            yield self._beats(stream, detector)

    def _each(self, make: Callable[[Channel], Ints]) -> Ints:
        return np.array([make(channel) for channel in self._channels]).T

    def _quiet(self, length: int, centres: Ints) -> Ints:
        """Within range, and never the same twice in a row."""
        offsets = self._random.integers(1, 3, (length, len(centres))).cumsum(axis=0) % 3
        quiet: Ints = (centres.clip(self._lows + 1, self._highs - 1) + offsets - 1).clip(
            self._lows, self._highs
        )
        return quiet

    def _noises(self) -> Ints:
        """From one step to the whole range, rough and smooth."""
        count = int(np.clip(self._noise_samples // self._window, _LEAST_STRETCHES, _MOST_STRETCHES))
        length = max(self._window, self._noise_samples // _MOST_STRETCHES)

        def stretch(channel: Channel, loudness: float) -> Ints:
            amplitude = max(channel.span, 1) ** loudness
            noise = self._random.uniform(-amplitude, amplitude, length)
            if self._random.integers(2):
                noise = noise / 8 + amplitude * np.sin(np.arange(length) * 2 ** self._random.uniform(-5, 1))
            values: Ints = (channel.low + channel.high) // 2 + np.rint(noise).astype(np.int64)
            return values.clip(channel.low, channel.high)

        rising = np.linspace(0, 1, count)
        return self._each(lambda channel: np.concatenate([stretch(channel, each) for each in rising]))

    def _full_scale(self) -> Ints:
        """Every bit of each field, and then the largest swings and sums."""

        def column(channel: Channel) -> Ints:
            limits = np.iinfo(channel.type)
            middle = (channel.low + channel.high) // 2
            flipped = (middle ^ (1 << np.arange(_WIDEST_FIELD) % limits.bits)).astype(channel.type)
            turns = np.resize([limits.min, limits.max], max(self._window - len(flipped) - 1, 2))
            return np.concatenate([[limits.max], flipped, turns, limits.max - np.arange(self._window) % 2])

        return self._whole_hops(self._each(column))

    def _ends(self) -> Iterator[Ints]:
        """At each end of the ranges: a window that only touches it, then each channel in turn one step beyond."""
        used = self._front_end.used
        for ends, outward in (self._lows, -1), (self._highs, 1):
            apart = self._window + self._hop if self._window > self._hop else self._window
            run = self._quiet(self._window + len(used) * apart, ends)
            for turn, index in enumerate(used):
                run[self._window + turn * apart + self._random.integers(self._hop), index] = (
                    ends[index] + outward
                )
            yield run

    def _stuck(self) -> Ints:
        """Each channel is still for one sample less than a window, then for a window, and then but for a glitch."""
        window, used = self._window, self._front_end.used
        last = (len(used) + 1) * window
        run = self._quiet(last + window + self._hop % window, self._middles)
        run[1:window] = self._highs
        for turn, index in enumerate(used, 1):
            run[turn * window : (turn + 1) * window, index] = self._lows[index]
        run[last:] = self._highs
        run[last + window // 3] -= 1
        return run

    def _beats(self, stream: Stream, detector: Detector) -> Ints:
        """Steps at and beside the rest time, at uneven intervals, and after a silence of over a window."""
        rest = detector.rest
        near = [rest + 1, rest, rest + 1, max(rest - 1, 1), 2 * rest]
        longer = rest + self._random.integers(0, rest // 4 + 3, 12)
        intervals = [3 * rest, *near, *longer, self._window + self._hop + 1, *near]
        run = np.tile(self._middles, (sum(intervals) + 1, 1))
        for index in stream.channels:
            height = max(self._channels[index].span // 4, 1)
            run[:, index] += height * (np.repeat(np.arange(len(intervals) + 1), [*intervals, 1]) % 2)
        run = self._whole_hops(run)
        run[self._hop // 2 :: self._hop] += 1  # so that no channel is stuck
        return run

    def _whole_hops(self, run: Ints) -> Ints:
        missing = max(self._window - len(run), -len(run) % self._hop)
        return np.pad(run, [(0, missing), (0, 0)], mode="edge")
