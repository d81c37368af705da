"""Telling the rows that an import or an export was given. It may have been trained on them, or not."""

from ..model.drift import quantiles_of
from ..model.model import Model
from ..support.arrays import Values

_FLATTERY = "If it was trained on them, they flatter it."


def given_rows_warnings(model: Model, digest: str, values: Values) -> list[str]:
    origin = model.origin
    if origin.is_imported and digest == origin.data_sha256:
        return [f"These are the rows that were given when the model was imported. {_FLATTERY}"]
    # An export sees X without its labels, so no table would have the same hash.
    may_be_exported = origin.data_sha256 is None and len(values[0]) == origin.rows
    if may_be_exported and origin.quantiles and quantiles_of(model.inputs, values) == origin.quantiles:
        return [
            f"These rows have the number and the quantiles of those given when the model was exported. {_FLATTERY}"
        ]
    return []
