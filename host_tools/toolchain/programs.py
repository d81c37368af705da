"""Finding and running other programs, and saying how to install those that are missing."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ...trainer.errors import ToolError

PYTHON_MODULE = (sys.executable, "-P", "-m")  # -P, so that no file in the working folder is imported
_LINES_BEFORE_ERROR, _LINES_SHOWN = 4, 12


@dataclass(frozen=True)
class _Install:
    """The commands that install a program."""

    debian: str
    macos: str
    windows: str = "use WSL"

    @classmethod
    def everywhere(cls, command: str) -> Self:
        return cls(command, command, command)

    @property
    def here(self) -> str:
        return {"darwin": self.macos, "win32": self.windows}.get(sys.platform, self.debian)


def _qemu(debian_package: str) -> _Install:
    return _Install(
        f"sudo apt install {debian_package}",
        "brew install qemu",
        "winget install SoftwareFreedomConservancy.QEMU",
    )


_INSTALL = {
    "gcc": _Install("sudo apt install gcc", "xcode-select --install", "conda install -c conda-forge gcc"),
    "arm-none-eabi-gcc": _Install(
        "sudo apt install gcc-arm-none-eabi libnewlib-arm-none-eabi",
        "brew install --cask gcc-arm-embedded",
        "winget install Arm.GnuArmEmbeddedToolchain",
    ),
    "riscv64-unknown-elf-gcc": _Install(
        "sudo apt install gcc-riscv64-unknown-elf",
        "brew install riscv-software-src/riscv/riscv-gnu-toolchain",
    ),
    "avr-gcc": _Install("sudo apt install gcc-avr avr-libc", "brew install osx-cross/avr/avr-gcc"),
    "qemu-system-arm": _qemu("qemu-system-arm"),
    "qemu-system-riscv32": _qemu("qemu-system-misc"),
    "simavr": _Install("sudo apt install libsimavr-dev libelf-dev", "brew install osx-cross/avr/simavr"),
    "renode": _Install.everywhere("conda install -c conda-forge renode-cli"),
    "platformio": _Install.everywhere("pip install platformio"),
}


class MissingToolError(ToolError):
    def __init__(self, program: str) -> None:
        self.program = program
        self.install = _INSTALL[program].here
        super().__init__(f"{program} is not installed. To get it: {self.install}")


class ProgramError(ToolError):
    """A program failed. The message holds the lines of its `output` that name the cause."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


def find_program(program: str) -> str:
    if path := shutil.which(program):
        return path
    raise MissingToolError(program)


def run(
    command: Sequence[str], doing: str, folder: Path | None = None, variables: Mapping[str, str] | None = None
) -> str:
    """The program's output. `variables` are added to its environment."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise ToolError(f"{doing} failed: cannot run {command[0]}: {error.strerror}.") from error
    if done.returncode:
        raise ProgramError("\n".join([f"{doing} failed:", *_telling_lines(done.stdout)]), done.stdout)
    return done.stdout


def _telling_lines(output: str) -> list[str]:
    """Those around the first error, or else the last ones."""
    lines = output.strip().splitlines()
    first_error = next((index for index, line in enumerate(lines) if "error:" in line), 0)
    if not first_error:
        return lines[-_LINES_SHOWN:]
    start = first_error - _LINES_BEFORE_ERROR
    return lines[max(0, start) : start + _LINES_SHOWN]
