"""Where recordings come from: one long table, a manifest of files, or one EDF or WFDB recording."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..data.row_keys import has_columns
from ..errors import InputError
from ..tables import Table, as_table, read_table
from ..tables.cells import quoted
from . import edf_files, wfdb_records
from .folders import folder_manifest, names_many_files
from .formats import is_signal_file
from .keys import KeyOptions, Keys, find_keys, manifest_group, split, subjects_of
from .samples import Marks, Part, Recording, Samples, Wanted, batches, column_marks, first_rows, is_file
from .signal_files import samples_of

_FILE_COLUMNS = ("file", "filename", "file_name", "file name", "path", "filepath", "file_path")
_MANY_FILES = 500
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_MOST_ROWS_PER_FILE = 4  # beyond this, a "file" column only says where each sample of a long table came from


@dataclass(frozen=True)
class Source:
    name: str
    parts: Sequence[Part]
    keys: Keys
    table: Table | None = None  # a long one, with its rows in the order of the parts
    manifest: Table | None = None

    @property
    def prefers_processes(self) -> bool:
        """Opening a file holds the interpreter's lock, but starting processes takes seconds."""
        return self.manifest is not None and len(self.parts) >= _MANY_FILES


@dataclass(frozen=True)
class TablePart:
    table: Table
    recordings: Sequence[Recording]

    def read(self, wanted: Wanted) -> Samples:
        marks = None if wanted.target is None else column_marks(self.table, wanted.target)
        return Samples(self.table, self.recordings, marks)


@dataclass(frozen=True)
class FilePart:
    path: Path
    source: str  # as the user wrote it
    name: str
    subject: str | None = None
    about: Table | None = None  # its row of the manifest
    keys: Keys = field(default_factory=Keys)  # among its own columns

    def read(self, wanted: Wanted) -> Samples:
        if self.about is None or wanted.target is None or not self.about.has(wanted.target):
            return self._samples(wanted)
        samples = self._samples(replace(wanted, target=None))
        whole = Marks(
            np.array([0]), np.array([len(samples.table)]), self.about, self.about.find(wanted.target)
        )
        return replace(samples, marks=whole)

    def _samples(self, wanted: Wanted) -> Samples:
        if edf_files.is_edf(self.path):
            samples = samples_of(edf_files.EdfFile(self.path, self.source), wanted)
        elif header := wfdb_records.header_of(self.path):
            samples = samples_of(wfdb_records.WfdbRecord(header, self.source), wanted)
        else:
            table = _read_listed(self.path, self.source)
            if self.about is not None and wanted.target is not None and not table.has(wanted.target):
                self._refuse_target(self.about, wanted.target)
            samples = TablePart(*split(table, self.keys)).read(wanted)
        several = len(samples.recordings) > 1
        recordings = [
            Recording(
                f"{self.name}/{own.name}" if several else self.name, self.subject or own.subject, own.samples
            )
            for own in samples.recordings
        ]
        return replace(samples, recordings=recordings, about=self.about)

    def _refuse_target(self, manifest: Table, target: str) -> None:
        if len(manifest.names) == 1:
            folder = self.source.rpartition("/")[0] or "."
            raise InputError(
                f"{self.source} has no column {quoted(target)}. Name the column of labels with --target. If the files' "
                f'names tell the labels, give a pattern for DATA, as in "{folder}/{{{target}}}_{{subject}}.csv".'
            )
        raise InputError(
            f"Neither {manifest.source} nor {self.source} has a column {quoted(target)}. Name the column of "
            f"labels with --target. The manifest has {', '.join(map(quoted, manifest.names))}."
        )


def _read_listed(path: Path, source: str) -> Table:
    """Apps give each recording a folder, and its files the same names, so a message needs the whole path."""
    try:
        return replace(read_table(path), source=source)
    except InputError as error:
        cause = str(error)
        if cause.startswith(path.name):
            cause = source + cause.removeprefix(path.name)
        raise InputError(
            f"{cause} If that file is no recording, give a pattern or a manifest that leaves it out."
        ) from error


def open_data(data: object) -> Path | Table:
    """The path of an EDF or WFDB recording, or else a table, which may be a manifest."""
    if isinstance(data, str | os.PathLike):
        _refuse_url(os.fspath(data), "")
        if names_many_files(data):
            return folder_manifest(data)
        if is_signal_file(path := Path(data).absolute()):
            return path
    return as_table(data)


def listed_files(table: Table) -> list[Path]:
    """Those of a manifest. A long table has none."""
    column = _file_column(table)
    return _paths(table, _cells(table, column)) if column else []


def open_source(data: object, options: KeyOptions) -> Source:
    opened = open_data(data)
    if isinstance(opened, Path):
        _refuse_keys(opened.name, options)
        return Source(opened.name, [FilePart(opened, opened.name, opened.name)], Keys())
    table = opened
    if column := _file_column(table):
        return _open_manifest(table, column, options)
    keys = find_keys(table, options)
    table, recordings = split(table, keys)
    edges = np.append(first_rows(recordings), len(table))
    parts = [
        TablePart(table.section(edges[batch.start], edges[batch.stop]), recordings[batch])
        for batch in batches([recording.samples for recording in recordings])
    ]
    return Source(table.source, parts, keys, table=table)


def _file_column(table: Table) -> str | None:
    """None unless the table is a manifest."""
    name = next(filter(table.has, _FILE_COLUMNS), None)
    if name is None or len(np.unique(table.row_hashes([name]))) * _MOST_ROWS_PER_FILE < len(table):
        return None
    return name


def _cells(manifest: Table, column: str) -> list[str]:
    return [text.strip() for text in manifest.text(column)]


def _open_manifest(manifest: Table, column: str, options: KeyOptions) -> Source:
    files = _cells(manifest, column)
    paths = _paths(manifest, files)
    group = manifest_group(manifest, options)
    subjects = subjects_of(manifest, group) if group else None
    recording = options.recording or options.remembered_recording
    named_by = manifest.find(recording) if recording and manifest.has(recording) else None
    names = manifest.text(named_by) if named_by else files

    rest = replace(
        options, group=None if group else options.group, recording=None if named_by else options.recording
    )
    if is_signal_file(paths[0]):
        _refuse_keys(manifest.source, rest)
        inner = Keys()
    else:
        first = _read_listed(paths[0], files[0])
        if rest.group is not None and not has_columns(first, rest.group):
            manifest.find(rest.group)  # to say that the manifest lacks it
        inner = find_keys(first, rest)
        inner = replace(inner, group=None) if group else inner
    parts = [
        FilePart(
            path,
            files[row],
            names[row],
            subjects[row] if subjects else None,
            manifest.section(row, row + 1),
            inner,
        )
        for row, path in enumerate(paths)
    ]
    keys = Keys(group or inner.group, (named_by,) if named_by else inner.recording)
    return Source(manifest.source, parts, keys, manifest=manifest)


def _paths(manifest: Table, files: Sequence[str]) -> list[Path]:
    """All are looked for before any is read."""
    folder = manifest.path.parent if manifest.path else Path.cwd()
    rows_of: dict[Path, int] = {}
    paths = []
    for row, file in zip(manifest.rows.tolist(), files, strict=True):
        where = f"{manifest.source}, row {row}: "
        if not file:
            raise InputError(f"{where}no file is named. Name a recording, or delete the row.")
        _refuse_url(file, where)
        # A manifest from Windows has backslashes.
        spellings = [folder / file, folder / file.replace("\\", "/")]
        path = next((path for path in spellings if is_file(path) or wfdb_records.header_of(path)), None)
        if path is None:
            raise InputError(
                f"{where}there is no file {quoted(file)}. Paths count from {folder}. Correct it, or delete the row."
            )
        if (first := rows_of.setdefault((wfdb_records.header_of(path) or path).resolve(), row)) != row:
            raise InputError(f"{where}{quoted(file)} is also in row {first}. List each recording once.")
        paths.append(path)
    return paths


def _refuse_url(file: str, where: str) -> None:
    if _URL.match(file):
        raise InputError(f"{where}{quoted(file)} is not a local file. Download it, and give its path.")


def _refuse_keys(source: str, options: KeyOptions) -> None:
    for option, name in ("--group", options.group), ("--recording", options.recording):
        if name is not None:
            raise InputError(
                f"{source} has no column {quoted(name)} for {option}. With EDF and WFDB files, that is a "
                'column of a manifest: a table that names a recording in each row, under "file".'
            )
