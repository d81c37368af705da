"""Exporting a fitted estimator."""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import is_regressor

from ..data.ranges import impossible_columns
from ..data.schema import Schema, as_schema
from ..errors import InputError
from ..fitting.estimator import FirmfitEstimator
from ..fitting.training import choices_of
from ..heads.calibration import Calibration
from ..heads.labels import labels_of_classes
from ..heads.threshold import ThresholdHead
from ..inputs.reading import read_inputs
from ..model.float_model import FloatModel
from ..model.model import Model
from ..model.origin import Origin
from ..model.quantising import quantise
from ..scorers import Scorer
from ..support.arrays import Floats
from ..support.files import PathLike
from ..tables import as_table
from ..tables.limits import check_size
from ..tasks.binary.head_fitting import calibrate
from . import ensembles, linear
from .checking import check_export
from .forests import forest_scorer
from .probing import make_prober, source_score
from .steps import Findings, Lineage, trace
from .wrappers import Source, unwrap

_TIE = 1e-9  # a threshold classifier gives a tie to its positive label, and a model never does
_PROBABILITY_ERROR = 0.006  # libsvm only approaches its own logistic curve, to within 0.005


def from_estimator(estimator: Any, X: Any, y: Any, name: str, schema: Schema | PathLike | None) -> Model:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the source's, about our odd probes
        model = _export(estimator, X, y, name, schema)
    for warning in model.origin.warnings:
        warnings.warn(warning, stacklevel=3)
    return model


def _export(estimator: Any, X: Any, y: Any, name: str, schema: Schema | PathLike | None) -> Model:
    source = unwrap(estimator)
    if issparse(X):
        check_size("X", *X.shape)
        X = X.toarray()
    X = X if isinstance(X, pd.DataFrame | np.ndarray) else np.array(X)
    if not len(X):
        raise InputError("X has no rows. Give the rows that the estimator was fitted on, or rows like them.")
    if isinstance(source.classifier, FirmfitEstimator):
        return _from_ours(source, X, name, schema)
    _check_supported(source)
    if isinstance(X, pd.DataFrame) and hasattr(estimator, "feature_names_in_"):
        given = as_table(X)
        X = X.iloc[:, [given.names.index(given.find(column)) for column in estimator.feature_names_in_]]
        X = X.set_axis(estimator.feature_names_in_, axis=1)
    table, found = as_table(X), Findings()
    wanted, answers = source_score(source, X), source.predict(X)
    lineage = [Lineage(index) for index in range(len(table.names))]
    for step_name, step in source.steps:
        lineage = trace(step_name, step, lineage, found)
    lineage = ensembles.trace_own_encoder(source.classifier, lineage, found)
    rules = as_schema(schema).rules_for(table)
    prober = make_prober(source, X, sorted({column.source for column in lineage}), found, rules)
    scorer: Scorer | None
    used, scorer = (
        linear.linear_scorer(prober, found)
        if linear.is_linear(source.classifier)
        else forest_scorer(prober, lineage)
    )
    if not used or scorer is None:
        raise InputError(
            f"{source.name} gives the same score whatever its input, so there is nothing to export."
        )
    columns = [prober.columns[index] for index in used]
    own = _own_calibration(source, X, wanted)
    positive = source.classifier.classes_[1]
    head = ThresholdHead(
        labels=labels_of_classes(source.classifier.classes_, getattr(y, "name", None)),
        threshold=_threshold(source, own),
        calibration=own or (None if y is None else calibrate(wanted, np.asarray(y) == positive)),
    )
    fixed_grids = {column.input.name for column in columns if column.fixed_grid}
    fitted = FloatModel([column.input for column in columns], scorer, head, fixed_grids)
    values = [column.values for column in columns]
    method = f"scikit-learn {type(source.classifier).__name__}"
    origin = Origin(method=method, warnings=impossible_columns(fitted.inputs, values))
    model = quantise(fitted, values, name=name, columns=table.names, origin=origin)
    check_export(model, prober, used, wanted, answers == positive)
    return model


def _from_ours(source: Source, X: Any, name: str, schema: Schema | PathLike | None) -> Model:
    ours = source.classifier
    if schema or any(step not in (None, "passthrough") for _, step in source.steps):
        raise InputError(
            f"{type(ours).__name__} takes raw columns, with text and gaps, and its own schema. "
            "Fit it without other steps, and give the schema to it."
        )
    fitted = ours.float_model_
    if source.cut:
        threshold = ours.threshold_ + _threshold(source, None)
        fitted = replace(fitted, head=fitted.head.model_copy(update={"threshold": threshold}))
    origin = Origin(method=ours.setting_.method, settings=choices_of(ours.setting_, fitted))
    values = read_inputs(fitted.inputs, ours.source_columns_, X)
    return quantise(fitted, values, name=name, columns=ours.source_columns_, origin=origin)


def _check_supported(source: Source) -> None:
    classifier = source.classifier
    step = f'The step "{source.name}" ({type(classifier).__name__})'
    if is_regressor(classifier):
        raise InputError(
            f"{step} is a regressor, and scikit-learn's cannot be exported. Fit firmfit's AutoRegressor."
        )
    if not (linear.is_linear(classifier) or ensembles.is_ensemble(classifier)):
        raise InputError(
            f"{step} is not supported. The supported classifiers are {linear.SUPPORTED}, {ensembles.SUPPORTED}."
        )
    if getattr(classifier, "n_outputs_", 1) != 1 or len(classifier.classes_) != 2:
        raise InputError(
            f"{step} has {len(classifier.classes_)} classes or outputs, and scikit-learn's models "
            "can be exported only with two classes. For more, fit firmfit's AutoClassifier."
        )


def _own_calibration(source: Source, X: Any, scores: Floats) -> Calibration | None:
    """The form that reproduces the classifier's own probabilities, if there is one."""
    if votes := ensembles.votes(source.classifier):
        return Calibration(link="linear", slope=1 / votes, offset=0)
    if not hasattr(source.classifier, "predict_proba"):
        return None
    if getattr(source.classifier, "loss", None) == "modified_huber":
        return Calibration(link="linear", slope=0.5, offset=0.5)
    wanted = source.classifier.predict_proba(source.transform(X))[:, 1]
    forms = [
        Calibration(slope=1, offset=0),
        Calibration(slope=2, offset=0),
        *linear.platt_scaling(source.classifier),
    ]
    errors = [np.abs(form(scores) - wanted).max() for form in forms]
    if min(errors) > _PROBABILITY_ERROR:
        raise InputError(
            f"The probabilities of {source.name} do not rise with its score as a logistic curve or a line, so they "
            "cannot be kept. Fit it without probabilities, and give y to calibrate it."
        )
    return forms[int(np.argmin(errors))]


def _threshold(source: Source, calibration: Calibration | None) -> float:
    cut = source.cut
    if cut is None:
        return ensembles.votes(source.classifier) / 2
    upper = cut.label is None or cut.label == source.classifier.classes_[1]
    tie = -_TIE if upper else _TIE
    if not cut.on_probability:
        return (cut.level if upper else -cut.level) + tie
    level = cut.level if upper else 1 - cut.level
    # A forest can reach a probability of 1, and a logistic curve cannot.
    is_unanimous = level == 1 and calibration is not None and calibration.link == "linear"
    if calibration is None or not (0 < level < 1 or is_unanimous):
        raise InputError(
            f"A threshold of {cut.level:g} on the probabilities of {source.name} cannot be exported."
        )
    linked = level if calibration.link == "linear" else math.log(level / (1 - level))
    return (linked - calibration.offset) / calibration.slope + tie
