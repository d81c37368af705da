"""Building and uploading the verification firmware with PlatformIO."""

import tempfile
from importlib.util import find_spec
from pathlib import Path

from ...codegen.packages.generating import Package
from ...trainer.support.progress import Progress
from ..link.ports import resolve_port
from .programs import PYTHON_MODULE, find_program, run


def platformio_command() -> list[str]:
    if find_spec("platformio"):
        return [*PYTHON_MODULE, "platformio"]
    return [find_program("platformio")]


def upload(project: Package, port: str | None, progress: Progress) -> None:
    """Build a PlatformIO project and upload it. Without a `port`, PlatformIO looks for one."""
    doing = "Building and uploading with PlatformIO"
    progress(doing, 0, 1)
    command = [*platformio_command(), "run", "--target", "upload"]
    if port is not None:
        command.append(f"--upload-port={resolve_port(port)}")
    with tempfile.TemporaryDirectory(prefix="firmfit-") as folder:
        project.write(folder)
        run(command, doing, Path(folder))
