"""Records at which a sum of trees would answer otherwise if one of its splits or leaves were wrong.

A record that merely reaches a split proves little: both sides may lead to leaves of the same value. A witness
is a record for which they do not. The two witnesses nearest a threshold show every change to it that matters.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from ...inputs.input import NO_POSITION, Input
from ...support.arrays import Ints
from .tree import IntegerSplit, IntegerTree

# A box is a set of records. Per input, it has a mask with a bit for each of that input's candidate positions.
Box = dict[int, int]
_MISSING = 1  # the lowest bit
_ANY = -1  # the mask of an input that a box does not name


def _lowest(mask: int) -> int:
    return mask & -mask


def _highest(mask: int) -> int:
    return 1 << (mask.bit_length() - 1)


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield _lowest(mask)
        mask -= _lowest(mask)


def _candidates(inputs: Sequence[Input], trees: Sequence[IntegerTree]) -> list[list[int]]:
    """Per input, in rising order: missing, then each category or both sides of each threshold."""
    places = [set(range(input.span + 2)) if input.categories else {0, input.span} for input in inputs]
    for tree in trees:
        for split in tree.splits:
            if split.threshold is not None:
                sides = max(split.threshold, 0), min(split.threshold + 1, inputs[split.input].span)
                places[split.input].update(sides)
    return [[NO_POSITION, *sorted(each)] for each in places]


def _sides(split: IntegerSplit, candidates: list[int]) -> tuple[int, int]:
    """The masks of the positions that go left, and of those that go right."""
    if split.threshold is None:
        left = sum(1 << (category + 1) for category in set(split.categories or ()))
    else:
        left = (1 << bisect_right(candidates, split.threshold)) - 1 - _MISSING
    if split.missing_left:
        left |= _MISSING
    return left, (1 << len(candidates)) - 1 - left


class _Search:
    """The witnesses of one tree. A node is the index of a split, or ~index of a leaf."""

    def __init__(self, tree: IntegerTree, candidates: list[list[int]]) -> None:
        self._tree, self._children = tree, tree.children()
        self._leaves = tree.table.tolist()
        self._sides = [_sides(split, candidates[split.input]) for split in tree.splits]

    def boxes(self) -> Iterator[Box]:
        """The witnesses of each split, and a box for each leaf that its split's witnesses do not reach."""
        pending: list[tuple[int, Box]] = [(0, {})]
        while pending:
            node, box = pending.pop()
            input, witnesses = self._tree.splits[node].input, list(self._witnesses(node, box))
            yield from witnesses
            for child, part in self._branches(node, box):
                if child >= 0:
                    pending.append((child, part))
                elif not any(witness[input] & part[input] for witness in witnesses):
                    yield part

    def _branches(self, node: int, box: Box) -> Iterator[tuple[int, Box]]:
        input = self._tree.splits[node].input
        for child, side in zip(self._children[node], self._sides[node], strict=True):
            if allowed := box.get(input, _ANY) & side:
                yield child, box | {input: allowed}

    def _witnesses(self, node: int, box: Box) -> Iterator[Box]:
        split = self._tree.splits[node]
        left, right = (side & box.get(split.input, _ANY) for side in self._sides[node])
        if split.threshold is None:
            found = [self._decisive(node, box, bit) for bit in _bits(left | right)]
        else:
            found = [
                self._nearest(node, box, left & ~_MISSING, below=True),
                self._nearest(node, box, right & ~_MISSING, below=False),
                self._decisive(node, box, (left | right) & _MISSING),
            ]
        return filter(None, found)

    def _nearest(self, node: int, box: Box, allowed: int, below: bool) -> Box | None:
        """Of the witnesses on one side of a threshold, the one closest to it."""
        input, best = self._tree.splits[node].input, None
        while witness := self._decisive(node, box, allowed):
            bit = _highest(witness[input]) if below else _lowest(witness[input])
            best = witness | {input: bit}
            allowed &= ~(2 * bit - 1) if below else bit - 1  # only closer positions are left
        return best

    def _decisive(self, node: int, box: Box, allowed: int) -> Box | None:
        """A part of `box`, with the split's input in `allowed`, where its two subtrees give different values."""
        if not allowed:
            return None
        left, right = self._children[node]
        pending = [(left, right, box | {self._tree.splits[node].input: allowed})]
        while pending:
            left, right, box = pending.pop()
            if left >= 0:
                pending += [(child, right, part) for child, part in self._branches(left, box)]
            elif right >= 0:
                pending += [(left, child, part) for child, part in self._branches(right, box)]
            elif self._leaves[~left] != self._leaves[~right]:
                return box
        return None


def _merge(box: Box, merged: list[Box]) -> None:
    """Narrow the first box that overlaps this one, so that one record serves both."""
    for other in merged:
        if all(other.get(input, _ANY) & mask for input, mask in box.items()):
            other |= {input: other.get(input, _ANY) & mask for input, mask in box.items()}
            return
    merged.append(dict(box))


class Witnesses:
    """Positions, a row per record, that between them show any wrong split or leaf that can change a score."""

    def __init__(self, inputs: Sequence[Input], trees: Sequence[IntegerTree]) -> None:
        self._trees, self._candidates = trees, _candidates(inputs, trees)

    def each(self) -> Ints:
        """A record per witness."""
        return self._positions(list(self._boxes()))

    def merged(self, limit: int) -> Ints:
        """Fewer records, each a witness in several trees. The search ends as soon as there are over `limit`."""
        merged: list[Box] = []
        for box in self._boxes():
            _merge(box, merged)
            if len(merged) > limit:
                break
        return self._positions(merged)

    def _boxes(self) -> Iterator[Box]:
        for tree in self._trees:
            yield from _Search(tree, self._candidates).boxes()

    def _positions(self, boxes: list[Box]) -> Ints:
        """A record of each box. It has the box's highest position, so an input is missing only if it must be."""
        random = np.random.default_rng(0)
        positions = np.array([random.choice(places[1:], len(boxes)) for places in self._candidates]).T
        for record, box in zip(positions, boxes, strict=True):
            for input, mask in box.items():
                record[input] = self._candidates[input][mask.bit_length() - 1]
        return positions
