"""Writing files whole or not at all."""

import os
import uuid
from pathlib import Path

from .errors import InputError

PathLike = str | os.PathLike[str]


def write_file(path: PathLike, content: str | bytes) -> Path:
    """Replace `path` in one step, creating its folder. Text is UTF-8 with LF on every system."""
    path = Path(path)
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(data)
            return path
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            partial.touch(target.stat().st_mode if target.exists() else 0o666)
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def read_file(path: PathLike, limit: int) -> bytes:
    """The bytes of a user's file, refused without being read when it holds more than `limit`."""
    path = Path(path)
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is larger than the limit of {limit / 2**20:,.0f} MiB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
