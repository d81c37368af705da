"""Uploading the verification firmware with PlatformIO, and asking the board whether that worked."""

import re
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ...codegen.packages.generating import Package
from ...codegen.packages.platformio import Environment
from ...trainer.errors import CheckError, ToolError
from ...trainer.model.model import Model
from ...trainer.support.progress import Progress
from ..link.exchange import Link
from ..link.finding import open_link
from ..link.ports import DEFAULT_BAUD, LinkError
from ..link.session import OtherModelError, OtherProtocolError, Session
from .aiming import Aim, aim
from .programs import PYTHON_MODULE, ProgramError, find_program, run

_UPLOAD_BEGINS = "Configuring upload protocol..."  # PlatformIO's line between the build and the upload
_LINES_SHOWN = 40
_REOPEN_PAUSE = 0.2


@dataclass(frozen=True)
class Upload:
    """An upload in which nothing is known to have failed."""

    board: str
    port: str | None
    confirmed: bool  # whether the board has answered with the model's fingerprint
    fingerprint: str
    output: str  # the uploader's


def platformio_command() -> list[str]:
    if find_spec("platformio"):
        return [*PYTHON_MODULE, "platformio"]
    return [find_program("platformio")]


def upload(
    model: Model, project: Package, board: Environment, port: str | None, timeout: float, progress: Progress
) -> Upload:
    """Build the model's PlatformIO project, upload it, and ask the board if there is a port to ask on."""
    with tempfile.TemporaryDirectory(prefix="firmfit-") as scratch:
        folder = Path(scratch)
        project.write(folder)
        target = aim(board, board.setting("upload_protocol") or _default_protocol(folder, progress), port)
        if target.notice:
            print(target.notice, file=sys.stderr, flush=True)
        output = _build_and_upload(folder, target, progress)
    detected = re.findall(r"^Auto-detected: (.+)$", output, re.MULTILINE)
    ports = [each for each in detected or target.ports_to_ask if not _is_on_a_disk(each)]
    if ports:
        progress("Asking the board for its fingerprint", 0, 1)
        port = _confirm(model, board, ports, timeout, _quoted(output))
    return Upload(board.name, port, bool(ports), f"{model.fingerprint:08X}", _uploaders_lines(output))


def _default_protocol(project: Path, progress: Progress) -> str:
    doing = "Asking PlatformIO how it uploads to this board"
    progress(doing, 0, 1)
    settings = run([*platformio_command(), "run", "--target", "envdump"], doing, project)
    found = re.search(r"""['"]UPLOAD_PROTOCOL['"]: ['"](.*?)['"]""", settings)
    return found[1] if found else "its default uploader"


def _build_and_upload(project: Path, target: Aim, progress: Progress) -> str:
    doing = "Building and uploading with PlatformIO"
    progress(doing, 0, 1)
    command = [*platformio_command(), "run", "--target", "upload"]
    if target.upload_port is not None:
        command.append(f"--upload-port={target.upload_port}")
    flags = {"PLATFORMIO_UPLOAD_FLAGS": "\n".join(target.flags)} if target.flags else None
    try:
        return run(command, doing, project, flags)
    except ProgramError as error:
        if _UPLOAD_BEGINS not in error.output:
            raise
        raise ToolError(f"The upload failed.{_quoted(error.output)}") from error


def _uploaders_lines(output: str) -> str:
    lines = output.rpartition(_UPLOAD_BEGINS)[2].strip().splitlines()
    return "\n".join(lines[-_LINES_SHOWN:])


def _quoted(output: str) -> str:
    return f"\nThe uploader said:\n{_uploaders_lines(output)}"


def _is_on_a_disk(port: str) -> bool:
    """Some uploaders' port is where they copy the firmware to, and nothing answers there."""
    return Path(port).is_dir() or Path(port).is_file()


def _confirm(model: Model, board: Environment, ports: Sequence[str], timeout: float, said: str) -> str:
    """The port on which the board answers with the model's fingerprint."""
    try:
        with closing(_open_once_back(ports, timeout)) as link:
            Session(model, link, timeout, check_alive=None)
            return link.url
    except (OtherModelError, OtherProtocolError) as error:
        raise CheckError(
            f"The upload failed, although the uploader reported no error. {error}{said}"
        ) from error
    except LinkError as error:
        pins = board.setting("custom_adapter_pins")
        wiring = f" On {board.name}, --port must be that of a serial adapter on {pins}." if pins else ""
        raise ToolError(f"The upload is not confirmed. {error}{wiring}{said}") from error


def _open_once_back(ports: Sequence[str], timeout: float) -> Link:
    """A board that is its own USB device has no port while it restarts."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            return open_link(ports, DEFAULT_BAUD)
        except LinkError:
            if time.monotonic() > deadline:
                raise
        time.sleep(_REOPEN_PAUSE)
