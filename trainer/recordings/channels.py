"""Each channel's field on the device, learnt from its values alone, and whether new values suit an old field."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add

from ..data.ranges import MOST_STEPS, steps_around, widest_range
from ..data.schema import ColumnSchema
from ..errors import InputError
from ..inputs.input import FieldType, to_steps
from ..inputs.resolution import coarsest_needed
from ..signals.axes import sensors
from ..signals.streams import Channel
from ..tables.cells import quoted
from .spreads import Spread

_NOISE_STEPS = 4  # with at least this many steps in a typical move, rounding adds nothing that matters
_FULL_SCALE: dict[FieldType, tuple[int, int]] = {"int16": (-(2**15), 2**15 - 1), "uint16": (0, 2**16 - 1)}
_LARGEST, _NARROWEST = 1e200, 1e-200  # on which a double can still do arithmetic
_SLIVER = 0.005  # of a model's range: new values that span less are probably in a larger unit


def axes_by_sensor(names: Sequence[str]) -> list[list[str]]:
    return [[names[index] for index in axes] for axes in sensors(names)]


def triples_of(names: Sequence[str]) -> list[list[str]]:
    """The sensors that have all three axes."""
    return [axes for axes in axes_by_sensor(names) if len(axes) == 3]


def learn_channels(
    spreads: Mapping[str, Spread], rules: Mapping[str, ColumnSchema], units: Mapping[str, str]
) -> list[Channel]:
    """The axes of one sensor get one step, so that their magnitude means something."""
    for name, spread in spreads.items():
        low, high = spread.extent
        if max(-low, high) > _LARGEST or 0 < high - low < _NARROWEST:
            raise InputError(
                f"Column {quoted(name)}: its values are too large or too small. Change its unit."
            )
    exponents: dict[str, int] = {}
    of_sensors = axes_by_sensor(list(spreads))
    alone = [[name] for name in spreads if not any(name in axes for axes in of_sensors)]
    for axes in alone + of_sensors:
        ranges = [_range(spreads[name], rules[name]) for name in axes]
        low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
        together = reduce(add, (spreads[name] for name in axes))
        exponents |= dict.fromkeys(axes, _exponent(together, low, high))
    return [
        _channel(name, spreads[name], rules[name], exponents[name], units.get(name, "")) for name in spreads
    ]


def _range(spread: Spread, rules: ColumnSchema) -> tuple[float, float]:
    """Half the values' own width beyond each end, rounded outward so that no end is a patient's value."""
    if rules.range:
        return rules.range
    least, most = spread.extent
    width = most - least or abs(most) or 1.0
    unit = 10.0 ** math.floor(math.log10(width / 2))
    return math.floor((least - width / 2) / unit) * unit, math.ceil((most + width / 2) / unit) * unit


def _exponent(spread: Spread, low: float, high: float) -> int:
    finest = max(spread.exponent, coarsest_needed(max(-low, high)))
    if spread.exponent == 0:  # the sensor's own counts
        return finest
    coarsest = max(finest, math.floor(math.log10(min(spread.noise, high - low) / _NOISE_STEPS)))
    for exponent in range(finest, coarsest + 1):
        if _short_type(*steps_around(low, high, exponent)):
            return exponent
    return coarsest


def _short_type(low: int, high: int) -> FieldType | None:
    return next((name for name, (least, most) in _FULL_SCALE.items() if least <= low and high <= most), None)


def _channel(name: str, spread: Spread, rules: ColumnSchema, exponent: int, unit: str) -> Channel:
    exponent = exponent if rules.exponent is None else rules.exponent
    needed = steps_around(*(rules.range or spread.extent), exponent)
    if max(map(abs, needed)) > MOST_STEPS:
        raise InputError(
            f"Column {quoted(name)} does not fit 32 bits at a resolution of {10.0**exponent:g}. "
            "Change its range or its resolution in the schema."
        )
    type = _short_type(*needed) or "int32"
    lowest, highest = widest_range(type)
    low, high = steps_around(*_range(spread, rules), exponent)
    low = min(max(low, lowest), highest - 1)
    return Channel(
        name=name,
        type=type,
        low=low,
        high=max(min(high, highest), low + 1),
        exponent=exponent,
        unit=rules.unit or unit,
        missing_texts=rules.missing_cells,
        declared_range=rules.range is not None,
    )


def why_too_small(channel: Channel, spread: Spread) -> str | None:
    """A sign that new values are in a larger unit than the channel's. In a smaller one, they are clipped."""
    if not spread.moves:
        return None
    least, most = spread.extent
    low, high = channel.bounds
    step = to_steps(1.0, -channel.exponent)
    is_rounded_away = spread.exponent < channel.exponent and spread.noise < step / 2
    is_sliver = most - least < _SLIVER * (high - low) and not channel.declared_range
    if is_rounded_away or is_sliver:
        return (
            f"it spans only {most - least:.2g}, where the model takes {low:g} to {high:g}{channel.unit_suffix} "
            f"in steps of {channel.spell(1)}"
        )
    return None


def same_unit(first: str, second: str) -> bool:
    """A unit that is not stated agrees with any."""
    first, second = (unit.casefold().replace("\N{GREEK SMALL LETTER MU}", "u") for unit in (first, second))
    return not first or not second or first == second
