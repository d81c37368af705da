"""What this computer can build and run, and how to install the rest."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from ...trainer.errors import FirmfitError
from ..emulators.launches import choose_emulator
from ..link.ports import describe_ports
from ..toolchain.boards import BOARDS, Board
from ..toolchain.compilers import find_compiler
from ..toolchain.flashing import platformio_command
from ..toolchain.programs import MissingToolError


@dataclass(frozen=True)
class Tool:
    name: str
    found: bool
    remedy: str = ""


@dataclass(frozen=True)
class BoardTools:
    board: str
    cpu: str
    compilers: list[Tool]
    emulators: list[Tool]

    @property
    def usable(self) -> bool:
        runs = not self.emulators or any(tool.found for tool in self.emulators)
        return runs and any(tool.found for tool in self.compilers)


@dataclass(frozen=True)
class Findings:
    boards: list[BoardTools]
    platformio: Tool
    ports: list[str]

    @property
    def usable(self) -> list[str]:
        """The boards that can be both built for and run."""
        return [board.board for board in self.boards if board.usable]

    @property
    def missing(self) -> list[Tool]:
        """Each once, though several boards may need it."""
        tools = [tool for board in self.boards for tool in (*board.compilers, *board.emulators)]
        return [tool for tool in dict.fromkeys([*tools, self.platformio]) if not tool.found]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"usable": self.usable}


def _look(name: str, find: Callable[[], object]) -> Tool:
    try:
        return Tool(getattr(find(), "name", name), True)
    except FirmfitError as error:
        return Tool(name, False, error.install if isinstance(error, MissingToolError) else str(error))


def _tools(board: Board) -> BoardTools:
    compilers = [_look(board.cpu.gcc, partial(find_compiler, board, "gcc"))]
    if board.cpu.zig_flags is not None:
        compilers.append(_look("zig", partial(find_compiler, board, "zig")))
    emulators = [_look(name, partial(choose_emulator, board, name)) for name in board.emulators]
    return BoardTools(board.name, board.cpu.name, compilers, emulators)


def doctor() -> Findings:
    """The compilers, emulators and serial ports here, and how to install what is missing."""
    return Findings(
        [_tools(board) for board in BOARDS.values()],
        _look("platformio", platformio_command),
        describe_ports(),
    )
