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
    command: tuple[str, ...] = ()  # QEMU's program and the options that choose its machine


@dataclass(frozen=True)
class Board:
    name: str
    cpu: str
    gcc: str
    gcc_flags: tuple[str, ...]
    zig_flags: tuple[str, ...] | None  # None where Zig cannot link
    emulators: dict[str, Emulation] = field(default_factory=dict)  # the preferred one first
    ram_without_map: int | None = None  # bytes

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
    def ram_bytes(self) -> int | None:
        ram = self._region("RAM")
        return len(ram) if ram else self.ram_without_map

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


_M4_GCC = ("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16")
_M4_ZIG = ("-target", "thumb-freestanding-eabihf", "-mcpu=cortex_m4+vfp4d16sp")
_RENODE = Emulation(Counter("instructions", "Renode's DWT, which advances once per instruction"))

BOARDS = {
    board.name: board
    for board in [
        Board(
            "microbit",
            "Cortex-M0",
            "arm-none-eabi-gcc",
            ("-mcpu=cortex-m0", "-mthumb"),
            ("-target", "thumb-freestanding-eabi", "-mcpu=cortex_m0"),
            {
                "unicorn": Emulation(Counter("instructions", "Unicorn's instruction hook")),
                "qemu": _qemu("arm", "microbit", "TIMER0", shift=10, hertz=16e6),
            },
        ),
        Board(
            "nrf52840dk",
            "Cortex-M4",
            "arm-none-eabi-gcc",
            _M4_GCC,
            _M4_ZIG,
            {"renode": _RENODE},
        ),
        Board(
            "stm32f4",
            "Cortex-M4",
            "arm-none-eabi-gcc",
            _M4_GCC,
            _M4_ZIG,
            # QEMU's first serial port is USART1, and the firmware uses USART2.
            {"qemu": _qemu("arm", "netduinoplus2", "TIM2", options=("-serial", "null")), "renode": _RENODE},
        ),
        Board(
            "hifive1",
            "RV32IMAC",
            "riscv64-unknown-elf-gcc",
            ("-march=rv32imac", "-mabi=ilp32", "-misa-spec=2.2"),
            ("-target", "riscv32-freestanding-none", "-mcpu=sifive_e31"),
            {"qemu": _qemu("riscv32", "sifive_e", "mcycle")},
        ),
        Board(
            "uno",
            "8-bit AVR",
            "avr-gcc",
            ("-mmcu=atmega328p",),
            None,
            {
                "simavr": Emulation(
                    Counter("cycles", "Timer1 in simavr, which is cycle-accurate", return_cost=4)
                )
            },
            ram_without_map=2048,
        ),
        Board("native", "this computer", "gcc", (), ()),
    ]
}


def find_board(name: str | None) -> Board:
    if name is None:
        return BOARDS[DEFAULT_BOARD]
    if name.lower() not in BOARDS:
        raise InputError(f'There is no board "{name}". The boards are {", ".join(BOARDS)}.')
    return BOARDS[name.lower()]
