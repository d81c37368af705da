"""Forward selection of features for a sum of curves."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import solve_triangular

from ..data.dataset import Sample
from ..data.features import Feature
from ..data.folds import limit_rows
from ..scorers import SumOfCurves
from ..scorers.curves.term import Curve
from ..scorers.lookup import Lookup
from ..support.arrays import Floats, Ints
from ..tasks.newton import Block, newton
from ..tasks.protocol import Truth
from .bases import Basis
from .levels import Levels, has_many_levels
from .method import Fit

_BLOCK = 8192  # rows of a large table's design matrix that exist at a time
_ONE_BY_ONE = 8  # beyond this many features, all those of the next size are added at once
_MOST_SWEEPS = 50
_CHOOSING_ROWS = 20_000
_BIAS_PENALTY = 1e-6  # only keeps the Hessian invertible
_TOLERANCE = 0.05  # of the loss, on the choosing rows
_TOLERANCE_PER_ROW = 0.005  # the same, when refining on all rows


class _Problem:
    """The design matrix: row 0 for the bias, then each basis's rows. Features with many levels stand beside it."""

    def __init__(self, bases: list[Basis], sample: Sample) -> None:
        self.bases, self.sample, self.loss = bases, sample, sample.task.loss(sample.truth)
        self.levels = {index: Levels(basis) for index, basis in enumerate(bases) if has_many_levels(basis)}
        inside = {index: basis for index, basis in enumerate(bases) if index not in self.levels}
        self.design = np.concatenate(
            [
                np.ones((1, len(sample.truth))),
                *(basis.design(basis.feature.values) for basis in inside.values()),
            ]
        )
        self.means = self.design.mean(axis=1)
        ends = np.cumsum([1, *(basis.width for basis in inside.values())])
        self.rows = {index: np.arange(*span) for index, span in zip(inside, pairwise(ends), strict=True)}
        self.coefficients = np.zeros(len(self.design))
        self.coefficients[0] = self.loss.start(sample.truth)

    def layout(self, chosen: list[int]) -> tuple[list[int], Ints, Floats]:
        """The chosen features with the signed ones last, their rows of the design, and their penalty."""
        inside = [index for index in chosen if index in self.rows]
        order = sorted(inside, key=lambda index: self.bases[index].signs is not None)
        rows = np.concatenate([[0], *(self.rows[index] for index in order)]).astype(np.int64)
        penalty, first = np.diag(np.full(len(rows), _BIAS_PENALTY)), 1
        for index in order:
            end = first + self.bases[index].width
            penalty[first:end, first:end], first = self.bases[index].penalty, end
        return order, rows, penalty

    def offsets(self, chosen: list[int], sample: Sample) -> Floats:
        """What the chosen features beside the design add to each row's score."""
        offsets = np.zeros(len(sample.truth))
        for index in sorted(self.levels.keys() & chosen):
            offsets += self.levels[index].scores(sample.features[index].values)
        return offsets

    def fit(self, chosen: list[int], sample: Sample) -> None:
        """Fit the chosen features on the problem's own sample, or on all rows of a larger one."""
        order, rows, penalty = self.layout(chosen)
        is_own = sample is self.sample
        own_design, offsets = self.design[rows], self.offsets(chosen, sample)

        def blocks() -> Iterator[Block]:
            if is_own:
                yield own_design, offsets, sample.truth
                return
            for first in range(0, len(offsets), _BLOCK):
                part = slice(first, first + _BLOCK)
                columns = [self.bases[index].design(sample.features[index].values[part]) for index in order]
                design = np.concatenate([np.ones((1, len(offsets[part]))), *columns])
                yield design, offsets[part], sample.truth[part]

        signed = sum(self.bases[index].width for index in order if self.bases[index].signs is not None)
        tolerance = _TOLERANCE if is_own else _TOLERANCE_PER_ROW * len(offsets)
        beside = [index for index in chosen if index in self.levels]
        for _ in range(_MOST_SWEEPS):
            self.coefficients[rows] = newton(
                self.loss, blocks, penalty, self.coefficients[rows], signed, tolerance
            )
            if not beside:
                return
            inside = np.concatenate([self.coefficients[rows] @ design for design, _, _ in blocks()])
            promised = 0.0
            for index in beside:
                _, pulls, curvatures = self.loss.at(inside + offsets, sample.truth)
                promised += self.levels[index].step(sample.features[index].values, pulls, curvatures)
                offsets = self.offsets(chosen, sample)
            if promised < tolerance:
                return

    def gains(self, chosen: list[int]) -> Floats:
        """Per feature, the fall in penalised loss that one Newton step would give if it were added."""
        _, rows, penalty = self.layout(chosen)
        scores = self.coefficients[rows] @ self.design[rows] + self.offsets(chosen, self.sample)
        _, pulls, curvatures = self.loss.at(scores, self.sample.truth)
        weighted = self.design * np.sqrt(curvatures)
        gradient, cross = self.design @ pulls, weighted[rows] @ weighted.T
        explained = solve_triangular(
            np.linalg.cholesky(cross[:, rows] + penalty), cross, lower=True, check_finite=False
        )
        gains = np.full(len(self.bases), -np.inf)
        for index in self.levels.keys() - chosen:
            gains[index] = self.levels[index].gain(self.bases[index].feature.values, pulls, curvatures)
        others = [index for index in self.rows if index not in chosen]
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

    def term(self, index: int) -> tuple[Curve | Lookup, float]:
        if levels := self.levels.get(index):
            return self.bases[index].term(levels.coefficients, levels.shares)
        return self.bases[index].term(self.coefficients[self.rows[index]], self.means[self.rows[index]])

    def scorer(self, chosen: list[int]) -> SumOfCurves:
        parts = [self.term(index) for index in chosen]
        return SumOfCurves(
            bias=self.coefficients[0] + sum(level for _, level in parts), terms=[t for t, _ in parts]
        )


def stepwise(sample: Sample, sizes: Sequence[int], basis: Callable[[Feature, Truth], Basis]) -> Iterator[Fit]:
    """Of a large table, a sample places the knots and picks the features. All rows fit the coefficients."""
    rows = limit_rows(sample.task.strata(sample.truth), seed=0, rows=_CHOOSING_ROWS)
    part = sample if len(rows) == len(sample.truth) else sample.take(rows)
    problem = _Problem([basis(feature, part.truth) for feature in part.features], part)
    chosen = list(range(len(part.features))) if min(sizes) == len(part.features) else []
    for size in sizes:
        while len(chosen) < size:
            count = 1 if len(chosen) < _ONE_BY_ONE else min(size - len(chosen), len(chosen) // 3)
            chosen += np.argsort(-problem.gains(chosen), kind="stable")[:count].tolist()
            if len(chosen) < size:
                problem.fit(chosen, part)
        problem.fit(chosen, part)
        if part is not sample:
            problem.fit(chosen, sample)
        yield Fit(list(chosen), problem.scorer(chosen))
