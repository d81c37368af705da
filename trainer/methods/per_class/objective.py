"""The penalised softmax loss of some features' curves, and a guess at the inverse of its Hessian.

A point has a row per class. Its columns are the bias, then the features in the design matrix, and last those
with many levels. The whole Hessian would grow with the square of the classes, so only each class's own block is
formed, and of the levels only the diagonal.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from ...support.arrays import Bools, Floats, Ints
from ...tasks.loss import Loss
from ..bases import Basis
from ..design import Design

_HESSIAN_ROWS = 600  # about so many records stand for all in a class's block
_BLOCK_CELLS = 2**14  # scores at a time, so that temporaries stay in the CPU's cache
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # the fractions of its multiples spread evenly between 0 and 1


def weighted_by(curvatures: Floats, matrix: Floats) -> Floats:
    """A matrix whose product with its transpose is about one class's block of the Hessian.

    Records are drawn in proportion to their curvature, since most are nowhere near this class's borders.
    """
    if len(curvatures) <= _HESSIAN_ROWS:
        return matrix * np.sqrt(curvatures)
    certain = curvatures.sum() / _HESSIAN_ROWS
    multiples = np.arange(len(curvatures)) * _GOLDEN_RATIO
    drawn = np.flatnonzero(curvatures > certain * (multiples - np.floor(multiples)))
    weighted: Floats = matrix.take(drawn, axis=1)
    weighted *= np.sqrt(np.maximum(curvatures[drawn], certain))
    return weighted


def _indicators(basis: Basis) -> csr_array:
    """The rows that a feature with many levels would have in the design. An unknown category has none."""
    levels = basis.feature.values.astype(np.int64)
    known = np.flatnonzero(levels < basis.width)
    return csr_array((np.ones(len(known)), (levels[known], known)), shape=(basis.width, len(levels)))


class Objective:
    def __init__(self, design: Design, has_curve: Bools, loss: Loss, truth: Ints) -> None:
        """`has_curve` is by class and feature."""
        self._loss, self._truth = loss, truth
        chosen = np.flatnonzero(has_curve.any(axis=0)).tolist()
        inside, rows, self._penalty = design.layout(chosen)
        beside = [index for index in design.beside if index in chosen]
        self._matrix = design.matrix[rows]
        self._indicators = vstack([_indicators(design.bases[index]) for index in beside]) if beside else None
        self._level_penalty = np.concatenate([[], *(np.diag(design.penalties[index]) for index in beside)])
        self._inside, self._beside = slice(len(rows)), slice(len(rows), None)

        self.features = inside + beside
        widths = [design.bases[index].width for index in self.features]
        self._firsts = np.cumsum([1, *widths[:-1]])
        has_bias = np.ones(len(has_curve), dtype=bool)
        self._is_free = np.column_stack([has_bias, np.repeat(has_curve[:, self.features], widths, axis=1)])
        self._in_every_class = self._is_free.all(axis=0)

    def split(self, point: Floats) -> tuple[Floats, Sequence[Floats]]:
        """The biases, and the coefficients of each of the `features`."""
        return point[:, 0], np.split(point, self._firsts, axis=1)[1:]

    def scores(self, point: Floats) -> Floats:
        """With a row per class."""
        scores = point[:, self._inside] @ self._matrix
        if self._indicators is not None:
            scores += point[:, self._beside] @ self._indicators
        return scores

    def _shrinkage(self, point: Floats) -> Floats:
        """The gradient of the penalty."""
        parts = point[:, self._inside] @ self._penalty, point[:, self._beside] * self._level_penalty
        return np.concatenate(parts, axis=1)

    def at(self, point: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        gradient = self._shrinkage(point)
        total = float(np.vdot(point, gradient)) / 2
        pulls = scores = self.scores(point)  # the pulls take the place of the scores, block by block
        records = _BLOCK_CELLS // len(point)
        for first in range(0, len(self._truth), records):
            block = slice(first, first + records)
            own, own_pulls, _ = self._loss.at(scores[:, block].T, self._truth[block])
            pulls[:, block] = own_pulls.T
            total += own
        gradient[:, self._inside] -= pulls @ self._matrix.T
        if self._indicators is not None:
            gradient[:, self._beside] -= (self._indicators @ pulls.T).T
        return total, gradient

    def invert_hessian(self, point: Floats) -> None:
        """Prepare `guess` and `evidence`, which hold near this point."""
        _, _, curvatures = self._loss.at(self.scores(point).T, self._truth)
        self._inverses = np.zeros((len(point), *self._penalty.shape))
        for place, is_free in enumerate(self._is_free[:, self._inside]):
            weighted = weighted_by(curvatures[:, place], self._matrix)
            hessian = weighted @ weighted.T + self._penalty
            if is_free.all():
                self._inverses[place] = np.linalg.inv(hessian)
            else:
                free = np.ix_(is_free, is_free)
                self._inverses[place][free] = np.linalg.inv(hessian[free])
        diagonal = self._level_penalty
        if self._indicators is not None:
            diagonal = diagonal + (self._indicators @ curvatures).T
        self._level_inverses = self._is_free[:, self._beside] / diagonal

    def guess(self, gradient: Floats) -> Floats:
        """Roughly the inverse Hessian times `gradient`, without the part that moves all classes alike."""
        inside = (self._inverses @ gradient[:, self._inside, np.newaxis])[..., 0]
        move = np.concatenate([inside, gradient[:, self._beside] * self._level_inverses], axis=1)
        move -= move.mean(axis=0) * self._in_every_class
        return move

    def evidence(self, point: Floats) -> tuple[Floats, Floats]:
        """Per feature: its coefficients' squares in units of their prior, and how many the records determine."""
        left_to_prior = (
            (self._inverses * self._penalty).sum(axis=2),
            self._level_inverses * self._level_penalty,
        )
        determined = (self._is_free - np.concatenate(left_to_prior, axis=1)).sum(axis=0)
        determined[self._in_every_class] *= 1 - 1 / len(point)  # only the differences between classes are
        squares = (point * self._shrinkage(point)).sum(axis=0)
        return np.add.reduceat(squares, self._firsts), np.add.reduceat(determined, self._firsts)
