"""Comparing a device with the Python reference, and the reference with the float model."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from ...codegen.vectors import sweep_field, vectors
from ...trainer.errors import ToolError
from ...trainer.heads.results import Results
from ...trainer.model.drift import input_warnings
from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints
from ...trainer.support.plurals import counted
from ...trainer.support.progress import Progress
from ..link.device import Device
from ..link.ports import LinkError
from ..link.samples import front_end_of
from ..link.session import CrashError, OtherModelError, OtherProtocolError
from .alarm_sequences import compare_made_sequences, compare_rows
from .choosing import Allowance, allowed_bytes
from .connecting import DeviceOptions, open_device
from .diagnosis import inputs_at_fault
from .header_checks import header_faults
from .made_signals import plausible_run
from .records import span_text, values_with_units
from .verdict import MOST_EXAMPLES, AlarmCounts, Answer, Fault, Mismatch, SignalCounts, Verification
from .windows import Run, compare_run, made_runs, recorded_runs, windows_in

if TYPE_CHECKING:
    from ...trainer.alarms.rows import RowOrder
    from ...trainer.recordings.study import Study
    from ...trainer.tables import Table

# A run is cut into blocks, to report progress. A forest's reference is slow to start, so they are few.
_MOST_BLOCKS = 16
_SMALLEST_BLOCK = 2048
_SWEEP_RECORDS = 2**16


@dataclass(frozen=True)
class _Batch:
    records: Ints
    rows: Ints | None = None  # the user's row numbers; None for test vectors


@dataclass(frozen=True)
class Extent:
    """How much is checked, and how strictly."""

    exhaustive: bool
    seed: int
    allow_resets: bool


def compare_with_reference(
    model: Model,
    table: "Table | None",
    order: "RowOrder | None",
    study: "Study | None",
    options: DeviceOptions,
    extent: Extent,
    progress: Progress,
) -> Verification:
    """Send the test vectors, the table's rows and any sweeps, and then any samples. A failure is in the result.

    An alarm takes the table's rows in that `order`.
    """
    started = time.monotonic()
    certificate = model.certificate
    found = Verification(
        model.name, f"{model.fingerprint:08X}", certificate.error, certificate.rounding, model.origin.metrics
    )
    rows = [] if table is None else [_read(model, table, found)]
    found.alarm = AlarmCounts() if model.alarm else None
    alarm_results = None if study is None else _survey(model, study, found, progress)
    progress("Making test vectors", 0, 1)
    test_vectors = vectors(model)
    batches = [_Batch(test_vectors), *rows]
    swept = [index for index, input in enumerate(model.inputs) if extent.exhaustive and input.type != "int32"]
    found.planned = sum(len(batch.records) for batch in batches) + sum(_sweep_size(model, at) for at in swept)
    sweeps = (_Batch(_sweep(model, index)) for index in swept)
    try:
        runs = _plan_runs(model, study, alarm_results, options, extent, found) if model.front_end else ()
        with open_device(model, options, found.setup, progress=progress) as device:
            found.link = device.counts
            for block in _blocks(chain(batches, sweeps)):
                _compare(device, block, found)
                progress("Verifying", found.records, found.planned)
            if found.alarm:
                progress("Verifying the alarm", 0, 1)
                _compare_alarm(device, rows, order, found.alarm)
            for run in runs:
                compare_run(device, run, found, progress)
            progress("Checking the header's names and other functions", 0, 1)
            if faults := header_faults(device, test_vectors, found):
                found.problems.append(("firmware", " ".join(["The firmware is not the model's.", *faults])))
    except (OtherModelError, CrashError, ToolError) as error:
        found.problems.append((_fault_of(error, options, found), str(error)))
    _judge_counts(found, extent.allow_resets)
    if model.front_end and found.fault == "firmware" and not found.failed_runs:
        # Test vectors are no samples. Any replay sends them again, so one window is data enough.
        found.failed_runs.append(plausible_run(model.front_end, windows=1))
    elif found.alarm and found.alarm.mismatches and not found.mismatches:
        found.failed_records.append(test_vectors[:1])  # likewise, any replay sends the made-up results again
    found.seconds = time.monotonic() - started
    return found


def _compare_alarm(device: Device, rows: list[_Batch], order: "RowOrder | None", counts: AlarmCounts) -> None:
    compare_made_sequences(device, counts)
    if order is not None:
        (batch,) = rows
        assert batch.rows is not None
        results = device.model.reference(batch.records[order.rows])
        compare_rows(device, results, order.restarts, batch.rows[order.rows], counts)
    counts.is_complete = True


def _sweep_size(model: Model, index: int) -> int:
    return model.inputs[index].span + 1 if model.front_end else _SWEEP_RECORDS


def _sweep(model: Model, index: int) -> Ints:
    """A feature takes only the values in its range."""
    records, input = sweep_field(model, index), model.inputs[index]
    if model.front_end:
        return records[(input.low <= records[:, index]) & (records[:, index] <= input.high)]
    return records


def _plan_runs(
    model: Model,
    study: "Study | None",
    alarm_results: Results | None,
    options: DeviceOptions,
    extent: Extent,
    found: Verification,
) -> Iterable[Run]:
    """The test signals, and then the recordings. Their windows are added to the plan in `found`."""
    allowance = Allowance(model, math.inf if extent.exhaustive else allowed_bytes(options))
    found.signals, made = SignalCounts(), made_runs(model, allowance.long_samples)
    made_windows = sum(windows_in(model, run) for run in made)
    if study is None:
        found.planned += made_windows
        return made
    spent = allowance.cost(found.planned, sum(len(run.samples) for run in made), made_windows)
    found.signals.choice = choice = allowance.choose(study, spent, extent.seed, alarm_results)
    found.planned += made_windows + choice.chosen_windows
    return chain(made, recorded_runs(model, study, choice))


def _fault_of(error: Exception, options: DeviceOptions, found: Verification) -> Fault:
    if isinstance(error, OtherModelError):
        return "model"
    if isinstance(error, OtherProtocolError):
        return "protocol"
    if isinstance(error, CrashError):
        return "firmware"
    if isinstance(error, LinkError):
        # No cable breaks between us and an emulator of our own, so there the firmware has hung.
        hung = options.port is None and bool(found.failed_records or found.failed_runs)
        return "firmware" if hung else "link"
    return "tool"


def _judge_counts(found: Verification, allow_resets: bool) -> None:
    if found.mismatches:
        things = "records and windows" if found.signals else "records"
        message = (
            f"The firmware differs from the reference on {found.mismatches:,} of {found.records:,} {things}."
        )
        found.problems.insert(0, ("firmware", message))
    elif found.signals and found.signals.other_mismatches:
        message = (
            f"Its push differs {found.signals.other_mismatches:,} time(s), where no window or several end."
        )
        found.problems.insert(0, ("firmware", message))
    elif found.alarm and found.alarm.mismatches:
        found.problems.insert(0, ("firmware", found.alarm.difference))
    if found.link.resets and not allow_resets and found.fault != "firmware":
        message = f"The device reset {counted(found.link.resets, 'time')}. If that is expected, pass --allow-resets."
        found.problems.append(("reset", message))
    if found.largest_error > found.bound:
        found.problems.append(("quantisation", "The integer score is further than E from the float score."))


def _read(model: Model, table: "Table", found: Verification) -> _Batch:
    """The table's records. What the float model makes of them is noted in `found`."""
    from ...trainer.tasks.registry import task_of_head

    values = model.read(table)
    of_floats, of_integers = model.results_of(values), model.results_of(values, integer=True)
    differ = model.head.differ(of_floats, of_integers, model.origin.score_iqr or 0)
    found.rows_labelled_otherwise = int(np.count_nonzero(differ))
    found.warnings = input_warnings(model, values)
    if model.head.target is not None and table.has(model.head.target):
        task, on_targets = task_of_head(model.head).for_new_data(table, model.head.target)
        found.warnings += on_targets
        labelled, truth = task.read(table, model.head.target)
        if labelled.any():
            found.data_metrics = task.metrics(truth, model.margins(of_floats)[labelled])
    return _Batch(model.encode(values), table.rows)


def _survey(model: Model, study: "Study", found: Verification, progress: Progress) -> Results | None:
    """Of all windows, sent or not: note the float model's metrics, and return the results that any alarm takes."""
    found.warnings = study.warnings
    task = study.task if study.labelled.any() else None
    if task is None and model.alarm is None:
        return None
    windows = study.windows(front_end_of(model), progress)
    if task is not None:
        margins = model.margins(model.window_results(windows))
        found.data_metrics = task.metrics(study.truth, margins[study.labelled])
    return model.window_results(windows, integer=True) if model.alarm else None


def _blocks(batches: Iterable[_Batch]) -> Iterator[_Batch]:
    for batch in batches:
        size = max(_SMALLEST_BLOCK, len(batch.records) // _MOST_BLOCKS + 1)
        for first in range(0, len(batch.records), size):
            block = slice(first, first + size)
            yield _Batch(batch.records[block], None if batch.rows is None else batch.rows[block])


def _compare(device: Device, batch: _Batch, found: Verification) -> None:
    model, records = device.model, batch.records
    first_vector = found.vectors + 1

    def name(index: int) -> str:
        return f"test vector {first_vector + index}" if batch.rows is None else f"row {batch.rows[index]}"

    try:
        wanted, given = model.reference(records), device.predict(records)
    except (CrashError, LinkError) as error:
        suspects = device.session.unanswered
        found.failed_records.append(records[suspects])
        place = span_text(name(suspects[0]), name(suspects[-1]))
        raise type(error)(f"{error} It was working on {place}.") from error
    wrong = np.flatnonzero(
        (given.score != wanted.score) | (given.label != wanted.label) | (given.flags != wanted.flags)
    )
    found.largest_error = max(found.largest_error, model.largest_error(records, wanted))
    found.mismatches += len(wrong)
    if batch.rows is None:
        found.vectors += len(records)
    else:
        found.rows += len(records)
    found.failed_records.append(records[wrong])
    for index in wrong[: MOST_EXAMPLES - len(found.examples)]:
        found.examples.append(
            Mismatch(
                record=name(index),
                device=Answer.of(given, index),
                reference=Answer.of(wanted, index),
                inputs_at_fault=inputs_at_fault(device, records[index]),
                values=values_with_units(model, records[index]) if batch.rows is None else None,
            )
        )
