"""Checking an export against the estimator that it came from."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import CheckError
from ..heads.results import Label
from ..heads.threshold import ThresholdHead
from ..inputs.input import NO_POSITION
from ..model.model import Model
from ..support.arrays import Floats
from .probing import Prober, lone_text_refusal, source_score

_MIXED_ROWS = 2_000
_SINGLE_NOISE, _DOUBLE_NOISE = 1e-4, 1e-8  # of a score, from the source's arithmetic in float32 or float64


def check_export(model: Model, prober: Prober, used: list[int], scores: Floats, positive: Any) -> None:
    """Given the raw columns that the model uses, and the source's own scores and answers on the rows given."""
    noise = _noise(prober, scores)
    for index, column in prober.columns.items():
        if column.unnamed:
            _check_unnamed(prober, index, noise)
    _check_rows(model, prober, used, scores, positive, noise)
    _check_corners(model, prober, used, noise)


def _noise(prober: Prober, wanted: Floats) -> float:
    """Of the source's own arithmetic."""
    is_single = any(dtype == np.float32 for dtype in pd.DataFrame(prober.X[:1]).dtypes)
    return (_SINGLE_NOISE if is_single else _DOUBLE_NOISE) * (1 + float(np.abs(wanted).max()))


def _check_unnamed(prober: Prober, index: int, noise: float) -> None:
    """The model takes the texts that it does not name for unknown ones, so the source must do the same."""
    column = prober.columns[index]
    values = {other: each.values[:_MIXED_ROWS] for other, each in prober.columns.items()}
    values[index] = np.full(len(values[index]), column.input.span + 1.0)
    as_unknown = source_score(prober.source, prober.rows(values))
    *named, _, gap = column.cells
    for text in column.unnamed:
        columns = prober.columns | {index: replace(column, cells=[*named, text, gap])}
        as_text = source_score(prober.source, replace(prober, columns=columns).rows(values))
        if np.abs(as_text - as_unknown).max() > noise:
            raise lone_text_refusal(column.input.name)


def _check_rows(
    model: Model, prober: Prober, used: list[int], wanted: Floats, positive: Any, noise: float
) -> None:
    """The float model gives the source's scores and labels on the rows given."""
    results = model.results_of([prober.columns[index].values for index in used])
    turned = (results.label != Label.NO_RESULT) & ((results.label == Label.POSITIVE) != positive)
    is_clear = np.abs(wanted - model.head_as(ThresholdHead).threshold) > noise
    wrong = (np.abs(results.score - wanted) > noise) | (turned & is_clear)
    if wrong.any():
        raise CheckError(
            f"The export disagrees with {prober.source.name} on {wrong.sum():,} of the rows given, first on row "
            f"{wrong.argmax() + 1}. Spell every gap as NaN, and check any range or missing code in the schema."
        )


def _check_corners(model: Model, prober: Prober, used: list[int], noise: float) -> None:
    """The integer model is within its bound on both sides of every threshold, or at every range end and category."""
    integer, inputs = model.integer.scorer, model.inputs
    random = np.random.default_rng(0)
    ends = [range(NO_POSITION, i.span + 2) if i.categories else [NO_POSITION, 0, i.span] for i in inputs]
    mixed = np.array([random.choice(choices, _MIXED_ROWS) for choices in ends])
    positions = np.concatenate([integer.corners(inputs).T, mixed], axis=1)
    values = [input.decode(at) for input, at in zip(inputs, positions, strict=True)]
    wanted = source_score(prober.source, prober.rows(dict(zip(used, values, strict=True))))
    errors = np.abs(np.ldexp(integer.score(list(positions)), -integer.bits) - wanted)
    if errors.max() > model.certificate.error + noise * (1 + np.abs(wanted).max()):
        raise CheckError(
            f"The export is {errors.max():.3g} away from {prober.source.name} at a threshold or a range end, "
            f"beyond its bound of {model.certificate.error:.3g}."
        )
