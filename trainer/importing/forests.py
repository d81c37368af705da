"""Trees over a member's features, as a sum of trees over raw inputs."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..scorers import SumOfTrees
from ..scorers.trees.tree import FloatSplit, FloatTree
from .probing import Prober
from .reading import Reading
from .sides import CategorySides, NumberSides, Sides, sides_of
from .structures import Nodes, Trees

MAX_SPLITS = 200_000
_BIAS_DECIMALS = 10  # unless the leaves stay below 1. Beyond them lies the rounding of the source's sum.


@dataclass(frozen=True)
class _ValueReach:
    """The values of a number that come to a node: those above `low` and up to `high`, and perhaps a gap."""

    low: float = -math.inf
    high: float = math.inf
    has_gap: bool = True


@dataclass(frozen=True)
class _Branch:
    node: int
    reaches: dict[int, _ValueReach]  # by raw column


@dataclass
class _Fork:
    """A split on a raw column, and what follows on either side of it."""

    column: int
    test: dict[str, Any]  # a FloatSplit's threshold or categories, and its missing_left
    left: _Branch
    right: _Branch


def read_trees(prober: Prober, structure: Trees, outputs: int) -> Reading | None:
    if prober.found.mixed:
        raise InputError(
            f'The step "{prober.found.mixer}" mixes columns, and the device\'s trees test one input at a time. '
            "Leave it out, or follow it with a linear model or a network."
        )
    _check_size(sum(len(nodes.splits) for nodes in structure.trees))
    walked, count = [], 0
    for nodes, sides in zip(structure.trees, sides_of(prober, structure), strict=True):
        splits, leaves = _walk(nodes, sides, count)
        count += len(splits)
        if splits:
            walked.append((nodes, splits, leaves))
    used = sorted({split["input"] for _, splits, _ in walked for split in splits})
    if not used:
        return None
    place = {column: index for index, column in enumerate(used)}
    trees = [
        FloatTree(
            splits=[FloatSplit(**split | {"input": place[split["input"]]}) for split in splits],
            leaves=nodes.value[leaves].ravel().tolist(),
            outputs=range(nodes.output, nodes.output + nodes.value[0].size),
        )
        for nodes, splits, leaves in walked
    ]
    unbiased = SumOfTrees(bias=0 if outputs == 1 else [0] * outputs, trees=trees)
    return Reading(used, unbiased.model_copy(update={"bias": _bias(prober, used, unbiased)}))


def _check_size(splits: int) -> None:
    if splits > MAX_SPLITS:
        raise InputError(
            f"The model has {splits:,} splits or more, and the limit is {MAX_SPLITS:,}. Fit fewer or smaller trees."
        )


def _bias(prober: Prober, used: list[int], unbiased: SumOfTrees) -> float | tuple[float, ...]:
    """Whatever the source adds to its trees, as seen on one typical row."""
    typical = [np.array([prober.columns[index].typical]) for index in used]
    (bias,) = prober.source.scores(prober.typical_row) - unbiased.score(typical)
    largest = max(max(map(abs, tree.leaves)) for tree in unbiased.trees) or 1
    rounded = bias.round(_BIAS_DECIMALS + max(0, -math.ceil(math.log10(largest))))
    return float(rounded) if unbiased.outputs == 1 else tuple(rounded.tolist())


def _walk(
    nodes: Nodes, sides: dict[int, Sides], splits_before: int
) -> tuple[list[dict[str, Any]], list[int]]:
    """The fields of its splits in pre-order, on raw columns, and its leaves from left to right."""
    splits: list[dict[str, Any]] = []
    leaves = []
    # Each with the split whose right subtree it begins, if any.
    pending: list[tuple[_Branch, int | None]] = [(_Branch(0, {}), None)]
    while pending:
        branch, parent = pending.pop()
        if parent is not None:
            splits[parent]["left"] = len(splits) - parent - 1
        if nodes.left[branch.node] < 0:
            leaves.append(branch.node)
            continue
        children = {True: int(nodes.left[branch.node]), False: int(nodes.right[branch.node])}
        own = sides[branch.node]
        if isinstance(own, CategorySides):
            after: _Fork | _Branch = _fork_on_categories(own, branch, children)
        else:
            after = _fork_on_number(own, branch, children)
        if isinstance(after, _Branch):
            pending.append((after, None))
        else:
            pending += [(after.right, len(splits)), (after.left, None)]
            splits.append({"input": after.column, **after.test})
            _check_size(splits_before + len(splits))
    return splits, leaves


def _fork_on_categories(sides: CategorySides, branch: _Branch, children: dict[bool, int]) -> _Fork:
    test = {"categories": sides.left, "missing_left": sides.gap_is_left}
    left, right = _Branch(children[True], branch.reaches), _Branch(children[False], branch.reaches)
    return _Fork(sides.column, test, left, right)


def _fork_on_number(sides: NumberSides, branch: _Branch, children: dict[bool, int]) -> _Fork | _Branch:
    """A split at the lowest edge that values come to, after which the node is asked again for any others.

    If all values go the same way, there is no split, and the result is that branch.
    """
    reach = branch.reaches.get(sides.column, _ValueReach())
    if reach.low >= reach.high:
        return _Branch(children[sides.gap_is_left], branch.reaches)
    passed = bisect_right(sides.edges, reach.low)
    is_left = sides.starts_left != (passed % 2 == 1)
    gap_joins = is_left == sides.gap_is_left
    if passed < bisect_left(sides.edges, reach.high):
        edge = threshold = sides.edges[passed]
    elif reach.has_gap and not gap_joins:
        edge, threshold = reach.high, sides.highest
    else:
        return _Branch(children[is_left], branch.reaches)
    below = _ValueReach(reach.low, edge, reach.has_gap and gap_joins)
    above = _ValueReach(edge, reach.high, reach.has_gap and not gap_joins)
    return _Fork(
        sides.column,
        {"threshold": threshold, "missing_left": gap_joins},
        _Branch(children[is_left], branch.reaches | {sides.column: below}),
        _Branch(branch.node, branch.reaches | {sides.column: above}),
    )
