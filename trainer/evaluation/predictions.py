"""The table that `predict` writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.loading import find_columns
from ..model.drift import input_warnings
from ..model.model import Model
from ..scorers import Spread, SumOfCurves
from ..scorers.curves.term import Curve
from ..scorers.owod.term import Distance, entropy
from ..support.frozen import Floats, Values
from ..support.options import listed
from ..tables import as_table


@dataclass(frozen=True)
class Predictions:
    columns: dict[str, Any]  # each with a cell per row of the data, in order
    warnings: list[str]


def predict(
    model: Model,
    data: object,
    *,
    integer: bool = False,
    explain: bool = False,
    keep: Sequence[str] | None = None,
) -> Predictions:
    """With `integer`, scores and terms are the device's own."""
    table = as_table(data)
    values = model.read(table)
    results = model.results_of(values, integer=integer)
    columns: dict[str, Any] = {
        "label": model.labels.spell(results.label),
        "score": results.score,
        "probability": model.probability(results).round(6),
        "flags": results.flags,
    }
    if explain:
        columns |= _explanation(model, values, integer)
    kept = {
        f"input_{name}" if name in columns else name: table.text(name)
        for name in find_columns(table, listed(keep))
    }
    return Predictions(kept | columns, input_warnings(model, values))


def _explanation(model: Model, values: Values, integer: bool) -> dict[str, Any]:
    usable, scorer = model.screen(values)[0], model.integer.scorer if integer else model.scorer
    terms = (
        model.integer.scorer.explain(model.locate(model.encode(values))[0])
        if integer
        else model.scorer.explain(usable)
    )
    columns: dict[str, Any] = {
        f"term_{input.name}": term for input, term in zip(model.inputs, terms, strict=True)
    }
    if scorer.shape == "curves":
        columns["bias"] = np.full(len(values[0]), scorer.bias)
    for index, weight in _weights(model, usable).items():
        columns[f"weight_{model.inputs[index].name}"] = weight
    for input, term, column in zip(model.inputs, getattr(model.scorer, "terms", ()), usable, strict=False):
        if getattr(term, "target", None) is not None:
            columns[f"distance_{input.name}"] = (column - term.target).round(3 - input.exponent)
    return columns


def _weights(model: Model, values: Values) -> dict[int, Floats]:
    """OWOD's weights: each record's own for the published form, and the fitted one of its side otherwise."""
    scorer, weights = model.scorer, {}
    if isinstance(scorer, Spread):
        entropies = np.array(
            [
                entropy(term.u(column)) if isinstance(term, Distance) else scorer.entropies[index](column)
                for index, (term, column) in enumerate(zip(scorer.terms, values, strict=True))
            ]
        )
        total = entropies.sum(axis=0)
        return dict(enumerate(entropies / np.where(total > 0, total, 1)))
    for index, term in enumerate(scorer.terms if isinstance(scorer, SumOfCurves) else ()):
        if isinstance(term, Curve) and term.target is not None:
            weight = np.abs(np.where(values[index] < term.target, term.values[0], term.values[-1]))
            weights[index] = np.where(np.isnan(values[index]), np.nan, weight)
    return weights
