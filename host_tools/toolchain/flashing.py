"""Building and uploading the verification firmware with PlatformIO."""

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from ...codegen.packages.generating import platformio_package
from ...trainer.model.model import Model, Optimize
from ...trainer.support.files import PathLike
from ..link.ports import resolve_port
from .building import model_header
from .programs import find_program, run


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
    package = platformio_package(model, model_header(model, optimize, header), board)
    command = [*platformio_command(), "run", "--target", "upload"]
    command += [] if port is None else [f"--upload-port={resolve_port(port)}"]
    with tempfile.TemporaryDirectory(prefix="firmfit-") as folder:
        package.write(folder)
        run(command, "Building and uploading with PlatformIO", Path(folder))
