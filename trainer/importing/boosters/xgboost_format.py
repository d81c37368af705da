"""The content of XGBoost's JSON and UBJSON files. Damage raises one of Python's own errors."""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ...errors import InputError
from ...support.arrays import Floats, Ints
from ...support.frozen import require
from ..structures import Nodes
from .ensemble import Ensemble, objective_refusal

Content = dict[str, Any]

_CLASSIFIERS = ("binary:logistic", "reg:logistic", "multi:softprob", "multi:softmax")
_REGRESSORS = (
    "reg:squarederror",
    "reg:absoluteerror",
    "reg:pseudohubererror",
    "reg:quantileerror",
    "reg:squaredlogerror",
    "reg:linear",
)
_CODE_LIMIT = 2**24  # the whole numbers that a float32 holds


@dataclass(frozen=True)
class PackedTexts:
    """The names of a column's categories, end to end in UTF-8."""

    offsets: list[int]
    packed: bytes

    def unpack(self) -> list[str] | None:
        """None unless all are ASCII. XGBoost 3.2 counts characters where it means bytes, and so loses the end."""
        if not self.packed.isascii():
            return None
        return [self.packed[start:end].decode() for start, end in pairwise(self.offsets)]

    def is_of(self, texts: list[str]) -> bool:
        """Whether XGBoost could have packed these texts so."""
        encoded = [text.encode() for text in texts]
        in_characters = list(accumulate(map(len, texts), initial=0))
        in_bytes = list(accumulate(map(len, encoded), initial=0))
        return self.offsets in (in_characters, in_bytes) and b"".join(encoded).startswith(self.packed)


@dataclass(frozen=True)
class XgboostModel:
    ensemble: Ensemble
    all_rounds: int
    rounds: int  # those that the ensemble holds
    categorical: list[int]
    # By feature. XGBoost keeps them since version 3.1, if they came from a DataFrame.
    categories: dict[int, list[int] | PackedTexts]


def read_model(content: Content, stops_at_best: bool) -> XgboostModel:
    learner = content["learner"]
    sizes, booster = learner["learner_model_param"], learner["gradient_booster"]
    objective, outputs = learner["objective"]["name"], max(1, int(sizes["num_class"]))
    _check_supported(booster["name"], objective, int(sizes.get("num_target", 1)))
    require((outputs > 1) == objective.startswith("multi:"), "the classes contradict the objective")

    model = booster.get("gbtree", booster)["model"]
    count = len(model["trees"])
    require(count == int(model["gbtree_model_param"]["num_trees"]), "the number of trees")
    require([tree["id"] for tree in model["trees"]] == list(range(count)), "the trees' numbers")
    # Dart gives each tree a weight.
    weights = booster.get("weight_drop", model.get("weight_drop", [1.0] * count))
    trees = [_nodes(*each) for each in zip(model["trees"], model["tree_info"], weights, strict=True)]
    width, names = int(sizes["num_feature"]), learner.get("feature_names") or None
    ensemble = Ensemble(trees, width, names, outputs, objective in _CLASSIFIERS)

    starts = _round_starts(model, outputs)
    rounds = all_rounds = len(starts) - 1
    if stops_at_best and "best_iteration" in learner["attributes"]:
        rounds = int(learner["attributes"]["best_iteration"]) + 1
        require(0 < rounds <= all_rounds, "no such round")
        ensemble = replace(ensemble, trees=trees[: starts[rounds]])
    categorical = [feature for feature, kind in enumerate(learner.get("feature_types", [])) if kind == "c"]
    categories = _categories(model.get("cats", {}).get("enc", []))
    require(all(feature < width for feature in [*categorical, *categories]), "no such feature")
    return XgboostModel(ensemble, all_rounds, rounds, categorical, categories)


def _check_supported(booster: str, objective: str, targets: int) -> None:
    if booster == "gblinear":
        raise InputError(
            "XGBoost's gblinear is not supported, as it has no trees. Fit it with the default booster, or give "
            "its coefficients to from_coefficients."
        )
    if objective not in (*_CLASSIFIERS, *_REGRESSORS):
        raise objective_refusal("XGBoost", objective, "binary:logistic or multi:softprob", "reg:squarederror")
    if targets != 1:
        raise InputError(
            f"The XGBoost model predicts {targets:,} targets at once, and firmfit takes one. Fit a model for each."
        )


def _round_starts(model: Content, outputs: int) -> list[int]:
    """The first tree of each round, and then the number of trees. Files have it since version 2.0."""
    count = len(model["trees"])
    per_round = outputs * int(model["gbtree_model_param"].get("num_parallel_tree", 1))
    starts: list[int] = model.get("iteration_indptr", list(range(0, count + 1, per_round)))
    require(starts[0] == 0 and starts[-1] == count and starts == sorted(starts), "the rounds")
    return starts


def _nodes(tree: Content, output: int, weight: float) -> Nodes:
    left, right, feature, parents = (
        np.array(tree[key], dtype=np.int64)
        for key in ("left_children", "right_children", "split_indices", "parents")
    )
    require(len(left) == len(parents) == int(tree["tree_param"]["num_nodes"]), "the number of nodes")
    require(((parents[1:] >= 0) & (parents[1:] < len(left))).all(), "a parent is outside its tree")
    conditions = _singles(tree["split_conditions"])
    value = weight * _leaf_values(tree, left, right, conditions)
    missing_left = np.array(tree["default_left"], dtype=bool)

    # XGBoost lists the categories that go right, so those nodes are turned round.
    sets = _listed_categories(tree)
    turned = list(sets)
    left[turned], right[turned] = right[turned], left[turned]
    missing_left[turned] = ~missing_left[turned]
    conditions[turned] = 0
    return Nodes(left, right, feature, conditions, missing_left, value, sets, output, is_strict=True)


def _leaf_values(tree: Content, left: Ints, right: Ints, conditions: Floats) -> Floats:
    """A leaf's value stands in place of its threshold, unless it has one for each class."""
    size = int(tree["tree_param"]["size_leaf_vector"])
    is_leaf = left < 0
    if size in (0, 1):
        require((right[is_leaf] == -1).all(), "a leaf has a child")
        return np.where(is_leaf, conditions, 0)
    require(size > 0, "a leaf has no values")
    if "leaf_weights" not in tree:
        raise InputError(
            "XGBoost's multi_output_tree is supported from its version 3.2 on. Fit the model with that, or with the "
            "default multi_strategy."
        )
    require(len(tree["loss_changes"]) == len(tree["sum_hessian"]) == len(left), "an entry for each node")
    # A leaf's `right` is its row among the leaves.
    require((right[is_leaf] >= 0).all(), "a leaf has no values")
    values = np.zeros((len(left), size))
    values[is_leaf] = _singles(tree["leaf_weights"]).reshape(-1, size)[right[is_leaf]]
    return values


def _listed_categories(tree: Content) -> dict[int, Ints]:
    codes, nodes = np.array(tree.get("categories", []), dtype=np.int64), tree.get("categories_nodes", [])
    kinds = tree.get("split_type", [0] * len(tree["parents"]))
    require(len(kinds) == len(tree["parents"]) and set(kinds) <= {0, 1}, "the kinds of split")
    require(nodes == np.flatnonzero(kinds).tolist(), "which nodes have categories")
    require(((codes >= 0) & (codes < _CODE_LIMIT)).all(), "a category's code")
    sets = {}
    segments = zip(nodes, tree.get("categories_segments", []), tree.get("categories_sizes", []), strict=True)
    for node, start, size in segments:
        require(0 <= start < start + size <= len(codes), "a node's categories")
        # A split that was pruned keeps its categories.
        if tree["left_children"][node] >= 0:
            sets[node] = codes[start : start + size]
    return sets


def _categories(encodings: list[Content]) -> dict[int, list[int] | PackedTexts]:
    categories: dict[int, list[int] | PackedTexts] = {}
    for feature, stored in enumerate(encodings):
        if not stored["values"]:
            continue
        if "offsets" in stored:
            packed = np.array(stored["values"], dtype=np.int64).astype(np.uint8).tobytes()
            categories[feature] = PackedTexts(list(map(int, stored["offsets"])), packed)
        else:
            categories[feature] = list(map(int, stored["values"]))
    return categories


def _singles(numbers: list[float]) -> Floats:
    """JSON has them in the fewest digits that tell one float32 from the next."""
    with np.errstate(over="raise"):
        return np.array(numbers, dtype=np.float32).astype(np.float64)
