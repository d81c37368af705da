"""What a prediction costs on a device."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..codegen.vectors import clean_vectors, flagged_alike, random_vectors
from ..trainer.errors import CheckError, InputError
from ..trainer.frozen import Ints
from ..trainer.model import Model
from .boards import Counter, find_board
from .building import recipe_for
from .device import Device
from .footprint import predict_footprint
from .targets import Setup, Target, open_device

_SAMPLE = 300  # counting is slow in an emulator
_PROBES = 24  # values tried per input in search of the worst record


@dataclass
class Profile:
    """Figures for predict alone. Each is None where the target cannot give it; `sources` says how it came."""

    setup: Setup
    records: int = 0  # in range, and in the mean
    flash_bytes: int | None = None
    ram_bytes: int | None = None
    stack_bytes: int | None = None
    instructions_mean: float | None = None
    instructions_max: int | None = None
    instructions_max_flagged: int | None = None
    cycles_mean: float | None = None
    cycles_max: int | None = None
    cycles_max_flagged: int | None = None
    sources: dict[str, str] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "setup"} | self.setup.as_dict()

    def over_budget(self, max_flash: int | None, max_instructions: int | None) -> list[str]:
        """A line for each limit that is broken. A limit that could not be measured is an error."""
        limits = [
            ("bytes of flash", self.flash_bytes, max_flash),
            ("instructions", self.instructions_max, max_instructions),
        ]
        for unit, used, limit in limits:
            if limit is not None and used is None:
                raise InputError(f"{self.setup} cannot count {unit}, so that budget cannot be checked there.")
        return [
            f"predict needs {used:,} {unit}, and the budget is {limit:,}."
            for unit, used, limit in limits
            if limit is not None and used is not None and used > limit
        ]


def profile(model: Model, data: object = None, **target: Any) -> Profile:
    """Measure predict on the `Target`: over rows of `data`, or else records spread over the valid ranges."""
    where, found = Target(**target), Profile(Setup())
    records = random_vectors(model, _SAMPLE) if data is None else model.encode(model.read(data))
    records = _sample(records[model.reference(records).flags == 0])
    if not len(records):
        raise InputError(
            "Every row has a missing, unknown or out-of-range input, so there is no mean to take."
        )
    with open_device(model, where, found.setup, counting=True) as device:
        given, wanted = device.predict(records), model.reference(records)
        if not np.array_equal(given.score, wanted.score):
            raise CheckError("The firmware's scores differ from the reference. Run firmfit verify.")
        found.records = len(records)
        _count(device, records, found)
        _measure_stack(device, records, found)
    # Of firmware that was built elsewhere the size is not known, unless --board asks for a fresh build's.
    board = find_board(where.board)
    if board.emulators and where.elf is None and (where.port is None or where.board is not None):
        recipe = recipe_for(model, board.name, where.cc, where.optimize, where.header)
        footprint = predict_footprint(model, recipe, where.header)
        found.flash_bytes, found.ram_bytes = footprint.flash, footprint.ram
        source = f"predict and its helpers, linked alone by {recipe.compiler.name}"
        found.sources["flash"] = found.sources["ram"] = source + ", not the firmware on the port" * bool(
            where.port
        )
    return found


def _sample(records: Ints, count: int = _SAMPLE) -> Ints:
    return records[np.random.default_rng(0).permutation(len(records))[:count]]


def _worst_cost(device: Device, counter: Counter, slowest: Ints) -> int:
    """Search for the slowest record in range, given the slowest so far.

    Each input's dearest value is found with the others held, and then all are combined. In a sum of
    curves the inputs' costs add up, so that is the worst path. For the other shapes it is the worst seen.
    """
    model = device.model
    clean = clean_vectors(model)
    clean = clean[model.reference(clean).flags == 0]
    tried = np.concatenate([[slowest], _sample(clean, 100)])
    costs = counter.count(device.ticks(tried))
    start = tried[costs.argmax()]
    combined = start.copy()
    for index in range(len(start)):
        values = _sample(np.unique(clean[:, index]), _PROBES)
        varied = np.repeat([start], len(values), axis=0)
        varied[:, index] = values
        costs = np.append(costs, each := counter.count(device.ticks(varied)))
        combined[index] = values[each.argmax()]
    return int(max(costs.max(), *counter.count(device.ticks(np.array([combined])))))


def _count(device: Device, records: Ints, found: Profile) -> None:
    counter = found.setup.counter
    if counter is None or not device.ticks(records[:1]).any():
        return
    odd = np.concatenate([flagged_alike(device.model), np.repeat(records[:1], 2, axis=0)])
    odd[3, 0], odd[4, -1] = odd[0, 0], odd[0, -1]
    costs = counter.count(device.ticks(records))
    figures = {
        "mean": round(float(costs.mean()), 1),
        "max": _worst_cost(device, counter, records[costs.argmax()]),
        "max_flagged": int(counter.count(device.ticks(odd)).max()),
    }
    for name, value in figures.items():
        setattr(found, f"{counter.unit}_{name}", value)
    found.sources[counter.unit] = counter.source


def _measure_stack(device: Device, records: Ints, found: Profile) -> None:
    tried = np.concatenate([records[:4], flagged_alike(device.model)])
    for depth in 256, 2048, 16384:
        used = int(device.stack(tried, depth).max())
        # A frame may leave words unwritten, so the paint has to reach well below the last mark.
        if used < depth // 2:
            break
    if used >= 0:
        found.stack_bytes, found.sources["stack"] = used, "the deepest byte that predict wrote on the device"
