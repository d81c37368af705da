"""The function behind `firmfit profile`."""

from typing import Any

from ...trainer.model.model import Model, as_model
from ...trainer.support.files import PathLike
from ...trainer.support.progress import Progress, silent
from ..checks.budgets import check_limits
from ..checks.connecting import DeviceOptions
from ..checks.profiling import Profile, broken_limits, measure_predict
from .arguments import table_with_rows


def profile(
    model: Model | PathLike,
    data: object = None,
    *,
    max_flash: int | None = None,
    max_instructions: int | None = None,
    progress: Progress = silent,
    **device_options: Any,
) -> Profile:
    """Measure predict on the device that the `DeviceOptions` choose.

    The mean is over rows of `data`, or else over records spread over the valid ranges. A limit that is broken
    is listed in `over_budget`. One that cannot be checked on that device is an error.
    """
    check_limits(max_flash, max_instructions)
    options, model = DeviceOptions(**device_options), as_model(model)
    table = None if data is None else table_with_rows(data)
    found = measure_predict(model, table, options, progress)
    found.over_budget = broken_limits(found, max_flash, max_instructions)
    return found
