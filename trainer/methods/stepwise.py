"""Fitting a sum of curves with one output, for each number of features."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..data.dataset import Sample
from ..data.features import Feature
from ..data.folds import limit_rows
from ..scorers import Scorer, SumOfCurves
from ..scorers.curves.term import Curve
from ..scorers.lookup import Lookup
from ..support.arrays import Floats
from ..tasks.newton import Block, newton
from ..tasks.protocol import Truth
from .bases import Basis
from .design import Design
from .forward import CHOOSING_ROWS, forward
from .levels import Levels
from .method import Fit

_BLOCK = 8192  # rows of a large table's design matrix that exist at a time
_MOST_SWEEPS = 50
_MOST_NOISE_ROUNDS = 8
_SETTLED_NOISE = (
    0.7  # a fit is repeated while the noise that it leaves is below this share of what it assumed
)
_TOLERANCE = 0.05  # of the loss, on the choosing rows
_TOLERANCE_PER_ROW = 0.005  # the same, when refining on all rows


class _Problem:
    def __init__(self, bases: list[Basis], sample: Sample) -> None:
        self.bases, self.sample, self.loss = bases, sample, sample.task.loss(sample.truth)
        self.design = Design(bases, len(sample.truth))
        self.levels = {index: Levels(bases[index]) for index in self.design.beside}
        self.means = self.design.matrix.mean(axis=1)
        self.coefficients = np.zeros(len(self.means))
        self.coefficients[0] = self.loss.start(sample.truth)

    def offsets(self, chosen: list[int], sample: Sample) -> Floats:
        """What the chosen features beside the design add to each row's score."""
        offsets = np.zeros(len(sample.truth))
        for index in sorted(self.levels.keys() & chosen):
            offsets += self.levels[index].scores(sample.features[index].values)
        return offsets

    def scores(self, chosen: list[int]) -> Floats:
        """The coefficients of the other features are still zero."""
        return self.coefficients @ self.design.matrix + self.offsets(chosen, self.sample)

    def fit(self, chosen: list[int]) -> None:
        """The less noise a value has, the more the rows count against the prior. Only a fit can tell how much."""
        for _ in range(_MOST_NOISE_ROUNDS):
            self.fit_on(self.sample, chosen)
            if (assumed := self.loss.noise) is None:
                return
            coefficients = 1 + sum(self.bases[index].width for index in chosen)
            self.loss = self.loss.with_noise_of(self.scores(chosen), self.sample.truth, coefficients)
            if self.loss.noise is None or self.loss.noise > _SETTLED_NOISE * assumed:
                return

    def fit_on(self, sample: Sample, chosen: list[int]) -> None:
        """Fit the chosen features on the problem's own sample, or on all rows of a larger one."""
        order, rows, penalty = self.design.layout(chosen)
        is_own = sample is self.sample
        own_design, offsets = self.design.matrix[rows], self.offsets(chosen, sample)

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
        _, pulls, curvatures = self.loss.at(self.scores(chosen), self.sample.truth)
        matrix = self.design.matrix
        gains = self.design.gains(chosen, matrix @ pulls, matrix * np.sqrt(curvatures))
        for index in self.levels.keys() - chosen:
            gains[index] = self.levels[index].gain(self.bases[index].feature.values, pulls, curvatures)
        return gains

    def term(self, index: int) -> tuple[Curve | Lookup, float]:
        if levels := self.levels.get(index):
            return self.bases[index].term(levels.coefficients, levels.shares)
        rows = self.design.rows[index]
        return self.bases[index].term(self.coefficients[rows], self.means[rows])

    def scorer(self, chosen: list[int]) -> Scorer:
        parts = [self.term(index) for index in chosen]
        bias = self.coefficients[0] + sum(level for _, level in parts)
        return self.loss.finished(SumOfCurves(bias=bias, terms=[term for term, _ in parts]))


def stepwise(sample: Sample, sizes: Sequence[int], basis: Callable[[Feature, Truth], Basis]) -> Iterator[Fit]:
    """Of a large table, a sample places the knots and picks the features. All rows fit the coefficients."""
    rows = limit_rows(sample.task.strata(sample.truth), seed=0, rows=CHOOSING_ROWS)
    part = sample if len(rows) == len(sample.truth) else sample.take(rows)
    problem = _Problem([basis(feature, part.truth) for feature in part.features], part)
    for chosen in forward(problem, sizes, len(part.features)):
        if part is not sample:
            problem.fit_on(sample, chosen)
        yield Fit(chosen, problem.scorer(chosen))
