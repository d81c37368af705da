"""The design matrix of a fit of curves, and what each feature that is not yet in the fit would gain."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import solve_triangular

from ..support.arrays import Floats, Ints
from .bases import Basis
from .levels import has_many_levels

_BIAS_PENALTY = 1e-6  # only keeps the Hessian invertible


class Design:
    """Row 0 is for the bias, and then come each basis's rows. Features with many levels stand beside it."""

    def __init__(self, bases: Sequence[Basis], records: int) -> None:
        self.bases = bases
        self.beside = [index for index, basis in enumerate(bases) if has_many_levels(basis)]
        inside = {index: basis for index, basis in enumerate(bases) if index not in self.beside}
        self.matrix = np.concatenate(
            [np.ones((1, records)), *(basis.design(basis.feature.values) for basis in inside.values())]
        )
        ends = np.cumsum([1, *(basis.width for basis in inside.values())])
        self.rows = {index: np.arange(*span) for index, span in zip(inside, pairwise(ends), strict=True)}
        # By feature. A fit that learns how strong each effect is replaces them.
        self.penalties = [basis.penalty for basis in bases]

    def layout(self, chosen: Sequence[int]) -> tuple[list[int], Ints, Floats]:
        """The chosen features with the signed ones last, their rows of the matrix, and their penalty."""
        inside = [index for index in chosen if index in self.rows]
        order = sorted(inside, key=lambda index: self.bases[index].signs is not None)
        rows = np.concatenate([[0], *(self.rows[index] for index in order)]).astype(np.int64)
        penalty, first = np.diag(np.full(len(rows), _BIAS_PENALTY)), 1
        for index in order:
            end = first + self.bases[index].width
            penalty[first:end, first:end], first = self.penalties[index], end
        return order, rows, penalty

    def gains(self, chosen: Sequence[int], gradient: Floats, weighted: Floats) -> Floats:
        """Per feature, twice the fall in penalised loss that one Newton step would give if it were added.

        `weighted` is the matrix times the root of each record's curvature. Features that are chosen, or that
        stand beside the matrix, get minus infinity.
        """
        _, rows, penalty = self.layout(chosen)
        cross = weighted[rows] @ weighted.T
        explained = solve_triangular(
            np.linalg.cholesky(cross[:, rows] + penalty), cross, lower=True, check_finite=False
        )
        gains = np.full(len(self.bases), -np.inf)
        others = [index for index in self.rows if index not in chosen]
        for width in {self.bases[index].width for index in others}:
            group = [index for index in others if self.bases[index].width == width]
            own = np.array([self.rows[index] for index in group]).reshape(len(group), width)
            design, known = weighted[own], explained.T[own]
            hessian = design @ design.mT - known @ known.mT + [self.penalties[index] for index in group]
            pull = gradient[own]
            signed = [self.bases[index].signs is not None for index in group]
            pull[signed] = pull[signed].clip(min=0)
            gains[group] = (pull * np.linalg.solve(hessian, pull[..., np.newaxis])[..., 0]).sum(axis=1)
        return gains
