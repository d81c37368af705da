"""Making a `Model` out of a `FloatModel`: choosing its inputs' grids and its integer form."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from pydantic import ValidationError

from ..errors import InputError
from ..inputs.input import Input
from ..inputs.resolution import coarsen
from ..inputs.screening import screen_all
from ..scorers import IntegerScorer
from ..support.arrays import Floats, Values
from ..support.frozen import first_problem
from .agreement import check_agreement
from .drift import flag_warnings, quantiles_of
from .float_model import FloatModel, in_points
from .model import MAX_INPUTS, IntegerModel, Model
from .origin import Origin

TOLERANCE = 0.001  # E, as a share of the interquartile range of the training scores
_USUAL_APPROXIMATION = 0.05  # likewise
_HELD_BACK = 0.1  # of that, since the range of a sample is not quite that of all rows
_ROWS = 20_000  # training rows on which grids and scales are tried
_ROWS_PER_TURNED_LABEL = (
    5_000  # stricter than `check_agreement`, as the grids and the scale each have so many
)
_WORTH_A_LARGER_E = 4  # times `most_error`: an error on the rows for which a later form is tried
_NEARLY_ALL = 0.999  # of the scores, since one may lie at a jump


def quantise(
    fitted: FloatModel, values: Values, *, name: str, columns: Sequence[str], origin: Origin
) -> Model:
    """Given the training `values` of the model's inputs, and the names of all the table's `columns`."""
    if len(fitted.inputs) > MAX_INPUTS:
        raise InputError(f"The model has {len(fitted.inputs):,} inputs, and the limit is {MAX_INPUTS:,}.")
    rows = np.sort(np.random.default_rng(0).permutation(len(values[0]))[:_ROWS])
    sample = [column[rows] for column in values]
    scores = fitted.score(sample)
    iqr = _interquartile_range(scores)
    tolerance = min((1 - _HELD_BACK) * TOLERANCE * spread_of(scores), fitted.most_error)
    inputs = _choose_grids(fitted, sample, scores, tolerance)
    try:
        integer = _cheapest_integer_form(fitted, inputs, sample, tolerance)
        warnings = [*origin.warnings, *flag_warnings(inputs, sample)]
        warnings += _loose_bound(fitted, inputs, integer.scorer, iqr) or _loose_approximation(fitted, iqr)
        learnt = {
            "rows": len(values[0]),
            "score_iqr": iqr,
            "quantiles": quantiles_of(inputs, sample),
            "warnings": tuple(warnings),
        }
        model = Model(
            name=name,
            inputs=inputs,
            source_columns=columns,
            origin=origin.model_copy(update=learnt),
            front_end=fitted.front_end,
            scorer=fitted.scorer,
            head=fitted.head,
            approximation=fitted.approximation,
            integer=integer,
        )
    except ValueError as problem:
        reason = first_problem(problem) if isinstance(problem, ValidationError) else problem
        raise InputError(f"This model cannot be certified for 32-bit integers: {reason}.") from problem
    check_agreement(model, values, fitted.fixed_grids)
    return model


def spread_of(scores: Floats) -> float:
    """What an error is measured against. It is never 0."""
    return _interquartile_range(scores) or float(np.ptp(scores)) or 1


def _interquartile_range(scores: Floats) -> float:
    """Of several scores, only the differences count, so each is taken from its record's mean."""
    if scores.ndim > 1:
        scores = scores - scores.mean(axis=1, keepdims=True)
    return float(np.subtract(*np.percentile(scores, [75, 25])))


def _choose_grids(fitted: FloatModel, values: Values, scores: Floats, tolerance: float) -> list[Input]:
    """Coarsen each input that needs 32 bits, as far as the model loses nothing by it."""
    scorer, inputs = fitted.scorer, list(fitted.inputs)
    usable, statuses = screen_all(inputs, values)
    wanted = fitted.head.label(scores)

    def harmless(index: int, coarser: Input) -> bool:
        if 10 * coarser.span > scorer.most_steps:
            return True  # the finer grid could not be certified
        if scorer.harm_of_step(index, coarser, seen=0) > tolerance:
            return False  # whatever the rows would show, and a forest takes long to score them
        position, status = coarser.place(values[index])
        after = scorer.rescore(scores, usable, index, coarser.decode(position))
        turned = int(np.count_nonzero(fitted.head.label(after) != wanted))
        moved = scorer.harm_of_step(index, coarser, float(np.abs(after - scores).max()))
        same_flags = np.array_equal(status, statuses[index])
        return same_flags and moved <= tolerance and turned <= len(scores) // _ROWS_PER_TURNED_LABEL

    for index, input in enumerate(inputs):
        if input.type == "int32" and input.name not in fitted.fixed_grids:
            inputs[index] = chosen = coarsen(input, partial(harmless, index))
            rounded = chosen.decode(chosen.place(values[index])[0])
            if not np.array_equal(rounded, usable[index], equal_nan=True):
                scores = scorer.rescore(scores, usable, index, rounded)
            usable[index] = rounded
    return inputs


def _cheapest_integer_form(
    fitted: FloatModel, inputs: Sequence[Input], values: Values, tolerance: float
) -> IntegerModel:
    """The first that labels the training rows alike and scores them closely, or else the one that comes closest."""
    positions = [input.place(column)[0] for input, column in zip(inputs, values, strict=True)]
    on_grid = [input.decode(position) for input, position in zip(inputs, positions, strict=True)]
    floats = fitted.scorer.score(on_grid)
    wanted = fitted.head.label(floats)
    few_turned, small_error = len(wanted) // _ROWS_PER_TURNED_LABEL, _WORTH_A_LARGER_E * fitted.most_error
    best, least = None, (math.inf, math.inf)
    exact, allowed = in_points(fitted.scorer, fitted.head), tolerance * fitted.head.points_per_unit
    for scorer in exact.quantise(inputs, allowed, fitted.score_bits):
        if not fitted.head.takes(scorer.bits):
            continue
        head = fitted.head.quantise(scorer.bits, scorer.peak(inputs))
        scores = scorer.score(positions)
        turned = int(np.count_nonzero(head.label(scores) != wanted))
        errors = np.abs(np.ldexp(scores, -scorer.bits) / fitted.head.points_per_unit - floats)
        # Fewer turned labels come first. Below what is good enough, all forms are alike.
        faults = max(turned, few_turned), max(float(np.quantile(errors, _NEARLY_ALL)), small_error)
        if faults < least:
            best, least = IntegerModel(scorer=scorer, head=head), faults
        if faults == (few_turned, small_error):
            break
    if best is None:
        raise ValueError("its scores are too large, or too small, for the steps of its result")
    return best


def _loose_bound(
    fitted: FloatModel, inputs: Sequence[Input], integer: IntegerScorer, iqr: float
) -> list[str]:
    if not iqr:
        return []
    points = math.ldexp(in_points(fitted.scorer, fitted.head).error(inputs, integer), -integer.bits)
    share = points / fitted.head.points_per_unit / iqr
    if share <= fitted.scorer.usual_error:
        return []
    advice = fitted.scorer.loose_bound_advice
    if fitted.score_bits is not None:
        advice += " So may training without --like."
    usual = f"{fitted.scorer.usual_error:.1%}"
    return [f"E is {share:.2%} of the scores' interquartile range, above the usual {usual}. {advice}"]


def _loose_approximation(fitted: FloatModel, iqr: float) -> list[str]:
    if not iqr or fitted.approximation <= _USUAL_APPROXIMATION * iqr:
        return []
    return [
        f"E is {fitted.approximation / iqr:.0%} of the scores' interquartile range, since at some valid inputs the "
        "straight lines that stand for the source's curves may be that far off. Narrower valid ranges may lower it."
    ]
