"""What any model costs on a board, by compiling it. `profile` gives the same figures."""

from dataclasses import dataclass, replace
from numbers import Integral

from ...codegen.header import choose_mode
from ...trainer.errors import InputError
from ...trainer.model.model import Model, Optimize
from ..toolchain.boards import find_board
from ..toolchain.building import Firmware, TooLargeError, link_firmware, model_header, recipe_for
from ..toolchain.compilers import find_compiler
from ..toolchain.footprint import predict_footprint
from ..worst_case import WorstCase
from .alarm_timing import alarm_bound
from .connecting import DeviceOptions, Setup, open_device
from .hop_timing import HopTimer

_PATIENCE = 60  # seconds. Nothing but a busy computer can delay an emulator of our own.


@dataclass(frozen=True)
class Cost:
    optimize: Optimize
    flash_bytes: int
    ram_bytes: int
    # A bound for records in range, or the worst hop seen on hard signals. None when there was no need for it.
    instructions_max: int | None
    cycles_max: int | None = None  # in place of those, on an AVR

    @property
    def time_max(self) -> int | None:
        """In the board's own unit, which is what `max_instructions` limits."""
        return self.instructions_max or self.cycles_max

    @property
    def time_unit(self) -> str:
        return "cycles" if self.cycles_max else "instructions"


def check_limits(**limits: int | None) -> None:
    for name, limit in limits.items():
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, Integral) or limit < 1):
            raise InputError(f"{name} is {limit!r}. Give a whole number, of 1 or more.")


def check_measurable(board: str | None, cc: str | None) -> None:
    """So that a wrong board or compiler is refused before any long work."""
    found = find_board(board)
    if not found.is_microcontroller:
        raise InputError(
            f'Sizes are measured on a microcontroller, and "{board}" is none. Leave out --board.'
        )
    find_compiler(found, cc)


def exceeds(used: int | None, limit: int | None) -> bool:
    return limit is not None and (used is None or used > limit)


def measure_cost(
    model: Model,
    board: str | None,
    cc: str | None,
    optimize: Optimize,
    counting: bool,
    max_flash: int | None = None,
    max_ram: int | None = None,
) -> Cost | None:
    """None if the model cannot be linked for the board at all. Above either limit, nothing is counted."""
    cost, firmware = measure_size(model, board, cc, optimize, counting, max_flash, max_ram)
    return with_instructions(cost, model, firmware)


def cost_as_it_is(model: Model, board: str | None, cc: str | None, optimize: Optimize | None) -> Cost | None:
    """Without a budget. A hop is not counted, since that takes an emulator, which may not be installed."""
    counting = find_board(board).counts_instructions and model.front_end is None
    return measure_cost(model, board, cc, choose_mode(model, optimize), counting)


def measure_size(
    model: Model,
    board: str | None,
    cc: str | None,
    optimize: Optimize,
    counting: bool,
    max_flash: int | None = None,
    max_ram: int | None = None,
) -> tuple[Cost | None, Firmware | None]:
    """The compiler's part of `measure_cost`: the sizes, and the firmware if its instructions are to be counted."""
    recipe, header_file = recipe_for(model, board, cc, optimize), model_header(model, optimize)
    try:
        size = predict_footprint(model, recipe, header_file)
        cost = Cost(optimize, size.flash, size.ram, None)
        if not counting or exceeds(size.flash, max_flash) or exceeds(size.ram, max_ram):
            return cost, None
        # The firmware that `profile` runs, so that both give one figure. Linked alone, the code can differ.
        return cost, link_firmware(model, recipe, header_file)
    except TooLargeError:
        return None, None


def with_instructions(cost: Cost | None, model: Model, firmware: Firmware | None) -> Cost | None:
    """Given what `measure_size` found. Counting a signal model's instructions takes the board's emulator."""
    if cost is None or firmware is None:
        return cost
    most = _worst_hop(model, firmware) if model.front_end else _worst_record(model, firmware)
    if firmware.recipe.board.counts_instructions:
        return replace(cost, instructions_max=most)
    return replace(cost, cycles_max=most)


def _worst_record(model: Model, firmware: Firmware) -> int:
    code = WorstCase(model, firmware.elf)
    return code.bound() + alarm_bound(model, code)


def _worst_hop(model: Model, firmware: Firmware) -> int:
    options, setup = DeviceOptions(firmware.recipe.board.name, elf=firmware.elf, timeout=_PATIENCE), Setup()
    with open_device(model, options, setup, counting=True) as device:
        assert setup.counter
        return HopTimer(device, setup.counter, firmware.elf).worst_in_range()
