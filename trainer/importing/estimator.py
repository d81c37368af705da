"""Exporting a fitted estimator, or any other member."""

import math
import os
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..data.ranges import impossible_columns
from ..data.schema import Schema, as_schema
from ..errors import FirmfitError, InputError
from ..fitting.estimator import FirmfitEstimator
from ..fitting.training import choices_of
from ..heads.labels import Name, target_of
from ..heads.protocol import Head
from ..inputs.reading import read_inputs
from ..model.float_model import FloatModel
from ..model.model import Model
from ..model.origin import Origin
from ..model.quantising import quantise
from ..scorers import Blend, IntegerBlend, Network
from ..support.files import PathLike
from ..tables import Table, as_table
from ..tables.limits import check_size
from .checking import answers_of, check_export
from .forests import read_trees
from .heads import cut_threshold, head_of, with_fine_table
from .lineage import Findings, Lineage
from .mirroring import is_first_class, with_positive
from .networks import folded, read_network
from .probing import Prober, make_prober
from .reading import Reading
from .structures import FeatureSum, Layers, Structure, Trees
from .sums import read_sum
from .tolerances import Tolerance, rounding_allowed, tolerance_of
from .wrappers import Parts, Source, source_of, take_apart

_TRACED_ROWS = 500
_WORTH_WIDENING = 0.1  # of E, in log-odds


def from_estimator(
    estimator: Any, X: Any, y: Any, name: str, schema: Schema | PathLike | None, positive: Name | None = None
) -> Model:
    with warnings.catch_warnings():
        for category in UserWarning, RuntimeWarning:  # the source's, about our odd probes
            warnings.simplefilter("ignore", category)
        parts, rows = take_apart(estimator), _as_rows(X)
        if isinstance(parts.last, FirmfitEstimator):
            model = _from_ours(parts, rows, name, schema, positive)
        else:
            source = with_positive(source_of(parts), positive)
            if not source.has_steps:
                source = source.for_rows(X if issparse(X) else rows)
            model = _export_in_enough_bits(source, rows, y, name, as_schema(schema))
    for warning in model.origin.warnings:
        warnings.warn(warning, stacklevel=3)
    return model


def _as_rows(X: Any) -> Any:
    if issparse(X):
        check_size("X", *X.shape)
        X = X.toarray()
    if isinstance(X, str | os.PathLike | Table):
        raise InputError(
            "X is the rows as the estimator takes them: a DataFrame or an array, and not a file."
        )
    X = X if isinstance(X, pd.DataFrame | np.ndarray) else np.array(X)
    if not X.ndim or not len(X):
        raise InputError("X has no rows. Give the rows that the estimator was fitted on, or rows like them.")
    return X


def _export_in_enough_bits(source: Source, X: Any, y: Any, name: str, schema: Schema) -> Model:
    wide = source.member.widened()
    if wide is None:
        return _export(source, X, y, name, schema)
    with suppress(FirmfitError):  # one that has another cause comes again
        model = _export(source, X, y, name, schema)
        if _rounding_of_sums(model) <= _WORTH_WIDENING:
            return model
    return _export(replace(source, member=wide), X, y, name, schema)


def _rounding_of_sums(model: Model) -> float:
    """Before any calibration, whose jumps no number of bits would help."""
    scorer, integer = model.scorer, model.integer.scorer
    if isinstance(scorer, Blend) and isinstance(integer, IntegerBlend):
        return math.ldexp(scorer.inner.error(model.inputs, integer.inner), -integer.inner.bits)
    return model.certificate.error - model.approximation


def _export(source: Source, X: Any, y: Any, name: str, schema: Schema) -> Model:
    if isinstance(X, pd.DataFrame) and source.column_names is not None:
        given = as_table(X)
        X = X.iloc[:, [given.names.index(given.find(column)) for column in source.column_names]]
        X = X.set_axis(list(source.column_names), axis=1)
    table = as_table(X)
    source, taken = _taken_rows(source, X)
    found = Findings()
    some = np.random.default_rng(0).permutation(len(X))[:_TRACED_ROWS]
    lineage = [Lineage(index) for index in range(len(table.names))]
    lineage = source.trace(lineage, found, taken.iloc[some] if isinstance(X, pd.DataFrame) else taken[some])
    structure = source.member.structure()
    if isinstance(structure, FeatureSum):
        found.curved |= set(found.corners)  # a clipped parabola is no longer one
    schema, target_rules = schema.without_target(target_of(y), table)
    prober = make_prober(source, X, taken, lineage, found, schema.rules_for(table))
    if isinstance(structure, Trees):
        prober = prober.for_trees()

    answers = answers_of(source, X if taken is X else prober.given_rows)
    head = head_of(source, answers.scores, y, target_rules)
    tolerance = tolerance_of(source.member, answers.scores)
    reading = _read(prober, structure, tolerance)
    model = _quantise(prober, reading, head, name, table.names)
    inputs = dict(zip(reading.used, model.inputs, strict=True))
    if any(input.bounds != prober.columns[index].input.bounds for index, input in inputs.items()):
        # A coarser grid has moved the end of a range, so the source is read again up to there.
        prober = prober.with_inputs(inputs)
        reading = _read(prober, structure, tolerance)
        model = _quantise(prober, reading, head, name, table.names)
    check_export(model, prober, reading, answers)
    return model


def _taken_rows(source: Source, X: Any) -> tuple[Source, Any]:
    """The source for X, and X. If it cannot take the gaps, a copy in which their neighbours fill them."""
    try:
        return _taking(source, X), X
    except InputError:
        filled = pd.DataFrame(X).ffill().bfill()
        X = filled if isinstance(X, pd.DataFrame) else filled.to_numpy(X.dtype)
        return _taking(source, X), X


def _taking(source: Source, X: Any) -> Source:
    try:
        source = source.for_rows(X) if source.has_steps else source
        answers = source.predict(X)
    except FirmfitError:
        raise
    except (ValueError, TypeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"{source.name} cannot take X: {cause}. Give rows like those that it was fitted on."
        ) from error
    if answers.ndim > 1:
        raise InputError(
            f"{source.name} has several targets, and a model has one. Fit and export each apart."
        )
    if source.member.classes is not None and len(source.member.classes) < 2:
        raise InputError(f"{source.name} knows only one class, so there is nothing to export.")
    return source


def _read(prober: Prober, structure: Structure, tolerance: Tolerance) -> Reading:
    if isinstance(structure, Trees):
        reading = read_trees(prober, structure, prober.source.scores(prober.typical_row).size)
    elif not isinstance(structure, Layers):
        reading = read_sum(prober, structure, tolerance)
    elif len(layers := folded(structure)) == 1:
        reading = read_sum(prober, layers[0], tolerance)
    else:
        reading = read_network(prober, layers, tolerance)
    if reading is None:
        raise InputError(
            f"{prober.source.name} gives the same score whatever its input, so there is nothing to export."
        )
    return reading


def _quantise(prober: Prober, reading: Reading, head: Head, name: str, names: list[str]) -> Model:
    columns = [prober.columns[index] for index in reading.used]
    member, scorer, approximation = prober.source.member, reading.scorer, reading.approximation
    if blending := member.blending():
        scorer = Blend(inner=scorer, folds=blending.folds, steps=blending.steps)
        approximation = blending.error_after(approximation)
    fitted = FloatModel(
        inputs=[column.input for column in columns],
        scorer=scorer,
        head=with_fine_table(head) if approximation or isinstance(scorer, Network) else head,
        fixed_grids={column.input.name for column in columns if column.fixed_grid},
        approximation=approximation,
        most_error=rounding_allowed(member.link()),
    )
    values = [column.values for column in columns]
    origin = Origin(method=member.method, warnings=impossible_columns(fitted.inputs, values))
    return quantise(fitted, values, name=name, columns=names, origin=origin)


def _from_ours(
    parts: Parts, X: Any, name: str, schema: Schema | PathLike | None, positive: Name | None
) -> Model:
    ours = parts.last
    if not hasattr(ours, "float_model_"):
        raise InputError(f"{type(ours).__name__} is not a fitted scikit-learn estimator.")
    if schema or parts.steps:
        raise InputError(
            f"{type(ours).__name__} takes raw columns, with text and gaps, and its own schema. "
            "Fit it without other steps, and give the schema to it."
        )
    if positive is not None and is_first_class(getattr(ours, "classes_", None), positive):
        raise InputError(
            f"{type(ours).__name__} has learnt its second class as the positive one. Fit it on y == {positive!r}, "
            "or use train, which takes any positive label."
        )
    fitted = ours.float_model_
    if parts.cut:
        threshold = ours.threshold_ + cut_threshold(parts.cut, ours.classes_[1], None, parts.name)
        fitted = replace(fitted, head=fitted.head.model_copy(update={"threshold": threshold}))
    origin = Origin(method=ours.setting_.method, settings=choices_of(ours.setting_, fitted))
    values = read_inputs(fitted.inputs, ours.source_columns_, X)
    return quantise(fitted, values, name=name, columns=ours.source_columns_, origin=origin)
