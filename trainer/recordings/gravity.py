"""The unit of an accelerometer, as gravity shows it. One phone writes g and the next m/s^2, under the same names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats
from ..tables.cells import quoted
from .channels import triples_of
from .samples import Samples

CONVERSION = "1 g is 9.81 m/s^2, or 1000 mg"
_GRAVITY = {"g": 1.0, "m/s^2": 9.81, "mg": 1000.0}
_NEAR = 1.4  # the factor by which motion may move the median magnitude away from gravity
_STEADY = 0.3  # of that magnitude: the least size of the mean vector, which is near zero without gravity
_ROWS = 256  # of a recording, which are enough for a median


@dataclass
class Gravity:
    """What the recordings show of one sensor's three axes."""

    units: dict[str, str] = field(default_factory=dict)  # unit: the first recording in it
    is_everywhere: bool = True  # if not, the sensor may be no accelerometer, and its sizes prove nothing

    def add(self, other: "Gravity") -> None:
        self.units = other.units | self.units
        self.is_everywhere &= other.is_everywhere


def find_gravity(samples: Samples, channels: Mapping[str, Floats]) -> dict[str, Gravity]:
    """By channel. An axis that is no channel still counts, since a model may need only one of the three."""
    table, found = samples.table, dict[str, Gravity]()
    names = {table.find(name): name for name in channels}
    for axes in triples_of(table.names):
        if not (taken := [names[axis] for axis in axes if axis in names]):
            continue
        try:
            values = [channels[names[axis]] if axis in names else table.numbers(axis) for axis in axes]
        except InputError:  # a column that nobody asked for may hold anything
            continue
        found |= dict.fromkeys(taken, _of_sensor(samples, values))
    return found


def _of_sensor(samples: Samples, axes: Sequence[Floats]) -> Gravity:
    found = Gravity()
    for recording, start in zip(samples.recordings, samples.starts.tolist(), strict=True):
        rows = slice(start, start + recording.samples, 1 + recording.samples // _ROWS)
        unit = _unit_of(np.array([axis[rows] for axis in axes]))
        if unit is None:
            return Gravity(is_everywhere=False)
        found.units.setdefault(unit, recording.name)
    return found


def _unit_of(vectors: Floats) -> str | None:
    vectors = vectors[:, np.isfinite(vectors).all(axis=0)]
    if not vectors.size:
        return None
    with np.errstate(over="ignore", invalid="ignore"):  # absurd values get their own message later
        size = np.median(np.hypot.reduce(vectors))
        if not np.hypot.reduce(vectors.mean(axis=1)) > _STEADY * size:
            return None
    return next((unit for unit, one in _GRAVITY.items() if one / _NEAR < size < one * _NEAR), None)


def check_one_unit(channels: Mapping[str, Gravity]) -> None:
    for axis, gravity in channels.items():
        if gravity.is_everywhere and len(gravity.units) > 1:
            places = ", but ".join(f"in {unit} in {quoted(name)}" for unit, name in gravity.units.items())
            raise InputError(
                f"By the size of gravity, {quoted(axis)} and its other axes are {places}. "
                f"Convert the recordings to one unit: {CONVERSION}."
            )


def units_shown(channels: Mapping[str, Gravity]) -> dict[str, str]:
    """Of the channels whose recordings all show one."""
    return {
        name: unit for name, gravity in channels.items() if gravity.is_everywhere for unit in gravity.units
    }
