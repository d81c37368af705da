"""The classifiers of two classes again, with every class weighing the same where they take weights."""

from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.utils.class_weight import compute_sample_weight

from ..binary.peers import PEERS
from ..peers import Peers

# Boosting grows a tree per class in each round, which takes minutes without histograms.
_BOOSTING = {"gradient boosting": lambda seed: HistGradientBoostingClassifier(random_state=seed)}


def peers_of(classes: int) -> Peers:
    return Peers(
        {**PEERS.estimators, **_BOOSTING},
        margins=lambda pipeline, rows: np.eye(classes)[pipeline.predict(rows)],
        weights=partial(compute_sample_weight, "balanced"),
    )
