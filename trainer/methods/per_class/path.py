"""A sum of curves per class for each number of features."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...data.dataset import Sample
from ...data.features import Feature
from ...errors import InputError
from ...support.arrays import Ints
from ...tasks.protocol import Truth
from ..bases import Basis
from ..forward import CHOOSING_ROWS, forward
from ..method import Fit
from .problem import ClassProblem
from .pruning import prune

_MOST_CELLS = 2**24  # of the design matrix and the scores, in the last fit to a large table


def _some_of_each(truth: Ints, rows: int, seed: int) -> Ints:
    """At most `rows` rows. Classes weigh the same, so it is the common ones that give up theirs."""
    if len(truth) <= rows:
        return np.arange(len(truth))
    shuffled = np.random.default_rng(seed).permutation(len(truth))
    by_class = shuffled[np.argsort(truth[shuffled], kind="stable")]
    turns = np.concatenate([np.arange(count) for count in np.bincount(truth)])
    return np.sort(by_class[np.argsort(turns, kind="stable")[:rows]])


def _refined(problem: ClassProblem, chosen: list[int], sample: Sample, curves: int | None) -> ClassProblem:
    """The chosen features alone, pruned to so many `curves` each, and on more of a large table's rows."""
    sample = replace(sample, features=[sample.features[index] for index in chosen])
    cells_per_row = problem.classes + sum(problem.bases[index].width for index in chosen)
    rows = _some_of_each(sample.truth, max(CHOOSING_ROWS, _MOST_CELLS // cells_per_row), sample.seed)
    refined = problem.narrowed(chosen, sample.take(rows))
    if curves is None:
        refined.refit()
    else:
        prune(refined, curves * len(chosen))
    return refined


def per_class(
    sample: Sample, sizes: Sequence[int], basis: Callable[[Feature, Truth], Basis], curves: int | None
) -> Iterator[Fit]:
    """With `curves`, only so many classes have a curve of each feature, on average."""
    if directed := next((feature.input.name for feature in sample.features if feature.sign), None):
        raise InputError(
            f'Column "{directed}" has a direction, which has no meaning with more than two classes. '
            "Remove it from the schema."
        )
    is_large = len(sample.truth) > CHOOSING_ROWS
    part = sample.take(_some_of_each(sample.truth, CHOOSING_ROWS, sample.seed)) if is_large else sample
    problem = ClassProblem([basis(feature, part.truth) for feature in part.features], part)
    for chosen in forward(problem, sizes, len(part.features)):
        if is_large or curves is not None:
            yield Fit(chosen, _refined(problem, chosen, sample, curves).scorer(range(len(chosen))))
        else:
            yield Fit(chosen, problem.scorer(chosen))
