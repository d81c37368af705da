"""The text in a user's file."""

import codecs
import re

import chardet

from ..errors import InputError
from .notices import notify

# A table holds too few words to tell one code page from another, so there is only the commonest.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_LONGEST_WORD = 40  # bytes
_ASCII_SAMPLE = 2**16  # bytes that tell text from UTF-16 or binary data, if all are below 128


def to_utf8(source: str, raw: bytes, encoding: str | None, advice: str) -> bytes:
    """The file as UTF-8 with LF line ends. `advice` is the way on when the encoding is wrong."""
    is_ascii = raw.isascii()
    examined = _ASCII_SAMPLE if is_ascii else len(raw) + 1  # the only accent may be in the last row
    name = encoding or chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=examined)["encoding"]
    if name is None:
        raise InputError(f"{source} is not text, or its encoding is unclear. {advice}")
    try:
        # Decoding a large file takes time, and ASCII is UTF-8 already.
        data = raw if name == "ascii" and is_ascii else raw.decode(name).encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{source} cannot be read as {name} ({error}). {advice}") from error
    if not encoding and name == "Windows-1252" and (word := _first_non_ascii_word(data)):
        notify(
            f'{source} is not UTF-8 and was taken for Windows-1252, which gives "{word}". '
            f"If that is wrong, so is the encoding. {advice}"
        )
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"")  # NUL pads fixed-width exports


def _first_non_ascii_word(data: bytes) -> str | None:
    if not (found := re.search(rb"[\x80-\xff]", data)):
        return None
    nearby = data[max(0, found.start() - _LONGEST_WORD) : found.start() + _LONGEST_WORD]
    words = re.findall(rb"[A-Za-z\x80-\xff]+", nearby)
    return next(bytes(word) for word in words if not word.isascii()).decode(errors="ignore")
