"""Building firmware: a model's header, the link and a board's port."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...codegen.c.identifiers import model_prefix
from ...codegen.header import choose_mode, header
from ...codegen.packages.generating import link_sources
from ...firmware import FOLDER
from ...trainer.errors import InputError, ToolError
from ...trainer.model.model import Model, Optimize
from ...trainer.support.files import PathLike, read_file
from .boards import Board, find_board, next_with_flash, next_with_ram
from .compilers import Compiler, find_compiler
from .sizes import elf_footprint, symbol_size

_MAX_HEADER_BYTES = 256 * 2**20
_OPENING_BYTES = 500  # a header names its mode within these
_NATIVE_FIFO_BYTES = 2**18
STACK_BYTES = 300  # at least, besides the state that a signal model's self-test puts there
_PORT = "port"  # the folder of the board's own files in a build, where no model's header can replace one
_DOES_NOT_FIT = re.compile("will not fit in region|is not within region|overflowed")  # as linkers say it
_TABLE_TOO_LARGE = re.compile("size of (variable|array) .* is too large")


class TooLargeError(ToolError):
    """The program does not fit the board's memory."""


@dataclass(frozen=True)
class Recipe:
    """How C is compiled for a board. Firmware and measurements of size share it, so they agree."""

    board: Board
    compiler: Compiler
    optimize: Optimize = "speed"

    def link(self, files: Mapping[str, bytes], arguments: Sequence[str] = ()) -> Path:
        flags = ["-std=c99", "-O2" if self.optimize == "speed" else "-Os", "-g"]
        if self.board.is_microcontroller:
            flags += ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
        elif self.compiler.can_fill_unset_variables:
            # So that a value which the header never sets is not right by luck. Nothing is timed on this board.
            flags.append("-ftrivial-auto-var-init=pattern")
        if memory := self.board.memory_map:
            files = {**files, "board.ld": memory.read_bytes() + (FOLDER / "start/sections.ld").read_bytes()}
            flags += ["-ffreestanding", "-T", "board.ld", "-Wl,-e,firmfit_reset"]
            if not self.compiler.is_zig:
                arguments = ["-nostdlib", *arguments, "-lgcc"]
        doing = f"Compiling for {self.board.name} with {self.compiler.name}"
        try:
            return self.compiler.link(files, [*flags, *arguments], doing)
        except ToolError as error:
            if _DOES_NOT_FIT.search(str(error)):
                raise self.too_large(str(error)) from error
            if _TABLE_TOO_LARGE.search(str(error)):
                raise self.too_large(
                    f"One table may have at most 32,767 bytes on an AVR.\n{error}"
                ) from error
            raise

    def too_large(self, cause: str) -> TooLargeError:
        advice = "--optimize size, a smaller model" if self.optimize == "speed" else "a smaller model"
        roomier = next_with_flash(self.board)
        other = f"--board {roomier.name}" if roomier else "another --board"
        return TooLargeError(
            f"The firmware does not fit the memory of {self.board.name}. Try {advice} or {other}.\n{cause}"
        )

    def firmware(self, files: Mapping[str, bytes], arguments: Sequence[str] = ()) -> Path:
        """Link `files`, which hold main(), with the board's start-up code and port."""
        paths = [
            *(FOLDER / "start").glob("*.h"),
            *(FOLDER / "families").glob("*.h"),
            FOLDER / "link/firmfit_link.h",
            self.board.folder / "board.c",
        ]
        if self.board.memory_map:
            paths.append(FOLDER / "start/reset.c")
        flags = [f"-I{_PORT}", f"-DFIRMFIT_BOARD={self.board.name}"]
        if self.board.is_microcontroller:
            flags.append("-DFIRMFIT_PAINT_STACK")
        else:
            flags.append(f"-DFIRMFIT_LINK_FIFO={_NATIVE_FIFO_BYTES}u")
        port = {f"{_PORT}/{path.name}": path.read_bytes() for path in sorted(paths)}
        return self.link(port | dict(files), [*flags, *arguments])


@dataclass(frozen=True)
class Firmware:
    recipe: Recipe
    header_file: Mapping[str, bytes] = field(repr=False)
    elf: Path  # in the cache
    files: Sequence[Path] = ()  # those written into `output`


def recipe_for(
    model: Model,
    board: str | None,
    cc: str | None,
    optimize: Optimize | None,
    shipped: PathLike | None = None,
) -> Recipe:
    """Unless it is given, the mode is that of the `shipped` header, or else the model's default."""
    if optimize is None and shipped is not None:
        opening = read_file(shipped, _MAX_HEADER_BYTES)[:_OPENING_BYTES]
        optimize = "size" if b"optimised for size" in opening else "speed"
    found = find_board(board)
    return Recipe(found, find_compiler(found, cc), choose_mode(model, optimize))


def model_header(
    model: Model, optimize: Optimize | None, shipped: PathLike | None = None
) -> dict[str, bytes]:
    """NAME.h: freshly generated, or the `shipped` file."""
    prefix = model_prefix(model.name)
    if shipped is None:
        return {f"{prefix}.h": header(model, optimize).encode()}
    text = read_file(shipped, _MAX_HEADER_BYTES)
    if not re.search(rf"\b{prefix}_predict\b".encode(), text):
        raise InputError(
            f'{shipped} is not a header of the model "{model.name}": it has no {prefix}_predict.'
        )
    return {f"{prefix}.h": text}


def link_firmware(model: Model, recipe: Recipe, header_file: Mapping[str, bytes]) -> Firmware:
    """The verification firmware around a header that `model_header` gave."""
    main = {f"{_PORT}/main.c": (FOLDER / "start/main.c").read_bytes()}
    elf = recipe.firmware({**header_file, **link_sources(model), **main})
    _check_room_for_boot_loader(elf, recipe)
    if model.front_end:
        _check_room_for_stack(elf, recipe.board)
    return Firmware(recipe, header_file, elf)


def _check_room_for_boot_loader(elf: Path, recipe: Recipe) -> None:
    """An AVR's linker gives a program all of the flash."""
    room = recipe.board.room
    if room and (needed := elf_footprint(elf).flash) > room.flash:
        raise recipe.too_large(
            f"It takes {needed:,} bytes of flash, and the boot loader leaves {room.flash:,}."
        )


def _check_room_for_stack(elf: Path, board: Board) -> None:
    """No linker knows of the stack, and one that overflows would pass for a fault in the model's code."""
    if board.ram_bytes is None:
        return
    state = symbol_size(elf, "state")
    needed = elf_footprint(elf).ram + state + STACK_BYTES
    if needed > board.ram_bytes:
        roomier = next_with_ram(board, needed)
        other = f"--board {roomier.name}, which has {roomier.ram_bytes:,}" if roomier else "another --board"
        raise TooLargeError(
            f"The verification firmware needs about {needed:,} bytes of RAM, and {board.name} has "
            f"{board.ram_bytes:,}. It holds the model's state of {state:,} bytes twice, once for the "
            f"self-test. Try a smaller model or {other}."
        )
