"""Comparing a device's front end with the Python reference, window by window."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...codegen.stages.alarm.sequences import PRIMERS
from ...codegen.stages.front_end.test_signals import test_signals
from ...trainer.model.model import Model
from ...trainer.signals.front_end import NO_FEATURE, window_ends
from ...trainer.signals.words import describe_feature
from ...trainer.support.arrays import Ints
from ...trainer.support.progress import Progress
from ..link.device import Device
from ..link.feeding import Block, Pushed
from ..link.ports import LinkError
from ..link.samples import front_end_of, runs_of
from ..link.session import CrashError
from .alarm_windows import WindowAlarms, telling_windows
from .choosing import Choice
from .diagnosis import inputs_at_fault
from .splitting import several_at_once, window_by_window
from .verdict import MOST_EXAMPLES, Answer, Mismatch, Verification

if TYPE_CHECKING:
    from ...trainer.recordings.study import Study

# Bytes that fill the state before init. Between them, a member that init forgets is too small, too large or negative.
_DIRT = 0x00, 0x7F, 0xFF
_RECORDING_DIRT = 0xA5


@dataclass(frozen=True)
class Run:
    """Unbroken samples, and how they are sent."""

    name: str
    samples: Ints
    is_patients: bool = False
    first: int = 0  # samples of its recording before it
    windows_before: int = 0
    dirt: int | None = None  # None leaves the state as the run before left it
    in_long_calls: bool = False
    first_primer: int | None = None  # for an alarm; None leaves it to the windows alone


def made_runs(model: Model, long_samples: int) -> list[Run]:
    """The test signals window by window, their starts on dirty states, and the last `long_samples` in long calls."""
    signals, window = test_signals(model), front_end_of(model).window
    whole = [Run(f"test signal {number}", samples) for number, samples in enumerate(signals, 1)]
    starts = [
        Run(f"{run.name} after init on a state of bytes 0x{dirt:02X}", run.samples[:window], dirt=dirt)
        for run in whole
        for dirt in _DIRT
    ]
    samples = np.concatenate(signals)[-long_samples:]
    joined = Run("the test signals in long calls", samples, in_long_calls=True, first_primer=0)
    primed = [
        Run(f"{name} of the test signals, after made-up results", samples, first_primer=primer)
        for name, samples in (telling_windows(model, signals) if model.alarm else {}).items()
        for primer in range(PRIMERS)
    ]
    return [*starts, *whole, *primed, joined]


def recorded_runs(model: Model, study: "Study", choice: Choice) -> Iterator[Run]:
    """One recording is in memory at a time."""
    repeats = Counter(recording.name for recording in study.recordings)
    for part in choice.parts:
        windows, name = part.windows_before, f'recording "{part.recording}"'
        if repeats[part.recording] > 1:  # as it may for another subject
            name += f" (number {part.index + 1:,} in the data)"
        for first, samples in runs_of(study, part.index):
            start = max(part.samples.start, first)
            sent = samples[start - first : max(part.samples.stop - first, 0)]
            run = Run(name, sent, is_patients=True, first=start, windows_before=windows, dirt=_RECORDING_DIRT)
            if count := windows_in(model, run):
                windows += count
                yield run


def windows_in(model: Model, run: Run) -> int:
    """Those that are compared one by one."""
    front_end = front_end_of(model)
    if run.in_long_calls:
        return 0
    return len(window_ends(len(run.samples), front_end.window, front_end.hop))


def compare_run(device: Device, run: Run, found: Verification, progress: Progress) -> None:
    _Comparison(device, run, found).make(progress)


def _miscount(given: int, wanted: int, samples: int, step: int) -> str:
    calls = "one call" if step >= samples else f"calls of {step}"
    return f"push, which returns {given} and not {wanted} for {samples} samples in {calls}"


class _Comparison:
    def __init__(self, device: Device, run: Run, found: Verification) -> None:
        assert found.signals
        self._device, self._run, self._found, self._counts = device, run, found, found.signals
        self._model, self._front_end = device.model, front_end_of(device.model)
        self._ends = window_ends(len(run.samples), self._front_end.window, self._front_end.hop)
        self._windows = self._front_end.windows([run.samples])
        self._wanted = self._model.window_results(self._windows, integer=True)
        self._has_failed = False

    def make(self, progress: Progress) -> None:
        run, feed = self._run, self._device.feed
        self._note_quantisation()
        if run.in_long_calls:
            blocks = several_at_once(self._front_end, len(run.samples), feed.room.fifo_samples)
        else:
            blocks = window_by_window(self._front_end, run.samples)
        alarms = None
        if self._found.alarm:
            alarms = WindowAlarms(
                self._model, blocks, self._ends, self._wanted, run.first_primer, self._found.alarm
            )
            blocks = alarms.blocks
        ended, before = 0, Block(0)
        answers = feed.run(run.samples, blocks, dirt=run.dirt)
        for index, block in enumerate(blocks):
            try:
                pushed = next(answers)
            except (CrashError, LinkError) as error:
                self._save(block.stop)
                raise type(error)(f"{error} It was working on {self._place(ended)}.") from error
            due = int(np.searchsorted(self._ends, block.stop, side="right"))
            self._judge(pushed, range(ended, due), block, block.stop - before.stop)
            # Once a result or the alarm has been wrong, the run's later states say nothing.
            if alarms and not self._has_failed and not alarms.judge(index, pushed, run.is_patients):
                alarms.note_mismatch(index, pushed, self._place_of(range(ended, due), block))
                self._save(block.stop)
                self._has_failed = True
            self._count(due - ended, block.stop - before.stop)
            ended, before = due, block
            progress("Verifying", self._found.records, self._found.planned)

    def _note_quantisation(self) -> None:
        model, found = self._model, self._found
        records = self._windows.features.astype(np.int64)
        found.largest_error = max(found.largest_error, model.largest_error(records, self._wanted))
        if self._run.is_patients:
            of_floats = model.window_results(self._windows)
            differ = model.head.differ(of_floats, self._wanted, model.origin.score_iqr or 0)
            found.rows_labelled_otherwise += int(np.count_nonzero(differ))

    def _count(self, windows: int, samples: int) -> None:
        counts = self._counts
        if self._run.in_long_calls:
            counts.most_windows_in_a_call = max(counts.most_windows_in_a_call, windows)
        elif self._run.is_patients:
            counts.windows += windows
            counts.samples += samples
        else:
            counts.test_windows += windows

    def _judge(self, pushed: Pushed, due: range, block: Block, samples: int) -> None:
        """`due` are the windows that end in the block. Only the last of them can be seen."""
        last = due.stop - 1
        features = self._windows.features[last] if last >= 0 else np.full(len(pushed.features), NO_FEATURE)
        wanted = Answer.of(self._wanted, last) if due else None
        given = Answer(*pushed.result) if pushed.result else None
        if pushed.ended == len(due) and given == wanted and np.array_equal(pushed.features, features):
            return
        if due and not self._run.in_long_calls:
            self._found.mismatches += 1
        else:
            self._counts.other_mismatches += 1
        self._save(block.stop)
        # After a wrong window, its wrong features stay until the next, and say nothing new.
        if len(self._found.examples) < MOST_EXAMPLES and (due or not self._has_failed):
            if pushed.ended != len(due):
                at_fault = [_miscount(pushed.ended, len(due), samples, block.step)]
            else:
                at_fault = self._features_at_fault(pushed.features, features)
                at_fault = at_fault or self._after_features(features)
            self._found.examples.append(Mismatch(self._place_of(due, block), given, wanted, at_fault, None))
        self._has_failed = True

    def _features_at_fault(self, given: Ints, wanted: Ints) -> list[str]:
        """A patient's features are left out, as the samples are."""
        if (given == NO_FEATURE).all() != (wanted == NO_FEATURE).all():
            return [
                "the rule that marks all features as missing, before the first window or for a stuck channel"
            ]
        texts = []
        for index in np.flatnonzero(given != wanted):
            values = "" if self._run.is_patients else f" ({given[index]} for {wanted[index]})"
            texts.append(describe_feature(self._front_end.features[index], self._front_end) + values)
        return texts

    def _after_features(self, features: Ints) -> list[str]:
        """The features are right, so the fault is in predict, or in what push adds to that."""
        device, records = self._device, features[np.newaxis].astype(np.int64)
        if Answer.of(device.predict(records), 0) == Answer.of(self._model.reference(records), 0):
            return ["push, after the features: the flag of a clipped sample, or its own call of the scorer"]
        return inputs_at_fault(device, records[0])

    def _place_of(self, due: range, block: Block) -> str:
        if due:
            return self._place(due[-1])
        return f"{self._run.name}, at sample {self._run.first + block.stop:,}, where no window ends"

    def _place(self, window: int) -> str:
        run, window = self._run, min(window, len(self._ends) - 1)
        return (
            f"{run.name}, window {run.windows_before + window + 1:,} (end {run.first + self._ends[window]:,})"
        )

    def _save(self, stop: int) -> None:
        """A run replays from its start, up to its first failure, and is at least a window long."""
        if not self._has_failed:
            self._found.failed_runs.append(self._run.samples[: max(stop, self._front_end.window)])
