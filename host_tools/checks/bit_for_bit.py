"""Comparing a device with the Python reference, and the reference with the float model."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...codegen.vectors import sweep_field, vectors
from ...trainer.errors import InputError, ToolError
from ...trainer.heads.results import Results
from ...trainer.inputs.input import Input
from ...trainer.model.drift import input_warnings
from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints
from ...trainer.support.files import PathLike, write_file
from ...trainer.support.progress import Progress, silent
from ..link.device import Device
from ..link.ports import LinkError
from ..link.session import CrashError, OtherModelError, OtherProtocolError
from .connecting import DeviceOptions, open_device
from .diagnosis import inputs_at_fault
from .other_functions import other_faults
from .verdict import Answer, Mismatch, Verification

if TYPE_CHECKING:
    from ...trainer.tables import Table

# A run is cut into blocks, to report progress. A forest's reference is slow to start, so they are few.
_MOST_BLOCKS = 16
_SMALLEST_BLOCK = 2048
_EXAMPLES = 5


@dataclass(frozen=True)
class _Batch:
    records: Ints
    rows: Ints | None = None  # the user's row numbers; None for test vectors


def verify(
    model: Model,
    data: object = None,
    *,
    exhaustive: bool = False,
    allow_resets: bool = False,
    save_failures: PathLike | None = None,
    junit: PathLike | None = None,
    report: PathLike | None = None,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    progress: Progress = silent,
    **target: Any,
) -> Verification:
    """Run the model's test vectors, and the rows of `data`, on the device that the `DeviceOptions` keywords choose.

    `save_failures`, `junit` and `report` name files to write. The four keywords after them are those of
    `read_table`. A failure of the firmware or the link is in the result. Only bad input raises.
    """
    where = DeviceOptions(**target)
    _check_outputs([save_failures, junit, report], [data, where.header, where.elf])
    table = _table_of(data, columns=columns, encoding=encoding, decimal=decimal, sheet=sheet)
    found = _run(model, table, where, exhaustive, allow_resets, progress)
    _write_outputs(model, table, found, save_failures, junit, report)
    return found


def _check_outputs(outputs: list[PathLike | None], inputs: list[object]) -> None:
    def paths(given: Sequence[object]) -> list[Path]:
        return [Path(each) for each in given if isinstance(each, str | os.PathLike)]

    if paths(outputs):
        from ...trainer.support.files import check_outputs

        check_outputs(paths(outputs), paths(inputs))


def _table_of(data: object, **reading: Any) -> "Table | None":
    if data is None:
        return None
    from ...trainer.tables import as_table, read_table

    if isinstance(data, str | os.PathLike):
        return read_table(data, **reading)
    if given := [name for name, value in reading.items() if value is not None]:
        raise InputError(f"{given[0]} says how to read a file, and the data is not one. Leave it out.")
    return as_table(data)


def _write_outputs(
    model: Model,
    table: "Table | None",
    found: Verification,
    failures: PathLike | None,
    junit: PathLike | None,
    report: PathLike | None,
) -> None:
    from ..reports.html_page import html_page, junit_xml
    from ..reports.verify_report import verification_blocks

    if failures is not None:
        save_failures(model, found, failures)
    if junit is not None:
        write_file(junit, junit_xml(found))
    if report is not None:
        facts = {} if table is None else {"data": table.source, "SHA-256": table.digest}
        write_file(report, html_page(f"Verification of {model.name}", verification_blocks(found), facts))


def _run(
    model: Model, data: object, where: DeviceOptions, exhaustive: bool, allow_resets: bool, progress: Progress
) -> Verification:
    started = time.monotonic()
    certificate = model.certificate
    found = Verification(
        model.name, f"{model.fingerprint:08X}", certificate.error, certificate.rounding, model.origin.metrics
    )
    rows = [] if data is None else [_read(model, data, found)]
    progress("Making test vectors", 0, 1)
    own = vectors(model)
    batches = [_Batch(own), *rows]
    swept = [index for index, input in enumerate(model.inputs) if exhaustive and input.type != "int32"]
    found.planned = sum(len(batch.records) for batch in batches) + 2**16 * len(swept)
    try:
        with open_device(model, where, found.setup, progress=progress) as device:
            found.link = device.counts
            for batch in _blocks(model, batches, swept):
                _compare(device, batch, found)
                progress("Verifying", found.records, found.planned)
            progress("Checking the header's names and other functions", 0, 1)
            if faults := other_faults(device, own, found):
                found.problems.append(("firmware", " ".join(["The firmware is not the model's.", *faults])))
    except OtherModelError as error:
        found.problems.append(("model", str(error)))
    except OtherProtocolError as error:
        found.problems.append(("protocol", str(error)))
    except CrashError as error:
        found.problems.append(("firmware", str(error)))
    except ToolError as error:
        # No cable breaks between us and an emulator of our own, so there the firmware has hung.
        hung = where.port is None and bool(found.failed_records)
        found.problems.append(
            (("firmware" if hung else "link") if isinstance(error, LinkError) else "tool", str(error))
        )
    if found.mismatches:
        message = (
            f"The firmware differs from the reference on {found.mismatches:,} of {found.records:,} records."
        )
        found.problems.insert(0, ("firmware", message))
    if found.link.resets and not allow_resets and found.fault != "firmware":
        message = f"The device reset {found.link.resets} time(s). If that is expected, pass --allow-resets."
        found.problems.append(("reset", message))
    if found.largest_error > found.bound:
        found.problems.append(("quantisation", "The integer score is further than E from the float score."))
    found.seconds = time.monotonic() - started
    return found


def save_failures(model: Model, found: Verification, path: PathLike) -> None:
    """Write the records that the device got wrong as a table that `verify` reads back to the same bits."""
    from ...trainer.tables import csv_text

    records = np.unique(
        np.concatenate([np.empty((0, len(model.inputs)), dtype=np.int64), *found.failed_records]), axis=0
    )
    columns = zip(model.inputs, records.T.tolist(), strict=True)
    # NA rather than nothing, or a record with every input missing would be a blank row.
    write_file(
        path, csv_text({i.name: [_spell(i, value, "NA") for value in column] for i, column in columns})
    )


def _spell(input: Input, value: int, missing: str) -> str:
    if value == input.marker:
        return missing
    names = {code: name for name, code in (input.categories or {}).items()}
    return names.get(value) or input.spell(value)


def _read(model: Model, data: object, found: Verification) -> _Batch:
    from ...trainer.tables import as_table
    from ...trainer.tasks.registry import task_of_head

    table = as_table(data)
    if not len(table):
        raise InputError(f"{table.source} has no rows.")
    values = model.read(table)
    wanted, given = model.results_of(values), model.results_of(values, integer=True)
    found.rows_labelled_otherwise = int(np.count_nonzero(wanted.label != given.label))
    found.warnings = input_warnings(model, values)
    if model.head.target is not None and table.has(model.head.target):
        task = task_of_head(model.head)
        labelled, truth = task.read(table, model.head.target)
        if labelled.any():
            found.data_metrics = task.metrics(truth, model.margins(wanted)[labelled])
    return _Batch(model.encode(values), table.rows)


def _blocks(model: Model, batches: list[_Batch], swept: list[int]) -> Iterator[_Batch]:
    sweeps = (_Batch(sweep_field(model, index)) for index in swept)
    for source in batches, sweeps:
        for batch in source:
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
        place = name(suspects[0]) + f" to {name(suspects[-1])}" * (len(suspects) > 1)
        raise type(error)(f"{error} It was working on {place}.") from error
    unscaled = np.ldexp(wanted.score, -model.integer.scorer.bits)
    largest = np.abs(unscaled - model.scorer.score(model.decode(records))).max()
    wrong = np.flatnonzero(
        (given.score != wanted.score) | (given.label != wanted.label) | (given.flags != wanted.flags)
    )
    found.largest_error = max(found.largest_error, float(largest))
    found.mismatches += len(wrong)
    found.vectors += len(records) * (batch.rows is None)
    found.rows += len(records) * (batch.rows is not None)
    found.failed_records.append(records[wrong])
    for index in wrong[: _EXAMPLES - len(found.examples)]:
        values = {
            input.name: f"{_spell(input, value, 'missing')} {input.unit * (value != input.marker)}".strip()
            for input, value in zip(model.inputs, records[index].tolist(), strict=True)
        }
        found.examples.append(
            Mismatch(
                name(index),
                _answer(given, index),
                _answer(wanted, index),
                inputs_at_fault(device, records[index]),
                values if batch.rows is None else None,
            )
        )


def _answer(results: Results, index: int) -> Answer:
    return Answer(int(results.score[index]), int(results.label[index]), int(results.flags[index]))
