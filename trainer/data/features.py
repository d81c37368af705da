"""A column of training rows made ready to fit: its input, and its values without gaps or impossible ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..inputs.input import Input, to_steps
from ..inputs.plausibility import Limits, is_tight, plausible_limits, quantile, signed_limits, sorted_sample
from ..support.arrays import Bools, Floats
from .columns import Column
from .ranges import category_input, number_input

Fill = Literal["median", "mode"]
Telling = Callable[[Bools], bool]  # whether the targets of these rows differ from those of the rest


@dataclass(frozen=True)
class Feature:
    column: Column
    input: Input
    values: Floats
    fill: float
    impossible: int = 0  # rows whose value was not fitted, though it is no gap
    inferred_codes: tuple[float, ...] = ()  # values that were taken for "not measured"
    extreme: int = 0  # outliers that predict the target, and were fitted at the range's end

    @property
    def sign(self) -> int:
        """+1 if its curve may only rise, -1 if it may only fall, and 0 if it is free."""
        return {"rising": 1, "falling": -1, None: 0}[self.input.direction]

    @property
    def categories(self) -> int:
        return len(self.input.codes)


def learn_feature(
    column: Column, values: Floats, fill: Fill = "median", is_telling: Telling = lambda rows: False
) -> Feature:
    """A gap's filler never depends on the target, so it cannot give that away."""
    if column.categories is not None:
        return _learn_categories(column, values)
    ordered = sorted_sample(values)
    limits = Limits(*column.rules.range) if column.rules.range else plausible_limits(ordered)
    if limits.codes and _are_amounts(limits.codes, column, values, ordered, is_telling):
        limits = signed_limits(ordered)
    least, most = float(values.min()), float(values.max())
    if not (limits.low <= least and most <= limits.high and math.isfinite(most - least)):
        return _learn_with_repairs(column, values, fill, limits, is_telling)
    if least < limits.spikes[0] or most > limits.spikes[1]:
        values = values.clip(*limits.spikes)
    return Feature(column, number_input(column, least, most, limits), values, _filler(ordered, fill))


def _are_amounts(
    codes: tuple[float, ...], column: Column, values: Floats, ordered: Floats, is_telling: Telling
) -> bool:
    """Whether values that look like codes for "not measured" are real, as the zero of a dose is."""
    if column.like:
        low, high = column.like.bounds
        return all(low <= code <= high for code in codes)
    return codes == (0,) and not is_tight(ordered) and is_telling(values == 0)


def _learn_with_repairs(
    column: Column, values: Floats, fill: Fill, limits: Limits, is_telling: Telling
) -> Feature:
    """Gaps and impossible values take the filler.

    Errors fall on any patient, so outliers that predict the target may be the very sick. They are fitted as
    the device will take them, at the end of the range. The highest values of a long tail stay high too.
    """
    possible = np.isfinite(values) & (values >= limits.low) & (values <= limits.high)
    kept = values[possible] if possible.any() else np.clip([0.0], limits.low, limits.high)
    filler = _filler(sorted_sample(kept), fill)
    input = number_input(column, float(kept.min()), float(kept.max()), limits)
    cleaned = values.clip(*limits.spikes)
    cleaned[~possible] = np.clip(filler, *limits.spikes)
    if limits.has_long_tail:
        cleaned[values > limits.high] = limits.spikes[1]
    codes = tuple(code for code in limits.codes if to_steps(code, input.exponent) in input.missing_codes)
    outliers = ~possible & ~np.isnan(values) & ~np.isin(values, codes)
    extreme = np.zeros(len(values), dtype=bool)
    for side in outliers & (values < limits.low), outliers & (values > limits.high):
        if side.any() and input.out_of_range == "clamp" and is_telling(side):
            extreme |= side
    cleaned[extreme] = values[extreme].clip(*input.bounds).clip(*limits.spikes)
    fitted, left_out = np.count_nonzero(extreme), np.count_nonzero(outliers & ~extreme)
    return Feature(column, input, cleaned, filler, int(left_out), codes, int(fitted))


def _learn_categories(column: Column, values: Floats) -> Feature:
    gaps = np.isnan(values)
    counts = np.bincount(values[~gaps].astype(np.int64), minlength=1)
    commonest = float(counts[: len(column.categories or ())].argmax())
    filled = np.where(gaps, commonest, values) if gaps.any() else values
    return Feature(column, column.like or category_input(column), filled, commonest)


def _filler(ordered: Floats, fill: Fill) -> float:
    if fill == "median":
        return quantile(ordered, 0.5)
    distinct, counts = np.unique(ordered, return_counts=True)
    return float(distinct[counts.argmax()])
