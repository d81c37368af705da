"""The table that `predict` writes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..data.loading import find_columns
from ..data.row_keys import RowKeys
from ..heads.results import Results
from ..model.drift import input_warnings
from ..model.model import Model, as_model
from ..signals.alarm import alarm_columns
from ..signals.front_end import NO_FEATURE
from ..support.arrays import Values
from ..support.files import PathLike
from ..support.options import listed
from ..support.progress import Progress, silent
from ..tables import Table, as_table
from .options import refuse_for_tables

if TYPE_CHECKING:
    from .windowing import Windowed


@dataclass(frozen=True)
class Predictions:
    columns: dict[str, Any]  # each with a cell per row of the data, or per window, in order
    warnings: list[str]


def predict(
    model: Model | PathLike,
    data: object,
    *,
    integer: bool = False,
    explain: bool = False,
    keep: Sequence[str] | None = None,
    rate: float | None = None,
    time: str | None = None,
    recording: object = None,
    group: object = None,
    progress: Progress = silent,
) -> Predictions:
    """With `integer`, scores and terms are the device's own.

    A signal model gives a row per window. `rate`, `time`, `recording` and `group` say how to read its recordings.
    For a table model with an alarm, they say where that restarts.
    """
    model = as_model(model)
    reading = {"rate": rate, "time": time, "recording": recording, "group": group}
    refuse_for_tables(model, **reading)
    if model.front_end is None:
        keys = RowKeys.of(group, recording, time, None, rate)
        return _of_table(model, as_table(data), keys, integer, explain, listed(keep))
    from .windowing import windowed

    return _of_windows(model, windowed(model, data, progress, keep=listed(keep), **reading), integer, explain)


def _of_table(
    model: Model, table: Table, keys: RowKeys, integer: bool, explain: bool, keep: Sequence[str]
) -> Predictions:
    values = model.read(table)
    results = model.results_of(values, integer=integer)
    columns: dict[str, Any] = model.columns(results)
    if model.alarm:
        from ..alarms.rows import RowOrder

        order = RowOrder.for_model(model, table, keys)
        states = model.alarm_states(results.take(order.rows), order.restarts)
        columns |= alarm_columns(order.restored(states))
    if explain:
        columns |= _explanation(model, values, results)
    kept = {name: table.text(name) for name in find_columns(table, keep)}
    return Predictions(_after(kept, columns), input_warnings(model, values))


def _of_windows(model: Model, found: Windowed, integer: bool, explain: bool) -> Predictions:
    study, results = found.study, model.window_results(found.windows, integer=integer)
    names = np.array([recording.name for recording in study.recordings], dtype=object)
    columns: dict[str, Any] = {"recording": names[study.recording], "end": study.end} | model.columns(results)
    if model.alarm:
        columns |= alarm_columns(model.alarm_states(results, study.restarts))
    if explain:
        for input, features in zip(model.inputs, found.windows.features.T, strict=True):
            columns[f"feature_{input.name}"] = np.where(features == NO_FEATURE, None, features.astype(object))
        columns |= _explanation(model, found.values, results)
    kept: dict[str, Any] = dict(study.kept)
    if len(set(names)) < len(names) and "group" in study.columns:  # only the subject tells them apart
        subjects = np.array([recording.subject for recording in study.recordings], dtype=object)
        kept.setdefault(study.columns["group"], subjects[study.recording])
    return Predictions(_after(kept, columns), [*study.notes, *input_warnings(model, found.values)])


def _after(kept: dict[str, Any], columns: dict[str, Any]) -> dict[str, Any]:
    """A kept column that has the name of one of ours gains a prefix."""
    renamed = {}
    for name, cells in kept.items():
        header = name
        while header in columns or (header != name and header in kept):
            header = f"input_{header}"
        renamed[header] = cells
    return renamed | columns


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
