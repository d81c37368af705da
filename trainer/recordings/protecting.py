"""Keeping a command's outputs off the recordings that it reads, which its arguments need not name."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from ..support.files import PathLike, check_outputs
from ..tables import Table
from .arrays import as_manifest
from .samples import is_file
from .sources import listed_files, open_data
from .wfdb_records import header_of, record_files

# Beside 100.hea, 100.json is taken for an earlier output, and 100.qrs for annotations.
_OUTPUT_SUFFIXES = (".json", ".csv", ".html", ".htm", ".xml", ".log", ".txt")


def protected(data: object, outputs: Iterable[PathLike | None]) -> object:
    """Refuse an output that would replace one of the recordings. Use the result for `data`, to read a table once."""
    existing = [Path(output) for output in outputs if output is not None and is_file(Path(output))]
    data = as_manifest(data)
    if not existing or not isinstance(data, str | os.PathLike | Table | pd.DataFrame):
        return data
    opened = open_data(data)
    recordings = [opened] if isinstance(opened, Path) else listed_files(opened)
    check_outputs(existing, _all_files(recordings, existing))
    return data if isinstance(data, pd.DataFrame) else opened


def _all_files(recordings: list[Path], outputs: list[Path]) -> Iterator[Path]:
    annotators = {output.resolve().suffix for output in outputs}.difference(_OUTPUT_SUFFIXES)
    for recording in recordings:
        yield recording
        if header := header_of(recording):
            yield from record_files(header)
            yield from (header.with_suffix(suffix) for suffix in annotators if suffix)
