"""The function behind `firmfit stream`."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from ...trainer.model.model import Model, as_model
from ...trainer.support.files import PathLike, check_outputs
from ..checks.connecting import DeviceOptions
from ..checks.sensor import Disturbances, due_times
from ..checks.streaming import StreamedRecord, StreamSummary, play
from ..reports.stream_report import record_log
from .arguments import table_with_rows


def stream(
    model: Model | PathLike,
    data: object,
    *,
    rate: float | None = None,
    time: str | None = None,
    noise: float = 0,
    dropouts: float = 0,
    spikes: float = 0,
    seed: int = 0,
    log: PathLike | None = None,
    allow_resets: bool = False,
    on_record: Callable[[StreamedRecord], None] | None = None,
    **device_options: Any,
) -> StreamSummary:
    """Play `data` as a sensor would, to the device that the `DeviceOptions` choose. Ctrl-C ends it early.

    Without a `rate` in Hz or a `time` column, rows go as fast as the device answers. As each answer arrives,
    it is added to the CSV file `log`, and given to `on_record`.
    """
    options, disturbances = DeviceOptions(**device_options), Disturbances(noise, dropouts, spikes, seed)
    check_outputs([log], [model, data, options.header, options.elf])
    model, table = as_model(model), table_with_rows(data)
    due = due_times(table, rate, time)
    summary = StreamSummary(allow_resets=allow_resets, disturbed=disturbances.any)
    try:
        with (
            record_log(model, log) as write_to_log,
            closing(play(model, table, due, disturbances, options, summary)) as records,
        ):
            for record in records:
                write_to_log(record)
                if on_record:
                    on_record(record)
    except KeyboardInterrupt:
        summary.interrupted = True
    return summary
