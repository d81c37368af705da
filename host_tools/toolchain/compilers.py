"""Choosing a C compiler for a board, and running it through a cache."""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from ...trainer.errors import InputError, ToolError
from .boards import Board, find_board
from .programs import PYTHON_MODULE, find_program, run

_CACHE_ENTRIES = 500  # kept when the cache has grown to twice as many
_KEY_DIGITS = 32
_FIRST_TO_FILL = 12


@dataclass(frozen=True)
class Compiler:
    name: str  # with its version
    command: tuple[str, ...]  # with the board's flags
    objcopy: tuple[str, ...]
    is_zig: bool = False

    @property
    def can_fill_unset_variables(self) -> bool:
        """Whether it has -ftrivial-auto-var-init, as GCC has since 12, and Clang for longer."""
        major = re.search(r" (\d+)\.", self.name)
        return self.is_zig or (major is not None and int(major[1]) >= _FIRST_TO_FILL)

    def link(self, files: Mapping[str, bytes], arguments: Sequence[str], doing: str) -> Path:
        """Compile the C among `files` to one executable. Equal inputs give the same cached file."""
        recipe = repr((self, arguments, sorted(files.items())))
        key = hashlib.sha256(recipe.encode()).hexdigest()[:_KEY_DIGITS]
        folder = Path(os.environ.get("FIRMFIT_CACHE") or user_cache_path("firmfit")).absolute() / "builds"
        product = folder / f"{key}.{'exe' if sys.platform == 'win32' else 'elf'}"
        try:
            if not _is_intact(product):
                folder.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=folder.parent, prefix="building-") as scratch:
                    for name, content in files.items():
                        Path(scratch, name).parent.mkdir(exist_ok=True)
                        Path(scratch, name).write_bytes(content)
                    sources = [name for name in files if name.endswith(".c")]
                    run([*self.command, *sources, *arguments, "-o", product.name], doing, Path(scratch))
                    built = Path(scratch, product.name)
                    _seal_of(built).write_bytes(_digest(built))
                    _seal_of(built).replace(_seal_of(product))
                    built.replace(product)
                _prune(folder, product.suffix)
            product.touch()
        except OSError as error:
            raise ToolError(
                f"Cannot use {folder}: {error.strerror}. Name another in FIRMFIT_CACHE."
            ) from error
        return product


def _seal_of(product: Path) -> Path:
    """The file that holds a product's digest."""
    return product.with_suffix(".sha256")


def _digest(product: Path) -> bytes:
    return hashlib.sha256(product.read_bytes()).hexdigest().encode()


def _is_intact(product: Path) -> bool:
    """Whether a cached file is as the compiler left it. A full disk or a power cut may have damaged it."""
    try:
        return _seal_of(product).read_bytes() == _digest(product)
    except FileNotFoundError:
        return False


def _prune(folder: Path, suffix: str) -> None:
    entries = list(folder.glob(f"*{suffix}"))
    if len(entries) > 2 * _CACHE_ENTRIES:
        try:
            for stale in sorted(entries, key=os.path.getmtime)[:-_CACHE_ENTRIES]:
                stale.unlink()
                _seal_of(stale).unlink(missing_ok=True)
        except FileNotFoundError:
            pass  # another run is pruning too


@cache
def _describe(program: str) -> str:
    banner = run([program, "--version"], f"Asking {program} for its version").partition("\n")[0]
    number = re.search(r"\d+\.\d+\.\d+", re.sub(r"\(.*?\)", "", banner))
    return f"{Path(program).name} {number[0] if number else banner}"


def find_compiler(board: Board, cc: str | None = None) -> Compiler:
    """`cc` is "gcc", "zig" or a program that takes GCC's options. The default is the board's GCC, else Zig."""
    if cc is None and board.cpu.zig_flags is not None and not shutil.which(board.cpu.gcc):
        cc = "zig"
    if cc == "zig":
        if board.cpu.zig_flags is None:
            raise InputError(f"Zig cannot link for {board.name}. Use {board.cpu.gcc}.")
        zig = (*PYTHON_MODULE, "ziglang")
        command = (*zig, "cc", *board.cpu.zig_flags, "-fno-sanitize=undefined")
        return Compiler(f"zig cc {version('ziglang')}", command, (*zig, "objcopy"), is_zig=True)
    program = find_program(board.cpu.gcc) if cc in (None, "gcc") else shutil.which(str(cc))
    if program is None:
        raise ToolError(f'The compiler "{cc}" was not found. Give --cc gcc, zig or the path of a compiler.')
    path = Path(program).absolute()
    objcopy = path.with_name(re.sub(r"(gcc|clang|cc)[^c]*$", "objcopy", path.stem))
    return Compiler(_describe(str(path)), (str(path), *board.cpu.gcc_flags), (str(objcopy),))


def describe_tools(board_name: str | None, cc: str | None) -> str:
    """Such as "microbit (Cortex-M0, arm-none-eabi-gcc 12.2.1)"."""
    board = find_board(board_name)
    return f"{board.name} ({board.cpu.name}, {find_compiler(board, cc).name})"
