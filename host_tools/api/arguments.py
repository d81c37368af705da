"""The forms in which data may be given."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ...trainer.errors import InputError
from ...trainer.evaluation.options import refuse_for_tables
from ...trainer.model.model import Model
from ...trainer.support.files import PathLike
from ...trainer.support.options import refuse_without_data
from ...trainer.support.progress import Progress
from ..link.samples import study_of

if TYPE_CHECKING:
    from ...trainer.recordings.study import Study
    from ...trainer.tables import Table


def table_with_rows(data: object) -> "Table":
    from ...trainer.tables import as_table  # this imports pandas, which a run without data does not need

    table = as_table(data)
    if not len(table):
        raise InputError(f"{table.source} has no rows.")
    return table


def kept_from(outputs: list[PathLike | None], model: Model, data: object) -> object:
    """The data, once it is sure that no output is one of a signal model's recordings."""
    if model.front_end is None or data is None:
        return data
    from ...trainer.recordings.protecting import protected

    return protected(data, outputs)


def table_or_study(
    model: Model, data: object, progress: Progress, *, seeks_labels: bool = False, **reading: Any
) -> tuple["Table | None", "Study | None"]:
    """The data in the one form that the model takes, if there is any. `reading` says how to read recordings."""
    refuse_for_tables(model, **reading)
    if data is None:
        refuse_without_data(**reading)
        return None, None
    if model.front_end is None:
        return table_with_rows(data), None
    if seeks_labels:
        # Samples will do without labels. Any other fault in them comes up again below.
        with suppress(InputError):
            return None, study_of(model, data, labelled=True, progress=progress, **reading)
    return None, study_of(model, data, progress=progress, **reading)
