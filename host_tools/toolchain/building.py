"""Building firmware: a model's header, the link and a board's port."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...codegen.c.identifiers import model_prefix
from ...codegen.header import choose_mode, header
from ...codegen.packages.generating import link_sources
from ...firmware import FOLDER
from ...trainer.errors import InputError, ToolError
from ...trainer.model.model import Model, Optimize
from ...trainer.support.files import PathLike, read_file, write_file
from ...trainer.support.progress import Progress, silent
from .boards import Board, find_board
from .compilers import Compiler, find_compiler
from .programs import run

_MAX_HEADER_BYTES = 256 * 2**20
_PORT = "port"  # the folder of the board's own files in a build, where no model's header can replace one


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
        if self.board.emulators:
            flags += ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
        if memory := self.board.memory_map:
            files = {**files, "board.ld": memory.read_bytes() + (FOLDER / "start/sections.ld").read_bytes()}
            flags += ["-ffreestanding", "-T", "board.ld", "-Wl,-e,firmfit_reset"]
            arguments = arguments if self.compiler.is_zig else ["-nostdlib", *arguments, "-lgcc"]
        doing = f"Compiling for {self.board.name} with {self.compiler.name}"
        try:
            return self.compiler.link(files, [*flags, *arguments], doing)
        except ToolError as error:
            if "will not fit in region" in str(error) or "overflowed" in str(error):
                advice = "--optimize size, a smaller model" if self.optimize == "speed" else "a smaller model"
                raise TooLargeError(
                    f"The firmware does not fit the memory of {self.board.name}. "
                    f"Try {advice} or another --board.\n{error}"
                ) from error
            raise

    def firmware(self, files: Mapping[str, bytes], arguments: Sequence[str] = ()) -> Path:
        """Link `files`, which hold main(), with the board's start-up code and port."""
        paths = [
            *(FOLDER / "start").glob("*.h"),
            FOLDER / "link/firmfit_link.h",
            self.board.folder / "board.c",
        ]
        paths += [FOLDER / "start/reset.c"] if self.board.memory_map else []
        flags = [f"-I{_PORT}", f"-DFIRMFIT_BOARD={self.board.name}"]
        flags += ["-DFIRMFIT_PAINT_STACK"] if self.board.emulators else []
        port = {f"{_PORT}/{path.name}": path.read_bytes() for path in sorted(paths)}
        return self.link(port | dict(files), [*flags, *arguments])


@dataclass(frozen=True)
class Firmware:
    recipe: Recipe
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
        optimize = "size" if b"optimised for size" in read_file(shipped, _MAX_HEADER_BYTES)[:500] else "speed"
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


def build(
    model: Model,
    board: str | None = None,
    *,
    cc: str | None = None,
    optimize: Optimize | None = None,
    header: PathLike | None = None,
    output: PathLike | None = None,
    progress: Progress = silent,
) -> Firmware:
    """The verification firmware of a model, from the cache when nothing has changed.

    The folder `output` receives its ELF file, and for a microcontroller its HEX and BIN images.
    """
    recipe = recipe_for(model, board, cc, optimize, header)
    progress(f"Building for {recipe.board.name}, optimised for {recipe.optimize}", 0, 1)
    files = model_header(model, recipe.optimize, header) | link_sources(model)
    elf = recipe.firmware(files | {f"{_PORT}/main.c": (FOLDER / "start/main.c").read_bytes()})
    if output is None:
        return Firmware(recipe, elf)
    return Firmware(recipe, elf, _save(recipe, elf, output, model_prefix(model.name)))


def _save(recipe: Recipe, elf: Path, folder: PathLike, stem: str) -> list[Path]:
    images = {elf.suffix[1:] if recipe.board.name == "native" else "elf": elf.read_bytes()}
    if recipe.board.emulators:
        compiler = recipe.compiler
        with tempfile.TemporaryDirectory() as scratch:
            for suffix, format in {"hex": "hex" if compiler.is_zig else "ihex", "bin": "binary"}.items():
                image = Path(scratch, suffix)
                run(
                    [*compiler.objcopy, "-O", format, str(elf), str(image)],
                    f"Making the {suffix} file",
                )
                images[suffix] = image.read_bytes()
    paths = [write_file(Path(folder, f"{stem}.{suffix}"), content) for suffix, content in images.items()]
    paths[0].chmod(elf.stat().st_mode)
    return paths
