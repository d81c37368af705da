"""Telling a recording's file from a table's. Commands on tables ask too, so this imports little."""

from pathlib import Path

from . import edf_files, wfdb_records


def is_signal_file(path: Path) -> bool:
    return edf_files.is_edf(path) or wfdb_records.header_of(path) is not None
