"""A column's field on the device: its valid range, its step and its type."""

import math
from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..inputs.input import TYPES, FieldType, Input, narrowest_type, to_steps
from ..inputs.plausibility import Limits, plausible_limits, sorted_sample
from ..inputs.resolution import coarsest_needed
from ..support.arrays import Floats, Values
from .columns import Column

_LOWEST_CODE = -100_000  # a lower one stays out of range, rather than widen the field
_NARROWEST, _WIDEST = 1e-200, 1e200  # ranges on which a double can still do arithmetic
MOST_STEPS = 10**9  # from zero: no field has more than nine digits, so any span fits 31 bits
_NOISE_DECIMALS = 4  # of a step: what lies beyond is a double's rounding, as in 0.07 * 100


def steps_around(low: float, high: float, exponent: int) -> tuple[int, int]:
    """A physical range in steps, rounded outward."""
    first, last = (round(to_steps(end, exponent), _NOISE_DECIMALS) for end in (low, high))
    return math.floor(first), math.ceil(last)


def widest_range(type: FieldType) -> tuple[int, int]:
    """In steps. The type's own ends stay outside, so that a sensor at full scale is flagged."""
    _, lowest, highest = TYPES[type]
    return max(lowest + 1, -MOST_STEPS), min(highest - 1, MOST_STEPS)


def _input(column: Column, low: int, high: int, exponent: int = 0, inferred: Sequence[float] = ()) -> Input:
    rules = column.rules
    steps = [to_steps(code, exponent) for code in rules.missing_numbers]
    declared = [round(step) for step in steps if math.isclose(step, round(step))]
    codes = (*declared, *(int(step) for code in inferred if (step := to_steps(code, exponent)).is_integer()))
    type = narrowest_type(low, high, codes)
    if type is None or len(declared) < len(steps):
        raise InputError(
            f'Column "{column.name}": its range and missing codes do not fit 32 bits at a resolution of '
            f"{10.0**exponent:g}. Change one of them in the schema."
        )
    return Input(
        name=column.name,
        type=type,
        low=low,
        high=high,
        exponent=exponent,
        unit=rules.unit,
        categories=column.categories,
        missing_codes=codes,
        missing_texts=rules.missing_texts,
        required=rules.required,
        out_of_range=rules.out_of_range,
        declared_range=rules.range is not None,
        direction=rules.direction,
    )


def covering_input(column: Column, values: Floats) -> Input:
    """For a model that was fitted elsewhere: its range covers every row given, impossible or not."""
    if column.categories:
        return category_input(column)
    ordered = sorted_sample(values)
    finite = np.append(values[np.isfinite(values)], ordered[0])
    least, most = float(finite.min()), float(finite.max())
    limits = plausible_limits(ordered)
    input = number_input(column, least, most, Limits(min(limits.low, least), max(limits.high, most)))
    return input.model_copy(update={"direction": None})  # that is a demand on fitting


def impossible_columns(inputs: Sequence[Input], values: Values) -> list[str]:
    """A warning for a model that was fitted elsewhere, whose ranges have to cover such values."""
    names = []
    for input, column in zip(inputs, values, strict=True):
        if not (input.categories or input.declared_range):
            limits = plausible_limits(sorted_sample(column))
            if (column < limits.low).any() or ((column > limits.high).any() and not limits.has_long_tail):
                names.append(f'"{input.name}"')
    if not names:
        return []
    return [
        f"Some values look impossible, and the device will not flag their like, in {', '.join(names)}. "
        "Make them gaps, and fit again."
    ]


def category_input(column: Column) -> Input:
    codes = list((column.categories or {}).values())
    return _input(column, codes[0], codes[-1])


def _inferred_range(column: Column, least: float, most: float, limits: Limits) -> tuple[float, float]:
    """That of the data plus its own width on either side, as far as that is plausible, rounded outward.

    The sickest patient was not in the training set, and a round end is no patient's value.
    """
    width = most - least or abs(most) or 1.0
    if not _NARROWEST < width < _WIDEST:
        raise InputError(f'Column "{column.name}": its values are too large or too small. Change its unit.')
    unit = _leading_unit(width)
    low = math.floor(max(least - width, limits.low) / unit) * unit
    high = math.ceil(min(most + width, limits.high) / unit) * unit
    if limits.low > 0:
        own_unit = _leading_unit(limits.low) / 2
        return max(low, math.floor(limits.low / own_unit) * own_unit), high
    return (max(low, 0) if least >= 0 else low), high


def _leading_unit(size: float) -> float:
    """100 for 345."""
    return 10.0 ** math.floor(math.log10(size))


def number_input(column: Column, least: float, most: float, limits: Limits) -> Input:
    low, high = column.rules.range or _inferred_range(column, least, most, limits)
    exponent = column.like.exponent if column.like else column.rules.exponent
    if exponent is None:
        largest = max(map(abs, (low, high, *column.rules.missing_numbers)))
        exponent = max(column.exponent, coarsest_needed(largest))
    first, last = steps_around(low, high, exponent)
    if first == 0 and not column.rules.range and to_steps(least, exponent) >= 0.5:
        first = 1  # zero from a dead sensor must not pass for a measurement
    last = max(last, first + 1)
    if column.like:
        return _widen(column.like, first, last)
    return _input(column, first, last, exponent, [code for code in limits.codes if code > _LOWEST_CODE])


def _widen(input: Input, low: int, high: int) -> Input:
    """An earlier model's input, with its inferred range grown as far as the field's type allows."""
    if input.declared_range:
        return input
    lowest, highest = widest_range(input.type)
    return input.model_copy(
        update={"low": min(input.low, max(low, lowest)), "high": max(input.high, min(high, highest))}
    )
