"""The table that `predict` writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.loading import find_columns
from ..heads.results import Results
from ..model.drift import input_warnings
from ..model.model import Model, as_model
from ..support.arrays import Values
from ..support.files import PathLike
from ..support.options import listed
from ..tables import as_table


@dataclass(frozen=True)
class Predictions:
    columns: dict[str, Any]  # each with a cell per row of the data, in order
    warnings: list[str]


def predict(
    model: Model | PathLike,
    data: object,
    *,
    integer: bool = False,
    explain: bool = False,
    keep: Sequence[str] | None = None,
) -> Predictions:
    """With `integer`, scores and terms are the device's own."""
    model, table = as_model(model), as_table(data)
    values = model.read(table)
    results = model.results_of(values, integer=integer)
    columns: dict[str, Any] = model.columns(results)
    if explain:
        columns |= _explanation(model, values, results)
    kept: dict[str, Any] = {}
    names = find_columns(table, listed(keep))
    for name in names:
        header = name
        while header in columns or (header != name and header in names):
            header = f"input_{header}"
        kept[header] = table.text(name)
    return Predictions(kept | columns, input_warnings(model, values))


def _explanation(model: Model, values: Values, results: Results) -> dict[str, Any]:
    usable = model.screen(values)[0]
    terms: Sequence[NDArray[Any]]
    bias: float | NDArray[Any] | None
    if results.is_integer:
        positions = model.locate(model.encode(values))[0]
        terms, bias = model.integer.scorer.explain(positions), model.integer.scorer.explained_bias
    else:
        terms, bias = model.scorer.explain(usable), model.scorer.explained_bias
    parts = {f"term_{input.name}": term for input, term in zip(model.inputs, terms, strict=True)}
    if bias is not None:
        parts["bias"] = np.full_like(terms[0], bias)
    columns = model.head.explained_columns(results)
    columns |= {name: model.head.share(part, results) for name, part in parts.items()}
    for index, weight in model.scorer.weights(usable).items():
        columns[f"weight_{model.inputs[index].name}"] = weight
    for index, input in enumerate(model.inputs):
        picture = model.scorer.picture(index)
        if picture and picture.target is not None:
            # Three more decimals than the input has are enough to hide a double's rounding.
            columns[f"distance_{input.name}"] = (usable[index] - picture.target).round(3 - input.exponent)
    return columns
