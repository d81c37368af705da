"""The functions behind `firmfit build`, `flash` and `emulate`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Integral

from ...codegen.c.identifiers import model_prefix
from ...codegen.header import check_mode
from ...codegen.packages.generating import platformio_package
from ...codegen.packages.platformio import find_environment
from ...trainer.errors import InputError
from ...trainer.model.model import Model, Optimize, as_model
from ...trainer.support.files import PathLike
from ...trainer.support.progress import Progress, silent
from ..emulators.running import boot
from ..toolchain.building import Firmware, model_header
from ..toolchain.flashing import Upload, upload
from ..toolchain.images import save_images
from ..toolchain.room import build_firmware

_LAST_PORT = 65_535


@dataclass(frozen=True)
class RunningFirmware:
    url: str  # for the `port` of other functions, or any pyserial client
    board: str
    emulator: str | None  # None for the native board
    compiler: str
    wait: Callable[[], None]  # until the emulator ends, which is a ToolError

    def as_dict(self) -> dict[str, str | None]:
        return {"url": self.url, "board": self.board, "emulator": self.emulator, "compiler": self.compiler}


def build(
    model: Model | PathLike,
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
    model = as_model(model)
    firmware = build_firmware(model, board, cc, optimize, header, progress)
    if output is None:
        return firmware
    return replace(firmware, files=save_images(firmware, output, model_prefix(model.name)))


def flash(
    model: Model | PathLike,
    board: str,
    *,
    port: str | None = None,
    optimize: Optimize | None = None,
    header: PathLike | None = None,
    timeout: float = 10.0,
    progress: Progress = silent,
) -> Upload:
    """Build the verification firmware with PlatformIO, upload it, and ask the board for its fingerprint.

    A board that is silent for `timeout` seconds, or holds another model, is an error. If there is no
    serial port to ask on, the result is not `confirmed`. PlatformIO fetches its own tools.
    """
    check_mode(optimize)
    if header is not None and optimize is not None:
        raise InputError("--header names C that is already written, so --optimize cannot apply.")
    if not timeout > 0:
        raise InputError("--timeout must be above zero.")
    model = as_model(model)
    project = platformio_package(model, model_header(model, optimize, header), board)
    return upload(model, project, find_environment(board), port, timeout, progress)


@contextmanager
def emulate(
    model: Model | PathLike,
    board: str | None = None,
    *,
    emulator: str | None = None,
    listen: int = 0,
    cc: str | None = None,
    optimize: Optimize | None = None,
    header: PathLike | None = None,
) -> Iterator[RunningFirmware]:
    """Run the verification firmware, with its UART on the loopback port `listen`, or on any free one."""
    if not (isinstance(listen, Integral) and 0 <= listen <= _LAST_PORT):
        raise InputError(f"--listen is a port from 0 to {_LAST_PORT}, not {listen!r}.")
    firmware = build_firmware(as_model(model), board, cc, optimize, header)
    recipe = firmware.recipe
    with boot(firmware.elf, recipe.board, emulator, listen=int(listen)) as booted:
        yield RunningFirmware(booted.url, recipe.board.name, booted.name, recipe.compiler.name, booted.wait)
