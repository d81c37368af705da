"""scikit-learn's trees, forests and boosting."""

from itertools import compress
from typing import Any

import numpy as np
from sklearn import ensemble, tree
from sklearn.dummy import DummyClassifier, DummyRegressor

from ...heads.calibration import Calibration
from ...heads.shares import Shares
from ...support.arrays import Floats
from ..lineage import Findings, Lineage
from ..protocol import Link, as_matrix
from ..steps import trace_encoder
from ..structures import Nodes, Trees
from .member import ScikitMember

FORESTS = (
    tree.DecisionTreeClassifier,
    tree.DecisionTreeRegressor,
    tree.ExtraTreeClassifier,
    tree.ExtraTreeRegressor,
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
BOOSTED = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
HISTOGRAM = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)


def _nodes(one: Any, value: Floats, output: int = 0) -> Nodes:
    missing_left = one.missing_go_to_left.astype(bool)
    return Nodes(
        one.children_left, one.children_right, one.feature, one.threshold, missing_left, value, output=output
    )


class Forest(ScikitMember):
    """A classifier's scores are the sums of its trees' probabilities. One tree is a forest too."""

    def __init__(self, fitted: Any, name: str) -> None:
        super().__init__(fitted, name)
        self._trees = [each.tree_ for each in getattr(fitted, "estimators_", [fitted])]
        self.threshold = len(self._trees) / 2

    def features(self, transformed: Any) -> Floats:
        return as_matrix(transformed, np.float32)

    def scores(self, transformed: Any) -> Floats:
        probabilities = self.probabilities(transformed)
        if probabilities is None:
            return super().scores(transformed)
        return len(self._trees) * (probabilities[:, 1] if self.outputs == 1 else probabilities)

    def structure(self) -> Trees:
        return Trees([_nodes(one, self._leaves(one.value[:, 0])) for one in self._trees])

    def _leaves(self, values: Floats) -> Floats:
        if self.classes is None:
            return values[:, 0] / len(self._trees)
        shares: Floats = values / values.sum(axis=1, keepdims=True)
        return shares[:, 1] if self.outputs == 1 else shares

    def link(self) -> Link | None:
        if self.classes is None:
            return None
        form = Calibration if self.outputs == 1 else Shares
        return form(link="linear", slope=1 / len(self._trees), offset=0)


class Boosting(ScikitMember):
    def features(self, transformed: Any) -> Floats:
        return as_matrix(transformed, np.float32)

    def structure(self) -> Trees:
        if not isinstance(self.fitted.init_, DummyClassifier | DummyRegressor | str):
            raise self.refusal("starts from another model. Fit it with its default init or with init='zero'.")
        return Trees(
            [
                _nodes(each.tree_, self.fitted.learning_rate * each.tree_.value[:, 0, 0], output)
                for stage in self.fitted.estimators_
                for output, each in enumerate(stage)
            ]
        )

    def link(self) -> Link | None:
        return self.logits(slope=2 if self.fitted.loss == "exponential" else 1)


class HistogramBoosting(ScikitMember):
    """scikit-learn has no public view of these trees. The export's self-check guards the private one."""

    def __init__(self, fitted: Any, name: str) -> None:
        super().__init__(fitted, name)
        if fitted.loss in ("poisson", "gamma"):
            raise self.refusal(f"has the loss {fitted.loss}, with a log link. Fit it with another loss.")

    def features(self, transformed: Any) -> Floats:
        return as_matrix(self.fitted._preprocess_X(transformed, reset=False))

    def trace(self, columns: list[Lineage], found: Findings) -> list[Lineage]:
        """It encodes its categorical columns itself, and moves them to the front."""
        is_categorical = self.fitted.is_categorical_
        if is_categorical is None:
            return columns
        encoder = self.fitted._preprocessor.named_transformers_["encoder"]
        encoded = trace_encoder(
            "categorical_features", encoder, list(compress(columns, is_categorical)), found
        )
        return encoded + list(compress(columns, ~is_categorical))

    def structure(self) -> Trees:
        stages = self.fitted._predictors
        return Trees(
            [_histogram_nodes(each, output) for stage in stages for output, each in enumerate(stage)]
        )

    def link(self) -> Link | None:
        return self.logits()


def _histogram_nodes(predictor: Any, output: int) -> Nodes:
    nodes, bitsets = predictor.nodes, predictor.raw_left_cat_bitsets.astype("<u4").view(np.uint8)
    sets = {
        int(node): np.flatnonzero(np.unpackbits(bitsets[nodes["bitset_idx"][node]], bitorder="little"))
        for node in np.flatnonzero(nodes["is_categorical"])
    }
    return Nodes(
        left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64)),
        right=nodes["right"],
        feature=nodes["feature_idx"],
        threshold=nodes["num_threshold"],
        missing_left=nodes["missing_go_to_left"].astype(bool),
        value=nodes["value"],
        sets=sets,
        output=output,
    )
