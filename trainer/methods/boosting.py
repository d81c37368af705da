"""Gradient boosting by Newton steps. scikit-learn grows each tree, whose leaves then get a value for every output."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Sample
from ..scorers.trees.tree import FloatTree
from ..support.arrays import Bools, Floats, Ints
from ..support.privacy import FEWEST_ROWS
from .bins import bins_of

_MOST_ROWS = 100_000  # more would add nothing to trees this small
# A tree's splits are sought among this many cells times the root of the rows. Its leaves are fitted to all rows.
_CELLS = 330
_ROWS_PER_LEAF = 25  # however wide the table is
_SMALL_TABLE_SHARE = 8  # a leaf of a tiny table needs only one row in so many, but never fewer than two
_PENALTY = 3.0  # added to a leaf's curvature, which shrinks a leaf of few rows
_LEAST_CURVATURE = 1e-6
_LARGEST_NEWTON_STEP = 4.0
# Leaves are whole steps, so that they fit a byte on the device. Later trees make up for the rounding.
_STEP, _STEP_OF_CLASSES = 0.01, 0.03
_MOST_STEPS_OF_CLASSES = 63  # less the first class's, and from a tree's lowest leaf, that is at most 252
# Trees learn a rare class's few rows by heart, however much they weigh. So while it is fitted, such a class starts
# behind by this share of the logarithm of its rarity, and has to win by that margin.
_HANDICAP = 0.35
_NO_CHILD = -1  # scikit-learn's mark of a leaf


@dataclass(frozen=True)
class Grown:
    """One round's tree. Its splits name columns of the sample."""

    splits: list[dict[str, Any]]
    leaves: Floats  # a row per leaf, and a column per output
    gains: Floats  # by column of the sample, how much of the loss its splits took away

    def tree(self, columns: Sequence[int]) -> FloatTree:
        """For a scorer that takes these columns. Only differences between classes count, so the first gets nothing."""
        place = {column: index for index, column in enumerate(columns)}
        splits = [split | {"input": place[split["input"]]} for split in self.splits]
        outputs = self.leaves.shape[1]
        if outputs == 1:
            return FloatTree(splits=splits, leaves=self.leaves.ravel().tolist())
        leads = self.leaves[:, 1:] - self.leaves[:, :1]
        return FloatTree(splits=splits, leaves=leads.ravel().tolist(), outputs=tuple(range(1, outputs)))


class Booster:
    """What all the ensembles of one sample share."""

    def __init__(self, sample: Sample) -> None:
        if len(sample.truth) > _MOST_ROWS:
            sample = sample.take(_spread_rows(sample))
        self.sample, self.loss = sample, sample.task.loss(sample.truth)
        self.start = self.loss.start(sample.truth)
        self.step = _STEP if self.loss.outputs == 1 else _STEP_OF_CLASSES
        self._bins = [bins_of(feature) for feature in sample.features]

    def rounds(self, columns: Sequence[int], leaves: int, rate: float, first_rate: float) -> Iterator[Grown]:
        """Tree after tree, until nothing is left to split or to add."""
        random = np.random.RandomState(np.random.MT19937(self.sample.seed))
        matrix = np.array([self._bins[column].of_rows for column in columns]).T
        scores = self._first_scores()
        wanted_rows = max(int(_CELLS * math.sqrt(len(scores)) / len(columns)), _ROWS_PER_LEAF * leaves)
        shrinkage = first_rate
        while True:
            pulls, curvatures = self._slopes(scores)
            weights = curvatures.sum(axis=1) + _LEAST_CURVATURE
            ranks = self._rank_categories(matrix, columns, pulls, weights)
            rows, shares = _telling_rows(pulls, weights, wanted_rows, random)
            nodes = _grow(matrix[rows], pulls[rows], weights[rows], shares, leaves, random)
            reached = nodes.apply(matrix)
            values = self._leaf_values(reached, nodes.node_count, pulls, curvatures, shrinkage)
            if nodes.node_count == 1 or not values.any():
                return
            scores += values.take(reached, axis=0)
            yield self._read(nodes, values, columns, ranks)
            shrinkage = rate

    def _first_scores(self) -> Floats:
        truth, outputs = self.sample.truth, self.loss.outputs
        scores = np.full((len(truth), outputs), self.start)
        if outputs > 1:
            scores += _HANDICAP * np.log(np.bincount(truth, minlength=outputs).clip(min=1))
        return scores

    def _slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        """The loss's pulls and curvatures, with a column per output even if there is only one."""
        _, pulls, curvatures = self.loss.at(
            scores if self.loss.outputs > 1 else scores[:, 0], self.sample.truth
        )
        return pulls.reshape(scores.shape), curvatures.reshape(scores.shape)

    def _rank_categories(
        self, matrix: NDArray[np.float32], columns: Sequence[int], pulls: Floats, weights: Floats
    ) -> dict[int, Ints]:
        """Renumber categories in `matrix` by their pull, so that a threshold finds the best set. Returns the ranks."""
        ranks = {}
        for place, column in enumerate(columns):
            if categories := self.sample.features[column].categories:
                ranks[column] = np.arange(categories + 1)
            if categories > 2:
                codes = self._bins[column].of_rows.astype(np.int64)
                curvature = np.bincount(codes, weights, categories + 1)[:, np.newaxis]
                steps = _totals(codes, categories + 1, pulls) / (curvature + _PENALTY)
                most_moved = (curvature * steps**2).sum(axis=0).argmax()
                ranks[column] = steps[:, most_moved].argsort(kind="stable").argsort()
                matrix[:, place] = ranks[column][codes]
        return ranks

    def _leaf_values(
        self, reached: Ints, nodes: int, pulls: Floats, curvatures: Floats, rate: float
    ) -> Floats:
        newton = _totals(reached, nodes, pulls) / (_totals(reached, nodes, curvatures) + _PENALTY)
        steps = np.rint(newton.clip(-_LARGEST_NEWTON_STEP, _LARGEST_NEWTON_STEP) * rate / self.step)
        if self.loss.outputs > 1:
            steps = steps.clip(-_MOST_STEPS_OF_CLASSES, _MOST_STEPS_OF_CLASSES)
        values: Floats = steps * self.step
        return values

    def _read(self, nodes: Any, values: Floats, columns: Sequence[int], ranks: dict[int, Ints]) -> Grown:
        lefts, rights = nodes.children_left.tolist(), nodes.children_right.tolist()
        order, pending = [], [0]
        while pending:
            order.append(node := pending.pop())
            if lefts[node] != _NO_CHILD:
                pending += [rights[node], lefts[node]]
        place = {node: index for index, node in enumerate(order)}
        tested, last_bins = nodes.feature.tolist(), nodes.threshold.astype(np.int64).tolist()
        losses = (nodes.impurity * nodes.weighted_n_node_samples).tolist()
        splits, gains = [], np.zeros(len(self._bins))
        for node in order:
            if lefts[node] != _NO_CHILD:
                column = columns[tested[node]]
                test = self._test(column, last_bins[node], ranks)
                left_nodes = place[rights[node]] - place[node] - 1
                splits.append({"input": column, "left": left_nodes // 2, **test})
                gains[column] += losses[node] - losses[lefts[node]] - losses[rights[node]]
        return Grown(splits, values[[node for node in order if lefts[node] == _NO_CHILD]], gains)

    def _test(self, column: int, last_bin: int, ranks: dict[int, Ints]) -> dict[str, Any]:
        """What sends the bins up to `last_bin` left. A gap follows the fill, and so does an unseen category."""
        feature = self.sample.features[column]
        if not feature.categories:
            threshold = float(self._bins[column].thresholds[last_bin])
            return {"threshold": threshold, "missing_left": bool(feature.fill <= threshold)}
        left: Bools = ranks[column] <= last_bin
        if not self._bins[column].has_unknown:
            left[feature.categories] = left[int(feature.fill)]
        return {"categories": np.flatnonzero(left).tolist(), "missing_left": bool(left[int(feature.fill)])}


def _spread_rows(sample: Sample) -> Ints:
    """Rows at random, and the first few of each stratum, so that no rare class is lost."""
    strata = sample.task.strata(sample.truth)
    chosen = np.random.default_rng(sample.seed).random(len(strata)) < _MOST_ROWS / len(strata)
    for stratum in np.flatnonzero(np.bincount(strata[chosen], minlength=strata.max() + 1) < FEWEST_ROWS):
        chosen[np.flatnonzero(strata == stratum)[:FEWEST_ROWS]] = True
    return np.flatnonzero(chosen)


def _totals(groups: Ints, count: int, parts: Floats) -> Floats:
    """A row per group, with the sum of each column of `parts`."""
    return np.array([np.bincount(groups, column, count) for column in parts.T], dtype=np.float64).T


def _telling_rows(
    pulls: Floats, weights: Floats, wanted: int, random: np.random.RandomState
) -> tuple[Ints, Floats]:
    """Rows drawn by how much they can change a tree, and for how many rows each stands (priority sampling)."""
    if wanted >= len(weights):
        return np.arange(len(weights)), np.ones(len(weights))
    squares = np.einsum("ij,ij->i", pulls, pulls)
    typical_step = squares.sum() / (weights @ weights)
    importance = np.sqrt(squares + weights**2 * typical_step / 2) + _LEAST_CURVATURE
    priority = importance / (1 - random.random_sample(len(weights)))
    order = np.argpartition(-priority, wanted)
    rows = np.sort(order[:wanted])
    return rows, np.maximum(1, priority[order[wanted]] / importance[rows])


def _grow(
    matrix: NDArray[np.float32],
    pulls: Floats,
    weights: Floats,
    shares: Floats,
    leaves: int,
    random: np.random.RandomState,
) -> Any:
    """scikit-learn's nodes of a tree that follows the Newton steps. No leaf holds a lone row."""
    # These imports wait, so that the commands that fit nothing start quickly.
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    fewest = min(FEWEST_ROWS, max(2, len(weights) // _SMALL_TABLE_SHARE))
    tree = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=fewest, random_state=random)
    with config_context(skip_parameter_validation=True, assume_finite=True):
        tree.fit(
            np.asfortranarray(matrix), pulls / weights[:, np.newaxis], weights * shares, check_input=False
        )
    return tree.tree_
