"""The function behind `firmfit verify`."""

from typing import Any

from ...trainer.model.model import Model, as_model
from ...trainer.support.files import PathLike, check_outputs, write_file
from ...trainer.support.progress import Progress, silent
from ..checks.bit_for_bit import compare_with_reference
from ..checks.connecting import DeviceOptions
from ..checks.records import replayable_csv
from ..checks.verdict import Verification
from ..reports.junit import junit_xml
from ..reports.verify_report import verification_page
from .arguments import table_with_rows


def verify(
    model: Model | PathLike,
    data: object = None,
    *,
    exhaustive: bool = False,
    allow_resets: bool = False,
    save_failures: PathLike | None = None,
    junit: PathLike | None = None,
    report: PathLike | None = None,
    progress: Progress = silent,
    **device_options: Any,
) -> Verification:
    """Run the model's test vectors, and the rows of `data`, on the device that the `DeviceOptions` choose.

    `save_failures`, `junit` and `report` name files to write. A failure of the firmware or the link is in
    the result. Only bad input raises.
    """
    options = DeviceOptions(**device_options)
    check_outputs([save_failures, junit, report], [model, data, options.header, options.elf])
    model = as_model(model)
    table = None if data is None else table_with_rows(data)
    found = compare_with_reference(model, table, options, exhaustive, allow_resets, progress)
    if save_failures is not None:
        write_file(save_failures, replayable_csv(model, found.failed_records))
    if junit is not None:
        write_file(junit, junit_xml(model, found))
    if report is not None:
        write_file(report, verification_page(model, table, found))
    return found
