"""LightGBM's text files. Damage raises one of Python's own errors."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ...support.arrays import Ints
from ...support.frozen import require
from ..structures import Nodes
from .ensemble import Ensemble, objective_refusal

Fields = dict[str, str]

_CLASSIFIERS = ("binary", "cross_entropy", "multiclass")
_REGRESSORS = ("regression", "regression_l1", "huber", "fair", "quantile", "mape")

# The bits of a split's decision_type. The two above these say what it takes for a gap.
_IS_CATEGORICAL, _DEFAULT_LEFT, _GAP_SHIFT = 1, 2, 2
_NO_GAPS, _ZERO_IS_GAP, _NAN_IS_GAP = 0, 1, 2

# The fields that decide an answer. LightGBM is given no others, since they are not checked.
_HEAD_KEYS = (
    "num_class",
    "num_tree_per_iteration",
    "label_index",
    "max_feature_idx",
    "objective",
    "feature_names",
    "feature_infos",
)
_SPLIT_KEYS = ("split_feature", "threshold", "decision_type", "left_child", "right_child")
_TREE_KEYS = ("num_leaves", "num_cat", "leaf_value", *_SPLIT_KEYS, "cat_boundaries", "cat_threshold")


@dataclass(frozen=True)
class LightgbmModel:
    ensemble: Ensemble
    checked_text: str
    # The score is LightGBM's raw score times this: its `sigmoid`, over the rounds of a random forest.
    scale: float
    zero_gaps: set[int]  # the features in which zero is a gap
    # Per feature, its lowest and highest value in training. None for a categorical or constant one.
    ranges: list[tuple[float, float] | None]
    # Of each column that pandas held as categories, in order. The file does not say which columns those were.
    category_lists: list[list[Any]]


def read_model(text: str) -> LightgbmModel:
    body, ending = text.replace("\r\n", "\n").split("\nend of trees\n")
    require("\r" not in body and "\0" not in body, "LightGBM would end a line there")
    head, *trees = map(_fields, body.split("\nTree="))
    objective, *options = head.get("objective", "custom").split()
    settings = dict(option.partition(":")[::2] for option in options)
    _check_supported(objective, settings, trees)

    outputs, width = int(head["num_tree_per_iteration"]), int(head["max_feature_idx"]) + 1
    require(outputs == int(head["num_class"]) == int(settings.get("num_class", 1)), "the number of classes")
    require((objective == "multiclass") == ("num_class" in settings) == (outputs > 1), "the objective")
    require(len(trees) == len(head["tree_sizes"].split()) and len(trees) % outputs == 0, "a tree is lost")
    scale = float(settings["sigmoid"]) if objective == "binary" else 1.0
    require(scale > 0 and int(head["label_index"]) >= 0, "a setting")
    if "average_output" in head:
        scale /= len(trees) // outputs

    names, ranges = head["feature_names"].split(" "), list(map(_range, head["feature_infos"].split(" ")))
    require(len(names) == len(ranges) == width and all(names), "an entry for each feature")
    has_names = names != [f"Column_{feature}" for feature in range(width)]
    nodes = [_nodes(tree, index % outputs, scale) for index, tree in enumerate(trees)]
    return LightgbmModel(
        ensemble=Ensemble(nodes, width, names if has_names else None, outputs, objective in _CLASSIFIERS),
        checked_text=_checked_text(head, trees),
        scale=scale,
        zero_gaps={feature for tree in trees for feature in _zero_gaps(tree)},
        ranges=ranges,
        category_lists=_category_lists(ending),
    )


def _fields(section: str) -> Fields:
    return dict(line.partition("=")[::2] for line in section.split("\n"))


def _check_supported(objective: str, settings: Fields, trees: list[Fields]) -> None:
    if objective not in (*_CLASSIFIERS, *_REGRESSORS) or "sqrt" in settings:
        named = f"{objective} with reg_sqrt" if "sqrt" in settings else objective
        raise objective_refusal("LightGBM", named, "binary or multiclass", "plain regression")
    if any(tree.get("is_linear") == "1" for tree in trees):
        raise InputError(
            "LightGBM's linear_tree is not supported, as each leaf must be a constant. Fit it without linear_tree."
        )


def _range(info: str) -> tuple[float, float] | None:
    if not info.startswith("["):
        return None
    low, high = info.strip("[]").split(":")
    return float(low), float(high)


def _numbers(tree: Fields, key: str, count: int, kind: type[np.generic] = np.int64) -> Any:
    text = tree[key]
    require(text.isascii() and "_" not in text, "Python would read more numbers than LightGBM")
    numbers = np.array(text.split(" ") if text else [], dtype=kind)
    require(len(numbers) == count, f"the length of {key}")
    return numbers


def _nodes(tree: Fields, output: int, scale: float) -> Nodes:
    """LightGBM numbers splits from 0, and leaves from -1 down. Here the leaves follow the splits."""
    splits = int(tree["num_leaves"]) - 1
    leaves = scale * _numbers(tree, "leaf_value", splits + 1, np.float64)
    threshold = _numbers(tree, "threshold", splits, np.float64)
    kinds = _numbers(tree, "decision_type", splits)
    require(np.isin(kinds >> _GAP_SHIFT, [_NO_GAPS, _ZERO_IS_GAP, _NAN_IS_GAP]).all(), "a kind of split")
    left, right = (_numbers(tree, key, splits) for key in ("left_child", "right_child"))
    require((left < splits).all() and (right < splits).all(), "a child is outside its tree")

    # A split that knows no gaps takes one for zero, and a split on categories sends it right.
    missing_left = np.where(kinds >> _GAP_SHIFT == _NO_GAPS, threshold >= 0, (kinds & _DEFAULT_LEFT) > 0)
    categorical = np.flatnonzero(kinds & _IS_CATEGORICAL).tolist()
    missing_left[categorical] = False
    bitsets = _bitsets(tree)
    sets = {node: bitsets[threshold[node]] for node in categorical}

    def with_leaves(of_splits: Any, filler: int) -> Any:
        return np.pad(of_splits, (0, len(leaves)), constant_values=filler)

    return Nodes(
        left=with_leaves(np.where(left < 0, splits + ~left, left), -1),
        right=with_leaves(np.where(right < 0, splits + ~right, right), -1),
        feature=with_leaves(_numbers(tree, "split_feature", splits), 0),
        threshold=with_leaves(threshold, 0),
        missing_left=with_leaves(missing_left, False),
        value=np.append(np.zeros(splits), leaves),
        sets=sets,
        output=output,
    )


def _bitsets(tree: Fields) -> dict[float, Ints]:
    """The codes that go left, by the number that a split has in place of its threshold."""
    count = int(tree["num_cat"])
    if not count:
        return {}
    bounds = _numbers(tree, "cat_boundaries", count + 1)
    require(bounds[0] == 0 and (np.diff(bounds) > 0).all(), "the bounds of the categories")
    words = _numbers(tree, "cat_threshold", bounds[-1], np.uint32).astype("<u4")
    bits = [np.unpackbits(own.view(np.uint8), bitorder="little") for own in np.split(words, bounds[1:-1])]
    return dict(enumerate(map(np.flatnonzero, bits)))


def _zero_gaps(tree: Fields) -> list[int]:
    splits = int(tree["num_leaves"]) - 1
    kinds, features = _numbers(tree, "decision_type", splits), _numbers(tree, "split_feature", splits)
    is_number = kinds & _IS_CATEGORICAL == 0
    gaps: list[int] = features[is_number & (kinds >> _GAP_SHIFT == _ZERO_IS_GAP)].tolist()
    return gaps


def _category_lists(ending: str) -> list[list[Any]]:
    """They are the last line of a file that Python saved. Other languages end with the parameters."""
    settings, _, lists = ending.partition("\npandas_categorical:")
    require(lists or settings.rstrip().endswith("\nend of parameters"), "the file ends early")
    return [list(names) for names in json.loads(lists or "null") or []]


def _checked_text(head: Fields, trees: list[Fields]) -> str:
    lines = ["tree", *(f"{key}={head[key]}" for key in _HEAD_KEYS)]
    if "average_output" in head:
        lines.append("average_output")
    for index, tree in enumerate(trees):
        lines += ["", f"Tree={index}", *(f"{key}={tree[key]}" for key in _TREE_KEYS if key in tree), ""]
    return "\n".join([*lines, "", "end of trees", "", "pandas_categorical:null", ""])
