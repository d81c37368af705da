"""What new rows say about a model's inputs: that they are often flagged, or that a column has moved."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..inputs.input import Flag, Input
from ..inputs.screening import lacks_result, screen_all
from ..support.arrays import Floats, Values
from ..support.privacy import SMALL_TABLE
from .model import Model
from .origin import Quantiles

_SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)
_FEWEST_NEW_ROWS = 10
_MOST_NAMED = 4
_FEW_WITHOUT_RESULT, _FEW_OUT_OF_RANGE, _MOSTLY = 0.01, 0.1, 0.5  # shares of the rows


def input_warnings(model: Model, values: Values) -> list[str]:
    """The `values` of a signal model are its features."""
    if model.front_end:
        return _feature_warnings(model, values)
    return [
        *moved_columns(model.origin.quantiles, model.inputs, values),
        *flag_warnings(model.inputs, values),
    ]


def flag_warnings(inputs: Sequence[Input], values: Values) -> list[str]:
    """Inputs that these rows often flag, and what that costs in results."""
    statuses = screen_all(inputs, values)[1]
    shares = {input.name: float(np.mean(status != 0)) for input, status in zip(inputs, statuses, strict=True)}
    lacking = float(lacks_result(inputs, statuses).mean())
    outside = max(np.mean(status == Flag.OUT_OF_RANGE) for status in statuses)
    if lacking < _FEW_WITHOUT_RESULT and outside <= _FEW_OUT_OF_RANGE and max(shares.values()) <= _MOSTLY:
        return []
    worst = sorted((name for name in shares if shares[name]), key=lambda name: -shares[name])[:_MOST_NAMED]
    listing = ", ".join(f'"{name}" ({shares[name]:.0%})' for name in worst)
    return [
        f"{lacking:.0%} of the rows get no result. Most often missing, unknown or out of range: {listing}."
    ]


def quantiles_of(inputs: Sequence[Input], values: Values) -> dict[str, Quantiles]:
    """Of each number that enough rows have."""
    found = {}
    for input, column in zip(inputs, values, strict=True):
        if not input.categories and len(measured := _measured(input, column)) >= SMALL_TABLE:
            found[input.name] = _rounded_quantiles(measured)
    return found


def moved_columns(trained: Mapping[str, Quantiles], inputs: Sequence[Input], values: Values) -> list[str]:
    warnings = []
    for input, column in zip(inputs, values, strict=True):
        if _has_moved(trained, input, column):
            low, _, median, _, high = trained[input.name]
            shown = _rounded_quantiles(_measured(input, column))[2]
            warnings.append(
                f'"{input.name}" has moved: its median is {shown:.6g} here, '
                f"and was {median:.6g}{input.unit_suffix} in training, with nine rows in ten from {low:.6g} to "
                f"{high:.6g}. Has its unit or its sensor changed?"
            )
    return warnings


def _has_moved(trained: Mapping[str, Quantiles], input: Input, values: Floats) -> bool:
    """Whether its median is outside training's middle nine tenths, or its middle half is outside training's."""
    if input.name not in trained or len(measured := _measured(input, values)) < _FEWEST_NEW_ROWS:
        return False
    low, first, _, third, high = trained[input.name]
    _, new_first, new_median, new_third, _ = np.quantile(measured, _SHARES)
    # One patient's rows lie close together anywhere, so only a group that is as varied counts as shifted.
    is_varied = len(measured) >= SMALL_TABLE and new_third - new_first > (third - first) / 2 > 0
    is_shifted = is_varied and (new_first > third or new_third < first)
    return bool(is_shifted or not low <= new_median <= high)


def _feature_warnings(model: Model, values: Values) -> list[str]:
    """Features move together, and their numbers mean little to a reader, so one warning names them in words."""
    words, warnings = model.feature_words, []
    moved = [
        words[input.name]
        for input, column in zip(model.inputs, values, strict=True)
        if _has_moved(model.origin.quantiles, input, column)
    ]
    if moved:
        more = "; ..." if len(moved) > _MOST_NAMED else "."
        warnings.append(
            f"Features that have moved since training ({len(moved)} of {len(words)}): "
            f"{'; '.join(moved[:_MOST_NAMED])}{more} Has a sensor's unit, rate or placement changed?"
        )
    if (stuck := float(np.isnan(values[0]).mean())) >= _FEW_WITHOUT_RESULT:
        warnings.append(f"{stuck:.0%} of the windows get no result, since a channel is stuck at one value.")
    return warnings


def _measured(input: Input, values: Floats) -> Floats:
    """Without the gaps, and not clamped."""
    measured: Floats = values[np.isfinite(values) & (input.screen(values)[1] != Flag.MISSING)]
    return measured


def _rounded_quantiles(values: Floats) -> Quantiles:
    """To two digits of their width, which is no patient's value. The outer ones round outward."""
    low, first, median, third, high = np.quantile(values, _SHARES).tolist()
    decimals = 1 - math.floor(math.log10(high - low or abs(median) or 1))
    step = 10.0**-decimals

    def rounded(value: float) -> float:
        return float(round(value, decimals))

    return (
        rounded(math.floor(low / step) * step),
        rounded(first),
        rounded(median),
        rounded(third),
        rounded(math.ceil(high / step) * step),
    )
