"""Playing a table to a device one record at a time, and checking each answer."""

import math
import time
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

from ...trainer.errors import CheckError
from ...trainer.heads.results import Results
from ...trainer.model.model import Model
from ...trainer.signals.alarm import AlarmState
from ...trainer.support.arrays import Bools, Floats
from ...trainer.tables import Table
from ..heads import host_head
from ..link.exchange import LinkCounts
from .connecting import DeviceOptions, Setup, open_device
from .sensor import Disturbances
from .verdict import Answer

_INTERRUPTED_STATUS = 130  # as a shell gives after Ctrl-C


@dataclass(frozen=True)
class StreamedRecord:
    row: int
    seconds: float  # since the start
    answer: Answer
    agrees: bool  # with the Python reference, on the same disturbed record
    latency_ms: float
    changed: bool  # by the disturbances
    shift: float  # how far they moved a value; NaN for a label, and without a result
    alarm_state: int | None  # the device's, as an `AlarmState`, if the model has an alarm


@dataclass(frozen=True)
class StreamedWindow(StreamedRecord):
    """Its `row` counts the windows so far."""

    recording: str
    end: int  # in samples since the recording began


@dataclass
class StreamSummary:
    allow_resets: bool
    disturbed: bool
    setup: Setup = field(default_factory=Setup)
    records: int = 0  # or windows
    windows_lost: int | None = None  # to dropouts, each of which starts the windows anew
    mismatches: int = 0
    alarms: int | None = None  # that the device has raised, if the model has an alarm
    no_signal: int | None = None  # records after which that had no signal
    label_changes: int = 0  # by the disturbances. A value counts if it is lost, or moves noticeably.
    shifted: int = 0  # the values that the next two are over
    shift_mean: float | None = None  # in the value's own unit
    shift_max: float | None = None
    resets: int = 0
    retries: int = 0
    latency_mean_ms: float = 0
    latency_max_ms: float = 0
    interrupted: bool = False

    @property
    def passed(self) -> bool:
        return not self.mismatches and (self.allow_resets or not self.resets)

    @property
    def status(self) -> int:
        """The command's exit status."""
        if not self.passed:
            return CheckError.status
        return _INTERRUPTED_STATUS if self.interrupted else 0

    def as_dict(self) -> dict[str, Any]:
        left_out = ("allow_resets", "disturbed", "setup", "shifted")
        counts = {
            name: value for name, value in vars(self).items() if name not in left_out and value is not None
        }
        return counts | {"passed": self.passed}

    def add(self, record: StreamedRecord, link: LinkCounts) -> None:
        self.resets, self.retries = link.resets, link.retries
        self.records += 1
        if not record.agrees:
            self.mismatches += 1
        if record.alarm_state is not None:
            self.alarms = (self.alarms or 0) + int(record.alarm_state == AlarmState.RAISED)
            self.no_signal = (self.no_signal or 0) + int(record.alarm_state == AlarmState.NO_SIGNAL)
        if record.changed:
            self.label_changes += 1
        if not math.isnan(record.shift):
            self.shifted += 1
            mean = self.shift_mean or 0
            self.shift_mean = mean + (record.shift - mean) / self.shifted
            self.shift_max = max(self.shift_max or 0, record.shift)
        self.latency_mean_ms += (record.latency_ms - self.latency_mean_ms) / self.records
        self.latency_max_ms = max(self.latency_max_ms, record.latency_ms)


def effects(model: Model, undisturbed: Results, disturbed: Results) -> tuple[Bools, Floats]:
    """Per result, whether the disturbances changed it, and how far they moved it."""
    changed = model.head.differ(undisturbed, disturbed, model.origin.score_iqr or 0)
    return changed, host_head(model).shifts(undisturbed, disturbed)


def play(
    model: Model,
    table: Table,
    due: Floats,
    restarts: Bools | None,
    disturbances: Disturbances,
    options: DeviceOptions,
    summary: StreamSummary,
) -> Generator[StreamedRecord, None, None]:
    """Send each row when it is `due`, and count its answer in `summary`. Closing this lets the device go.

    `restarts` are those of the model's alarm, if it has one.
    """
    values = model.read(table)
    records = model.encode(disturbances.apply(model, values))
    wanted = model.reference(records)
    changed, shifts = effects(model, model.results_of(values, integer=True), wanted)
    wanted_states = None if restarts is None else model.alarm_states(wanted, restarts)
    with open_device(model, options, summary.setup) as device:
        started = time.perf_counter()
        for index, row in enumerate(table.rows.tolist()):
            time.sleep(max(0, started + due[index] - time.perf_counter()))
            sent = time.perf_counter()
            given = device.predict(records[index : index + 1])
            answer, state = Answer.of(given, 0), None
            agrees = answer == Answer.of(wanted, index)
            if restarts is not None and wanted_states is not None:
                state = int(device.follow(given.label, restarts[index : index + 1])[0])
                agrees = agrees and state == int(wanted_states[index])
            latency = time.perf_counter() - sent
            record = StreamedRecord(
                row=row,
                seconds=sent - started,
                answer=answer,
                agrees=agrees,
                latency_ms=1000 * latency,
                changed=bool(changed[index]),
                shift=float(shifts[index]),
                alarm_state=state,
            )
            summary.add(record, device.counts)
            yield record
