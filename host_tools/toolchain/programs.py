"""Finding and running other programs, and saying how to install those that are missing."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ...trainer.errors import ToolError

_ARM_GCC = "brew install --cask gcc-arm-embedded", "winget install Arm.GnuArmEmbeddedToolchain"
_QEMU = "brew install qemu", "winget install SoftwareFreedomConservancy.QEMU"
_WSL = "use WSL"
# Per program: the command on Debian and Ubuntu, on macOS, and on Windows.
_INSTALL = {
    "gcc": ("sudo apt install gcc", "xcode-select --install", "conda install -c conda-forge gcc"),
    "arm-none-eabi-gcc": ("sudo apt install gcc-arm-none-eabi libnewlib-arm-none-eabi", *_ARM_GCC),
    "riscv64-unknown-elf-gcc": (
        "sudo apt install gcc-riscv64-unknown-elf",
        "brew install riscv-software-src/riscv/riscv-gnu-toolchain",
        _WSL,
    ),
    "avr-gcc": ("sudo apt install gcc-avr avr-libc", "brew install osx-cross/avr/avr-gcc", _WSL),
    "qemu-system-arm": ("sudo apt install qemu-system-arm", *_QEMU),
    "qemu-system-riscv32": ("sudo apt install qemu-system-misc", *_QEMU),
    "simavr": ("sudo apt install libsimavr-dev libelf-dev", "brew install osx-cross/avr/simavr", _WSL),
    "renode": ("conda install -c conda-forge renode-cli",) * 3,
    "platformio": ("pip install platformio",) * 3,
}


class MissingToolError(ToolError):
    def __init__(self, program: str) -> None:
        self.program = program
        self.install = _INSTALL[program][{"darwin": 1, "win32": 2}.get(sys.platform, 0)]
        super().__init__(f"{program} is not installed. To get it: {self.install}")


def find_program(program: str) -> str:
    if path := shutil.which(program):
        return path
    raise MissingToolError(program)


def run(command: Sequence[str], doing: str, folder: Path | None = None) -> str:
    """The program's output. If it fails, the error holds the lines of that which name the cause."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise ToolError(f"{doing} failed: cannot run {command[0]}: {error.strerror}.") from error
    if done.returncode:
        lines = done.stdout.strip().splitlines()
        first = next((index for index, line in enumerate(lines) if "error:" in line), 0)
        shown = lines[max(0, first - 4) : first + 8] if first else lines[-12:]
        raise ToolError("\n".join([f"{doing} failed:", *shown]))
    return done.stdout
