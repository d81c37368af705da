"""Starting and stopping an emulator."""

import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from ...trainer.errors import InputError, ToolError
from ..toolchain.boards import Board
from ..toolchain.cpus import avr_core_of
from ..toolchain.programs import PYTHON_MODULE
from .launches import choose_emulator, prepare

_START_SECONDS = 90
_LAST_LINES = 8
_ELF_MAGIC = b"\x7fELF"


@dataclass(frozen=True)
class Emulator:
    name: str | None  # None for the native board, which is simply a program
    url: str
    _bridge: "subprocess.Popen[bytes]"
    _log: Path

    def check(self) -> None:
        """Raise the emulator's last words, if it has ended."""
        if self._bridge.poll() is not None:
            said = self._log.read_text("utf-8", "replace").strip().splitlines()
            lines = [line for line in said if not line.startswith("   at ")]  # no .NET stack frames
            lines = lines[-_LAST_LINES:]
            raise ToolError("\n".join([f"{self.name or 'The firmware'} ended unexpectedly.", *lines]))

    def wait(self) -> None:
        self._bridge.wait()
        self.check()


def _check_elf(elf: Path, board: Board) -> None:
    try:
        with elf.open("rb") as stream:
            if not board.is_microcontroller and stream.read(len(_ELF_MAGIC)) != _ELF_MAGIC:
                return  # this computer's programs may have another format
            content = ELFFile(stream)
            segments = list(content.iter_segments("PT_LOAD"))
            if any(len(segment.data()) < segment["p_filesz"] for segment in segments):
                raise InputError(f"{elf} is cut short. Build or copy it again.")
    except OSError as error:
        raise InputError(f"Cannot read {elf}: {error.strerror}.") from error
    except ELFError as error:
        raise InputError(f"{elf} is not an ELF file, or not a whole one.") from error
    if board.is_microcontroller and content["e_machine"] != board.cpu.machine:
        machine = content.get_machine_arch()
        raise InputError(
            f"{elf} is built for {machine}, and {board.name} is {board.cpu.name}. Check --board."
        )
    if (
        board.is_microcontroller
        and avr_core_of(content["e_machine"], content["e_flags"]) != board.cpu.avr_core
    ):
        raise InputError(f"{elf} is built for another AVR than that of {board.name}. Check --board.")
    if board.flash and not any(segment["p_paddr"] in board.flash for segment in segments):
        raise InputError(f"{elf} has nothing in the flash of {board.name}. Check --board.")


@contextmanager
def boot(
    elf: Path, board: Board, emulator: str | None = None, *, listen: int = 0, counting: bool = False
) -> Iterator[Emulator]:
    """Boot `elf`, with its UART on the loopback port `listen`, or on any free one."""
    name = choose_emulator(board, emulator)
    _check_elf(elf, board)
    with tempfile.TemporaryDirectory(prefix="firmfit-", ignore_cleanup_errors=True) as scratch:
        launch, log = prepare(board, name, elf, Path(scratch), counting), Path(scratch, "log")
        lives = "restart" if launch.ends_on_fault else "once"
        with (
            log.open("wb") as errors,
            subprocess.Popen(
                [*PYTHON_MODULE, f"{__package__}.bridge", str(listen), lives, *launch.command],
                cwd=scratch,
                env=launch.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,  # Ctrl-C is for this process, which then ends the others
            ) as bridge,
        ):
            assert bridge.stdin
            assert bridge.stdout
            deadline = threading.Timer(_START_SECONDS, bridge.stdin.close)
            deadline.start()
            try:
                port = bridge.stdout.readline().decode().strip()
            finally:
                deadline.cancel()
            running = Emulator(name, f"socket://127.0.0.1:{port}", bridge, log)
            if not port:
                running.wait()
            yield running
