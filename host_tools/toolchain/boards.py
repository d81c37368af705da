"""The boards that firmfit builds for. Each is a row here and a folder under firmware/boards."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ...firmware import FOLDER
from ...trainer.errors import InputError
from ...trainer.support.arrays import Ints
from .cpus import ATMEGA328P, ATMEGA2560, CORTEX_M0, CORTEX_M4, RV32IMAC, THIS_COMPUTER, Cpu

DEFAULT_BOARD = "microbit"
_NANOSECONDS = 1e9  # in a second


@dataclass(frozen=True)
class Counter:
    """What the firmware's counter means on a given board and emulator."""

    unit: Literal["instructions", "cycles"]
    source: str
    ticks_each: float = 1
    return_cost: int = 1  # of the instruction that returns from a function

    def count(self, ticks: NDArray[Any]) -> Ints:
        """The device subtracts the time of an empty function, though its return belongs to predict."""
        counts: Ints = np.rint(ticks / self.ticks_each).astype(np.int64)
        return counts + self.return_cost


@dataclass(frozen=True)
class Emulation:
    counter: Counter
    # What tells the emulator which machine to be: QEMU's program and options, Renode's file under
    # firmware/families, simavr's name for the chip, or the module that drives Unicorn.
    machine: tuple[str, ...]


@dataclass(frozen=True)
class Room:
    """Bytes that a program may take, on a board whose compiler brings its own memory map."""

    flash: int  # what the boot loader leaves
    ram: int


@dataclass(frozen=True)
class Board:
    name: str
    cpu: Cpu
    emulators: dict[str, Emulation] = field(default_factory=dict)  # the preferred one first
    room: Room | None = None

    @property
    def folder(self) -> Path:
        return FOLDER / "boards" / self.name

    @property
    def is_microcontroller(self) -> bool:
        """All but the native board, which is this computer."""
        return bool(self.emulators)

    @property
    def counts_instructions(self) -> bool:
        return any(emulation.counter.unit == "instructions" for emulation in self.emulators.values())

    @property
    def memory_map(self) -> Path | None:
        """Present for the boards that start from our own reset code, without a C library."""
        path = self.folder / "memory.ld"
        return path if path.exists() else None

    @property
    def flash(self) -> range | None:
        """Its addresses, as the memory map gives them."""
        return self._region("FLASH")

    @property
    def flash_bytes(self) -> int:
        """That a program may take. 0 on the native board."""
        return self.room.flash if self.room else len(self.flash or ())

    @property
    def ram_bytes(self) -> int | None:
        if self.room:
            return self.room.ram
        ram = self._region("RAM")
        return len(ram) if ram else None

    def _region(self, name: str) -> range | None:
        if self.memory_map is None:
            return None
        found = re.search(rf"{name}.*ORIGIN = (\w+), LENGTH = (\d+)K", self.memory_map.read_text())
        if found is None:
            return None
        origin, kibibytes = int(found[1], 0), int(found[2])
        return range(origin, origin + kibibytes * 1024)


def _qemu(
    program: str,
    machine: str,
    counter: str,
    *,
    shift: int = 0,
    hertz: float = _NANOSECONDS,
    options: tuple[str, ...] = (),
) -> Emulation:
    """With -icount, each instruction takes 2^shift ns of the machine's time, so a timer counts them."""
    return Emulation(
        Counter("instructions", f"{counter} under QEMU's -icount", 2**shift * hertz / _NANOSECONDS),
        (f"qemu-system-{program}", "-M", machine, "-icount", f"shift={shift}", *options),
    )


def _renode(description: str) -> Emulation:
    counter = Counter("instructions", "Renode's DWT, which advances once per instruction")
    return Emulation(counter, (description,))


def _simavr(chip: str, return_cost: int) -> Emulation:
    counter = Counter("cycles", "Timer1 in simavr, which is cycle-accurate", return_cost=return_cost)
    return Emulation(counter, (chip,))


_MICROBIT_IN_UNICORN = Emulation(Counter("instructions", "Unicorn's instruction hook"), ("microbit",))
# QEMU's first serial port is USART1, and the firmware uses USART2.
_STM32F405_IN_QEMU = _qemu("arm", "netduinoplus2", "TIM2", options=("-serial", "null"))

BOARDS = {
    board.name: board
    for board in [
        Board(
            "microbit",
            CORTEX_M0,
            {
                "unicorn": _MICROBIT_IN_UNICORN,
                "qemu": _qemu("arm", "microbit", "TIMER0", shift=10, hertz=16e6),
            },
        ),
        Board("microbit-v2", CORTEX_M4, {"renode": _renode("nrf52.repl")}),
        Board("nrf52840dk", CORTEX_M4, {"renode": _renode("nrf52.repl")}),
        Board("stm32f4", CORTEX_M4, {"qemu": _STM32F405_IN_QEMU, "renode": _renode("stm32f4.repl")}),
        Board("nucleo-f411re", CORTEX_M4, {"qemu": _STM32F405_IN_QEMU}),
        Board("hifive1", RV32IMAC, {"qemu": _qemu("riscv32", "sifive_e", "mcycle")}),
        Board("hifive1-revb", RV32IMAC, {"qemu": _qemu("riscv32", "sifive_e,revb=true", "mcycle")}),
        Board("uno", ATMEGA328P, {"simavr": _simavr("atmega328p", return_cost=4)}, Room(32_256, 2_048)),
        Board("mega", ATMEGA2560, {"simavr": _simavr("atmega2560", return_cost=5)}, Room(253_952, 8_192)),
        Board("native", THIS_COMPUTER),
    ]
}


def find_board(name: str | None) -> Board:
    if name is None:
        return BOARDS[DEFAULT_BOARD]
    if name.lower() not in BOARDS:
        raise InputError(f'There is no board "{name}". The boards are {", ".join(BOARDS)}.')
    return BOARDS[name.lower()]


def next_with_ram(board: Board, needed: int) -> Board | None:
    """The smallest board with the same compiler and that many bytes of RAM."""
    roomy = [
        other
        for other in BOARDS.values()
        if other.cpu.gcc == board.cpu.gcc and (other.ram_bytes or 0) >= needed
    ]
    return min(roomy, key=lambda other: other.ram_bytes or 0, default=None)


def next_with_flash(board: Board) -> Board | None:
    """The smallest board with the same compiler and more flash."""
    roomy = [
        other
        for other in BOARDS.values()
        if other.cpu.gcc == board.cpu.gcc and other.flash_bytes > board.flash_bytes
    ]
    return min(roomy, key=lambda other: other.flash_bytes, default=None)
