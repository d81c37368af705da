"""Forward selection of features for a logistic sum of curves."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import expit

from ..dataset import Sample
from ..folds import limit_rows
from ..frozen import Bools, Floats, Ints
from ..ranges import Feature
from ..scorers import SumOfCurves
from .bases import Basis
from .logistic import newton
from .method import Fit

_BLOCK = 8192  # rows of a large table's design matrix that exist at a time
_ONE_BY_ONE = 8  # beyond this many features, all those of the next size are added at once


class _Problem:
    """The design matrix of all features: row 0 for the bias, then each basis's rows."""

    def __init__(self, bases: list[Basis], positive: Bools) -> None:
        self.bases, self.positive = bases, positive
        self.design = np.concatenate(
            [np.ones((1, len(positive))), *(b.design(b.feature.values) for b in bases)]
        )
        self.means = self.design.mean(axis=1)
        ends = np.cumsum([1, *(basis.width for basis in bases)])
        self.rows = [np.arange(first, end) for first, end in pairwise(ends)]
        self.coefficients = np.zeros(len(self.design))
        self.coefficients[0] = np.log(positive.sum() / (~positive).sum())

    def layout(self, chosen: list[int]) -> tuple[list[int], Ints, Floats]:
        """The chosen features with the signed ones last, their rows of the design, and their penalty."""
        order = sorted(chosen, key=lambda index: self.bases[index].signs is not None)
        rows = np.concatenate([[0], *(self.rows[index] for index in order)]).astype(np.int64)
        penalty, first = np.diag(np.full(len(rows), 1e-6)), 1
        for index in order:
            end = first + self.bases[index].width
            penalty[first:end, first:end], first = self.bases[index].penalty, end
        return order, rows, penalty

    def fit(self, chosen: list[int], whole: Sample | None = None) -> None:
        """Fit the chosen features on the problem's own rows, or on all of a larger sample's."""
        order, rows, penalty = self.layout(chosen)
        design = self.design[rows]

        def blocks() -> Iterator[tuple[Floats, Bools]]:
            if whole is None:
                yield design, self.positive
                return
            for first in range(0, len(whole.positive), _BLOCK):
                part = slice(first, first + _BLOCK)
                columns = [self.bases[index].design(whole.features[index].values[part]) for index in order]
                yield (
                    np.concatenate([np.ones((1, len(whole.positive[part]))), *columns]),
                    whole.positive[part],
                )

        signed = sum(self.bases[index].width for index in order if self.bases[index].signs is not None)
        tolerance = 0.05 if whole is None else 0.005 * len(whole.positive)
        self.coefficients[rows] = newton(blocks, penalty, self.coefficients[rows], signed, tolerance)

    def gains(self, chosen: list[int]) -> Floats:
        """Per feature, the fall in penalised loss that one Newton step would give if it were added."""
        _, rows, penalty = self.layout(chosen)
        chance = expit(self.coefficients[rows] @ self.design[rows])
        weighted = self.design * np.sqrt(chance * (1 - chance))
        gradient, cross = self.design @ (self.positive - chance), weighted[rows] @ weighted.T
        explained = solve_triangular(
            np.linalg.cholesky(cross[:, rows] + penalty), cross, lower=True, check_finite=False
        )
        gains = np.full(len(self.bases), -np.inf)
        others = [index for index in range(len(self.bases)) if index not in chosen]
        for width in {self.bases[index].width for index in others}:
            group = [index for index in others if self.bases[index].width == width]
            own = np.array([self.rows[index] for index in group]).reshape(len(group), width)
            design, known = weighted[own], explained.T[own]
            hessian = design @ design.mT - known @ known.mT + [self.bases[i].penalty for i in group]
            pull = gradient[own]
            signed = [self.bases[index].signs is not None for index in group]
            pull[signed] = pull[signed].clip(min=0)
            gains[group] = (pull * np.linalg.solve(hessian, pull[..., np.newaxis])[..., 0]).sum(axis=1)
        return gains

    def scorer(self, chosen: list[int]) -> SumOfCurves:
        parts = [
            self.bases[i].term(self.coefficients[self.rows[i]], self.means[self.rows[i]]) for i in chosen
        ]
        return SumOfCurves(
            bias=self.coefficients[0] + sum(level for _, level in parts), terms=[t for t, _ in parts]
        )


def stepwise(sample: Sample, sizes: Sequence[int], basis: Callable[[Feature, Bools], Basis]) -> Iterator[Fit]:
    """Of a large table, a sample places the knots and picks the features. All rows fit the coefficients."""
    rows = limit_rows(sample.positive, seed=0, rows=20_000)
    part = sample if len(rows) == len(sample.positive) else sample.take(rows)
    problem = _Problem([basis(feature, part.positive) for feature in part.features], part.positive)
    chosen = list(range(len(part.features))) if min(sizes) == len(part.features) else []
    for size in sizes:
        while len(chosen) < size:
            count = 1 if len(chosen) < _ONE_BY_ONE else min(size - len(chosen), len(chosen) // 3)
            chosen += np.argsort(-problem.gains(chosen), kind="stable")[:count].tolist()
            if len(chosen) < size:
                problem.fit(chosen)
        problem.fit(chosen)
        if part is not sample:
            problem.fit(chosen, sample)
        yield Fit(list(chosen), problem.scorer(chosen))
