"""Compressed files, and zip archives of one table."""

import io
import lzma
import re
import zipfile
import zlib
from typing import IO

import pyarrow as pa

from ..errors import InputError
from ..support.files import read_stream
from .cells import quoted
from .limits import MAX_FILE_BYTES

ZIP = b"PK\x03\x04"
ZIP_ERRORS = zipfile.BadZipFile, zlib.error, RuntimeError  # the last for a password or an unknown method
_CODECS = {"gzip": b"\x1f\x8b", "bz2": b"BZh[1-9]1AY", "zstd": b"[(]\xb5/\xfd"}  # how each begins
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}


def unpack(source: str, raw: bytes) -> bytes:
    """What a compressed file holds. Any other file, and a workbook, is given back as it is."""
    try:
        stream = _open(source, raw)
        return read_stream(f"{source}, unpacked,", stream, MAX_FILE_BYTES) if stream else raw
    except (OSError, EOFError, lzma.LZMAError, *ZIP_ERRORS) as error:
        raise InputError(
            f"{source} cannot be unpacked ({error}). If it is cut short or damaged, copy it again. "
            "If it has a password, unpack it yourself."
        ) from error


def _open(source: str, raw: bytes) -> IO[bytes] | None:
    if codec := next((name for name, start in _CODECS.items() if re.match(start, raw)), None):
        return io.BufferedReader(pa.CompressedInputStream(pa.BufferReader(raw), codec))
    if raw.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(io.BytesIO(raw))
    if not raw.startswith(ZIP):
        return None
    archive = zipfile.ZipFile(io.BytesIO(raw))
    if _WORKBOOK_PARTS & set(archive.namelist()):
        return None
    # macOS adds hidden files of its own.
    names = [name for name in archive.namelist() if not name.endswith("/") and "/." not in f"/{name}"]
    if len(names) != 1:
        listed = ", ".join(map(quoted, names[:10]))
        raise InputError(f"{source} holds {len(names):,} files ({listed}). Unpack it, and name the table.")
    return archive.open(names[0])
