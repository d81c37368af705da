"""The function behind `firmfit profile`."""

from typing import Any

from ...trainer.errors import InputError
from ...trainer.model.model import Model, as_model
from ...trainer.support.files import PathLike
from ...trainer.support.progress import Progress, silent
from ..checks.connecting import ProfileOptions
from ..checks.cost import check_limits
from ..checks.profiling import Profile, broken_limits, measure_predict, measure_push, sizes_only
from ..toolchain.room import OnlyModelFitsError
from .arguments import table_or_study


def profile(
    model: Model | PathLike,
    data: object = None,
    *,
    rate: float | None = None,
    time: str | None = None,
    recording: str | None = None,
    max_flash: int | None = None,
    max_ram: int | None = None,
    max_instructions: int | None = None,
    progress: Progress = silent,
    **device_options: Any,
) -> Profile:
    """Measure predict, with any alarm, on the device that the `DeviceOptions` choose.

    The mean is over rows of `data`, or else over records spread over the valid ranges. A limit that is broken
    is listed in `over_budget`. One that cannot be checked on that device is an error. On an AVR,
    `max_instructions` limits cycles. If the board has room for the model alone, only its sizes are given.

    Of a signal model, a hop is measured. `rate`, `time` and `recording` say how to read its recordings.
    """
    check_limits(max_flash=max_flash, max_ram=max_ram, max_instructions=max_instructions)
    options, model = ProfileOptions(**device_options), as_model(model)
    if model.alarm and model.front_end is None and any(each is not None for each in (rate, time, recording)):
        raise InputError(
            f'--rate, --time and --recording change nothing in what "{model.name}" costs. Leave them out.'
        )
    table, study = table_or_study(model, data, progress, rate=rate, time=time, recording=recording)
    try:
        if model.front_end:
            found = measure_push(model, study, options, progress)
        else:
            found = measure_predict(model, table, options, progress)
    except OnlyModelFitsError as error:
        if max_instructions is not None:
            raise
        found = sizes_only(model, error)
    found.over_budget = broken_limits(found, max_flash, max_ram, max_instructions)
    return found
