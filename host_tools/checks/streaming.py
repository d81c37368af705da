"""Playing a table to a device one record at a time, and checking each answer."""

import time
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

from ...trainer.errors import CheckError
from ...trainer.model.model import Model
from ...trainer.support.arrays import Floats
from ...trainer.tables import Table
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
    undisturbed_label: int


@dataclass
class StreamSummary:
    allow_resets: bool
    disturbed: bool
    setup: Setup = field(default_factory=Setup)
    records: int = 0
    mismatches: int = 0
    label_changes: int = 0  # by the disturbances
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
        settings = ("allow_resets", "disturbed", "setup")
        counts = {name: value for name, value in vars(self).items() if name not in settings}
        return counts | {"passed": self.passed}

    def add(self, record: StreamedRecord) -> None:
        self.records += 1
        if not record.agrees:
            self.mismatches += 1
        if record.answer.label != record.undisturbed_label:
            self.label_changes += 1
        self.latency_mean_ms += (record.latency_ms - self.latency_mean_ms) / self.records
        self.latency_max_ms = max(self.latency_max_ms, record.latency_ms)


def play(
    model: Model,
    table: Table,
    due: Floats,
    disturbances: Disturbances,
    options: DeviceOptions,
    summary: StreamSummary,
) -> Generator[StreamedRecord, None, None]:
    """Send each row when it is `due`, and count its answer in `summary`. Closing this lets the device go."""
    values = model.read(table)
    records = model.encode(disturbances.apply(model, values))
    wanted, undisturbed = model.reference(records), model.results_of(values, integer=True)
    with open_device(model, options, summary.setup) as device:
        started = time.perf_counter()
        for index, row in enumerate(table.rows.tolist()):
            time.sleep(max(0, started + due[index] - time.perf_counter()))
            sent = time.perf_counter()
            given = device.predict(records[index : index + 1])
            latency = time.perf_counter() - sent
            answer = Answer.of(given, 0)
            record = StreamedRecord(
                row=row,
                seconds=sent - started,
                answer=answer,
                agrees=answer == Answer.of(wanted, index),
                latency_ms=1000 * latency,
                undisturbed_label=int(undisturbed.label[index]),
            )
            summary.add(record)
            summary.resets, summary.retries = device.counts.resets, device.counts.retries
            yield record
