"""The command line of each emulator."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...firmware import FOLDER
from ...trainer.errors import InputError, ToolError
from ..toolchain.boards import BOARDS, Board
from ..toolchain.compilers import find_compiler
from ..toolchain.programs import PYTHON_MODULE, MissingToolError, find_program


@dataclass(frozen=True)
class Launch:
    """Runs in a scratch folder that holds firmware.elf and copies of `files`."""

    command: list[str]
    files: dict[str, Path] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    ends_on_fault: bool = False  # where a board would reset


def _unicorn(board: Board, counting: bool) -> Launch:
    (module,) = board.emulators["unicorn"].machine
    command = [*PYTHON_MODULE, f"{__package__}.{module}", "firmware.elf"]
    if counting:
        command.append("count")
    return Launch(command)


def _qemu(board: Board, _: bool) -> Launch:
    program, *machine = board.emulators["qemu"].machine
    quiet = ["-display", "none", "-monitor", "none", "-nic", "none"]
    uart = ["-serial", "tcp:127.0.0.1:{uart},nodelay=on"]
    return Launch([find_program(program), *machine, *quiet, *uart, "-kernel", "firmware.elf"])


def _renode(board: Board, _: bool) -> Launch:
    program = Path(find_program("renode"))
    (description,) = board.emulators["renode"].machine
    # conda-forge's launcher relies on variables that only an activated environment has.
    prefix = program.resolve().parents[1]
    dotnet = prefix / "lib" / "dotnet"
    environment = {"CONDA_PREFIX": str(prefix), "DOTNET_ROOT": str(dotnet)} if dotnet.is_dir() else {}
    # .NET's profile-guided compiling takes a fifth of a run's time, which a run of seconds does not repay.
    environment["DOTNET_TieredPGO"] = "0"
    script = [
        "mach create",
        "machine LoadPlatformDescription @board.repl",
        "logLevel 3",
        'macro reset "sysbus LoadELF @firmware.elf"',
        "runMacro $reset",
        "include @uart.py",
        "start",
        "firmfit_connect {uart}",
    ]
    return Launch(
        [
            str(program),
            "--disable-gui",
            "--console",
            "--plain",
            "--config",
            "config",
            "-e",
            "; ".join(script),
        ],
        {"board.repl": FOLDER / "families" / description, "uart.py": FOLDER / "emulators/renode_uart.txt"},
        environment,
    )


def link_with_simavr(files: Mapping[str, bytes]) -> Path:
    """A program for this computer, of C that calls simavr's library."""
    prefixes = [Path(prefix) for prefix in (sys.prefix, "/usr/local", "/opt/homebrew", "/usr")]
    prefix = next((prefix for prefix in prefixes if (prefix / "include/simavr/sim_avr.h").exists()), None)
    if prefix is None:
        raise MissingToolError("simavr")
    flags = ["-O2", f"-I{prefix}/include/simavr", f"-L{prefix}/lib", "-lsimavr", "-lelf"]
    return find_compiler(BOARDS["native"]).link(files, flags, "Compiling the simavr runner")


def _simavr(board: Board, _: bool) -> Launch:
    runner = link_with_simavr({"simavr_uart.c": (FOLDER / "emulators/simavr_uart.c").read_bytes()})
    return Launch([str(runner), *board.emulators["simavr"].machine, "firmware.elf"], ends_on_fault=True)


EMULATORS: dict[str, Callable[[Board, bool], Launch]] = {
    "unicorn": _unicorn,
    "qemu": _qemu,
    "renode": _renode,
    "simavr": _simavr,
}


def check_emulator(board: Board, name: str | None) -> None:
    if name is None or name.lower() in board.emulators:
        return
    choices = " or ".join(board.emulators) or "no emulator"
    others = " or ".join(other.name for other in BOARDS.values() if name.lower() in other.emulators)
    advice = f" For that, give --board {others}." if others else ""
    raise InputError(f'The board {board.name} runs in {choices}, not in "{name}".{advice}')


def choose_emulator(board: Board, name: str | None) -> str | None:
    """The named emulator, or the first of the board's that is installed. The native board needs none."""
    check_emulator(board, name)
    problems: list[ToolError] = []
    for candidate in [name.lower()] if name else board.emulators:
        try:
            EMULATORS[candidate](board, False)
        except ToolError as problem:
            problems.append(problem)
        else:
            return candidate
    if problems:
        raise problems[0]
    return None


def prepare(board: Board, emulator: str | None, elf: Path, folder: Path, counting: bool) -> Launch:
    """Fill the scratch `folder`, and say what to run there."""
    native = Launch([str(elf.absolute())], ends_on_fault=True)
    launch = EMULATORS[emulator](board, counting) if emulator else native
    for name, source in {"firmware.elf": elf, **launch.files}.items():
        shutil.copyfile(source, folder / name)
    return replace(launch, environment={**os.environ, **launch.environment})
