"""The course of a table whose rows come in time order."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..data.loading import find_columns
from ..data.row_keys import RowKeys, remembered_rate
from ..errors import InputError
from ..model.model import Model
from ..recordings.clock import read_timing
from ..recordings.keys import Keys, find_recordings
from ..recordings.rates import check_given, time_unit
from ..recordings.samples import Recording, Samples, first_rows
from ..support.arrays import Bools, Floats, Ints
from ..support.notices import notify
from ..support.options import listed
from ..tables import Table
from ..tables.cells import quoted
from ..tasks.protocol import Truth
from .course import Course, Owners, find_events
from .durations import read_intervals

PerRow = TypeVar("PerRow", bound=NDArray[Any])

_GAP = 5  # times the usual step in time; a longer one restarts the alarm
_EVEN = 0.05  # of the usual step: how far the middle half of them may spread at a fixed rate


@dataclass(frozen=True)
class RowOrder:
    """A table's rows as the alarm takes them: each recording's together."""

    keys: RowKeys
    rows: Ints
    recordings: list[Recording]
    restarts: Bools
    durations: Floats | None  # in seconds, to the next row
    rate: float | None  # if they come evenly

    @classmethod
    def of(cls, table: Table, keys: RowKeys) -> Self:
        check_given(keys.rate, None)
        group = None if keys.group is None else table.find(keys.group)
        recording = find_columns(table, listed(keys.recording))
        rows, recordings = find_recordings(table, Keys(group, tuple(recording)))
        if rows is not None:
            table = table.take(rows)
        restarts = np.zeros(len(table), dtype=np.bool_)
        restarts[first_rows(recordings)] = True
        durations, rate = None, keys.rate
        if keys.interval is not None:
            durations = read_intervals(table, table.find(keys.interval), None, ())
        elif keys.time is not None:
            durations, restarts, rate = _by_time(Samples(table, recordings), keys.time, restarts, rate)
        elif rate is not None:
            durations = np.full(len(table), 1 / rate)
        rows = np.arange(len(table)) if rows is None else rows
        return cls(keys, rows, recordings, restarts, durations, rate)

    @classmethod
    def for_model(cls, model: Model, table: Table, given: RowKeys) -> Self:
        check_given(given.rate, remembered_rate(model))
        measurements = [model.head.target or "", *(input.name for input in model.inputs)]
        return cls.of(table, given.or_as_in(model, table).with_subjects(table, measurements))

    @property
    def settings(self) -> dict[str, str | float]:
        """What a model remembers of it."""
        return replace(self.keys, rate=self.rate).settings

    def restored(self, in_order: PerRow) -> PerRow:
        """Back in the table's own order."""
        cells: PerRow = np.empty_like(in_order)
        cells[self.rows] = in_order
        return cells

    def course(self, labelled: Bools, truth: Truth, truths: Collection[int]) -> Course:
        """An event is a stretch of rows that have any of these `truths`. `truth` is that of the `labelled` rows."""
        is_positive = np.zeros(len(labelled), dtype=np.bool_)
        is_positive[labelled] = np.isin(truth, list(truths))
        is_positive = is_positive[self.rows]
        spans = np.ones(len(self.rows)) if self.durations is None else self.durations
        times, owners = spans.cumsum() - spans, Owners.of(self.recordings)
        owner = np.repeat(owners.of_recording, [recording.samples for recording in self.recordings])
        breaks, places = np.flatnonzero(self.restarts), np.arange(len(self.rows))
        return Course(
            unit="rows" if self.durations is None else "s",
            owners=owners,
            events=find_events(is_positive, breaks, places, 1, times, owner),
            restarts=self.restarts,
            times=times,
            spans=spans,
            owner=owner,
            in_event=is_positive,
        )


def _by_time(
    samples: Samples, column: str, restarts: Bools, rate: float | None
) -> tuple[Floats, Bools, float | None]:
    """Each row's duration, the restarts with those after gaps, and the rate. Rows need not come evenly."""
    table = samples.table
    timing = read_timing(samples, table.find(column))
    if not timing.paces:
        raise InputError(
            f"{table.source}: the time in {quoted(timing.column)} does not move within a subject's rows. "
            "Name another column with --time, or give --rate."
        )
    unit = time_unit(table.source, timing, rate)
    usual = float(np.median([pace.period for pace in timing.paces])) * unit
    stamps = table.seconds(column) * unit
    steps = np.append(np.diff(stamps), np.nan)
    steps[np.append(restarts[1:], True)] = np.nan
    moves = steps[steps > 0]  # a coarse clock gives several rows one stamp
    is_gap = steps > _GAP * (np.median(moves) if len(moves) else usual)
    durations = np.where(is_gap | np.isnan(steps), usual, steps)
    low, high = np.quantile(durations, [0.25, 0.75])
    if rate and abs(usual * rate - 1) > _EVEN:
        notify(
            f"By {quoted(timing.column)}, the rows of {table.source} come at {1 / usual:.4g} Hz and not at "
            f"{rate:g} Hz. The alarm counts rows, so its times differ here."
        )
    if rate is None and high - low <= _EVEN * usual:
        rate = _without_jitter(usual)
    return durations, restarts | np.append(False, is_gap[:-1]), rate


def _without_jitter(period: float) -> float:
    """The rate. People choose a round period for slow rows, and a round rate for fast ones."""
    return 1 / float(f"{period:.3g}") if period >= 1 else float(f"{1 / period:.3g}")
