"""The second look at every recording, which cuts it into windows, and the study that those make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..heads.largest import MAX_CLASSES
from ..model.model import Model
from ..support.arrays import Floats, Ints
from ..support.progress import Progress
from ..tables.cells import quoted
from .cutting import Cutter, Piece
from .gravity import units_shown
from .parallel import each_result
from .sources import Source
from .strengths import strength_of
from .study import UNLABELLED, Shelf, Study
from .survey import Survey
from .units import find_units


@dataclass(frozen=True)
class Cuts:
    """All parts' windows."""

    source: Source
    survey: Survey
    shelves: list[Shelf]
    recording: Ints
    end: Ints
    truths: Floats
    kept: dict[str, list[str]]
    incomplete: int
    stuck: Ints  # labelled windows, by class and channel
    clipped: Ints  # windows, by channel
    clipped_samples: Ints


def cut_all(source: Source, survey: Survey, cutter: Cutter, progress: Progress) -> Cuts:
    pieces = [
        Piece(part, sum(recording.samples for recording in recordings), jumps)
        for part, recordings, jumps in zip(source.parts, survey.recordings, survey.jumps, strict=True)
    ]
    longest = max(recording.samples for recordings in survey.recordings for recording in recordings)
    if longest < cutter.window:
        raise _too_long(source, cutter, f"every recording: the longest has {longest:,}")
    # Only the whole of a table in memory knows how its file spells each cell.
    work = cutter if source.table is None else replace(cutter, keep=())
    shelves: list[Shelf] = []
    recording, end, truths, last_rows = [], [], [], []
    kept: dict[str, list[str]] = {name: [] for name in cutter.keep}
    stuck = np.zeros((MAX_CLASSES, len(cutter.channels)), np.int64)
    clipped, clipped_samples = np.zeros((2, len(cutter.channels)), np.int64)
    recordings = windows = range(0)
    rows = incomplete = longest_run = 0
    by_part = each_result(work, pieces, "Cutting windows", progress, source.prefers_processes)
    for index, cut in enumerate(by_part):
        recordings = range(recordings.stop, recordings.stop + len(survey.recordings[index]))
        windows = range(windows.stop, windows.stop + len(cut.end))
        shelves.append(Shelf(pieces[index], cut.runs, recordings, windows))
        recording.append(recordings.start + cut.recording)
        end.append(cut.end)
        truths.append(cut.truths)
        last_rows.append(rows + cut.last_rows)
        rows += pieces[index].rows
        for name, cells in cut.kept.items():
            kept[name] += cells
        stuck += cut.stuck
        clipped += cut.clipped
        clipped_samples += cut.clipped_samples
        incomplete += cut.incomplete
        longest_run = max(longest_run, cut.longest_run)
    if not windows.stop:
        cause = _why_broken(survey, cutter)
        raise _too_long(source, cutter, f"every unbroken run: the longest has {longest_run:,}. {cause}")
    if source.table is not None and cutter.keep:
        at_ends = source.table.take(np.concatenate(last_rows))
        kept = {name: at_ends.text(name) for name in cutter.keep}
    joined = np.concatenate(recording), np.concatenate(end), np.concatenate(truths)
    cuts = Cuts(source, survey, shelves, *joined, kept, incomplete, stuck, clipped, clipped_samples)
    if cutter.labeller and np.isnan(cuts.truths).all():
        raise InputError(
            f"{source.name}: no window has a label. A window takes a label that covers all its {cutter.window:,} "
            f"samples, so fill in {quoted(cutter.labeller.target)} on every sample, or use a shorter window."
        )
    return cuts


def _too_long(source: Source, cutter: Cutter, than: str) -> InputError:
    told_apart = " and ".join(map(quoted, source.keys.names))
    hint = f" Recordings are told apart by {told_apart}." if told_apart and source.table is not None else ""
    return InputError(
        f"{source.name}: a window of {cutter.window:,} samples is longer than {than}.{hint} "
        "Give longer recordings, or train with a shorter --window."
    )


def _why_broken(survey: Survey, cutter: Cutter) -> str:
    blanks = {
        channel.name: survey.spreads[channel.name].rows - survey.spreads[channel.name].present
        for channel in cutter.channels
    }
    worst, jumps = max(blanks, key=blanks.__getitem__), sum(len(each.rows) for each in survey.jumps)
    if blanks[worst] > jumps:
        return f"Each missing sample ends a run, and {quoted(worst)} lacks {blanks[worst]:,}"
    return f"Each jump in time ends a run, and there are {jumps:,}"


def assemble(
    cuts: Cuts,
    cutter: Cutter,
    rate: float | None,
    notes: Sequence[str],
    left_out: dict[str, str],
    like: Model | None = None,
    seed: int = 0,
) -> Study:
    source, survey, labeller = cuts.source, cuts.survey, cutter.labeller
    recordings = [recording for own in survey.recordings for recording in own]
    labelled = ~np.isnan(cuts.truths)
    units, unit_kind = find_units(recordings, cuts.recording, labelled, cutter.window // cutter.hop)
    time = next((clock.timing.column for clock in survey.clocks if clock.timing), None)
    columns = {"group": source.keys.group, "recording": ",".join(source.keys.recording), "time": time}
    return Study(
        source=source.name,
        channels=cutter.channels,
        strengths={name: found for name, parts in survey.stretches.items() if (found := strength_of(parts))},
        gravity_units=units_shown(survey.gravity),
        rate=rate,
        window=cutter.window,
        hop=cutter.hop,
        task=labeller.task if labeller else None,
        columns={role: name for role, name in columns.items() if name},
        recordings=recordings,
        recording=cuts.recording,
        end=cuts.end,
        labelled=labelled,
        truth=cuts.truths[labelled].astype(labeller.dtype if labeller else np.float64),
        units=units,
        unit_kind=unit_kind,
        kept=cuts.kept,
        notes=[*notes, *_notes_on_windows(cuts, len(recordings), labeller is not None)],
        left_out=left_out,
        like=like,
        seed=int(seed),
        shelves=cuts.shelves,
        _prefers_processes=source.prefers_processes,
        labeller=labeller,
        _digest=source.table or survey.digest,
    )


def _notes_on_windows(cuts: Cuts, recordings: int, has_labels: bool) -> list[str]:
    jumps = sum(len(each.rows) for each in cuts.survey.jumps)
    counts = {
        "Missing samples, after which the windows start again": cuts.incomplete,
        "Jumps in time, after which the windows start again": jumps,
        "Recordings too short or too broken for a window": recordings - len(np.unique(cuts.recording)),
    }
    if has_labels:
        counts[UNLABELLED] = int(np.isnan(cuts.truths).sum())
    return [f"{what}: {count:,}." for what, count in counts.items() if count]
