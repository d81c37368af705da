"""The scikit-learn classifiers that the two papers compare with."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ..data.dataset import Sample
from ..support.arrays import Floats, Values

# From a seed to a classifier, at scikit-learn's defaults but for room to converge.
BASELINES: dict[str, Callable[[int], Any]] = {
    "logistic regression": lambda seed: LogisticRegression(max_iter=1000),
    "decision tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "random forest": lambda seed: RandomForestClassifier(random_state=seed),
    "gradient boosting": lambda seed: GradientBoostingClassifier(random_state=seed),
    "SVM": lambda seed: SVC(),
    "k-nearest neighbours": lambda seed: KNeighborsClassifier(),
    "neural network": lambda seed: MLPClassifier(max_iter=300, random_state=seed),
}
EXPORTABLE = ("logistic regression", "decision tree", "random forest", "gradient boosting")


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
    classifier = BASELINES[name](seed)
    if isinstance(classifier, KNeighborsClassifier):
        classifier.set_params(n_neighbors=min(classifier.n_neighbors, len(sample.truth)))
    pipeline = make_pipeline(
        make_column_transformer((encoder, categorical), remainder=StandardScaler()), classifier
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return pipeline.fit(frame_of(sample), sample.truth)


def baseline_margins(pipeline: Any, frame: pd.DataFrame) -> Floats:
    """Above zero where the classifier's own predict says positive."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about unknown categories
        if hasattr(pipeline, "decision_function"):
            return np.asarray(pipeline.decision_function(frame))
        return np.asarray(pipeline.predict_proba(frame)[:, 1] - 0.5)
