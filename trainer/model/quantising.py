"""Making a `Model` out of a float scorer: its inputs' grids and its integer parameters."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import ValidationError

from ..errors import InputError
from ..heads.calibration import Calibration
from ..heads.labels import Labels
from ..inputs.input import Input, screen_all
from ..inputs.resolution import coarsen
from ..scorers import IntegerScorer, Scorer
from ..support.frozen import Floats, Values, first_problem
from .agreement import check_agreement
from .drift import flag_warnings, quantiles_of
from .model import MAX_INPUTS, IntegerModel, Model, Origin, integer_threshold

TOLERANCE = 0.001  # E, as a share of the interquartile range of the training scores
_ROWS = 20_000  # training rows on which grids and scales are tried
_ROWS_PER_DISAGREEMENT = 5_000


@dataclass(frozen=True)
class FloatModel:
    """What a method or an import delivers. Inputs named in `fixed_grids` keep their resolution."""

    inputs: Sequence[Input]
    scorer: Scorer
    threshold: float
    calibration: Calibration | None
    fixed_grids: Collection[str] = ()
    score_bits: int | None = None  # an earlier model's scale, which the integer score keeps

    def score(self, values: Values) -> Floats:
        return self.scorer.score(screen_all(self.inputs, values)[0])


def assemble(
    fitted: FloatModel, values: Values, *, name: str, labels: Labels, columns: Sequence[str], origin: Origin
) -> Model:
    """Quantise once, given the training `values` of the model's inputs and the names of all `columns`."""
    if len(fitted.inputs) > MAX_INPUTS:
        raise InputError(f"The model has {len(fitted.inputs):,} inputs, and the limit is {MAX_INPUTS:,}.")
    rows = len(values[0])
    sample = np.sort(np.random.default_rng(0).permutation(rows)[:_ROWS])
    every_row, values = values, [column[sample] for column in values]
    scores = fitted.score(values)
    iqr = float(np.subtract(*np.percentile(scores, [75, 25])))
    # A tenth is held back, since the range of a sample is not quite that of all rows.
    tolerance = 0.9 * TOLERANCE * (iqr or float(np.ptp(scores)) or 1)
    inputs = _choose_grids(fitted, values, scores, tolerance)
    try:
        scorer = _quantise(fitted, inputs, values, tolerance)
        warnings = [*origin.warnings, *flag_warnings(inputs, values)]
        is_tuned = iqr and fitted.scorer.can_meet_any_tolerance
        if (
            is_tuned
            and (error := math.ldexp(fitted.scorer.error(inputs, scorer), -scorer.bits)) > TOLERANCE * iqr
        ):
            warnings.append(
                f"E is {error / iqr:.2%} of the scores' interquartile range, above the usual "
                f"{TOLERANCE:.1%}. Narrower valid ranges would lower it."
            )
        learnt = {
            "rows": rows,
            "score_iqr": iqr,
            "quantiles": quantiles_of(inputs, values),
            "warnings": tuple(warnings),
        }
        calibration = fitted.calibration
        model = Model(
            name=name,
            labels=labels,
            inputs=inputs,
            source_columns=columns,
            origin=origin.model_copy(update=learnt),
            scorer=fitted.scorer,
            threshold=fitted.threshold,
            calibration=calibration,
            integer=IntegerModel(
                scorer=scorer,
                threshold=integer_threshold(fitted.threshold, scorer.bits),
                calibration=calibration.quantise(scorer.bits, scorer.peak(inputs)) if calibration else None,
            ),
        )
    except ValueError as problem:
        reason = first_problem(problem) if isinstance(problem, ValidationError) else problem
        raise InputError(f"This model cannot be certified for 32-bit integers: {reason}.") from problem
    check_agreement(model, every_row, fitted.fixed_grids)
    return model


def _choose_grids(fitted: FloatModel, values: Values, scores: Floats, tolerance: float) -> list[Input]:
    scorer, inputs = fitted.scorer, list(fitted.inputs)
    usable, statuses = screen_all(inputs, values)
    wanted, current = scores > fitted.threshold, scores

    def harmless(index: int, coarser: Input) -> bool:
        if 10 * coarser.span > scorer.most_steps:
            return True  # the finer grid could not be certified
        position, status = coarser.locate(coarser.encode(values[index]))
        after = scorer.rescore(current, usable, index, coarser.decode(position))
        turned = int(np.count_nonzero((after > fitted.threshold) != wanted))
        moved = scorer.harm_of_step(index, coarser, float(np.abs(after - current).max()))
        same_flags = np.array_equal(status, statuses[index])
        return same_flags and moved <= tolerance and turned <= len(scores) // _ROWS_PER_DISAGREEMENT

    for index, input in enumerate(inputs):
        if input.type == "int32" and input.name not in fitted.fixed_grids:
            inputs[index] = coarsen(input, partial(harmless, index))
            rounded = inputs[index].decode(inputs[index].locate(inputs[index].encode(values[index]))[0])
            current, usable[index] = scorer.rescore(current, usable, index, rounded), rounded
    return inputs


def _quantise(fitted: FloatModel, inputs: Sequence[Input], values: Values, tolerance: float) -> IntegerScorer:
    """The cheapest integer form within the tolerance that also labels the training rows alike."""
    positions = [input.locate(input.encode(column))[0] for input, column in zip(inputs, values, strict=True)]
    on_grid = [input.decode(position) for input, position in zip(inputs, positions, strict=True)]
    wanted = fitted.scorer.score(on_grid) > fitted.threshold
    best: tuple[int, IntegerScorer] | None = None
    for scorer in fitted.scorer.quantise(inputs, tolerance, fitted.score_bits):
        given = scorer.score(positions) > integer_threshold(fitted.threshold, scorer.bits)
        turned = int(np.count_nonzero(given != wanted))
        if turned <= len(wanted) // _ROWS_PER_DISAGREEMENT:
            return scorer
        if best is None or turned < best[0]:
            best = turned, scorer
    assert best is not None
    return best[1]
