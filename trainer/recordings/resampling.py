"""Recordings with uneven time stamps, or at several rates, as a device would have read them at one fixed rate."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats, Ints
from ..tables.cells import quoted
from .clock import read_timing
from .layout import Layout
from .rates import SAME_RATE, time_unit
from .samples import Jumps, Part, Samples, Wanted
from .survey import Questions, time_column

_SLOWEST = 0.8  # of the new rate: in a slower recording, too many samples would be copies
_LONGEST_LOSS = 3.5  # periods that neighbours may fill; a longer loss stays a gap


@dataclass(frozen=True)
class Resampled:
    """Each new sample is the nearest old one, so no value is made up, and labels and all other columns come along."""

    part: Part
    questions: Questions
    rate: float
    is_asked_for: bool  # by --resample, and not only remembered by a model

    def read(self, wanted: Wanted) -> Samples:
        samples = self.part.read(wanted)
        column = time_column(samples, self.questions)
        if column is None:  # its rate is then checked against this one, if it states any
            if self.is_asked_for:
                self._check_untimed(samples)
            return samples
        seconds = self._seconds(samples, column)
        rows, jumps, lost, recordings = [], [], [], []
        done = 0
        for recording, start in zip(samples.recordings, samples.starts.tolist(), strict=True):
            own, ticks = _nearest(seconds[start : start + recording.samples], self.rate)
            skipped = np.diff(ticks) - 1
            rows.append(start + own)
            jumps.append(done + 1 + np.flatnonzero(skipped))
            lost.append(skipped[skipped > 0])
            recordings.append(replace(recording, samples=len(own)))
            done += len(own)
        taken, marks = np.concatenate(rows), samples.marks
        if marks is not None:
            marks = replace(
                marks, starts=taken.searchsorted(marks.starts), ends=taken.searchsorted(marks.ends)
            )
        return replace(
            samples,
            table=samples.table.take(taken),
            recordings=recordings,
            marks=marks,
            rate=self.rate,
            jumps=Jumps(np.concatenate(jumps), np.concatenate(lost)),
        )

    def _check_untimed(self, samples: Samples) -> None:
        """Lest its samples pass for the new rate as they are."""
        source = samples.table.source
        if samples.rate is None:
            raise InputError(
                f"{source} cannot be resampled, since no column looks like a time. Name it with --time. "
                f"If all recordings are at {self.rate:g} Hz already, give --rate in place of --resample."
            )
        if abs(samples.rate - self.rate) > SAME_RATE * self.rate:
            raise InputError(
                f"{source} is at {samples.rate:g} Hz, and EDF and WFDB files are not resampled. "
                f"Leave out --resample, or convert the file to {self.rate:g} Hz first."
            )

    def _seconds(self, samples: Samples, column: str) -> Floats:
        table, timing = samples.table, read_timing(samples, column)
        unit = time_unit(table.source, timing, self.rate) if timing.paces else 1.0
        for pace in timing.paces:
            if (own := 1 / (pace.period * unit)) < _SLOWEST * self.rate:
                raise InputError(
                    f"By its column {quoted(column)}, {table.source} is at {own:.4g} Hz, which is too slow to be "
                    f"resampled to {self.rate:g} Hz. Leave it out, or train at a lower rate."
                )
        return table.seconds(column) * unit


def resampled(layout: Layout, rate: float | None, *, is_asked_for: bool = False) -> Layout:
    if rate is None:
        return layout
    parts = [Resampled(part, layout.questions, rate, is_asked_for) for part in layout.source.parts]
    return replace(layout, source=replace(layout.source, parts=parts, table=None))


def _nearest(stamps: Floats, rate: float) -> tuple[Ints, Ints]:
    """Of one recording: the row for each tick of the new clock, and those ticks, which skip the gaps."""
    periods = (stamps - np.fmin.reduce(stamps)) * rate
    # Samples that came in a burst, or under a coarse clock, are spread from one stamp to the next.
    moves = np.flatnonzero(np.isfinite(periods))
    moves = moves[np.append(True, np.diff(periods[moves]) > 0)] if len(moves) else moves
    if len(moves) < 2:
        return np.zeros(1, dtype=np.int64), np.zeros(1, dtype=np.int64)
    spans, counts = np.diff(periods[moves]), np.diff(moves)
    usual = float(np.median(spans / counts))
    is_gap = np.append(spans - counts * usual > _LONGEST_LOSS, True)  # as which the end counts too
    steps = np.where(is_gap, usual, np.append(spans / counts, usual))
    rows = np.arange(len(periods))
    stamp = (moves.searchsorted(rows, "right") - 1).clip(min=0)
    periods = periods[moves][stamp] + (rows - moves[stamp]) * steps[stamp]
    breaks = moves[1:][is_gap[:-1]]
    firsts, lasts = periods[np.append(0, breaks)], periods[np.append(breaks, len(periods)) - 1]
    ticks = np.concatenate(
        [np.arange(round(first), round(last) + 1) for first, last in zip(firsts, lasts, strict=True)]
    )
    return ((periods[1:] + periods[:-1]) / 2).searchsorted(ticks), ticks
