"""Cutting a part's recordings into unbroken runs, and those into windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..heads.largest import MAX_CLASSES
from ..signals.streams import Channel
from ..support.arrays import Bools, Floats, Ints
from .labels import Labeller
from .samples import Jumps, Part, Samples, Wanted

Fields = NDArray[np.int32]  # as the device is given them: a row per sample and a column per channel


@dataclass(frozen=True)
class Piece:
    """A part, with what the survey found in it."""

    part: Part
    rows: int
    jumps: Jumps

    def read(self, channels: Sequence[Channel], target: str | None = None) -> Samples:
        samples = self.part.read(Wanted(tuple(channel.name for channel in channels), target))
        if len(samples.table) != self.rows:
            raise InputError(
                f"{samples.table.source} changed while it was being read. Run the command again."
            )
        return samples

    def places(self, rows: Ints, recording_starts: Ints) -> Ints:
        """How many samples after those starts these rows come, gaps included."""
        return (
            rows - recording_starts + self.jumps.lost_before(rows) - self.jumps.lost_before(recording_starts)
        )


@dataclass(frozen=True)
class Runs:
    """Of one part, in order."""

    starts: Ints
    ends: Ints

    def of(self, fields: Fields) -> list[Fields]:
        return [
            fields[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        ]

    def take(self, chosen: Bools) -> "Runs":
        return Runs(self.starts[chosen], self.ends[chosen])

    def window_starts(self, window: int, hop: int) -> Ints:
        counts = ((self.ends - self.starts - window) // hop + 1).clip(min=0)
        within_run = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        starts: Ints = np.repeat(self.starts, counts) + within_run * hop
        return starts


@dataclass(frozen=True)
class Cut:
    """One part's windows."""

    runs: Runs  # those that hold a window
    longest_run: int
    incomplete: int  # samples in which a channel is missing
    last_rows: Ints
    recording: Ints  # among the part's own
    end: Ints
    truths: Floats
    stuck: NDArray[np.int64]  # labelled windows, by class and channel
    clipped: Ints  # windows, by channel
    clipped_samples: Ints  # by channel
    kept: dict[str, list[str]]


@dataclass(frozen=True)
class Cutter:
    channels: tuple[Channel, ...]
    window: int
    hop: int
    labeller: Labeller | None
    keep: tuple[str, ...] = ()

    def __call__(self, piece: Piece) -> Cut:
        samples = piece.read(self.channels, self.labeller.target if self.labeller else None)
        fields = encode(samples, self.channels)
        runs = find_runs(fields, self.channels, samples.starts, piece.jumps)
        lengths = runs.ends - runs.starts
        firsts = runs.window_starts(self.window, self.hop)
        lasts = firsts + self.window - 1
        recording = samples.starts.searchsorted(firsts, "right") - 1
        truths = np.full(len(firsts), np.nan)
        if self.labeller:
            per_sample = self.labeller.per_sample(samples.marks, len(fields))
            truths = self.labeller.per_window(per_sample, samples.starts, firsts, self.window)

        stuck, clipped, clipped_samples = [], [], []
        labelled = ~np.isnan(truths)
        classes = class_indices(truths[labelled], self.labeller)
        for channel, values in zip(self.channels, fields.T, strict=True):
            is_stuck = ~_any_within(np.flatnonzero(values[1:] != values[:-1]), firsts, lasts)
            stuck.append(np.bincount(classes[is_stuck[labelled]], minlength=MAX_CLASSES))
            outside = np.flatnonzero(
                ((values < channel.low) | (values > channel.high)) & (values != channel.marker)
            )
            clipped.append(np.count_nonzero(_any_within(outside, firsts, lasts + 1)))
            clipped_samples.append(len(outside))
        return Cut(
            runs=runs.take(lengths >= self.window),
            longest_run=int(lengths.max(initial=0)),
            incomplete=len(fields) - int(lengths.sum()),
            last_rows=lasts,
            recording=recording,
            end=piece.places(lasts, samples.starts[recording]) + 1,
            truths=truths,
            stuck=np.stack(stuck, axis=1),
            clipped=np.array(clipped),
            clipped_samples=np.array(clipped_samples),
            kept={name: _kept(samples, name, lasts) for name in self.keep},
        )


def class_indices(truths: NDArray[Any], labeller: Labeller | None) -> Ints:
    """Amounts count as one class."""
    if labeller and labeller.task.has_classes:
        return truths.astype(np.int64)
    return np.zeros(len(truths), np.int64)


def encode(samples: Samples, channels: Sequence[Channel]) -> Fields:
    """A missing sample gets its channel's marker."""
    fields = np.empty((len(samples.table), len(channels)), dtype=np.int32)
    for index, channel in enumerate(channels):
        fields[:, index] = channel.encode(samples.table.numbers(channel.name, channel.missing_texts))
    return fields


def find_runs(fields: Fields, channels: Sequence[Channel], recording_starts: Ints, jumps: Jumps) -> Runs:
    is_whole = np.ones(len(fields), dtype=bool)
    for channel, values in zip(channels, fields.T, strict=True):
        is_whole &= values != channel.marker
    is_edge = np.append(True, is_whole[1:] != is_whole[:-1])
    is_edge[recording_starts] = True
    is_edge[jumps.rows] = True
    starts = np.flatnonzero(is_edge)
    return Runs(starts, np.append(starts[1:], len(fields))).take(is_whole[starts])


def _any_within(rows: Ints, starts: Ints, ends: Ints) -> Bools:
    return rows.searchsorted(starts) < rows.searchsorted(ends)


def _kept(samples: Samples, name: str, rows: Ints) -> list[str]:
    if samples.about is not None and samples.about.has(name):
        return samples.about.text(name) * len(rows)
    return samples.table.take(rows).text(name)
