"""What every reader of recordings is asked for, and what it gives."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from ..support.arrays import Ints
from ..tables import Table

BATCH_SAMPLES = 2**17  # few enough for a filter's streams to stay in the CPU's cache


@dataclass(frozen=True)
class Recording:
    name: str  # it may repeat across subjects
    subject: str | None
    samples: int  # missing ones included, but not those that a jump in time skips


@dataclass(frozen=True)
class Wanted:
    channels: tuple[str, ...] = ()  # by default, all
    target: str | None = None
    rate: float | None = None  # chooses among a file's signals, if no channels are named
    dropped: tuple[str, ...] = ()


@dataclass(frozen=True)
class Marks:
    """Stretches of rows with one label each, as the file spells it. Annotations may overlap."""

    starts: Ints
    ends: Ints
    table: Table  # a row per stretch
    column: str
    are_annotations: bool = False


@dataclass(frozen=True)
class Jumps:
    """Where time jumps: before each of these rows, so many samples were never recorded."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    lost: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def lost_before(self, rows: Ints) -> Ints:
        """In all, from the first row on."""
        return np.append(0, self.lost.cumsum())[self.rows.searchsorted(rows, "right")]


@dataclass(frozen=True)
class Samples:
    """One or more whole recordings, end to end, with a row per sample."""

    table: Table
    recordings: Sequence[Recording]
    marks: Marks | None = None
    about: Table | None = None  # the file's row of the manifest
    # The rest is what only EDF and WFDB files say of themselves.
    header: Table | None = None  # a column for each signal, read or not
    rate: float | None = None
    jumps: Jumps = field(default_factory=Jumps)
    units: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)  # signal: reason

    @cached_property
    def starts(self) -> Ints:
        return first_rows(self.recordings)


class Part(Protocol):
    """What is read at one time: a file, or some recordings of a table in memory. It can be sent to a worker."""

    def read(self, wanted: Wanted) -> Samples: ...


def is_file(path: Path) -> bool:
    """Path.is_file raises on a name that is too long."""
    return os.path.isfile(path)  # noqa: PTH113


def first_rows(recordings: Sequence[Recording]) -> Ints:
    lengths = np.array([recording.samples for recording in recordings], dtype=np.int64)
    firsts: Ints = lengths.cumsum() - lengths
    return firsts


def column_marks(table: Table, target: str) -> Marks:
    starts = np.flatnonzero(table.changes(target))
    return Marks(starts, np.append(starts[1:], len(table)), table.take(starts), table.find(target))


def batches(lengths: Sequence[int]) -> list[slice]:
    """Neighbours, gathered until they have a batch of samples between them."""
    found, first, held = [], 0, 0
    for index, length in enumerate(lengths, 1):
        held += length
        if held >= BATCH_SAMPLES or index == len(lengths):
            found.append(slice(first, index))
            first, held = index, 0
    return found
