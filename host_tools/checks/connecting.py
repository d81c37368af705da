"""Where a model runs: a serial port, or firmware that is built and booted for the occasion."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...codegen.header import check_mode
from ...trainer.errors import InputError
from ...trainer.model.model import Model, Optimize
from ...trainer.support.files import PathLike
from ...trainer.support.progress import Progress, silent
from ..emulators.launches import choose_emulator
from ..emulators.running import boot
from ..link.device import Device
from ..link.exchange import Link
from ..link.ports import DEFAULT_BAUD, is_hardware, resolve_port
from ..link.session import Session
from ..toolchain.boards import Counter, find_board
from ..toolchain.building import build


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
    on_noise: Callable[[bytes], None] | None = None  # or be given it

    def __post_init__(self) -> None:
        # An option that cannot take effect is refused, lest a green run seem to have tested it.
        for given, others in {
            "port": ("emulator", "header", "elf"),
            "elf": ("header", "cc", "optimize"),
        }.items():
            for other in others:
                if getattr(self, given) is not None and getattr(self, other) is not None:
                    raise InputError(
                        f"--{given} names firmware that is already built, so --{other} cannot apply."
                    )
        check_mode(self.optimize)
        if not (self.timeout > 0 and self.baud > 0):
            raise InputError("--timeout and --baud must be above zero.")


@dataclass
class Setup:
    """What is known about the device under test. It fills up as the connection is made."""

    board: str | None = None
    emulator: str | None = None
    compiler: str | None = None
    optimize: str | None = None
    port: str | None = None
    counter: Counter | None = None

    def as_dict(self) -> dict[str, str | None]:
        return {name: value for name, value in vars(self).items() if name != "counter"}

    def __str__(self) -> str:
        place = f"in {self.emulator}" if self.emulator else f"on {self.port}" if self.port else ""
        tools = f"({self.compiler}, optimised for {self.optimize})" if self.compiler else ""
        return " ".join(part for part in (self.board or "the device", place, tools) if part)


def _print_noise(noise: bytes) -> None:
    print(f"device: {repr(noise)[2:-1]}", file=sys.stderr)


@contextmanager
def open_device(
    model: Model, target: DeviceOptions, setup: Setup, counting: bool = False, progress: Progress = silent
) -> Iterator[Device]:
    with ExitStack() as stack:
        board, check_alive = find_board(target.board), lambda: None
        if target.port is not None:
            url = setup.port = resolve_port(target.port)
            # Behind a socket or a pty there may be an emulator, whose counter means something else.
            setup.counter = Counter("cycles", "the board's cycle counter") if is_hardware(url) else None
        else:
            setup.board, setup.emulator = board.name, choose_emulator(board, target.emulator)
            if target.elf is None:
                firmware = build(
                    model,
                    board.name,
                    cc=target.cc,
                    optimize=target.optimize,
                    header=target.header,
                    progress=progress,
                )
                setup.compiler, setup.optimize = firmware.recipe.compiler.name, firmware.recipe.optimize
            elf = firmware.elf if target.elf is None else Path(target.elf)
            emulator = stack.enter_context(boot(elf, board, setup.emulator, counting=counting))
            setup.counter = board.emulators[setup.emulator].counter if setup.emulator else None
            url, check_alive = emulator.url, emulator.check
        on_noise = target.on_noise or (_print_noise if target.show_noise else None)
        link = stack.enter_context(closing(Link(url, target.baud, on_noise)))
        device = Device(model, Session(model, link, target.timeout, check_alive))
        setup.board = setup.board or device.session.hello.board
        yield device


@contextmanager
def connect(model: Model, **target: Any) -> Iterator[Device]:
    """A device that holds `model`. The keywords are those of `DeviceOptions`; the default is an emulated micro:bit."""
    with open_device(model, DeviceOptions(**target), Setup()) as device:
        yield device
