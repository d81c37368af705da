"""Numbers in a target that stand for "not measured", though nobody has declared them."""

import math

import numpy as np

from ...inputs.plausibility import is_tight, plausible_limits, signed_limits, sorted_sample
from ...support.arrays import Bools, Floats
from ...support.privacy import FEWEST_ROWS

Range = tuple[float, float]

_NINES = [
    float("9" * digits + decimals)
    for digits in range(2, 13)
    for decimals in ("", ".9", ".99", ".999", ".9999")
]
_REPEATED = [float(digit * digits) for digit in "78" for digits in range(3, 7)]
_ENDS_OF_TYPES = [2**8 - 1, 2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1]
_SIZES = np.array([*_NINES, *_REPEATED, *_ENDS_OF_TYPES])
# Also as a float32 column holds them.
_FAR_CODES = np.unique([sign * sizes for sign in (1, -1) for sizes in (_SIZES, _SIZES.astype(np.float32))])
_SMALL_CODES = np.arange(-9, 1)
_USUAL_SMALL_CODES = (-9, -1, 0)
_USUAL_CODES = np.append(_FAR_CODES, _USUAL_SMALL_CODES)
_HEADROOM = 2  # times the largest size in training: a value that new people may well have
_NEAR = 2  # a value is near a code if its distance from the real range is within this ratio of the code's


def looks_like_code(values: Floats) -> Bools:
    """Whether it is one depends on the other values: 99 is a fine heart rate."""
    return np.isin(values, _FAR_CODES) | np.isin(values, _SMALL_CODES)


def own_codes(values: Floats) -> list[float]:
    """Those that the values show by themselves: -1 in a weight, 0 in a blood pressure, or a far-off 999."""
    # The suspects have no say in what is real, since they may be most of the rows.
    is_suspect, far = np.isin(values, _USUAL_CODES), []
    if real := real_range(values[~is_suspect]):
        # Zero may be an amount, and so may -1 unless the others keep well clear of it.
        small = (0,) if real[0] > 1 else _USUAL_SMALL_CODES
        far = [code for code in _standing_apart(values, is_suspect, real) if code not in small]
    ordered = sorted_sample(values[~np.isin(values, far)])
    return sorted({*far, *(code for code in plausible_limits(ordered).codes if code or is_tight(ordered))})


def new_codes(values: Floats, real: Range | None) -> list[float]:
    """Those of new data, given the range that training found real. One row of them is enough, and so is all."""
    if real is None:
        # Not zero, which a schema may have declared real in training.
        return [code for code in own_codes(values) if code]
    is_suspect = np.isin(values, _USUAL_CODES)
    if real[0] > 0:
        is_suspect |= (values < 0) & (values % 1 == 0)
    return _standing_apart(values, is_suspect, real)


def _standing_apart(values: Floats, is_suspect: Bools, real: Range) -> list[float]:
    """The suspects outside the range that no other value comes near."""
    others, codes = np.sort(values[~is_suspect]), []
    for suspect in np.unique(values[is_suspect]).tolist():
        edge = min(max(suspect, real[0]), real[1])
        if distance := suspect - edge:
            low, high = sorted((edge + distance / _NEAR, edge + distance * _NEAR))
            if others.searchsorted(low) == others.searchsorted(high, "right"):
                codes.append(suspect)
    return codes


def real_range(values: Floats) -> Range | None:
    """Well beyond training's targets, and rounded outward, so that neither end is a patient's value."""
    if len(values) < FEWEST_ROWS:
        return None
    ordered, least, most = sorted_sample(values), float(values.min()), float(values.max())
    low, high = _HEADROOM * min(least, 0), _HEADROOM * max(most, 0)
    limits = signed_limits(ordered)
    # A target that is nearly all one value has no limits of its own.
    if math.isfinite(limits.high):
        low, high = min(low, limits.low), max(high, limits.high)
    if least > 0 and is_tight(ordered):
        low = min(plausible_limits(ordered).low, least / _HEADROOM)
    elif least >= 0:
        low = 0
    return -_rounded_up(-low) if low else 0.0, _rounded_up(high)


def _rounded_up(value: float) -> float:
    """To one digit."""
    if not value:
        return 0.0
    exponent = math.floor(math.log10(abs(value)))
    return float(f"{math.ceil(value / 10.0**exponent)}e{exponent}")
