"""Fitting scikit-learn's models to the rows that ours are fitted to."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.validation import has_fit_parameter

from ..data.dataset import Sample
from ..support.arrays import Floats, Values

# Of the others, an export would only be refused.
EXPORTABLE = (
    "logistic regression",
    "ridge regression",
    "decision tree",
    "random forest",
    "gradient boosting",
)
# A forest on over 2,000 rows or so has more. It would fill 256 KB of flash, and take a minute to export and measure.
MOST_SPLITS = 30_000


def frame_of(sample: Sample, values: Values | None = None) -> pd.DataFrame:
    """The sample's own rows, or others that are clamped and filled as it has learnt."""
    columns = {}
    for index, feature in enumerate(sample.features):
        column = feature.values if values is None else feature.input.screen(values[index])[0]
        columns[feature.column.name] = np.where(np.isnan(column), feature.fill, column)
    return pd.DataFrame(columns)


def fit_baseline(name: str, sample: Sample, seed: int) -> Any:
    categorical = [feature.column.name for feature in sample.features if feature.categories]
    encoder = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    peers = sample.task.peers()
    estimator = peers.estimators[name](seed)
    if hasattr(estimator, "n_neighbors"):
        estimator.set_params(n_neighbors=min(estimator.n_neighbors, len(sample.truth)))
    preparation = StandardScaler()
    if categorical:  # on a small table, this step takes longer than most estimators
        preparation = make_column_transformer((encoder, categorical), remainder=preparation)
    pipeline = make_pipeline(preparation, estimator)
    weights = {}
    if peers.weights and has_fit_parameter(estimator, "sample_weight"):
        weights[f"{pipeline.steps[-1][0]}__sample_weight"] = peers.weights(sample.truth)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return pipeline.fit(frame_of(sample), sample.truth, **weights)


def has_too_many_splits(pipeline: Any) -> bool:
    estimator = pipeline[-1]
    is_forest = isinstance(estimator, RandomForestClassifier | RandomForestRegressor)
    return is_forest and sum(tree.get_n_leaves() - 1 for tree in estimator.estimators_) > MOST_SPLITS


def baseline_margins(pipeline: Any, sample: Sample, values: Values) -> Floats:
    """Of other rows, from a pipeline that was fitted to the `sample`."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about unknown categories
        return sample.task.peers().margins(pipeline, frame_of(sample, values))
