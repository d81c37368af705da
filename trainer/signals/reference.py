"""The front end's integer reference: what the device must compute, for many stretches of samples at once."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.arrays import Bools, Ints
from . import recursions
from .features import Feature
from .pace import Pace
from .recursions import Samples
from .streams import Channel, Scaling, Stage, Stream
from .tallies import OF_BEATS, Detector, Tally

_COMBINATIONS: dict[str, np.ufunc] = {"sum": np.add, "most": np.maximum, "least": np.minimum}
_KEPT_STAGES = 4  # in memory at once. Features that are in the order of their streams need few.


class Reference:
    """Each run has a row per sample and a column per channel, and starts the front end anew."""

    def __init__(self, channels: Sequence[Channel], pace: Pace, runs: Sequence[NDArray[Any]]) -> None:
        self._scaling, self._hops_per_window = Scaling(channels, pace.thinned.window), pace.hops
        read = [pace.by_hop(run) for run in runs]
        self._samples = [
            np.concatenate([hops[:, :, index] for hops in read]).astype(np.int32, order="C")
            for index in range(len(channels))
        ]
        place = np.concatenate([np.arange(len(hops)) for hops in read])  # of a hop in its run
        self._fresh = place == 0
        self._last_hops = np.flatnonzero(place >= self._hops_per_window - 1)  # of each window
        self._source = lru_cache(1)(self._source_anew)
        self._stage = lru_cache(_KEPT_STAGES)(self._stage_anew)
        self._sizes = lru_cache(1)(self._sizes_anew)
        self._beats = lru_cache(1)(self._beats_anew)
        self._signs: dict[Stream, Bools] = {}

    def features(self, features: Sequence[Feature]) -> NDArray[np.int16]:
        """A row per window, and a column per feature."""
        found = np.empty((len(features), len(self._last_hops)), dtype=np.int16)
        shared = {stream for feature in features for stream in _paired_streams(feature)}
        for index, feature in enumerate(features):
            tallies = [
                self._over_windows(self._per_hop(tally), tally.combination) for tally in feature.tallies
            ]
            found[index] = feature.finish(reduce(np.subtract, tallies), self._scaling)
            self._signs = {s: signs for s, signs in self._signs.items() if s in shared or s == feature.stream}
        return found.T

    def clipped(self, index: int) -> Bools:
        """Per window, whether a sample of that channel is outside its range."""
        channel, samples = self._scaling.channels[index], self._samples[index]
        per_hop = (samples.min(axis=1) < channel.low) | (samples.max(axis=1) > channel.high)
        return self._over_windows(per_hop, "most").astype(np.bool_)

    def stuck(self, index: int) -> Bools:
        """Per window, whether all samples of that channel are the same."""
        stuck: Bools = recursions.stillness(self._samples[index], self._fresh) >= self._scaling.window
        return stuck[self._last_hops]

    def _over_windows(self, per_hop: NDArray[Any], combination: str) -> Ints:
        hops = (per_hop[self._last_hops - back] for back in range(self._hops_per_window))
        return reduce(_COMBINATIONS[combination], hops).astype(np.int64)

    def _per_hop(self, tally: Tally) -> NDArray[Any]:
        stream = tally.stream
        per_hop: NDArray[Any]
        match tally.kind:
            case "total":
                per_hop = self._values(stream).sum(axis=1, dtype=np.int64)
            case "least":
                per_hop = self._values(stream).min(axis=1)
            case "most":
                per_hop = self._values(stream).max(axis=1)
            case "size":
                per_hop = self._sizes(stream).sum(axis=1, dtype=np.int64)
            case "peak":
                per_hop = self._sizes(stream).max(axis=1)
            case "exceeding":
                per_hop = (self._sizes(stream) > tally.threshold).sum(axis=1)
            case "below":
                per_hop = self._signs_of(stream).sum(axis=1)
            case "differing":
                own, other = map(self._signs_of, tally.streams)
                per_hop = recursions.differing(own, other, self._fresh, tally.lag)
            case kind:
                per_hop = self._beats(stream, tally.detector)[OF_BEATS.index(kind)]
        return per_hop

    def _values(self, stream: Stream) -> Samples:
        if not stream.stages:
            return self._source(stream.channels)
        levels, swings = self._stage(stream.stages[-1])
        return swings if stream.is_signed else levels

    def _signs_of(self, stream: Stream) -> Bools:
        if stream not in self._signs:
            self._signs[stream] = self._values(stream) < 0
        return self._signs[stream]

    def _source_anew(self, indices: tuple[int, ...]) -> Samples:
        channels = [self._scaling.channels[index] for index in indices]
        clipped = [
            self._samples[at].clip(each.low, each.high) for at, each in zip(indices, channels, strict=True)
        ]
        if len(channels) == 1:
            whole = clipped[0] - channels[0].low
        else:
            whole = np.sum([np.square(axis, dtype=np.int64) for axis in clipped], axis=0)
        source: Samples = (whole >> self._scaling.source_drop(indices)).astype(np.int32)
        return source

    def _stage_anew(self, stage: Stage) -> tuple[Samples, Samples]:
        inputs, drop = self._values(stage.input), self._scaling.level_drop(stage)
        return recursions.stage(inputs, self._fresh, stage.shift, drop)

    def _sizes_anew(self, stream: Stream) -> Samples:
        return np.abs(self._values(stream))

    def _beats_anew(self, stream: Stream, detector: Detector) -> Ints:
        window = self._scaling.window
        return recursions.beats(self._values(stream), self._fresh, detector.decay, detector.rest, window)


def _paired_streams(feature: Feature) -> list[Stream]:
    """The signs of two different streams are kept until they have met."""
    return [] if feature.other in (None, feature.stream) else feature.tallies[0].streams
