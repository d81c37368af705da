"""The regressors that match the classifiers of two classes."""

from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from ..peers import Peers


def _standardised(regressor: Any) -> Any:
    """For those whose defaults assume a target of the order of 1."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


PEERS = Peers(
    {
        "ridge regression": lambda seed: Ridge(),
        "decision tree": lambda seed: DecisionTreeRegressor(random_state=seed),
        "random forest": lambda seed: RandomForestRegressor(random_state=seed),
        "gradient boosting": lambda seed: GradientBoostingRegressor(random_state=seed),
        "SVM": lambda seed: _standardised(SVR()),
        "k-nearest neighbours": lambda seed: KNeighborsRegressor(),
        "neural network": lambda seed: _standardised(MLPRegressor(max_iter=300, random_state=seed)),
    },
    margins=lambda pipeline, rows: pipeline.predict(rows),
)
