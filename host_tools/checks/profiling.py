"""What a prediction, or a hop of a signal model, costs on a device."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...codegen.interface import interface_of
from ...codegen.vectors import flagged_alike, random_vectors
from ...trainer.errors import CheckError, InputError
from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints
from ...trainer.support.progress import Progress
from ..link.alarm_steps import RESTART
from ..link.device import Device
from ..link.samples import front_end_of, samples_from
from ..toolchain.boards import find_board
from ..toolchain.building import Recipe, recipe_for
from ..toolchain.footprint import predict_footprint
from ..toolchain.room import OnlyModelFitsError
from ..toolchain.sizes import Footprint
from . import alarm_timing
from .connecting import DeviceOptions, Setup, open_device
from .hop_timing import HopTimer, counts_hops, deepest_stack
from .made_signals import plausible_run
from .timing import Timing, sample, time_predict

if TYPE_CHECKING:
    from ...trainer.recordings.study import Study
    from ...trainer.tables import Table

_RECORDS = 300  # counting is slow in an emulator
_STACK_RECORDS = 4
_PAINT_DEPTHS = 256, 2048, 16384  # bytes
_OF_SIGNALS = "instructions_per_sample", "cycles_per_sample", "hop", "samples_per_call"
_OF_ALARMS = "has_alarm", "alarm_instructions_max", "alarm_cycles_max"
_MEAN_BYTES = 40_000  # of samples, for a signal model's mean
_FEWEST_HOPS, _MOST_HOPS, _STRETCHES = 4, 60, 12


@dataclass
class Profile:
    """Figures for predict, or for a signal model of init and push, with times per hop. Any alarm is included.

    Each is None where the device cannot give it; `sources` says how it came.
    """

    setup: Setup
    records: int = 0  # in range, and in the mean; of a signal model, its hops
    flash_bytes: int | None = None
    ram_bytes: int | None = None
    stack_bytes: int | None = None
    instructions_mean: float | None = None
    instructions_max: int | None = None  # of records in range
    instructions_max_flagged: int | None = None  # of any record
    cycles_mean: float | None = None
    cycles_max: int | None = None
    cycles_max_flagged: int | None = None
    instructions_per_sample: float | None = None  # this and the next three are of a signal model
    cycles_per_sample: float | None = None
    hop: int | None = None
    samples_per_call: int | None = None  # a hop, unless the device's FIFO holds less
    has_alarm: bool = False
    alarm_instructions_max: int | None = None  # of a table model: the alarm's part of each maximum
    alarm_cycles_max: int | None = None
    max_is_bound: bool = False  # or else each maximum is only the worst seen
    sources: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    over_budget: list[str] = field(default_factory=list)  # a line for each limit that is broken

    def as_dict(self) -> dict[str, Any]:
        left_out = ["setup"] if self.hop else ["setup", *_OF_SIGNALS]
        if not self.has_alarm:
            left_out += _OF_ALARMS
        return {
            name: value for name, value in vars(self).items() if name not in left_out
        } | self.setup.as_dict()


def measure_predict(
    model: Model, table: "Table | None", options: DeviceOptions, progress: Progress
) -> Profile:
    records = _records_in_range(model, table)
    setup = Setup()
    found = Profile(setup, len(records), has_alarm=bool(model.alarm))
    with open_device(model, options, setup, counting=True, progress=progress) as device:
        if not np.array_equal(device.predict(records).score, model.reference(records).score):
            raise CheckError("The firmware's scores differ from the reference. Run firmfit verify.")
        tried = np.concatenate([records[:_STACK_RECORDS], flagged_alike(model)])
        called = "predict or the alarm" if model.alarm else "predict"
        _measure_stack(partial(_deepest_of_predict, device, tried), called, found)
        if model.alarm:
            (restarted,) = device.alarm.take([RESTART])
            found.ram_bytes, found.sources["ram"] = restarted.value, "the size of the alarm on the device"
        if setup.counter is not None and device.ticks(records[:1]).any():
            _note_timing(time_predict(device, setup.counter, records, setup.elf, progress), found)
    _measure_footprint(model, options, found)
    return found


def _deepest_of_predict(device: Device, records: Ints, depth: int) -> int:
    """An application calls the alarm after predict has returned."""
    deepest = int(device.stack(records, depth).max())
    return max(deepest, alarm_timing.deepest_stack(device, depth)) if device.model.alarm else deepest


def measure_push(model: Model, study: "Study | None", options: DeviceOptions, progress: Progress) -> Profile:
    front_end, runs = front_end_of(model), _usual_runs(model, study)
    wanted, setup = model.window_results(front_end.windows(runs), integer=True), Setup()
    found = Profile(setup, len(wanted.score), hop=front_end.hop, has_alarm=bool(model.alarm))
    with open_device(model, options, setup, counting=True, progress=progress) as device:
        progress("Measuring hops", 0, 1)
        if not np.array_equal(device.windows(runs)[0].score, wanted.score):
            raise CheckError("The firmware's scores differ from the reference. Run firmfit verify.")
        room = device.feed.room
        found.samples_per_call = min(front_end.hop, room.fifo_samples)
        found.ram_bytes, found.sources["ram"] = room.state_bytes, "the size of the state on the device"
        _measure_stack(partial(deepest_stack, device, runs[0]), "push", found)
        if setup.counter is not None and counts_hops(device, runs[0]):
            timing, unit = HopTimer(device, setup.counter, setup.elf).timing(runs), setup.counter.unit
            _note_timing(timing, found)
            setattr(found, f"{unit}_per_sample", round(timing.mean / front_end.hop, 2))
            samples = "synthetic waves with noise" if study is None else "the recordings"
            found.sources["signal"] = f"the mean, on {samples}"
    _measure_footprint(model, options, found)
    return found


def _usual_runs(model: Model, study: "Study | None") -> list[Ints]:
    """Stretches from seeded places of the recordings, or else one that is made up."""
    front_end, samples = front_end_of(model), interface_of(model).samples
    assert samples
    hops = int(np.clip(_MEAN_BYTES // (front_end.hop * samples.record_bytes), _FEWEST_HOPS, _MOST_HOPS))
    if study is None:
        return [plausible_run(front_end, hops)]
    stretches = int(np.clip(hops * front_end.hop // front_end.window, 1, _STRETCHES))
    length = front_end.window + (max(hops // stretches, 1) - 1) * front_end.hop
    chosen = np.sort(sample(np.arange(len(study.end)), stretches))  # so that each file is read once
    return [samples_from(study, window)[:length].copy() for window in chosen.tolist()]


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
    setattr(found, f"alarm_{counter.unit}_max", timing.alarm_max)
    found.sources[counter.unit] = counter.source
    found.max_is_bound = timing.why_no_bound is None
    if found.max_is_bound:
        found.sources["max"] = "a bound over all paths of the compiled code"
    else:
        found.sources["max"] = f"{counter.source}; not a bound, since {timing.why_no_bound}"


def _measure_stack(deepest: Callable[[int], int], function: str, found: Profile) -> None:
    for depth in _PAINT_DEPTHS:
        used = deepest(depth)
        # A frame may leave words unwritten, so the paint has to reach well below the last mark.
        if used < depth // 2:
            break
    if used >= 0:  # or else the firmware cannot tell
        found.stack_bytes = used
        found.sources["stack"] = f"the deepest byte that {function} wrote on the device"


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
    _note_footprint(footprint, recipe, found, caveat)


def sizes_only(model: Model, error: OnlyModelFitsError) -> Profile:
    """What is known of a model that the board has no room to run beside the link."""
    found = Profile(
        Setup(error.recipe.board.name, recipe=error.recipe),
        hop=model.front_end.hop if model.front_end else None,
        has_alarm=bool(model.alarm),
        warnings=[f"Stack and time were not measured. {str(error).splitlines()[0]}"],
    )
    _note_footprint(error.footprint, error.recipe, found)
    return found


def _note_footprint(footprint: Footprint, recipe: Recipe, found: Profile, caveat: str = "") -> None:
    found.flash_bytes, found.ram_bytes = footprint.flash, footprint.ram
    linked = "predict and its helpers"
    if found.hop:
        linked = "init, push, all that they call and one state"
    elif found.has_alarm:
        linked = "predict and its helpers, and the alarm's functions and state"
    source = f"{linked}, linked alone by {recipe.compiler.name}{caveat}"
    found.sources["flash"] = found.sources["ram"] = source


def broken_limits(
    found: Profile, max_flash: int | None, max_ram: int | None, max_instructions: int | None
) -> list[str]:
    """A line for each. A limit that these figures cannot settle is an error.

    No signal model has a bound, so there the limit is on the worst hop seen, and the line says so.
    """
    broken = _over(found.flash_bytes, max_flash, "bytes of flash", found)
    broken += _over(found.ram_bytes, max_ram, "bytes of RAM", found)
    unit, most = "instructions", found.instructions_max
    # Not on a port, where any CPU gives cycles, so that a limit keeps its unit from the emulator to the desk.
    if found.setup.emulator and found.cycles_max is not None:
        unit, most = "cycles", found.cycles_max
    if found.hop:
        return broken + _over(most, max_instructions, f"{unit} for the worst hop seen", found)
    if max_instructions is not None and most is not None and not found.max_is_bound:
        raise InputError(
            f"The budget on {unit} cannot be checked: {most:,} is only the worst seen "
            f"({found.sources['max']}). Profile the generated header, with neither --elf nor --header."
        )
    return broken + _over(most, max_instructions, unit, found)


def _over(used: int | None, limit: int | None, unit: str, found: Profile) -> list[str]:
    if limit is None:
        return []
    if used is None:
        raise InputError(f"{found.setup} cannot count {unit}, so that budget cannot be checked there.")
    subject = "The model" if found.hop or found.has_alarm else "predict"
    return [f"{subject} needs {used:,} {unit}, and the budget is {limit:,}."] if used > limit else []
