"""The last check of a new model: that the device would answer the training rows as the float form does."""

from collections.abc import Collection

import numpy as np

from ..errors import InputError
from ..inputs.input import Input
from ..support.arrays import Floats, Values
from .model import Model

_ROWS_PER_DISAGREEMENT = 1_000
_MOST_TRIED = 1_000  # rows on which the input at fault is sought


def check_agreement(model: Model, values: Values, fixed_grids: Collection[str]) -> None:
    """Results agree on 99.9% of the rows, or else differ only as far as the bound allows.

    The bound is E, and what rounding can add where the user chose an input's step and that is proven small.
    """
    wanted, given = model.results_of(values), model.results_of(values, integer=True)
    differing = np.flatnonzero(model.head.differ(wanted, given, model.origin.score_iqr or 0))
    if len(differing) <= len(wanted.label) // _ROWS_PER_DISAGREEMENT:
        return
    bound = model.certificate.error + model.scorer.rounding_of(model.inputs, fixed_grids)
    if (model.head.least_move(wanted, given)[differing] <= bound).all():
        return
    input = _most_harmed(model, [column[differing[:_MOST_TRIED]] for column in values])
    if input.name in fixed_grids:
        remedy = "Give it a finer resolution in the schema."
    else:
        remedy = (
            "Its values are too large, or too far apart, for finer ones. Correct any impossible value, "
            "or subtract a large offset."
        )
    raise InputError(
        f"The device would answer {len(differing):,} of the {len(wanted.label):,} rows differently, because "
        f'"{input.name}" is rounded to steps of {input.spell(1)}. {remedy}'
    )


def _most_harmed(model: Model, values: Values) -> Input:
    """The input whose rounding moves these rows' scores most."""
    exact, rounded = list(model.screen(values)[0]), model.decode(model.encode(values))
    scores = model.scorer.score(exact)

    def harm(index: int, column: Floats) -> float:
        return float(np.abs(model.scorer.rescore(scores, exact, index, column) - scores).sum())

    return model.inputs[int(np.argmax([harm(index, column) for index, column in enumerate(rounded)]))]
