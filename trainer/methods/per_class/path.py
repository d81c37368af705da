"""A sum of curves per class for each number of features."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...data.dataset import Sample
from ...data.features import Feature
from ...data.folds import some_of_each
from ...errors import InputError
from ...tasks.protocol import Truth
from ..bases import Basis
from ..forward import CHOOSING_ROWS, forward
from ..method import Fit
from .problem import ClassProblem
from .pruning import prune

_MOST_CELLS = 2**24  # of the design matrix and the scores, in the last fit to a large table


def _refined(problem: ClassProblem, chosen: list[int], sample: Sample, curves: int | None) -> ClassProblem:
    """The chosen features alone, pruned to so many `curves` each, and on more of a large table's rows."""
    sample = replace(sample, features=[sample.features[index] for index in chosen])
    cells_per_row = problem.classes + sum(problem.bases[index].width for index in chosen)
    rows = some_of_each(sample.truth, max(CHOOSING_ROWS, _MOST_CELLS // cells_per_row), sample.seed)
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
    part = sample.take(some_of_each(sample.truth, CHOOSING_ROWS, sample.seed)) if is_large else sample
    problem = ClassProblem([basis(feature, part.truth) for feature in part.features], part)
    for chosen in forward(problem, sizes, len(part.features)):
        if is_large or curves is not None:
            yield Fit(chosen, _refined(problem, chosen, sample, curves).scorer(range(len(chosen))))
        else:
            yield Fit(chosen, problem.scorer(chosen))
