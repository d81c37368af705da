"""Trees over transformed features, as a sum of trees over raw inputs."""

from collections import defaultdict

import numpy as np

from ..errors import InputError
from ..scorers import SumOfTrees
from ..scorers.trees.tree import FloatSplit, FloatTree
from ..support.arrays import Floats, Ints
from .ensembles import Nodes, as_compared, read_trees
from .probing import Prober, source_score
from .steps import Lineage

MAX_SPLITS = 200_000
_DOUBLE_BITS = 64  # halvings that bring any two doubles next to each other


def _features(prober: Prober, values: dict[int, Floats]) -> Floats:
    return as_compared(prober.source.classifier, prober.source.transform(prober.rows(values)))


def _ordinal(values: Floats) -> Ints:
    """Doubles as integers in the same order, so that halving ends at two neighbours."""
    bits = np.abs(values).view(np.int64)
    return np.where(values < 0, -bits, bits)


def _double(ordinals: Ints) -> Floats:
    return np.copysign(np.abs(ordinals).view(np.float64), ordinals)


def _raw_thresholds(
    prober: Prober, lineage: list[Lineage], trees: list[Nodes]
) -> dict[tuple[int, float], float]:
    """Per feature and threshold: the largest raw value that goes left, found by running the real steps.

    That is exact whatever the steps round, since each of them keeps the order of its values.
    """
    tests: dict[int, set[tuple[int, float]]] = defaultdict(set)
    for nodes in trees:
        for node in np.flatnonzero(nodes.left >= 0):
            feature = int(nodes.feature[node])
            if not prober.columns[lineage[feature].source].input.categories:
                tests[lineage[feature].source].add((feature, float(nodes.threshold[node])))
    if not tests:
        return {}
    # All raw columns are searched at once, each repeating its tests to fill the rows.
    rows = max(map(len, tests.values()))
    grid = np.array([np.resize(sorted(own), (rows, 2)) for own in tests.values()])
    features, thresholds = grid[..., 0].astype(np.int64), grid[..., 1]
    bounds = np.array([prober.columns[index].input.bounds for index in tests])
    ends = bounds + np.ptp(bounds, axis=1, keepdims=True) * [-1, 1]
    left, right = (np.repeat(_ordinal(ends[:, [side]]), rows, axis=1) for side in (0, 1))
    for _ in range(_DOUBLE_BITS):
        middle = (left >> 1) + (right >> 1) + (left & right & 1)  # their sum could overflow
        seen = _features(prober, dict(zip(tests, _double(middle), strict=True)))[np.arange(rows), features]
        goes_left = seen <= thresholds
        left, right = np.where(goes_left, middle, left), np.where(goes_left, right, middle)
    keys = zip(features.ravel().tolist(), thresholds.ravel().tolist(), strict=True)
    return dict(zip(keys, _double(left).ravel().tolist(), strict=True))


def forest_scorer(prober: Prober, lineage: list[Lineage]) -> tuple[list[int], SumOfTrees | None]:
    """The raw columns that some split tests, and the trees."""
    trees = [nodes for nodes in read_trees(prober.source.classifier) if nodes.left[0] >= 0]
    if (splits := sum(int((nodes.left >= 0).sum()) for nodes in trees)) > MAX_SPLITS:
        raise InputError(
            f"The model has {splits:,} splits, and the limit is {MAX_SPLITS:,}. Fit fewer or smaller trees."
        )
    used = sorted({lineage[feature].source for nodes in trees for feature in nodes.feature[nodes.left >= 0]})
    if not used:
        return [], None
    thresholds = _raw_thresholds(prober, lineage, trees)
    # Row 0 has the gap, and the next rows each category and the unknown one.
    places = {}
    for index in used:
        input = prober.columns[index].input
        places[index] = _features(
            prober, {index: np.array([np.nan, *range(input.span + 2 if input.categories else 0)])}
        )

    def convert(nodes: Nodes) -> FloatTree:
        order, pending = [], [0]
        while pending:
            order.append(node := pending.pop())
            if nodes.left[node] >= 0:
                pending += [int(nodes.right[node]), int(nodes.left[node])]
        place = {node: index for index, node in enumerate(order)}
        splits = []
        for node in (node for node in order if nodes.left[node] >= 0):
            feature = int(nodes.feature[node])
            index = lineage[feature].source
            left = nodes.goes_left(node, places[index][:, feature])
            splits.append(
                FloatSplit(
                    input=used.index(index),
                    threshold=thresholds.get((feature, float(nodes.threshold[node]))),
                    categories=np.flatnonzero(left[1:]).tolist() if len(left) > 1 else None,
                    missing_left=bool(left[0]),
                    left=(place[nodes.right[node]] - place[node] - 1) // 2,
                )
            )
        return FloatTree(splits=splits, leaves=[nodes.value[node] for node in order if nodes.left[node] < 0])

    # The bias is whatever the source adds to its trees, as seen on one typical row.
    unbiased = SumOfTrees(bias=0, trees=tuple(map(convert, trees)))
    typical = {index: np.array([prober.columns[index].typical]) for index in used}
    bias = source_score(prober.source, prober.rows(typical)) - unbiased.score(list(typical.values()))
    return used, unbiased.model_copy(update={"bias": round(float(bias[0]), 10)})
