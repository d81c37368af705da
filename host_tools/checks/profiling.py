"""What a prediction costs on a device."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ...codegen.vectors import flagged_alike, random_vectors
from ...trainer.errors import CheckError, InputError
from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints
from ...trainer.support.progress import Progress
from ..link.device import Device
from ..toolchain.boards import find_board
from ..toolchain.building import recipe_for
from ..toolchain.footprint import predict_footprint
from .connecting import DeviceOptions, Setup, open_device
from .timing import Timing, sample, time_predict

if TYPE_CHECKING:
    from ...trainer.tables import Table

_RECORDS = 300  # counting is slow in an emulator
_STACK_RECORDS = 4
_PAINT_DEPTHS = 256, 2048, 16384  # bytes


@dataclass
class Profile:
    """Figures for predict alone. Each is None where the device cannot give it; `sources` says how it came."""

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


def measure_predict(
    model: Model, table: "Table | None", options: DeviceOptions, progress: Progress
) -> Profile:
    records = _records_in_range(model, table)
    setup = Setup()
    found = Profile(setup, len(records))
    with open_device(model, options, setup, counting=True, progress=progress) as device:
        if not np.array_equal(device.predict(records).score, model.reference(records).score):
            raise CheckError("The firmware's scores differ from the reference. Run firmfit verify.")
        _measure_stack(device, records, found)
        if setup.counter is not None and device.ticks(records[:1]).any():
            _note_timing(time_predict(device, setup.counter, records, setup.elf, progress), found)
    _measure_footprint(model, options, found)
    return found


def _records_in_range(model: Model, table: "Table | None") -> Ints:
    records = random_vectors(model, _RECORDS) if table is None else model.encode(model.read(table))
    records = records[model.reference(records).flags == 0]
    if not len(records):
        raise InputError(
            "Every row has a missing, unknown or out-of-range input, so there is no mean to take."
        )
    return sample(records, _RECORDS)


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
    if used >= 0:  # or else the firmware cannot tell
        found.stack_bytes, found.sources["stack"] = used, "the deepest byte that predict wrote on the device"


def _measure_footprint(model: Model, options: DeviceOptions, found: Profile) -> None:
    """Of firmware that was built elsewhere the size is not known, unless --board asks for a fresh build's."""
    if not find_board(options.board).is_microcontroller:
        return
    if built := found.setup.built:
        recipe, caveat = built.recipe, ""
        footprint = predict_footprint(model, recipe, built.header_file)
    elif options.port is not None and options.board is not None:
        recipe = recipe_for(model, options.board, options.cc, options.optimize)
        footprint, caveat = predict_footprint(model, recipe), ", not the firmware on the port"
    else:
        return
    found.flash_bytes, found.ram_bytes = footprint.flash, footprint.ram
    source = f"predict and its helpers, linked alone by {recipe.compiler.name}{caveat}"
    found.sources["flash"] = found.sources["ram"] = source


def broken_limits(found: Profile, max_flash: int | None, max_instructions: int | None) -> list[str]:
    """A line for each. A limit that these figures cannot settle is an error."""
    over_flash = _over(found.flash_bytes, max_flash, "bytes of flash", found.setup)
    if max_instructions is not None and found.instructions_max is not None and not found.max_is_bound:
        raise InputError(
            f"The budget on instructions cannot be checked: {found.instructions_max:,} is only the worst seen "
            f"({found.sources['max']}). Profile the generated header, with neither --elf nor --header."
        )
    return over_flash + _over(found.instructions_max, max_instructions, "instructions", found.setup)


def _over(used: int | None, limit: int | None, unit: str, setup: Setup) -> list[str]:
    if limit is None:
        return []
    if used is None:
        raise InputError(f"{setup} cannot count {unit}, so that budget cannot be checked there.")
    return [f"predict needs {used:,} {unit}, and the budget is {limit:,}."] if used > limit else []
