"""One decision tree, stored as the device walks it."""

from typing import Generic, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator

from ...support.arrays import Floats, Ints
from ...support.frozen import Frozen, require

Number = TypeVar("Number", int, float)


class Split(Frozen, Generic[Number]):
    """A number goes left when it is at most `threshold`, and a category when its index is listed."""

    input: int = Field(ge=0)
    threshold: Number | None = None
    categories: tuple[int, ...] | None = None  # an unknown category has the index after the last
    missing_left: bool = False
    left: int = Field(default=0, ge=0)  # the number of splits in the left subtree


class Tree(Frozen, Generic[Number]):
    """Splits in pre-order, and leaves from left to right."""

    splits: tuple[Split[Number], ...]
    leaves: tuple[Number, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(len(self.leaves) == len(self.splits) + 1, "a tree has one more leaf than splits")
        self.children()
        return self

    def children(self) -> list[tuple[int, int]]:
        """Per split, its left and right child: the index of a split, or ~index of a leaf."""
        children = [(0, 0)] * len(self.splits)
        # A subtree is its root, its number of splits, and the index of its leftmost leaf.
        pending = [(0, len(self.splits), 0)] if self.splits else []
        while pending:
            node, size, first_leaf = pending.pop()
            left_size = self.splits[node].left
            require(left_size < size, "a subtree is larger than its tree")
            left = node + 1, left_size, first_leaf
            right = node + 1 + left_size, size - 1 - left_size, first_leaf + left_size + 1
            left_child, right_child = (root if splits else ~leaf for root, splits, leaf in (left, right))
            children[node] = left_child, right_child
            pending += [(root, splits, leaf) for root, splits, leaf in (left, right) if splits]
        return children

    def descend(self, values: Floats) -> Ints:
        """The leaf that each record reaches. `values` has a row per input, with NaN for missing."""
        reached = np.zeros(values.shape[1], dtype=np.int64)
        children = self.children()
        pending = [(0, np.arange(len(reached)))] if self.splits else []
        while pending:
            node, records = pending.pop()
            split = self.splits[node]
            column = values[split.input][records]
            if split.threshold is None:
                left = np.isin(column, split.categories or ()) | (np.isnan(column) & split.missing_left)
            else:
                left = ~(column > split.threshold) if split.missing_left else column <= split.threshold
            for child, subset in zip(children[node], (records[left], records[~left]), strict=True):
                if child < 0:
                    reached[subset] = ~child
                elif len(subset):
                    pending.append((child, subset))
        return reached


# Made once at module level, which is what lets pydantic's generic classes cross to another process.
FloatSplit = Split[float]
IntegerSplit = Split[int]
FloatTree = Tree[float]
IntegerTree = Tree[int]
