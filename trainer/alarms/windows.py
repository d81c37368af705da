"""The course of a signal model's windows."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..model.model import Model
from ..recordings.samples import Samples, Wanted
from ..recordings.study import Shelf, Study
from ..support.arrays import Floats, covered
from ..support.progress import Progress
from .course import Course, Events, Owners, find_events
from .durations import read_intervals


def window_course(study: Study, truths: Collection[int], interval: str | None, progress: Progress) -> Course:
    """An event is a stretch of samples that have any of these `truths`."""
    if interval is not None and study.rate is not None:
        raise InputError(
            f"--interval is for rows that come at no fixed rate, and these come at {study.rate:g} Hz. Leave it out."
        )
    owners = Owners.of(study.recordings)
    parts = []
    for done, shelf in enumerate(study.shelves):
        progress("Finding the events", done, len(study.shelves))
        parts.append(_of_shelf(study, shelf, owners, truths, interval))
    events, times, spans = zip(*parts, strict=True)
    every_event = Events.joined(events)
    return Course(
        unit="samples" if study.rate is None and interval is None else "s",
        owners=owners,
        events=every_event,
        restarts=study.restarts,
        times=np.concatenate(times),
        spans=np.concatenate(spans),
        owner=owners.of_recording[study.recording],
        in_event=covered(every_event.first, every_event.stop, len(study)),
    )


def remembered_interval(model: Model, study: Study) -> str | None:
    """The --interval of the model's training, if these recordings have that column."""
    name = model.origin.settings.get("interval")
    if name is None or not study.shelves[0].piece.part.read(Wanted()).table.has(str(name)):
        return None
    return str(name)


def _of_shelf(
    study: Study, shelf: Shelf, owners: Owners, truths: Collection[int], interval: str | None
) -> tuple[Events, Floats, Floats]:
    """Its events, and the times and spans of its windows."""
    labeller, runs, rows = study.labeller, shelf.runs, shelf.piece.rows
    wanted = Wanted((interval or study.channels[0].name,), labeller.target if labeller else None)
    samples = shelf.piece.part.read(wanted)
    clock = np.append(0, _durations(study, samples, interval).cumsum())
    firsts = runs.window_starts(study.window, study.hop)

    per_sample = labeller.per_sample(samples.marks, rows) if labeller else np.full(rows, np.nan)
    breaks = np.append(samples.starts, shelf.piece.jumps.rows)
    lengths = [recording.samples for recording in samples.recordings]
    owner = np.repeat(owners.of_recording[shelf.recordings], lengths)
    events = find_events(np.isin(per_sample, list(truths)), breaks, firsts, study.window, clock, owner)
    events = replace(events, first=events.first + shelf.windows.start, stop=events.stop + shelf.windows.start)

    # A window stands for its last hop. A run's first also stands for what comes before that, and its last for the rest.
    run, ends = runs.starts.searchsorted(firsts, "right") - 1, firsts + study.window
    since = np.where(firsts == runs.starts[run], firsts, ends - study.hop)
    until = np.where(ends + study.hop > runs.ends[run], runs.ends[run], ends)
    return events, clock[ends], clock[until] - clock[since]


def _durations(study: Study, samples: Samples, interval: str | None) -> Floats:
    if interval is None:
        return np.full(len(samples.table), 1 / (study.rate or 1))
    column = samples.table.find(interval)
    for channel in study.channels:
        if channel.name == column:
            return read_intervals(samples.table, column, channel.unit, channel.missing_texts)
    return read_intervals(samples.table, column, None, ())
