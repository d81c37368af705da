"""The numbers of the target column, and the step in which the device gives them."""

import math
from collections.abc import Collection

import numpy as np

from ...errors import InputError
from ...heads.value import Quantity
from ...inputs.input import to_steps
from ...inputs.plausibility import signed_limits, sorted_sample
from ...support.arrays import Bools, Floats
from ...support.privacy import SMALL_TABLE
from ...tables import Table
from ..request import TargetRequest
from .codes import real_range

_STEPS_PER_SPREAD = 1_000
_MOST_STEPS = 2**24  # from zero, which leaves a 32-bit score room for fraction bits and for extrapolation
_MOST_DECLARED_STEPS = 2**28
_LARGEST, _SMALLEST_SPREAD = 1e100, 1e-100  # their squares must fit a double
_MOST_ROUNDING = 0.1  # of the spread: the step that an old model may impose on new data
_COARSEST_STEP = 0.25  # of the standard deviation; rounding to it costs 0.005 of R²


def read_values(table: Table, target: str, missing: Collection[str]) -> Floats:
    """With NaN for a gap."""
    values = table.numbers(target, missing, is_target=True)
    if (huge := np.abs(values) > _LARGEST).any():
        raise _refusal(
            table, target, values, huge, "cannot be a target. Correct it, or leave the cell blank."
        )
    return values


def far_off(values: Floats) -> Bools:
    """Values that no tail leads up to."""
    if len(values) < SMALL_TABLE:
        return np.zeros(len(values), dtype=bool)
    limits = signed_limits(sorted_sample(values))
    far: Bools = (values < limits.low) | (values > limits.high)
    return far


def dominant(values: Floats) -> Bools:
    """The values that are far off, if they make up most of the variance. Least squares would fit little else."""
    far = far_off(values)
    return far if far.any() and values[~far].var() < values.var() / 2 else np.zeros_like(far)


def check_outliers(table: Table, target: str, values: Floats, declared: tuple[float, float] | None) -> None:
    """Given each row's value, with NaN for a gap. In a long tail, such as that of costs, outliers may be real."""
    present, refused = ~np.isnan(values), np.zeros(len(values), dtype=bool)
    if declared:
        refused = (values < declared[0]) | (values > declared[1])
        cause = "is outside the schema's range. Correct it, list it under missing, or widen the range."
    else:
        if not signed_limits(sorted_sample(values)).has_long_tail:
            refused[present] = dominant(values[present])
        cause = (
            "is so far from the others that it would decide the fit. Correct it, or leave it blank. "
            "If it is real, declare a range that holds it in the schema."
        )
    if refused.any():
        raise _refusal(table, target, values, refused, cause)


def _refusal(table: Table, target: str, values: Floats, refused: Bools, cause: str) -> InputError:
    first = refused.argmax()
    return InputError(
        f'{table.source}, row {table.rows[first]}, column "{table.find(target)}": {values[first]:g} {cause}'
    )


def check_varied(values: Floats, where: str) -> None:
    if not len(values):
        raise InputError(f"{where} holds no numbers, so there is nothing to estimate.")
    if np.ptp(values) < _SMALLEST_SPREAD:
        raise InputError(f"{where} is the same in every row, so there is nothing to estimate.")


def quantity_of(values: Floats, target: str | None, request: TargetRequest) -> Quantity:
    """The step is the power of ten nearest a thousandth of the spread, and at most 1 if 32 bits allow."""
    if request.exponent is None:
        wanted = min(0, round(math.log10(_spread(values) / _STEPS_PER_SPREAD)))
        exponent = max(wanted, _finest_exponent(values, _MOST_STEPS))
        if (step := to_steps(1.0, -exponent)) > _COARSEST_STEP * values.std():
            subject = f'"{target}"' if target else "y"
            raise InputError(
                f"The values of {subject} lie too close together for their size: 32 bits would give them in steps "
                f"of {step:g}, and their standard deviation is {values.std():.3g}. Subtract their offset."
            )
    elif (exponent := request.exponent) < (finest := _finest_exponent(values, _MOST_DECLARED_STEPS)):
        raise InputError(
            f'The schema\'s resolution for "{target}" is too fine for 32 bits. '
            f"Make it {to_steps(1.0, -finest):g} or coarser."
        )
    return Quantity(
        target=target,
        unit=request.unit,
        exponent=exponent,
        missing=request.missing,
        real_range=request.range or real_range(values),
    )


def quantity_like(old: Quantity, values: Floats, target: str, request: TargetRequest) -> Quantity:
    """The firmware's value must go on having the same unit and step."""
    if request.unit not in ("", old.unit):
        cause = f'its unit is "{request.unit}", not "{old.unit}"'
    elif request.exponent not in (None, old.exponent):
        cause = f"its resolution is not {old.step:g}"
    elif old.exponent < _finest_exponent(values, _MOST_DECLARED_STEPS):
        cause = f"its values are too large for steps of {old.step:g}"
    elif request.exponent is None and old.step > _MOST_ROUNDING * _spread(values):
        cause = f"its values need finer steps than {old.step:g}"
    else:
        return old.model_copy(
            update={
                "target": target,
                "missing": request.missing,
                "real_range": request.range or real_range(values),
                "kept_meaning": old.meaning,
            }
        )
    raise InputError(
        f'Column "{target}" no longer fits the old interface: {cause}. '
        "Correct the data, or train without --like and update the firmware."
    )


def _spread(values: Floats) -> float:
    """The interquartile range, unless most values are the same."""
    return float(np.ptp(np.percentile(values, [25, 75])) or values.std())


def _finest_exponent(values: Floats, steps: int) -> int:
    return math.ceil(math.log10(np.abs(values).max() / steps))
