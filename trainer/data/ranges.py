"""An input's valid range, and the value that fills its gaps, learnt from training rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..errors import InputError
from ..inputs.input import TYPES, Input, narrowest_type, to_steps
from ..inputs.resolution import coarsest_needed
from ..support.arrays import Floats, Values
from .columns import Column
from .plausibility import Limits, plausible_limits, quantile

Fill = Literal["median", "mode"]
_LOWEST_CODE = -100_000  # a lower one stays out of range, rather than widen the field
_ROWS = 30_000  # percentiles of a larger column come from a seeded sample of this size


@dataclass(frozen=True)
class Feature:
    """A column of training rows, ready to fit: no gaps, impossible values or spikes."""

    column: Column
    input: Input
    values: Floats
    fill: float
    impossible: int = 0  # rows whose value was not fitted, though it is no gap
    inferred_codes: tuple[float, ...] = ()  # values that were taken for "not measured"

    @property
    def sign(self) -> int:
        """+1 if its curve may only rise, -1 if it may only fall, and 0 if it is free."""
        return {"rising": 1, "falling": -1, None: 0}[self.input.direction]

    @property
    def categories(self) -> int:
        return len(self.input.codes)


def learn_feature(column: Column, values: Floats, fill: Fill = "median") -> Feature:
    """Nothing here sees the label, so a filled value cannot give it away."""
    if column.categories is not None:
        return _learn_categories(column, values)
    ordered = _sorted_sample(values, column.rules.range[0] if column.rules.range else 0.0)
    limits = Limits(*column.rules.range) if column.rules.range else plausible_limits(ordered)
    least, most = float(values.min()), float(values.max())
    is_clean = limits.low <= least and most <= limits.high and math.isfinite(most - least)
    if not is_clean:
        possible = np.isfinite(values) & (values >= limits.low) & (values <= limits.high)
        kept = values[possible] if possible.any() else ordered.clip(limits.low, limits.high)
        least, most = float(kept.min()), float(kept.max())
        ordered = _sorted_sample(kept, least)
    filler = _mode(ordered) if fill == "mode" else quantile(ordered, 0.5)
    input = _number_input(column, least, most, limits)
    if is_clean:
        has_spikes = least < limits.spikes[0] or most > limits.spikes[1]
        return Feature(column, input, values.clip(*limits.spikes) if has_spikes else values, filler)
    cleaned = np.where(possible, values, filler).clip(*limits.spikes)
    if limits.has_long_tail:
        cleaned[values > limits.high] = limits.spikes[1]
    codes = tuple(code for code in limits.codes if to_steps(code, input.exponent) in input.missing_codes)
    impossible = np.count_nonzero(~possible & ~np.isnan(values) & ~np.isin(values, codes))
    return Feature(column, input, cleaned, filler, int(impossible), codes)


def _learn_categories(column: Column, values: Floats) -> Feature:
    gaps = np.isnan(values)
    counts = np.bincount(values[~gaps].astype(np.int64), minlength=1)
    commonest = float(counts[: len(column.categories or ())].argmax())
    filled = np.where(gaps, commonest, values) if gaps.any() else values
    return Feature(column, column.like or _category_input(column), filled, commonest)


def _sorted_sample(values: Floats, otherwise: float) -> Floats:
    """Of the finite values. If there is none, it holds `otherwise`."""
    finite = values if np.isfinite(values).all() else values[np.isfinite(values)]
    if len(finite) > _ROWS:
        finite = np.random.default_rng(0).choice(finite, _ROWS)
    return np.sort(finite) if len(finite) else np.array([otherwise])


def _mode(ordered: Floats) -> float:
    distinct, counts = np.unique(ordered, return_counts=True)
    return float(distinct[counts.argmax()])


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
        return _category_input(column)
    ordered = _sorted_sample(values, 0.0)
    finite = np.append(values[np.isfinite(values)], ordered[0])
    least, most = float(finite.min()), float(finite.max())
    limits = plausible_limits(ordered)
    input = _number_input(column, least, most, Limits(min(limits.low, least), max(limits.high, most)))
    return input.model_copy(update={"direction": None})  # that is a demand on fitting


def impossible_columns(inputs: Sequence[Input], values: Values) -> list[str]:
    """A warning for a model that was fitted elsewhere, whose ranges have to cover such values."""
    names = []
    for input, column in zip(inputs, values, strict=True):
        if not (input.categories or input.declared_range):
            limits = plausible_limits(_sorted_sample(column, 0.0))
            if (column < limits.low).any() or ((column > limits.high).any() and not limits.has_long_tail):
                names.append(f'"{input.name}"')
    if not names:
        return []
    return [
        f"Some values look impossible, and the device will not flag their like, in {', '.join(names)}. "
        "Make them gaps, and fit again."
    ]


def _category_input(column: Column) -> Input:
    codes = list((column.categories or {}).values())
    return _input(column, codes[0], codes[-1])


def _inferred_range(column: Column, least: float, most: float, limits: Limits) -> tuple[float, float]:
    """That of the data plus its own width on either side, as far as that is plausible, rounded outward.

    The sickest patient was not in the training set, and a round end is no patient's value.
    """
    width = most - least or abs(most) or 1.0
    if not 1e-200 < width < 1e200:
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


def _number_input(column: Column, least: float, most: float, limits: Limits) -> Input:
    low, high = column.rules.range or _inferred_range(column, least, most, limits)
    exponent = column.like.exponent if column.like else column.rules.exponent
    if exponent is None:
        exponent = max(
            column.exponent, coarsest_needed(max(map(abs, (low, high, *column.rules.missing_numbers))))
        )
    first, last = math.floor(round(to_steps(low, exponent), 4)), math.ceil(round(to_steps(high, exponent), 4))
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
    _, lowest, highest = TYPES[input.type]
    lowest, highest = max(lowest + 1, -(10**9)), min(highest - 1, 10**9)
    return input.model_copy(
        update={"low": min(input.low, max(low, lowest)), "high": max(input.high, min(high, highest))}
    )
