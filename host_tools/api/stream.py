"""The function behind `firmfit stream`."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from ...trainer.evaluation.options import refuse_for_tables
from ...trainer.model.model import Model, as_model
from ...trainer.support.files import PathLike, check_outputs
from ..checks.connecting import DeviceOptions
from ..checks.sensor import Disturbances, check_rate, due_in_order, due_times
from ..checks.streaming import StreamedRecord, StreamSummary, play
from ..checks.streaming_samples import play_samples
from ..link.rows import row_order
from ..link.samples import study_of
from ..reports.stream_report import record_log
from .arguments import kept_from, table_with_rows


def stream(
    model: Model | PathLike,
    data: object,
    *,
    rate: float | None = None,
    time: str | None = None,
    recording: str | None = None,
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

    A signal model's samples go at its own rate, unless `rate` gives another speed. `time` and `recording` then name
    the columns that say where samples break off, and there is an answer for each window.

    With an alarm, each answer has its state too. A table's rows then go subject by subject, and the alarm restarts
    for each subject or `recording` and after a gap in `time`.
    """
    options, disturbances = DeviceOptions(**device_options), Disturbances(noise, dropouts, spikes, seed)
    check_outputs([log], [model, data, options.header, options.elf])
    model, summary = as_model(model), StreamSummary(allow_resets=allow_resets, disturbed=disturbances.any)
    playing: Generator[StreamedRecord, None, None]
    if model.front_end:
        check_rate(rate)
        study = study_of(model, kept_from([log], model, data), time=time, recording=recording)
        playing = play_samples(model, study, rate or model.front_end.rate, disturbances, options, summary)
    elif model.alarm:
        table = table_with_rows(data)
        order = row_order(model, table, time=time, recording=recording)
        due = due_in_order(order, rate, is_timed=time is not None)
        playing = play(model, table.take(order.rows), due, order.restarts, disturbances, options, summary)
    else:
        refuse_for_tables(model, recording=recording)
        table = table_with_rows(data)
        playing = play(model, table, due_times(table, rate, time), None, disturbances, options, summary)
    try:
        with (
            record_log(model, log) as write_to_log,
            closing(playing) as records,
        ):
            for record in records:
                write_to_log(record)
                if on_record:
                    on_record(record)
    except KeyboardInterrupt:
        summary.interrupted = True
    return summary
