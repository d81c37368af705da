"""Where a model runs: a serial port, or firmware that is built and booted for the occasion."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...codegen.header import check_mode
from ...trainer.errors import InputError
from ...trainer.model.model import Model, Optimize
from ...trainer.support.files import PathLike
from ...trainer.support.progress import Progress, silent
from ..emulators.launches import check_emulator, choose_emulator
from ..emulators.running import boot
from ..link.device import Device
from ..link.finding import open_link
from ..link.ports import DEFAULT_BAUD, is_hardware, ports_meant
from ..link.session import Session
from ..toolchain.boards import Counter, find_board
from ..toolchain.building import Firmware, Recipe
from ..toolchain.room import build_firmware

# The CPU behind a port is not known, so neither are the cycles of its return.
_HARDWARE_COUNTER = Counter("cycles", "the board's cycle counter", return_cost=0)
_OF_A_BUILD = "cc", "optimize"


@dataclass(frozen=True)
class DeviceOptions:
    """The keyword arguments of `connect`, `verify`, `profile` and `stream` that choose a device."""

    board: str | None = None
    emulator: str | None = None
    port: str | None = None  # a serial port, any pyserial URL, or "auto"
    baud: int = DEFAULT_BAUD
    cc: str | None = None
    optimize: Optimize | None = None
    header: PathLike | None = None  # build with this header instead of a fresh one
    elf: PathLike | None = None  # boot this firmware instead of building one
    timeout: float = 10.0  # seconds without progress after which the link counts as dead
    show_noise: bool = False  # print whatever arrives between frames

    def __post_init__(self) -> None:
        # An option that cannot take effect is refused, lest a green run seem to have tested it.
        beside_port = "emulator", "header", "elf", *(() if self._builds_beside_port else _OF_A_BUILD)
        for given, others in {"port": beside_port, "elf": ("header", *_OF_A_BUILD)}.items():
            for other in others:
                if getattr(self, given) is not None and getattr(self, other) is not None:
                    raise InputError(
                        f"--{given} names firmware that is already built, so --{other} cannot apply."
                    )
        check_mode(self.optimize)
        if self.emulator is not None:
            check_emulator(find_board(self.board), self.emulator)
        if not (self.timeout > 0 and self.baud > 0):
            raise InputError("--timeout and --baud must be above zero.")
        if self.port is None and self.baud != DEFAULT_BAUD:
            raise InputError("--baud is the rate of a --port, and an emulator has none. Leave it out.")

    @property
    def _builds_beside_port(self) -> bool:
        return False


class ProfileOptions(DeviceOptions):
    """With a `board`, flash is measured on a fresh build, even if the device is on a port."""

    @property
    def _builds_beside_port(self) -> bool:
        return self.board is not None


@dataclass
class Setup:
    """What is known about the device under test. It fills up as the connection is made."""

    board: str | None = None
    emulator: str | None = None
    port: str | None = None
    counter: Counter | None = None
    elf: Path | None = None  # what the device runs, which is not known behind a port
    built: Firmware | None = None  # if firmfit built that
    recipe: Recipe | None = None  # how firmfit compiled the model, if it did

    @property
    def compiler(self) -> str | None:
        return self.recipe.compiler.name if self.recipe else None

    @property
    def optimize(self) -> Optimize | None:
        return self.recipe.optimize if self.recipe else None

    def as_dict(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in ("board", "emulator", "compiler", "optimize", "port")}

    def __str__(self) -> str:
        text = self.board or "the device"
        if self.emulator:
            text += f" in {self.emulator}"
        if self.port:
            text += f" on {self.port}"
        if self.recipe:
            text += f" ({self.compiler}, optimised for {self.optimize})"
        return text


def _print_noise(noise: bytes) -> None:
    escaped = repr(noise)[2:-1]  # without the b and the quotes
    print(f"device: {escaped}", file=sys.stderr)


@contextmanager
def open_device(
    model: Model, options: DeviceOptions, setup: Setup, counting: bool = False, progress: Progress = silent
) -> Iterator[Device]:
    """`setup` is the caller's, so that it says how far things got even if this fails."""
    board = find_board(options.board)
    with ExitStack() as stack:
        if options.port is None:
            setup.board, setup.emulator = board.name, choose_emulator(board, options.emulator)
            setup.elf = _elf_to_boot(model, options, setup, progress)
            emulator = stack.enter_context(boot(setup.elf, board, setup.emulator, counting=counting))
            setup.counter = board.emulators[setup.emulator].counter if setup.emulator else None
            urls, check_alive = [emulator.url], emulator.check
        else:
            urls, check_alive = ports_meant(options.port), None
            setup.port = urls[0]
        on_noise = _print_noise if options.show_noise else None
        link = stack.enter_context(closing(open_link(urls, options.baud, on_noise)))
        if options.port is not None:
            setup.port = link.url
            # Behind a socket or a pty there may be an emulator, whose counter means something else.
            setup.counter = _HARDWARE_COUNTER if is_hardware(link.url) else None
        device = Device(model, Session(model, link, options.timeout, check_alive))
        setup.board = setup.board or device.session.hello.board
        yield device


def _elf_to_boot(model: Model, options: DeviceOptions, setup: Setup, progress: Progress) -> Path:
    if options.elf is not None:
        return Path(options.elf)
    firmware = build_firmware(model, options.board, options.cc, options.optimize, options.header, progress)
    setup.built, setup.recipe = firmware, firmware.recipe
    return firmware.elf
