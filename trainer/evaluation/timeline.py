"""One recording in steps of time, for a plot. Reports get shared, so it holds a coarse outline and no samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..inputs.input import to_steps
from ..model.model import Model
from ..recordings.cutting import Fields
from ..recordings.samples import Recording
from ..recordings.study import Study
from ..signals.streams import Channel
from ..support.arrays import Bools, Floats, Ints

MOST_STEPS = 360
FEWEST_SAMPLES = 16  # of a step; one that has fewer stays blank
_MOST_CHANNELS = 8
_LEVELS = 40  # at most, between the lowest and the highest value that is drawn
_USUAL_PERCENTILES = 5, 95
_ROUND_FACTORS = 1, 2, 5, 10


@dataclass(frozen=True)
class Envelope:
    """Per step: the lowest value, the quartiles and the highest, rounded outward. NaN in a gap."""

    channel: Channel
    low: Floats
    first: Floats
    third: Floats
    high: Floats


@dataclass(frozen=True)
class Spans:
    """Stretches of samples, in order and without overlap, with a value each."""

    starts: Ints
    ends: Ints
    values: Floats

    def shares(self, edges: Ints, weights: Bools | Floats) -> Floats:
        """Per step between these edges, how much of it they cover, each counting by its weight."""
        if not len(self.starts):
            return np.zeros(len(edges) - 1)
        shares: Floats = np.diff(_sum_before(edges, self.starts, self.ends, weights)) / np.diff(edges)
        return shares

    def means(self, edges: Ints) -> Floats:
        """Of the values in each step, or NaN."""
        known = ~np.isnan(self.values)
        covered, totals = self.shares(edges, known), self.shares(edges, np.where(known, self.values, 0))
        means: Floats = np.divide(totals, covered, out=np.full(len(totals), np.nan), where=covered > 0)
        return means


@dataclass(frozen=True)
class Timeline:
    recording: Recording
    target: str
    rate: float | None
    edges: Ints  # of the steps, in samples since the recording began
    envelopes: list[Envelope]  # of the first channels that the model uses
    labels: Spans  # their values are truths
    answers: Spans  # the last hop of each window, with NaN for no result
    clipped: Bools  # by answer


def timeline_of(model: Model, study: Study, recording: int, answers: Floats, clipped: Bools) -> Timeline:
    """`answers` and `clipped` are of all the study's windows."""
    assert model.front_end is not None
    runs = study.runs_of(recording)
    starts = np.array([first for first, _ in runs])
    ends = starts + [len(run) for _, run in runs]
    steps = int(np.clip(ends[-1] // FEWEST_SAMPLES, 1, MOST_STEPS))
    edges = np.arange(steps + 1) * ends[-1] // steps
    rows = _sum_before(edges, starts, ends, np.ones(len(runs))).round().astype(np.int64)
    envelopes = [
        _envelope(study.channels[index], [run[:, index] for _, run in runs], rows)
        for index in model.front_end.used[:_MOST_CHANNELS]
    ]
    label_starts, label_ends, truths = map(np.array, zip(*study.stretches_of(recording), strict=True))
    own = study.recording == recording
    return Timeline(
        recording=study.recordings[recording],
        target=model.head.target or "target",
        rate=study.rate,
        edges=edges,
        envelopes=envelopes,
        labels=Spans(label_starts, label_ends, truths.astype(np.float64)),
        answers=Spans(study.end[own] - study.hop, study.end[own], answers[own]),
        clipped=clipped[own],
    )


def round_step(extent: float) -> float:
    """The finest of 1, 2 or 5 times a power of ten that cuts an extent into few enough levels."""
    finest = extent / _LEVELS
    power = float(10 ** np.floor(np.log10(finest)))
    return next(factor * power for factor in _ROUND_FACTORS if factor * power >= finest)


def _sum_before(places: Ints, starts: Ints, ends: Ints, weights: Bools | Floats) -> Floats:
    """Of the weights of the samples that stretches hold before each place."""
    totals = np.append(0, np.cumsum((ends - starts) * weights))
    corners, sums = np.column_stack([starts, ends]), np.column_stack([totals[:-1], totals[1:]])
    before: Floats = np.interp(places, corners.ravel(), sums.ravel())
    return before


def _envelope(channel: Channel, runs: Sequence[Fields], rows: Ints) -> Envelope:
    """`rows` are the steps' edges among the samples of the runs."""
    fields = np.concatenate(runs).clip(channel.low, channel.high).astype(np.float64)
    outline = np.full((len(rows) - 1, 4), np.nan)
    for step, (start, stop) in enumerate(pairwise(rows)):
        if stop - start >= FEWEST_SAMPLES:
            outline[step] = np.percentile(fields[start:stop], [0, 25, 75, 100])
    if not np.isnan(outline).all():
        outline = _coarse(outline, channel)
    return Envelope(channel, *to_steps(outline, -channel.exponent).T)


def _coarse(outline: Floats, channel: Channel) -> Floats:
    """A few far spikes would flatten all the rest, so they are cut off."""
    bottom = np.nanpercentile(outline[:, 0], _USUAL_PERCENTILES[0])
    top = np.nanpercentile(outline[:, -1], _USUAL_PERCENTILES[1])
    if usual := top - bottom:
        outline = outline.clip(bottom - usual, top + usual)
    level = round_step(np.nanmax(outline) - np.nanmin(outline) or channel.span or 1)
    below = np.floor(outline / level)
    coarse: Floats = np.column_stack([below[:, :2], below[:, 2:] + 1]) * level
    return coarse
