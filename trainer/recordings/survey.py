"""The first look at every recording: its length, its clock, its labels, and how its values are spread."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats
from ..support.progress import Progress
from ..tables.cells import quoted
from .channels import same_unit, triples_of
from .clock import read_timing
from .gravity import Gravity, check_one_unit, find_gravity
from .labels import LabelCounts
from .parallel import each_result
from .rates import Clock
from .roles import find_channels, find_time
from .samples import Jumps, Part, Recording, Samples, Wanted
from .sources import Source
from .spreads import Spread
from .strengths import stretches_of


@dataclass(frozen=True)
class Questions:
    wanted: Wanted
    missing: Mapping[str, tuple[str, ...]]  # by channel or target: what stands for a gap
    time: str | None = None
    needs_time: bool = False  # the user named it
    seeks_time: bool = False  # in a file that lacks that column
    taken: tuple[str, ...] = ()  # columns that are no time


@dataclass
class Survey:
    """Of one part, or of all."""

    recordings: list[list[Recording]] = field(default_factory=list)  # by part, as are the next two
    clocks: list[Clock] = field(default_factory=list)
    jumps: list[Jumps] = field(default_factory=list)
    spreads: dict[str, Spread] = field(default_factory=dict)
    # By channel: its unit, and a file that says so.
    units: dict[str, tuple[str, str]] = field(default_factory=dict)
    gravity: dict[str, Gravity] = field(default_factory=dict)  # by channel
    stretches: dict[str, list[Floats]] = field(default_factory=dict)  # by channel, and then by part
    labels: LabelCounts = field(default_factory=LabelCounts)
    has_annotations: bool = False
    columns: dict[str, None] = field(default_factory=dict)  # the names that any part has, in order
    digest: str = ""  # of the files

    def add(self, other: "Survey") -> None:
        self.recordings += other.recordings
        self.clocks += other.clocks
        self.jumps += other.jumps
        for name, spread in other.spreads.items():
            self.spreads[name] = self.spreads[name] + spread if name in self.spreads else spread
        for name, (unit, source) in other.units.items():
            first_unit, first_source = self.units.setdefault(name, (unit, source))
            if not same_unit(unit, first_unit):
                raise InputError(
                    f"{quoted(name)} is in {quoted(first_unit)} in {first_source}, but in {quoted(unit)} in "
                    f"{source}. Export the recordings in one unit."
                )
        for axis, gravity in other.gravity.items():
            self.gravity.setdefault(axis, Gravity()).add(gravity)
        for name, stretches in other.stretches.items():
            self.stretches.setdefault(name, []).extend(stretches)
        self.labels.add(other.labels)
        self.has_annotations |= other.has_annotations
        self.columns |= other.columns
        self.digest = hashlib.sha256((self.digest + other.digest).encode()).hexdigest()

    def forget_times(self) -> None:
        self.clocks = [replace(clock, timing=None) for clock in self.clocks]
        self.jumps = [Jumps()] * len(self.jumps)


def take_survey(source: Source, questions: Questions, progress: Progress) -> Survey:
    whole = Survey(digest=source.manifest.digest if source.manifest else "")
    work = partial(_survey_part, questions, source.table is None)
    for survey in each_result(
        work, source.parts, "Reading the recordings", progress, source.prefers_processes
    ):
        whole.add(survey)
    check_one_unit(whole.gravity)
    return whole


def _survey_part(questions: Questions, is_file: bool, part: Part) -> Survey:
    samples = part.read(questions.wanted)
    table, marks = samples.table, samples.marks
    time = time_column(samples, questions)
    timing = None if time is None else read_timing(samples, time)
    survey = Survey(
        [list(samples.recordings)],
        [Clock(table.source, samples.rate, timing)],
        [timing.jumps if timing else samples.jumps],
        columns=dict.fromkeys(name for name in table.names if name != time),
        digest=table.digest if is_file else "",
    )
    label_starts = marks.starts[marks.starts < len(table)] if marks else np.empty(0, np.int64)
    find_channels(table, questions.wanted.channels)  # together, so that a refusal can name those that it has
    names = questions.wanted.channels
    all_axes = {axis for axes in triples_of(table.names) for axis in axes}
    axis_values = {}
    for name in names:
        [own] = find_channels(table, [name])
        values = table.numbers(own, questions.missing.get(name, ()))
        survey.spreads[name] = Spread.of(values, samples.starts, label_starts)
        survey.stretches[name] = [stretches_of(values)]
        if unit := samples.units.get(own):
            survey.units[name] = unit, table.source
        if own in all_axes:
            axis_values[name] = values
    survey.gravity = find_gravity(samples, axis_values)
    if marks and questions.wanted.target is not None:
        row = int(samples.about.rows[0]) if samples.about else None
        survey.labels = LabelCounts.of(marks, questions.missing.get(questions.wanted.target, ()), row)
        survey.has_annotations = marks.are_annotations
        if samples.rate:  # the labels of EDF and WFDB files are not in their table
            of_places = hashlib.sha256(np.append(marks.starts, marks.ends).tobytes()).hexdigest()
            survey.digest += of_places + marks.table.digest
    return survey


def time_column(samples: Samples, questions: Questions) -> str | None:
    if samples.rate is not None:
        return None
    if questions.time is not None and (questions.needs_time or samples.table.has(questions.time)):
        return samples.table.find(questions.time)
    return find_time(samples, questions.taken) if questions.seeks_time else None
