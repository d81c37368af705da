"""The forms in which a model and its data may be given."""

import os
from typing import TYPE_CHECKING

from ...trainer.errors import InputError
from ...trainer.model.model import Model
from ...trainer.support.files import PathLike

if TYPE_CHECKING:
    from ...trainer.tables import Table


def as_model(model: Model | PathLike) -> Model:
    if isinstance(model, Model):
        return model
    if isinstance(model, str | os.PathLike):
        return Model.load(model)
    raise InputError(
        f"Give a Model or the path of a model file, not a {type(model).__name__}. "
        "Model.from_estimator converts a fitted estimator."
    )


def table_with_rows(data: object) -> "Table":
    from ...trainer.tables import as_table  # this imports pandas, which a run without data does not need

    table = as_table(data)
    if not len(table):
        raise InputError(f"{table.source} has no rows.")
    return table
