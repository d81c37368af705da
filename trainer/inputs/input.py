"""One input of a model: its integer grid, its valid range, and what every bit pattern means."""

from __future__ import annotations

import math
from decimal import Decimal
from enum import IntFlag
from typing import Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from ..support.arrays import INT32_MAX, Floats, Ints
from ..support.frozen import Frozen, require

FieldType = Literal["int16", "uint16", "int32"]
Direction = Literal["rising", "falling"]
Number = TypeVar("Number", float, Floats)

# Per field type: the value that means "not measured", then the lowest and highest of the others.
TYPES: dict[FieldType, tuple[int, int, int]] = {
    "int16": (-(2**15), 1 - 2**15, 2**15 - 1),
    "uint16": (2**16 - 1, 0, 2**16 - 2),
    "int32": (-(2**31), -INT32_MAX, INT32_MAX),
}
NO_POSITION = -1
_NUDGE = 1 + 2.0**-50  # settles decimal halves such as 1.005, which a double holds as slightly less


class Flag(IntFlag):
    MISSING = 1
    UNKNOWN = 2
    OUT_OF_RANGE = 4


def to_steps(value: Number, exponent: int) -> Number:
    """A physical value in steps of 10^exponent. Only exact powers of ten take part."""
    return value * float(10**-exponent) if exponent < 0 else value / float(10**exponent)


def narrowest_type(low: int, high: int, missing_codes: tuple[int, ...] = ()) -> FieldType | None:
    """The first type with a spare value beyond each end, which keeps a saturated reading out of range."""
    for name, (marker, lowest, highest) in TYPES.items():
        needed = [low, high, *(code for code in missing_codes if code != marker)]
        if lowest < min(needed) and max(needed) < highest and high - low < INT32_MAX - 1:
            return name
    return None


class Input(Frozen):
    """A field of the device's input struct. `low`, `high` and all codes are in steps of 10^exponent."""

    name: str
    type: FieldType
    low: int
    high: int
    exponent: int = Field(default=0, ge=-300, le=300)
    unit: str = ""
    categories: dict[str, int] | None = None  # name: code, in rising order of code
    missing_codes: tuple[int, ...] = ()
    missing_texts: tuple[str, ...] = ()
    required: bool = False
    out_of_range: Literal["clamp", "missing"] = "clamp"
    declared_range: bool = False
    direction: Direction | None = None  # the only way that the score may go as the value grows

    @field_validator("categories")
    @classmethod
    def _in_order_of_code(cls, categories: dict[str, int] | None) -> dict[str, int] | None:
        """JSON does not promise the order of keys."""
        return categories and dict(sorted(categories.items(), key=lambda item: item[1]))

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(0 <= self.span < INT32_MAX - 1, "the range is empty or too wide")
        require(self.holds(self.low, self.high, *self.device_codes), f"the values do not fit {self.type}")
        if self.categories is not None:
            codes = self.codes
            require(codes and codes == sorted(set(codes)), "category codes must be distinct")
            require((codes[0], codes[-1]) == (self.low, self.high), "the range must span the category codes")
            require(not set(codes) & set(self.missing_codes), "a category code is also a missing code")
        return self

    def holds(self, *steps: int) -> bool:
        _, lowest, highest = TYPES[self.type]
        return all(lowest < step < highest for step in steps)

    @property
    def marker(self) -> int:
        """The field's own value for "not measured"."""
        return TYPES[self.type][0]

    @property
    def device_codes(self) -> list[int]:
        """The missing codes that the device has to look for besides the marker."""
        return [code for code in self.missing_codes if code != self.marker]

    @property
    def codes(self) -> list[int]:
        return list((self.categories or {}).values())

    @property
    def unknown_code(self) -> int:
        """What the host sends for a category that the model does not know."""
        code = self.high + 1
        while code in self.missing_codes:
            code += 1
        return code

    @property
    def span(self) -> int:
        """The highest position that raises no flag. An unknown category is at `span + 1`."""
        return len(self.categories) - 1 if self.categories else self.high - self.low

    @property
    def bounds(self) -> tuple[float, float]:
        """The valid range in physical units."""
        return to_steps(float(self.low), -self.exponent), to_steps(float(self.high), -self.exponent)

    @property
    def unit_suffix(self) -> str:
        """What follows a value in a sentence."""
        return f" {self.unit}" if self.unit else ""

    def value_at(self, positions: Ints) -> Floats:
        return to_steps((positions + self.low).astype(np.float64), -self.exponent)

    def position_below(self, value: float) -> int:
        """The highest position whose value is at most `value`, or -1 when there is none."""
        low, high = self.bounds
        if not low <= value < high:
            return -1 if value < low else self.span
        near = math.floor(to_steps(value, self.exponent))
        steps = max(s for s in (near - 1, near, near + 1) if to_steps(float(s), -self.exponent) <= value)
        return steps - self.low

    def spell(self, steps: int) -> str:
        """A field's value as exact decimal text in physical units."""
        return format(Decimal(steps).scaleb(self.exponent), "f")

    def encode(self, values: Floats) -> Ints:
        """What the device is given. Halves round away from zero, like C's lround, and nothing wraps."""
        marker, lowest, highest = TYPES[self.type]
        if self.categories is not None:
            codes = np.array([*self.codes, self.unknown_code, marker], dtype=np.int64)
            return codes[np.where(np.isnan(values), -1, values).astype(np.int64)]
        with np.errstate(over="ignore"):
            steps = values * to_steps(_NUDGE, self.exponent)
        # Most columns have no negative value, gap or extreme, and are spared that work.
        least, most = steps.min(initial=0), steps.max(initial=0)  # NaN if there is a gap
        steps += 0.5 if least >= 0 else np.copysign(0.5, steps)
        if not (lowest <= least and most <= highest):
            gaps = np.isnan(steps)
            if marker in self.missing_codes:
                gaps |= np.trunc(steps) == marker
            steps.clip(lowest, highest, out=steps)
            steps[gaps] = marker
        return steps.astype(np.int64)

    def locate(self, raw: Ints) -> tuple[Ints, NDArray[np.uint8]]:
        """Each field value's position, and its flag."""
        status = np.zeros(len(raw), dtype=np.uint8)
        if self.categories is not None:
            position = np.searchsorted(self.codes, raw)
            is_odd = np.array([*self.codes, self.low])[position] != raw
        else:
            position = raw - self.low
            is_odd = position.view(np.uint64) > self.span  # as unsigned, what is below the range is above it
            for code in self.device_codes:
                is_odd |= raw == code
        odd = np.flatnonzero(is_odd)
        if not len(odd):
            return position, status
        if self.categories is not None:
            position[odd], status[odd] = self.span + 1, Flag.UNKNOWN.value
        else:
            clamped = position[odd].clip(0, self.span)
            position[odd] = clamped if self.out_of_range == "clamp" else NO_POSITION
            status[odd] = Flag.OUT_OF_RANGE.value
        for code in (self.marker, *self.missing_codes):
            missing = odd[raw[odd] == code]
            position[missing], status[missing] = NO_POSITION, Flag.MISSING.value
        return position, status

    def place(self, values: Floats) -> tuple[Ints, NDArray[np.uint8]]:
        """Each physical value's position on the device, and its flag."""
        return self.locate(self.encode(values))

    def decode(self, position: Ints) -> Floats:
        """The value that a position stands for."""
        values = position.astype(np.float64) if self.categories else self.value_at(position)
        return np.where(position == NO_POSITION, np.nan, values)

    def screen(self, values: Floats) -> tuple[Floats, NDArray[np.uint8]]:
        """Values as the float model takes them: unrounded, yet clamped and flagged as on the device."""
        low, high = (0, self.span) if self.categories else self.bounds
        status = np.zeros(len(values), dtype=np.uint8)
        if not self.missing_codes and low <= values.min(initial=low) and values.max(initial=high) <= high:
            return values, status
        # Only these can be flagged. A missing code may lie anywhere.
        rows = slice(None) if self.missing_codes else np.flatnonzero(~((values >= low) & (values <= high)))
        position, status[rows] = self.place(values[rows])
        usable = values.astype(np.float64) if self.categories else values.clip(low, high, dtype=np.float64)
        usable[rows] = np.where(position == NO_POSITION, np.nan, usable[rows])
        return usable, status
