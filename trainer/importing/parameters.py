"""Models from bare parameters that any other tool has fitted.

`X` gives the inputs' ranges, resolutions and typical values. Two rows, with the lowest and the highest
value of each column, are enough. `labels` is the negative label and then the positive one.
"""

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data.columns import Column, code_categories, number_column
from ..data.features import Feature, learn_feature
from ..data.ranges import covering_input
from ..data.schema import ColumnSchema, Schema, as_schema
from ..errors import InputError
from ..heads.calibration import Calibration
from ..heads.labels import Name, labels_of_classes
from ..heads.threshold import ThresholdHead
from ..inputs.reading import read_input
from ..model.float_model import FloatModel
from ..model.model import Model
from ..model.origin import Origin
from ..model.quantising import quantise
from ..scorers import Owod, Scorer, SumOfCurves
from ..scorers.curves.term import Curve
from ..scorers.lookup import Lookup
from ..scorers.owod.term import Distance
from ..support.files import PathLike
from ..tables import as_table

_LOGIT = Calibration(slope=1, offset=0)


def from_coefficients(
    X: object,
    coefficients: Mapping[str, float | Mapping[Name, float]],
    intercept: float,
    *,
    threshold: float = 0,
    logistic: bool = False,
    labels: Sequence[Name] = (0, 1),
    name: str = "model",
    schema: Schema | PathLike | None = None,
) -> Model:
    """score = intercept + coefficient * value, in raw units. A mapping gives each category its own term.

    A gap takes the median or the commonest category, and an unknown category adds nothing.
    With `logistic`, the score is a logit, and so gives a probability.
    """
    given = _by_column("coefficients", coefficients)
    tables = {
        column: _numbers(f'terms of "{column}"', own)
        for column, own in given.items()
        if hasattr(own, "items")
    }
    slopes = _numbers("coefficients", {column: own for column, own in given.items() if column not in tables})
    features = _features(X, list(given), schema, tables)
    terms = [
        _lookup(feature, tables[column]) if column in tables else _line(feature, slopes[column])
        for column, feature in zip(given, features, strict=True)
    ]
    scorer = SumOfCurves(bias=_number("The intercept", intercept), terms=terms)
    return _model(X, features, scorer, threshold, _LOGIT if logistic else None, labels, name, "coefficients")


def from_owod(
    X: object,
    targets: Mapping[str, float],
    acceptable: Mapping[str, float],
    cutoff: float,
    *,
    labels: Sequence[Name] = (0, 1),
    name: str = "model",
    schema: Schema | PathLike | None = None,
) -> Model:
    """The published OWOD, which is positive below `cutoff`."""
    targets, acceptable = _levels(targets, acceptable)
    if not 0 <= (cutoff := _number("The cut-off", cutoff)) <= 1:
        raise InputError(f"The cut-off is a value of OWOD, from 0 to 1, and not {cutoff:g}.")
    features = _features(X, _same_columns(targets, acceptable), schema)
    terms = [
        Distance(target=targets[column], acceptable=acceptable[column], fill=feature.fill)
        for column, feature in zip(targets, features, strict=True)
    ]
    return _model(X, features, Owod(terms=terms, cutoff=cutoff), 0, None, labels, name, "owod")


def from_owod_weights(
    X: object,
    targets: Mapping[str, float],
    acceptable: Mapping[str, float],
    weights: Mapping[str, float | tuple[float, float]],
    bias: float,
    *,
    threshold: float = 0,
    logistic: bool = False,
    labels: Sequence[Name] = (0, 1),
    name: str = "model",
    schema: Schema | PathLike | None = None,
) -> Model:
    """score = bias - weight * min(1, |value - target| / |acceptable - target|).

    A pair of weights is for below the target and above it.
    """
    targets, acceptable = _levels(targets, acceptable)
    weights = _by_column("weights", weights)
    features, terms = _features(X, _same_columns(targets, acceptable, weights), schema), []
    for column, feature in zip(targets, features, strict=True):
        target, reach = targets[column], abs(acceptable[column] - targets[column])
        if not reach:
            raise InputError(f'The acceptable level of "{column}" equals its target.')
        pair = weights[column] if np.shape(weights[column]) == (2,) else [weights[column]] * 2
        below, above = (_number(f'A weight of "{column}"', weight) for weight in np.array(pair, dtype=object))
        knots, values = [target - reach, target, target + reach], [-below, 0, -above]
        terms.append(
            Curve(knots=knots, values=values, missing=np.interp(feature.fill, knots, values), target=target)
        )
    scorer = SumOfCurves(bias=_number("The bias", bias), terms=terms)
    return _model(X, features, scorer, threshold, _LOGIT if logistic else None, labels, name, "owod-fitted")


def _by_column(what: str, given: Any) -> dict[str, Any]:
    """From a mapping, or a pandas Series such as the `params` of statsmodels."""
    if not hasattr(given, "items") or not len(given):
        raise InputError(f'Give the {what} by the names of their columns, as in {{"age": 0.05}}.')
    return dict(given.items())


def _number(what: str, given: object) -> float:
    """It may be the only entry of an array, as scikit-learn's `intercept_` is."""
    number = given.item() if isinstance(given, np.ndarray) and given.size == 1 else given
    if not (isinstance(number, numbers.Real) and math.isfinite(number)):
        raise InputError(f"{what} must be a finite number, not {given!r}.")
    return float(number)


def _numbers(what: str, given: Any) -> dict[Any, float]:
    return {name: _number(f'Among the {what}, that of "{name}"', own) for name, own in given.items()}


def _levels(targets: object, acceptable: object) -> tuple[dict[str, float], dict[str, float]]:
    return (
        _numbers("targets", _by_column("targets", targets)),
        _numbers("acceptable levels", _by_column("acceptable levels", acceptable)),
    )


def _same_columns(*parameters: Mapping[str, object]) -> list[str]:
    if any(set(other) != set(parameters[0]) for other in parameters):
        raise InputError("Targets, acceptable levels and weights must name the same columns.")
    return list(parameters[0])


def _category_names(categories: Mapping[Name, float]) -> dict[str, float]:
    codes, names = as_table(pd.DataFrame({"": pd.Series(list(categories), dtype=object)})).categories("")
    if sorted(codes) != list(range(len(categories))):
        raise InputError(
            f"The categories {list(categories)} must differ by more than case, and none may be a gap."
        )
    return {names[code]: term for code, term in zip(codes, categories.values(), strict=True)}


def _features(
    X: object,
    names: list[str],
    schema: Schema | PathLike | None,
    tables: Mapping[str, Mapping[Name, float]] | None = None,
) -> list[Feature]:
    table, features = as_table(X), []
    rules = as_schema(schema).rules_for(table)
    for name in names:
        own = rules.get(table.find(name), ColumnSchema())
        if tables and name in tables:
            categories = code_categories(sorted(_category_names(tables[name])), own.missing_numbers)
            column = Column(table.find(name), own, categories)
            values = read_input(covering_input(column, np.empty(0)), table)
        else:
            column, values = number_column(table, table.find(name), own)
        features.append(
            Feature(column, covering_input(column, values), values, learn_feature(column, values).fill)
        )
    return features


def _line(feature: Feature, slope: float) -> Curve:
    knots = feature.input.bounds
    return Curve(knots=knots, values=[slope * knot for knot in knots], missing=slope * feature.fill)


def _lookup(feature: Feature, categories: Mapping[Name, float]) -> Lookup:
    terms = _category_names(categories)
    values = [terms[category] for category in feature.input.categories or ()]
    return Lookup(values=values, unknown=0, missing=values[int(feature.fill)])


def _model(
    X: object,
    features: list[Feature],
    scorer: Scorer,
    threshold: float,
    calibration: Calibration | None,
    labels: Sequence[Name],
    name: str,
    method: str,
) -> Model:
    fixed = {feature.input.name for feature in features if feature.column.has_fixed_grid}
    if len(labels) != 2 or len(set(labels)) != 2:
        raise InputError(f"labels are the negative one and then the positive one, not {labels!r}.")
    threshold = _number("The threshold", threshold)
    head = ThresholdHead(labels=labels_of_classes(labels), threshold=threshold, calibration=calibration)
    return quantise(
        FloatModel([feature.input for feature in features], scorer, head, fixed),
        [feature.values for feature in features],
        name=name,
        columns=as_table(X).names,
        origin=Origin(method=f"imported {method}"),
    )
