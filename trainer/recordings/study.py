"""A study: recordings cut into windows. It holds a few numbers per window, and reads the samples when asked."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError
from ..model.model import Model
from ..model.origin import Strength
from ..signals.front_end import FrontEnd, Windows
from ..signals.streams import Channel
from ..support.arrays import Bools, Ints
from ..support.progress import Progress, silent
from ..tables import Table
from ..tasks.protocol import Task, Truth
from .cutting import Fields, Piece, Runs, encode, find_runs
from .labels import Labeller, stretches
from .parallel import each_result
from .samples import Recording, Samples, batches
from .units import UnitKind

Result = TypeVar("Result")
UNLABELLED = "Windows that no one label covers, which are neither fitted nor scored"  # begins a note


@dataclass(frozen=True)
class Shelf:
    """Where a study finds one part's samples again."""

    piece: Piece
    runs: Runs  # those that hold a window
    recordings: range
    windows: range


@dataclass(frozen=True, eq=False)
class Study:
    source: str
    channels: tuple[Channel, ...]
    strengths: dict[str, Strength]  # by channel, as is the next
    gravity_units: dict[str, str]
    rate: float | None
    window: int
    hop: int
    task: Task | None  # None without labels
    columns: dict[str, str]  # the "group", "recording" and "time" columns that were used
    recordings: Sequence[Recording] = field(repr=False)
    # Per window, in order.
    recording: Ints = field(repr=False)
    end: Ints = field(repr=False)  # samples since the recording began, gaps included
    labelled: Bools = field(repr=False)
    truth: Truth = field(repr=False)  # of the labelled ones
    units: Ints = field(repr=False)  # what folds and intervals keep together, from 0
    unit_kind: UnitKind
    kept: dict[str, list[str]] = field(repr=False)  # by column: its cell at the last sample, as written
    notes: list[str]
    left_out: dict[str, str]  # column: reason
    like: Model | None = field(repr=False)
    seed: int
    shelves: Sequence[Shelf] = field(repr=False)
    labeller: Labeller | None = field(repr=False)
    _prefers_processes: bool = field(repr=False)
    _digest: Table | str = field(repr=False)  # that of a table in memory takes time, so it waits
    resampled: bool = False
    _last_read: dict[int, tuple[Samples, Fields, Runs]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.end)

    @property
    def warnings(self) -> list[str]:
        """The notes, but for the count of windows without a label, which is no cause for concern."""
        return [note for note in self.notes if not note.startswith(UNLABELLED)]

    @property
    def restarts(self) -> Bools:
        """Which windows are the first of an unbroken run."""
        follows = (np.diff(self.recording) == 0) & (np.diff(self.end) == self.hop)
        return np.append(True, ~follows)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the table, or of the manifest and its files."""
        return self._digest if isinstance(self._digest, str) else self._digest.digest

    def map(self, work: Callable[[list[Fields], slice], Result], progress: Progress = silent) -> list[Result]:
        """Calls `work(runs, windows)` for batches of whole recordings, where those runs yield those windows."""
        shelves = [shelf for shelf in self.shelves if shelf.windows]
        groups = [shelves[batch] for batch in batches([shelf.piece.rows for shelf in shelves])]
        on_group = partial(_work_on, work, self.channels)
        return list(
            each_result(on_group, groups, "Filtering the recordings", progress, self._prefers_processes)
        )

    def windows(self, front_end: FrontEnd, progress: Progress = silent) -> Windows:
        """Of all of them. The front end may have only some of the study's channels."""
        names = [channel.name for channel in self.channels]
        columns = [names.index(channel.name) for channel in front_end.channels]
        return Windows.joined(self.map(partial(_windows_of, front_end, columns), progress))

    def runs_of(self, recording: int) -> list[tuple[int, Fields]]:
        """Each unbroken run, however short, after the samples that came before it, gaps included."""
        piece, first, stop, (_, fields, runs) = self._read(recording)
        own = runs.take((runs.starts >= first) & (runs.starts < stop))
        places = piece.places(own.starts, np.array([first]))
        return list(zip(places.tolist(), own.of(fields), strict=True))

    def stretches_of(self, recording: int) -> list[tuple[int, int, Any]]:
        """The start, end and truth of each labelled stretch, counted as `end` is. A jump in time ends one."""
        if self.labeller is None:
            return []
        piece, first, stop, (samples, fields, _) = self._read(recording)
        per_sample = self.labeller.per_sample(samples.marks, len(fields))[first:stop]
        jumps = piece.jumps.rows[(piece.jumps.rows > first) & (piece.jumps.rows < stop)]
        starts, ends = stretches(per_sample, jumps - first)
        labelled = ~np.isnan(per_sample[starts])
        places = piece.places(first + starts[labelled], np.array([first]))
        truths = per_sample[starts[labelled]].astype(self.labeller.dtype)
        return list(
            zip(places.tolist(), (places + (ends - starts)[labelled]).tolist(), truths.tolist(), strict=True)
        )

    def _read(self, recording: int) -> tuple[Piece, int, int, tuple[Samples, Fields, Runs]]:
        """The recording's part and its rows there. The last part stays, as its other recordings may come next."""
        recording = range(len(self.recordings))[recording]
        index = bisect_right(self.shelves, recording, key=lambda shelf: shelf.recordings.start) - 1
        shelf = self.shelves[index]
        if (read := self._last_read.get(index)) is None:
            self._last_read.clear()
            samples = shelf.piece.read(self.channels, self.labeller.target if self.labeller else None)
            fields = encode(samples, self.channels)
            read = samples, fields, find_runs(fields, self.channels, samples.starts, shelf.piece.jumps)
            self._last_read[index] = read
        first = int(read[0].starts[recording - shelf.recordings.start])
        return shelf.piece, first, first + self.recordings[recording].samples, read


def task_of(study: Study) -> Task:
    if study.task is None:
        raise InputError("These recordings were read without labels. Read them with load_recordings.")
    return study.task


def _work_on(
    work: Callable[[list[Fields], slice], Result], channels: Sequence[Channel], shelves: Sequence[Shelf]
) -> Result:
    runs = [run for shelf in shelves for run in shelf.runs.of(encode(shelf.piece.read(channels), channels))]
    return work(runs, slice(shelves[0].windows.start, shelves[-1].windows.stop))


def _windows_of(front_end: FrontEnd, columns: list[int], runs: list[Fields], windows: slice) -> Windows:
    is_all = columns == list(range(runs[0].shape[1]))
    return front_end.windows(runs if is_all else [run[:, columns] for run in runs])
