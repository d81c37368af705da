"""Packages that hold the link: its bare sources, and a PlatformIO project that `flash` uploads."""

import re
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from ..codegen.packages import Package, render_for
from ..firmware import FOLDER
from ..trainer.errors import InputError
from ..trainer.files import PathLike
from ..trainer.model import Model, Optimize
from .boards import BOARDS, DEFAULT_BOARD
from .building import link_sources, model_header
from .ports import resolve_port
from .programs import find_program, run

# Per environment of platformio.ini: PlatformIO's platform and board.
_ENVIRONMENTS = {name: board.platformio for name, board in BOARDS.items() if board.platformio} | {
    "esp32": ("espressif32", "esp32dev"),
    "pico": ("raspberrypi", "pico"),
}


def link_package(model: Model, optimize: Optimize | None = None, header: PathLike | None = None) -> Package:
    return Package(model_header(model, optimize or model.optimize, header) | link_sources(model))


def _environments(board: str | None) -> tuple[str, dict[str, tuple[str, str]]]:
    name = board or DEFAULT_BOARD
    if other := re.fullmatch(r"([\w-]+):([\w.-]+)", name, re.ASCII):
        name = re.sub(r"\W", "_", other[2])
        return name, _ENVIRONMENTS | {name: (other[1], other[2])}
    if name not in _ENVIRONMENTS:
        raise InputError(
            f'firmfit knows no PlatformIO board "{name}" with the Arduino framework. Choose '
            f"{', '.join(_ENVIRONMENTS)}, or any other as PLATFORM:BOARD, such as ststm32:nucleo_f401re. "
            "For hifive1, upload the output of build."
        )
    return name, _ENVIRONMENTS


def platformio_package(
    model: Model, board: str | None = None, optimize: Optimize | None = None, header: PathLike | None = None
) -> Package:
    default, environments = _environments(board)
    port = FOLDER / "boards/arduino/firmfit_serial.cpp"
    sources = {**link_package(model, optimize, header).generated, port.name: port.read_bytes()}
    return Package(
        {f"src/{name}": content for name, content in sources.items()},
        {
            "platformio.ini": render_for(
                model, "platformio/platformio.ini", default=default, environments=environments
            ),
            "src/main.cpp": render_for(model, "platformio/main.cpp"),
        },
    )


def platformio_command() -> list[str]:
    return (
        [sys.executable, "-P", "-m", "platformio"]
        if find_spec("platformio")
        else [find_program("platformio")]
    )


def flash(
    model: Model,
    board: str,
    *,
    port: str | None = None,
    optimize: Optimize | None = None,
    header: PathLike | None = None,
) -> None:
    """Build the verification firmware with PlatformIO and upload it. PlatformIO fetches its own tools."""
    package = platformio_package(model, board, optimize, header)
    command = [*platformio_command(), "run", "--target", "upload"]
    command += [] if port is None else [f"--upload-port={resolve_port(port)}"]
    with tempfile.TemporaryDirectory(prefix="firmfit-") as folder:
        package.write(folder)
        run(command, "Building and uploading with PlatformIO", Path(folder))
