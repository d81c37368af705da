"""scikit-learn's trees, forests and boosting, read into one form."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import ensemble, tree
from sklearn.dummy import DummyClassifier

from ..errors import InputError
from ..support.arrays import Bools, Floats, Ints
from .steps import Findings, Lineage, trace

SUPPORTED = "decision tree, random forest, extra trees, gradient boosting, histogram gradient boosting"
_SINGLE = (tree.DecisionTreeClassifier, tree.ExtraTreeClassifier)
_FORESTS = (ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier)
_BOOSTED, _HISTOGRAM = ensemble.GradientBoostingClassifier, ensemble.HistGradientBoostingClassifier


@dataclass(frozen=True)
class Nodes:
    """One tree, in scikit-learn's own numbering. A leaf has a `left` of -1."""

    left: Ints
    right: Ints
    feature: Ints
    threshold: Floats
    missing_left: Bools
    value: Floats
    sets: dict[int, Ints]  # for a split on a category: those that go left

    def goes_left(self, node: int, features: Floats) -> Bools:
        present = (
            np.isin(features, self.sets[node]) if node in self.sets else features <= self.threshold[node]
        )
        return np.where(np.isnan(features), self.missing_left[node], present)


def is_ensemble(classifier: Any) -> bool:
    return type(classifier) in (*_SINGLE, *_FORESTS, _BOOSTED, _HISTOGRAM)


def votes(classifier: Any) -> int:
    """How many trees average their probabilities. 0 for anything that has a decision function instead."""
    if type(classifier) in _SINGLE:
        return 1
    return len(classifier.estimators_) if type(classifier) in _FORESTS else 0


def read_trees(classifier: Any) -> list[Nodes]:
    if type(classifier) is _HISTOGRAM:
        # scikit-learn has no public view of these trees. The export's self-check guards the private one.
        return [_histogram_nodes(predictor) for (predictor,) in classifier._predictors]
    if type(classifier) is _BOOSTED:
        if not isinstance(classifier.init_, DummyClassifier | str):
            raise InputError("Gradient boosting is supported with its default init or with init='zero'.")
        trees = [stage.tree_ for stage in classifier.estimators_[:, 0]]
        return [_nodes(one, classifier.learning_rate * one.value[:, 0, 0]) for one in trees]
    trees = [member.tree_ for member in getattr(classifier, "estimators_", [classifier])]
    return [_nodes(one, one.value[:, 0, 1] / one.value[:, 0].sum(axis=1)) for one in trees]


def _nodes(one: Any, value: Floats) -> Nodes:
    missing_left = one.missing_go_to_left.astype(bool)
    return Nodes(one.children_left, one.children_right, one.feature, one.threshold, missing_left, value, {})


def _histogram_nodes(predictor: Any) -> Nodes:
    nodes, bitsets = predictor.nodes, predictor.raw_left_cat_bitsets.astype("<u4").view(np.uint8)
    sets = {
        int(node): np.flatnonzero(np.unpackbits(bitsets[nodes["bitset_idx"][node]], bitorder="little"))
        for node in np.flatnonzero(nodes["is_categorical"])
    }
    left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64))
    missing_left = nodes["missing_go_to_left"].astype(bool)
    return Nodes(
        left, nodes["right"], nodes["feature_idx"], nodes["num_threshold"], missing_left, nodes["value"], sets
    )


def trace_own_encoder(classifier: Any, columns: list[Lineage], found: Findings) -> list[Lineage]:
    """Histogram boosting encodes its categorical columns itself, and moves them to the front."""
    if type(classifier) is not _HISTOGRAM or classifier.is_categorical_ is None:
        return columns
    categorical = list(compress(columns, classifier.is_categorical_))
    numeric = list(compress(columns, ~classifier.is_categorical_))
    encoder = classifier._preprocessor.named_transformers_["encoder"]
    return trace("categorical_features", encoder, categorical, found) + numeric


def as_compared(classifier: Any, transformed: Any) -> Floats:
    """The features as the trees compare them, which for all but histogram boosting is in float32."""
    if type(classifier) is _HISTOGRAM:
        return np.asarray(classifier._preprocess_X(transformed, reset=False), dtype=np.float64)
    dense = transformed.toarray() if issparse(transformed) else transformed
    return np.asarray(dense, dtype=np.float32).astype(np.float64)
