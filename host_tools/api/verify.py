"""The function behind `firmfit verify`."""

from typing import TYPE_CHECKING, Any

from ...trainer.model.model import Model, as_model
from ...trainer.support.files import PathLike, check_outputs, write_file
from ...trainer.support.options import check_whole
from ...trainer.support.progress import Progress, silent
from ..checks.bit_for_bit import Extent, compare_with_reference
from ..checks.connecting import DeviceOptions
from ..checks.records import replayable_csv, replayable_recordings
from ..checks.verdict import Verification
from ..link.rows import row_order
from ..reports.junit import junit_xml
from ..reports.verify_report import verification_page
from .arguments import kept_from, table_or_study

if TYPE_CHECKING:
    from ...trainer.recordings.study import Study
    from ...trainer.tables import Table


def verify(
    model: Model | PathLike,
    data: object = None,
    *,
    rate: float | None = None,
    time: str | None = None,
    recording: str | None = None,
    exhaustive: bool = False,
    seed: int = 0,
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

    A signal model also gets its test signals, and `data` holds its recordings, which `rate`, `time` and `recording`
    help to read. Of long ones, `seed` chooses a part, unless the run is `exhaustive`.

    An alarm gets made-up results, and those of `data`. In a table, `time` and `recording` say where it restarts.
    """
    options = DeviceOptions(**device_options)
    outputs = [save_failures, junit, report]
    check_outputs(outputs, [model, data, options.header, options.elf])
    check_whole("--seed", seed, 0)
    model = as_model(model)
    data = kept_from(outputs, model, data)
    table, study = table_or_study(
        model, data, progress, seeks_labels=True, rate=rate, time=time, recording=recording
    )
    order = None
    if model.alarm and table is not None:
        order = row_order(model, table, rate=rate, time=time, recording=recording)
    found = compare_with_reference(
        model, table, order, study, options, Extent(exhaustive, seed, allow_resets), progress
    )
    if save_failures is not None and model.front_end:
        write_file(save_failures, replayable_recordings(model, found.failed_runs))
    elif save_failures is not None:
        write_file(save_failures, replayable_csv(model, found.failed_records))
    if junit is not None:
        write_file(junit, junit_xml(model, found))
    if report is not None:
        write_file(report, verification_page(model, _facts_of(table, study), found))
    return found


def _facts_of(table: "Table | None", study: "Study | None") -> dict[str, str]:
    if table is not None:
        return {"data": table.source, "SHA-256": table.digest}
    return {} if study is None else {"SHA-256": study.digest}
