"""The linear model by which features are judged, for any task."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..methods.per_class.quasi_newton import quasi_newton
from ..support.arrays import Floats, Ints
from ..tasks.protocol import Task, Truth
from .agreement import Agreement, trust

# Of a squared weight. Windows are near copies, so more of them are little more evidence.
_PENALTY_PER_ROW = 4e-4
_BIAS_PENALTY = 1e-6  # only keeps the Hessian invertible
_TOLERANCE = 5e-4  # of the loss
_STEPS, _ROUNDS = 10, 4  # the Hessian is formed anew for each round
_HESSIAN_ROWS = 1_000  # about so many windows stand for all in it


@dataclass(frozen=True)
class Line:
    chosen: list[int]
    weights: Floats  # a row for the bias and for each chosen feature, and a column per score
    loss: float

    def in_order(self, chosen: list[int]) -> "Line":
        """The same line, with its features in another order."""
        rows = [0, *(1 + self.chosen.index(index) for index in chosen)]
        return Line(chosen, self.weights[rows], self.loss)


class Lines:
    """Over a table of candidates with a row per window."""

    def __init__(self, candidates: NDArray[np.int16], truth: Truth, units: Ints, task: Task) -> None:
        self._agreement = Agreement(units, task.strata(truth))
        self._truth = truth[self._agreement.order]
        self._loss, self._penalty = task.loss(self._truth), _PENALTY_PER_ROW * len(truth)
        self._standard = candidates[self._agreement.order].astype(np.float32)
        self._standard -= self._standard.mean(axis=0, dtype=np.float64).astype(np.float32)
        deviations = np.sqrt(np.einsum("ij,ij->j", self._standard, self._standard) / len(truth))
        self.varies = deviations > 0
        self._standard /= np.where(self.varies, deviations, 1)
        self._draws = np.random.default_rng(0).random(len(truth))
        self._known: dict[frozenset[int], Line] = {}  # revisions and budgets ask for the same features again

    def empty(self) -> Line:
        return self._fitted([], np.full((1, self._loss.outputs), self._loss.start(self._truth)))

    def with_feature(self, line: Line, index: int) -> Line:
        return self._fitted([*line.chosen, index], np.vstack([line.weights, np.zeros(self._loss.outputs)]))

    def keeping(self, chosen: Sequence[int]) -> Line:
        """Fitted afresh: weights that made up for features now gone would be a poor start."""
        return self._fitted(list(chosen), np.zeros((len(chosen) + 1, self._loss.outputs)))

    def gains(self, line: Line, among: Ints) -> Floats:
        """For each of these candidates, twice the fall in loss that a Newton step promises, score by score.

        It counts only as far as the units agree on it.
        """
        design = self._design(line.chosen)
        _, pulls, curvatures = self._slopes(design @ line.weights)
        rows, weights = self._standing_for_all(curvatures)
        gradients, deviations = self._agreement.gradients(pulls.astype(np.float32), self._standard)
        _, known_deviations = self._agreement.gradients(pulls, design)
        candidates, known = self._standard[rows][:, among], design[rows]
        own = weights.T.astype(np.float32) @ np.square(candidates)
        gains = np.zeros(len(among))
        for score, inverse in enumerate(self._inverse_hessians(known, weights)):
            shared = (known.T * weights[:, score]).astype(np.float32) @ candidates
            explained = inverse @ shared  # each candidate as a line in the chosen features
            left = own[score] - (shared * explained).sum(axis=0)
            gradient = gradients[score, among]
            trusted = trust(gradient, deviations[score][:, among] - known_deviations[score] @ explained)
            gains += trusted * gradient**2 / (left.clip(min=0) + self._penalty)
        return gains

    def _design(self, chosen: list[int]) -> Floats:
        return np.column_stack([np.ones(len(self._truth)), self._standard[:, chosen]])

    def _penalties(self, count: int) -> Floats:
        return np.append(_BIAS_PENALTY, np.full(count - 1, self._penalty))

    def _slopes(self, scores: Floats) -> tuple[float, Floats, Floats]:
        """As `Loss.at`, but with a column per score even if there is only one."""
        total, pulls, curvatures = self._loss.at(
            scores if self._loss.outputs > 1 else scores[:, 0], self._truth
        )
        return total, pulls.reshape(scores.shape), curvatures.reshape(scores.shape)

    def _standing_for_all(self, curvatures: Floats) -> tuple[Ints, Floats]:
        """Windows drawn in proportion to their curvature, since most are far from any border, and their weights."""
        totals = curvatures.sum(axis=1)
        chances = (totals * _HESSIAN_ROWS / (totals.sum() or 1)).clip(max=1)
        rows = np.flatnonzero(self._draws < chances)
        return rows, curvatures[rows] / chances[rows, np.newaxis]

    def _inverse_hessians(self, design: Floats, weights: Floats) -> Floats:
        """Of each score by itself."""
        hessians = (design.T * weights.T[:, np.newaxis]) @ design + np.diag(self._penalties(design.shape[1]))
        return np.asarray(np.linalg.inv(hessians), dtype=np.float64)

    def _fitted(self, chosen: list[int], start: Floats) -> Line:
        key = frozenset(chosen)
        if key not in self._known:
            self._known[key] = self._fitted_anew(chosen, start)
        return self._known[key].in_order(chosen)

    def _fitted_anew(self, chosen: list[int], weights: Floats) -> Line:
        design, penalties = self._design(chosen), self._penalties(len(weights))[:, np.newaxis]

        def objective(point: Floats) -> tuple[float, Floats]:
            total, pulls, _ = self._slopes(design @ point)
            shrinkage = penalties * point
            return total + float(np.vdot(point, shrinkage)) / 2, shrinkage - design.T @ pulls

        for _ in range(_ROUNDS):
            total, _, curvatures = self._slopes(design @ weights)
            rows, row_weights = self._standing_for_all(curvatures)
            guess = partial(_times, self._inverse_hessians(design[rows], row_weights))
            weights, has_settled = quasi_newton(objective, guess, weights, _TOLERANCE * total, _STEPS)
            if has_settled:
                break
        return Line(chosen, weights, objective(weights)[0])


def _times(inverses: Floats, gradient: Floats) -> Floats:
    """Each score's inverse Hessian times its column, less what would move several scores alike."""
    move: Floats = np.einsum("sij,js->is", inverses, gradient)
    return move - move.mean(axis=1, keepdims=True) if len(inverses) > 1 else move
