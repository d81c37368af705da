"""The forms in which data may be given."""

from typing import TYPE_CHECKING

from ...trainer.errors import InputError
from ...trainer.model.model import Model
from ...trainer.support.progress import Progress
from ..link.samples import refuse_unless_samples, study_of

if TYPE_CHECKING:
    from ...trainer.recordings.study import Study
    from ...trainer.tables import Table


def table_with_rows(data: object) -> "Table":
    from ...trainer.tables import as_table  # this imports pandas, which a run without data does not need

    table = as_table(data)
    if not len(table):
        raise InputError(f"{table.source} has no rows.")
    return table


def table_or_study(
    model: Model,
    data: object,
    rate: float | None,
    time: str | None,
    recording: str | None,
    progress: Progress,
) -> tuple["Table | None", "Study | None"]:
    """The data in the one form that the model takes, if there is any."""
    refuse_unless_samples(model, data, rate=rate, time=time, recording=recording)
    if data is None:
        return None, None
    if model.front_end is None:
        return table_with_rows(data), None
    return None, study_of(model, data, rate=rate, time=time, recording=recording, progress=progress)
