"""What a prediction costs on a device."""

from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ...codegen.vectors import flagged_alike, random_vectors
from ...trainer.errors import CheckError, InputError
from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints
from ...trainer.support.progress import Progress, silent
from ..link.device import Device
from ..toolchain.boards import find_board
from ..toolchain.building import build, recipe_for
from ..toolchain.footprint import predict_footprint
from .connecting import DeviceOptions, Setup, open_device
from .timing import Timing, sample, time_predict

_RECORDS = 300  # counting is slow in an emulator
_STACK_RECORDS = 4
_PAINT_DEPTHS = 256, 2048, 16384  # bytes


@dataclass
class Profile:
    """Figures for predict alone. Each is None where the target cannot give it; `sources` says how it came."""

    setup: Setup
    records: int = 0  # in range, and in the mean
    flash_bytes: int | None = None
    ram_bytes: int | None = None
    stack_bytes: int | None = None
    instructions_mean: float | None = None
    instructions_max: int | None = None  # of records in range
    instructions_max_flagged: int | None = None  # of any record
    cycles_mean: float | None = None
    cycles_max: int | None = None
    cycles_max_flagged: int | None = None
    max_is_bound: bool = False  # or else each maximum is only the worst seen
    sources: dict[str, str] = field(default_factory=dict)
    over_budget: list[str] = field(default_factory=list)  # a line for each limit that is broken

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "setup"} | self.setup.as_dict()


def check_limits(max_flash: int | None, max_instructions: int | None) -> None:
    for name, limit in {"max_flash": max_flash, "max_instructions": max_instructions}.items():
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, Integral) or limit < 1):
            raise InputError(f"{name} is {limit!r}. Give a whole number, of 1 or more.")


def profile(
    model: Model,
    data: object = None,
    *,
    max_flash: int | None = None,
    max_instructions: int | None = None,
    progress: Progress = silent,
    **target: Any,
) -> Profile:
    """Measure predict on the `DeviceOptions`: over rows of `data`, or else records spread over the valid ranges.

    A limit that is broken is listed in `over_budget`. One that cannot be checked there is an error.
    """
    check_limits(max_flash, max_instructions)
    where, found = DeviceOptions(**target), Profile(Setup())
    records = _records_in_range(model, data)
    found.records = len(records)
    with open_device(model, where, found.setup, counting=True, progress=progress) as device:
        if not np.array_equal(device.predict(records).score, model.reference(records).score):
            raise CheckError("The firmware's scores differ from the reference. Run firmfit verify.")
        _measure_stack(device, records, found)
        counter = found.setup.counter
        if counter is not None and device.ticks(records[:1]).any():
            _note_timing(time_predict(device, counter, records, _elf_of(model, where), progress), found)
    _measure_footprint(model, where, found)
    found.over_budget = [*_over_flash(found, max_flash), *_over_instructions(found, max_instructions)]
    return found


def _records_in_range(model: Model, data: object) -> Ints:
    records = random_vectors(model, _RECORDS) if data is None else model.encode(model.read(data))
    records = records[model.reference(records).flags == 0]
    if not len(records):
        raise InputError(
            "Every row has a missing, unknown or out-of-range input, so there is no mean to take."
        )
    return sample(records, _RECORDS)


def _elf_of(model: Model, where: DeviceOptions) -> Path | None:
    """The firmware that the device runs, which is not known behind a port."""
    if where.port is not None:
        return None
    if where.elf is not None:
        return Path(where.elf)
    return build(model, where.board, cc=where.cc, optimize=where.optimize, header=where.header).elf


def _note_timing(timing: Timing, found: Profile) -> None:
    counter = timing.counter
    setattr(found, f"{counter.unit}_mean", round(timing.mean, 1))
    setattr(found, f"{counter.unit}_max", timing.max)
    setattr(found, f"{counter.unit}_max_flagged", timing.max_flagged)
    found.sources[counter.unit] = counter.source
    found.max_is_bound = timing.why_no_bound is None
    if found.max_is_bound:
        found.sources["max"] = "a bound over all paths of the compiled code"
    else:
        found.sources["max"] = f"{counter.source}; not a bound, since {timing.why_no_bound}"


def _measure_stack(device: Device, records: Ints, found: Profile) -> None:
    tried = np.concatenate([records[:_STACK_RECORDS], flagged_alike(device.model)])
    for depth in _PAINT_DEPTHS:
        used = int(device.stack(tried, depth).max())
        # A frame may leave words unwritten, so the paint has to reach well below the last mark.
        if used < depth // 2:
            break
    if used >= 0:
        found.stack_bytes, found.sources["stack"] = used, "the deepest byte that predict wrote on the device"


def _measure_footprint(model: Model, where: DeviceOptions, found: Profile) -> None:
    """Of firmware that was built elsewhere the size is not known, unless --board asks for a fresh build's."""
    board = find_board(where.board)
    if not board.emulators or where.elf is not None or (where.port is not None and where.board is None):
        return
    recipe = recipe_for(model, board.name, where.cc, where.optimize, where.header)
    footprint = predict_footprint(model, recipe, where.header)
    found.flash_bytes, found.ram_bytes = footprint.flash, footprint.ram
    source = f"predict and its helpers, linked alone by {recipe.compiler.name}"
    if where.port is not None:
        source += ", not the firmware on the port"
    found.sources["flash"] = found.sources["ram"] = source


def _over_flash(found: Profile, limit: int | None) -> list[str]:
    return _over(found.flash_bytes, limit, "bytes of flash", found.setup)


def _over_instructions(found: Profile, limit: int | None) -> list[str]:
    if limit is not None and found.instructions_max is not None and not found.max_is_bound:
        raise InputError(
            f"The budget on instructions cannot be checked: {found.instructions_max:,} is only the worst seen "
            f"({found.sources['max']}). Profile the generated header, with neither --elf nor --header."
        )
    return _over(found.instructions_max, limit, "instructions", found.setup)


def _over(used: int | None, limit: int | None, unit: str, setup: Setup) -> list[str]:
    if limit is None:
        return []
    if used is None:
        raise InputError(f"{setup} cannot count {unit}, so that budget cannot be checked there.")
    return [f"predict needs {used:,} {unit}, and the budget is {limit:,}."] if used > limit else []
