"""The scikit-learn classifiers that the two papers compare with."""

from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ...support.arrays import Floats
from ..peers import Peers


def _margins(pipeline: Any, rows: Any) -> Floats:
    """Above zero where the classifier's own predict says positive."""
    if hasattr(pipeline, "decision_function"):
        return np.asarray(pipeline.decision_function(rows))
    return np.asarray(pipeline.predict_proba(rows)[:, 1] - 0.5)


PEERS = Peers(
    {
        "logistic regression": lambda seed: LogisticRegression(max_iter=1000),
        "decision tree": lambda seed: DecisionTreeClassifier(random_state=seed),
        "random forest": lambda seed: RandomForestClassifier(random_state=seed),
        "gradient boosting": lambda seed: GradientBoostingClassifier(random_state=seed),
        "SVM": lambda seed: SVC(),
        "k-nearest neighbours": lambda seed: KNeighborsClassifier(),
        "neural network": lambda seed: MLPClassifier(max_iter=300, random_state=seed),
    },
    _margins,
)
