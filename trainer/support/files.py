"""Writing files whole or not at all, and reading them up to a limit."""

import io
import os
import stat
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from ..errors import InputError

PathLike = str | os.PathLike[str]
_CHUNK_BYTES = 2**20


def write_file(path: PathLike, content: str | bytes) -> Path:
    """Replace `path` in one step, creating its folder. Text is UTF-8 with LF on every system."""
    path = Path(path)
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(data)
            return path
        target = Path(os.path.realpath(path))  # Path.resolve differs between versions on a symlink loop
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            partial.touch(target.stat().st_mode if os.path.lexists(target) else 0o666)
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[object]) -> None:
    """Before any work is done, refuse an output that cannot be written, or would destroy an input or another.

    An input is a path, or has one as a table does. Others, such as a DataFrame or None, are passed over.
    """
    sources = (getattr(each, "path", each) for each in inputs)
    existing = [path for path in _paths_among(sources) if path.exists()]
    written: set[str] = set()
    for output in _paths_among(outputs):
        try:
            mode = output.stat().st_mode
        except FileNotFoundError:
            mode = stat.S_IFREG
        except OSError as error:
            raise InputError(f"Cannot write {output}: {error.strerror}.") from error
        if stat.S_ISDIR(mode):
            raise InputError(f"{output} is a folder. Name a file.")
        if not stat.S_ISREG(mode):  # a pipe or a device takes any number of outputs
            continue
        if output.exists() and any(output.samefile(path) for path in existing):
            raise InputError(f"{output} is also an input of this command. Write to another file.")
        place = os.path.normcase(output.resolve())
        if place in written:
            raise InputError(f"{output} is named for two outputs of this command. Give each its own file.")
        written.add(place)


def _paths_among(given: Iterable[object]) -> list[Path]:
    return [Path(each) for each in given if isinstance(each, str | os.PathLike)]


def read_file(path: PathLike, limit: int) -> bytes:
    """The bytes of a user's file, refused when it holds more than `limit`."""
    path = Path(path)
    try:
        if not path.is_file():  # a pipe or a device has no size, and may never end
            with path.open("rb") as stream:
                return read_stream(str(path), stream, limit)
        _check_length(str(path), path.stat().st_size, limit)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_stream(source: str, stream: IO[bytes], limit: int) -> bytes:
    """All of `stream`, refused as soon as it has given more than `limit` bytes."""
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        content.write(chunk)
        _check_length(source, content.tell(), limit)
    return content.getvalue()


def _check_length(source: str, length: int, limit: int) -> None:
    if length > limit:
        raise InputError(f"{source} is larger than the limit of {limit / 2**20:,.0f} MiB.")
