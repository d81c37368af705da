"""One decision tree, stored as the device walks it."""

from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from ...support.arrays import Bools, Floats, Ints
from ...support.frozen import Frozen, require

Number = TypeVar("Number", int, float)

# Up to here, it is quicker to try every split on every record than to sort the records into branches.
_FEW_SPLITS = 100


class Split(Frozen, Generic[Number]):
    """A number goes left when it is at most `threshold`, and a category when its index is listed."""

    input: int = Field(ge=0)
    threshold: Number | None = None
    categories: tuple[int, ...] | None = None  # an unknown category has the index after the last
    missing_left: bool = False
    left: int = Field(default=0, ge=0)  # the number of splits in the left subtree

    def goes_left(self, column: Floats) -> Bools:
        if self.threshold is None:
            return np.isin(column, self.categories or ()) | (np.isnan(column) & self.missing_left)
        return ~(column > self.threshold) if self.missing_left else column <= self.threshold


class Terse(Frozen):
    """Its file leaves out the fields that are at their default, but for a scorer's shape."""

    @model_serializer(mode="wrap")
    def _without_defaults(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        content: dict[str, Any] = dump(self)
        for name, field in type(self).model_fields.items():
            if name != "shape" and not field.is_required() and getattr(self, name) == field.default:
                content.pop(name, None)
        return content


class Tree(Terse, Generic[Number]):
    """Splits in pre-order, and leaves from left to right. Each leaf has a value for each of the `outputs`."""

    splits: tuple[Split[Number], ...]
    leaves: tuple[Number, ...]
    outputs: tuple[int, ...] = Field(default=(0,), min_length=1)  # the scores that it adds to

    @model_validator(mode="after")
    def _check(self) -> Self:
        first, count = self.outputs[0], len(self.outputs)
        require(
            first >= 0 and self.outputs == tuple(range(first, first + count)),
            "a tree's outputs are numbered in a row",
        )
        require(len(self.leaves) == (len(self.splits) + 1) * count, "a tree has one more leaf than splits")
        self.children()
        return self

    @property
    def table(self) -> NDArray[Any]:
        """A row per leaf, and a column for each of its outputs."""
        return np.array(self.leaves).reshape(-1, len(self.outputs))

    @property
    def columns(self) -> slice:
        """Its outputs among all."""
        return slice(self.outputs[0], self.outputs[-1] + 1)

    def children(self) -> list[tuple[int, int]]:
        """Per split, its left and right child: the index of a split, or ~index of a leaf."""
        children = [(0, 0)] * len(self.splits)
        # A subtree is its root, its number of splits, and the index of its leftmost leaf.
        pending = [(0, len(self.splits), 0)] if self.splits else []
        while pending:
            node, size, first_leaf = pending.pop()
            left_size = self.splits[node].left
            require(left_size < size, "a subtree is larger than its tree")
            right_size, right_leaf = size - 1 - left_size, first_leaf + left_size + 1
            left, right = ~first_leaf, ~right_leaf
            if left_size:
                left = node + 1
                pending.append((left, left_size, first_leaf))
            if right_size:
                right = node + 1 + left_size
                pending.append((right, right_size, right_leaf))
            children[node] = left, right
        return children

    def descend(self, values: Floats) -> Ints:
        """The leaf that each record reaches. `values` has a row per input, with NaN for missing."""
        if 0 < len(self.splits) <= _FEW_SPLITS:
            return self._try_every_split(values)
        return self._sort_into_branches(values)

    def _try_every_split(self, values: Floats) -> Ints:
        """From the last split up to the root: the leaf that each record would reach from there."""
        reached: dict[int, Any] = {}
        for node, children in reversed(list(enumerate(self.children()))):
            split = self.splits[node]
            left, right = (~child if child < 0 else reached.pop(child) for child in children)
            # Arithmetic on bytes is many times as quick as np.where.
            reached[node] = right + split.goes_left(values[split.input]).view(np.int8) * (left - right)
        leaves: Ints = reached[0].astype(np.int64)
        return leaves

    def _sort_into_branches(self, values: Floats) -> Ints:
        reached = np.zeros(values.shape[1], dtype=np.int64)
        children = self.children()
        pending = [(0, np.arange(len(reached)))] if self.splits else []
        while pending:
            node, records = pending.pop()
            split = self.splits[node]
            left = split.goes_left(values[split.input].take(records))
            sides = records.compress(left), records.compress(~left)  # quicker than indexing by a mask
            for child, subset in zip(children[node], sides, strict=True):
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
