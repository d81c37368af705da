"""What this computer can build and run, and how to install the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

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


def _look(name: str, find: Callable[[], object]) -> Tool:
    try:
        return Tool(getattr(find(), "name", name), True)
    except FirmfitError as error:
        return Tool(name, False, error.install if isinstance(error, MissingToolError) else str(error))


def _tools(board: Board) -> BoardTools:
    compilers = [_look(board.gcc, partial(find_compiler, board, "gcc"))]
    compilers += [] if board.zig_flags is None else [_look("zig", partial(find_compiler, board, "zig"))]
    emulators = [_look(name, partial(choose_emulator, board, name)) for name in board.emulators]
    return BoardTools(board.name, board.cpu, compilers, emulators)


def examine() -> Findings:
    return Findings(
        [_tools(board) for board in BOARDS.values()],
        _look("platformio", platformio_command),
        describe_ports(),
    )
