"""Boosted trees as either library saves them."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError
from ...heads.largest import MAX_CLASSES
from ...support.frozen import require
from ..structures import Nodes


@dataclass(frozen=True)
class Ensemble:
    trees: list[Nodes]
    width: int  # the number of features
    names: list[str] | None
    outputs: int
    is_classifier: bool

    def __post_init__(self) -> None:
        require(self.width > 0 and self.outputs > 0, "no features or no outputs")
        require(self.names is None or len(self.names) == self.width, "a name for each feature")
        if self.outputs > MAX_CLASSES:
            raise InputError(f"The model has {self.outputs:,} classes, and the limit is {MAX_CLASSES}.")
        for nodes in self.trees:
            _check_tree(nodes, self.width, self.outputs)

    @property
    def scored_trees(self) -> list[Nodes]:
        """Two classes have one score, which is the second output less the first."""
        return [_as_difference(nodes) for nodes in self.trees] if self.outputs == 2 else self.trees

    def split_codes(self) -> dict[int, set[int]]:
        """For each feature that is split as a category: the codes that some split names."""
        codes: dict[int, set[int]] = {}
        for nodes in self.trees:
            for node, listed in nodes.sets.items():
                codes.setdefault(int(nodes.feature[node]), set()).update(listed.tolist())
        return codes


def _check_tree(nodes: Nodes, width: int, outputs: int) -> None:
    """Every way down ends in a leaf, as no node has two parents and the root has none."""
    count, splits = len(nodes.left), nodes.splits
    columns = nodes.right, nodes.feature, nodes.threshold, nodes.missing_left, nodes.value
    require(count and all(len(column) == count for column in columns), "an entry for each node")
    require((nodes.left >= -1).all(), "a leaf has a left of -1")
    children = np.append(nodes.left[splits], nodes.right[splits])
    require(((children > 0) & (children < count)).all(), "a child is outside its tree")
    require(len(np.unique(children)) == len(children), "a node has two parents")
    require(((nodes.feature[splits] >= 0) & (nodes.feature[splits] < width)).all(), "no such feature")
    require(all(nodes.left[node] >= 0 for node in nodes.sets), "a leaf has categories")
    require(not np.isnan(nodes.threshold[splits]).any(), "a threshold is no number")
    require(np.isfinite(nodes.value).all(), "a leaf is no number")
    require(0 <= nodes.output <= outputs - nodes.value[0].size, "no such output")


def _as_difference(nodes: Nodes) -> Nodes:
    if nodes.value.ndim == 2:
        return replace(nodes, value=nodes.value[:, 1] - nodes.value[:, 0])
    return replace(nodes, value=nodes.value if nodes.output else -nodes.value, output=0)


def objective_refusal(library: str, objective: str, classifiers: str, regressors: str) -> InputError:
    return InputError(
        f"The {library} objective {objective} is not supported. "
        f"Fit classes with {classifiers}, or a value with {regressors}."
    )
