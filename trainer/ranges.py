"""An input's valid range, and the value that fills its gaps, learnt from training rows."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .columns import Column
from .errors import InputError
from .frozen import Floats
from .inputs import TYPES, Input, narrowest_type, to_steps
from .resolution import coarsest_needed

Fill = Literal["median", "mode"]
_SPIKE_WIDTHS = 5
_ROWS = 30_000  # percentiles of a larger column come from a seeded sample of this size


@dataclass(frozen=True)
class Feature:
    """A column of training rows, ready to fit: no gaps and no spikes."""

    column: Column
    input: Input
    values: Floats
    fill: float
    spikes: int = 0
    fences: tuple[float, float] = (-math.inf, math.inf)  # spikes lie beyond these

    @property
    def categories(self) -> int:
        return len(self.input.codes)


def learn_feature(column: Column, values: Floats, fill: Fill = "median") -> Feature:
    """Nothing here sees the label, so a filled value cannot give it away."""
    lowest, highest = values.min(), values.max()
    has_gaps = bool(np.isnan(lowest))
    finite = values if np.isfinite([lowest, highest]).all() else values[np.isfinite(values)]
    if column.categories is not None:
        commonest = float(
            np.bincount(finite.astype(np.int64), minlength=1)[: len(column.categories)].argmax()
        )
        filled = np.where(np.isnan(values), commonest, values) if has_gaps else values
        return Feature(column, column.like or _category_input(column), filled, commonest)
    finite = finite if len(finite) else np.array([(column.rules.range or (0.0,))[0]])
    ordered = np.sort(finite if len(finite) <= _ROWS else np.random.default_rng(0).choice(finite, _ROWS))
    below, median, above = (_quantile(ordered, share) for share in (0.05, 0.5, 0.95))
    reach = _SPIKE_WIDTHS * (above - below) or math.inf
    fences = column.rules.range or (below - reach, above + reach)
    ends = (lowest, highest) if finite is values else (finite.min(), finite.max())
    least, most = float(max(ends[0], fences[0])), float(min(ends[1], fences[1]))
    filler = min(max(_mode(ordered) if fill == "mode" else median, least), most)
    if (least, most) == (lowest, highest):
        return Feature(column, _number_input(column, least, most), values, filler)
    spikes = int(np.count_nonzero((values < least) | (values > most)))
    cleaned = np.nan_to_num(values.clip(least, most), copy=False, nan=filler)
    return Feature(column, _number_input(column, least, most), cleaned, filler, spikes, fences)


def _quantile(ordered: Floats, share: float) -> float:
    place = share * (len(ordered) - 1)
    return float(np.interp(place % 1, (0, 1), (ordered[math.floor(place)], ordered[math.ceil(place)])))


def _mode(ordered: Floats) -> float:
    distinct, counts = np.unique(ordered, return_counts=True)
    return float(distinct[counts.argmax()])


def _input(column: Column, low: int, high: int, exponent: int = 0) -> Input:
    rules = column.rules
    steps = [to_steps(code, exponent) for code in rules.missing_numbers]
    codes = tuple(round(step) for step in steps if math.isclose(step, round(step)))
    type = narrowest_type(low, high, codes)
    if type is None or len(codes) < len(steps):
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
    )


def covering_input(column: Column, values: Floats) -> Input:
    """For a model that was fitted elsewhere: its range covers every row given, spikes and all."""
    if column.categories:
        return _category_input(column)
    finite = values[np.isfinite(values)]
    least, most = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    return _number_input(column, least, most)


def _category_input(column: Column) -> Input:
    codes = list((column.categories or {}).values())
    return _input(column, codes[0], codes[-1])


def _number_input(column: Column, least: float, most: float) -> Input:
    """Unless declared, the range is that of the data plus its own width on either side, rounded outward.

    The sickest patient was not in the training set, and a round end is no patient's value.
    """
    if column.rules.range:
        low, high = column.rules.range
    else:
        width = most - least or abs(most) or 1.0
        if not 1e-200 < width < 1e200:
            raise InputError(
                f'Column "{column.name}": its values are too large or too small. Change its unit.'
            )
        unit = 10.0 ** math.floor(math.log10(width))
        low, high = math.floor((least - width) / unit) * unit, math.ceil((most + width) / unit) * unit
        low = max(low, 0) if least >= 0 else low
    exponent = column.like.exponent if column.like else column.rules.exponent
    if exponent is None:
        exponent = max(
            column.exponent, coarsest_needed(max(map(abs, (low, high, *column.rules.missing_numbers))))
        )
    first, last = math.floor(round(to_steps(low, exponent), 4)), math.ceil(round(to_steps(high, exponent), 4))
    if first == 0 and not column.rules.range and to_steps(least, exponent) >= 0.5:
        first = 1  # zero from a dead sensor must not pass for a measurement
    last = max(last, first + 1)
    return _widen(column.like, first, last) if column.like else _input(column, first, last, exponent)


def _widen(input: Input, low: int, high: int) -> Input:
    """An earlier model's input, with its inferred range grown as far as the field's type allows."""
    if input.declared_range:
        return input
    _, lowest, highest = TYPES[input.type]
    lowest, highest = max(lowest + 1, -(10**9)), min(highest - 1, 10**9)
    return input.model_copy(
        update={"low": min(input.low, max(low, lowest)), "high": max(input.high, min(high, highest))}
    )
