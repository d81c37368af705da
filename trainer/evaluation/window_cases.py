"""What `evaluate` scores of recordings: their labelled windows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.subjects import is_id
from ..errors import InputError
from ..model.model import Model
from ..recordings.study import Study
from ..recordings.units import FEWEST_UNITS, UnitKind
from ..support.arrays import Floats, Ints
from ..tables import Table, as_table
from ..tasks.intervals import blocks_of_time
from ..tasks.protocol import Task
from ..tasks.registry import task_of_head
from .cases import Cases, Part
from .subgroups import subgroups
from .timeline import Timeline, timeline_of
from .windowing import Windowed


@dataclass(frozen=True)
class SignalFacts:
    """What only an evaluation on recordings has."""

    recordings: int
    clipped: int  # of the labelled windows
    unit_kind: UnitKind  # what the intervals resample
    units: int
    by: str | None  # what tells the subgroups apart
    worst_first: bool  # they are subjects or recordings, and in that order
    timeline: Timeline  # of the recording whose errors add up to the most


@dataclass(frozen=True)
class _Split:
    """A table with a row per labelled window, and the column whose values are the subgroups."""

    table: Table
    by: str
    are_individuals: bool


def window_cases(model: Model, found: Windowed, by: str | None) -> Cases:
    """The study has labels, and has kept the column `by`."""
    study, task = found.study, task_of_head(model.head)
    labelled, units = study.labelled, study.units[study.labelled]
    results = model.window_results(found.windows, integer=True)
    margins = model.margins(results)

    split = _default_split(study) if by is None else _split_by(study, by)
    parts = _parts(split, study, task, margins[labelled]) if split else {}
    if by is None and len(parts) < 2:
        split, parts = None, {}
    shown = _most_mistaken(study, task.errors(study.truth, margins[labelled]))
    facts = SignalFacts(
        recordings=len(study.recordings),
        clipped=int(found.windows.clipped[labelled].sum()),
        unit_kind=study.unit_kind,
        units=len(np.unique(units)),
        by=split.by if split else None,
        worst_first=split is not None and split.are_individuals,
        timeline=timeline_of(model, study, shown, task.answers(margins), found.windows.clipped),
    )
    are_subjects = study.unit_kind == "subject"
    return Cases(
        truth=study.truth,
        values=[column[labelled] for column in found.values],
        results=results.take(labelled),
        draws=units,
        parts=parts,
        group=study.columns["group"] if are_subjects else None,
        subjects=facts.units if are_subjects else None,
        labelled=labelled,
        warnings=study.warnings,
        digest=study.digest,
        signals=facts,
    )


def _default_split(study: Study) -> _Split | None:
    """By subject, or if there is at most one, by recording."""
    subjects = [recording.subject or "" for recording in study.recordings]
    names = [recording.name for recording in study.recordings]
    for by, of_recordings in (study.columns.get("group", "subject"), subjects), ("recording", names):
        cells = np.array(of_recordings, dtype=object)[study.recording[study.labelled]]
        if len(set(cells)) > 1:
            return _Split(as_table(pd.DataFrame({by: cells})), by, are_individuals=True)
    return None


def _split_by(study: Study, by: str) -> _Split:
    if len(study.kept) != 1:
        raise InputError(f'--by takes one column, not "{by}".')
    [(name, cells)] = study.kept.items()
    table = as_table(pd.DataFrame({name: cells})).take(study.labelled)
    is_key = name in (study.columns.get("group"), study.columns.get("recording"))
    return _Split(table, name, is_key or is_id(table, name))


def _parts(split: _Split, study: Study, task: Task, margins: Floats) -> dict[str, Part]:
    members = subgroups(split.table, split.by, are_subjects=split.are_individuals)
    if split.are_individuals:
        shortfalls = {name: task.shortfall(study.truth[own], margins[own]) for name, own in members.items()}
        members = {name: members[name] for name in sorted(members, key=lambda name: -shortfalls[name])}
    units = study.units[study.labelled]

    def draws(rows: Ints) -> Ints:
        # One subject's windows are no independent draws either, as neighbours are alike.
        if split.are_individuals and len(np.unique(units[rows])) < FEWEST_UNITS:
            return blocks_of_time(len(rows))
        return units[rows]

    return {name: Part(rows, draws(rows)) for name, rows in members.items()}


def _most_mistaken(study: Study, errors: Floats) -> int:
    """The recording with the largest sum of errors, and of equal ones that with the most labelled windows."""
    recording = study.recording[study.labelled]
    totals, windows = np.bincount(recording, errors), np.bincount(recording)
    return max(range(len(totals)), key=lambda index: (totals[index], windows[index]))
