"""The columns that say whose each sample is, and which recording it belongs to."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.loading import find_columns
from ..data.row_keys import has_columns
from ..data.subjects import find_subjects, words_of
from ..errors import InputError
from ..support.arrays import Ints
from ..tables import Table
from ..tables.cells import quoted
from .samples import Recording

_NUMBERED = r"( ?(id|no|nr|num|number|name|index|idx))?"
_PERSON = re.compile(rf"(subject|subj|patient|participant|person|volunteer|user){_NUMBERED}")
_RECORDING = re.compile(
    rf"(recording|record|rec|session|trial|run|segment|experiment|exp|repetition|series|file){_NUMBERED}"
)
_HEAD = 5_000  # rows that show how a column behaves
_STEADY_ROWS = 50  # an ID that changes more often than this numbers packets, not subjects


@dataclass(frozen=True)
class Keys:
    group: str | None = None
    recording: tuple[str, ...] = ()  # several, such as a session and a trial, name a recording together

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.group, *self.recording] if self.group else self.recording))


@dataclass(frozen=True)
class KeyOptions:
    group: str | None = None
    recording: str | None = None
    remembered_group: str | None = None  # a model's, which new data need not have
    remembered_recording: str | None = None
    taken: Collection[str] = ()  # columns that have another use, or are dropped
    target: str | None = None


def find_keys(table: Table, options: KeyOptions) -> Keys:
    """Of a table with a row per sample."""
    head = table.section(0, _HEAD)
    free = _free_columns(table, options)
    if options.recording is not None:
        recording = find_columns(table, [options.recording])
    elif has_columns(table, options.remembered_recording):
        recording = find_columns(table, [str(options.remembered_recording)])
    else:
        recording = [
            name
            for name in free
            if _is_named(name, _RECORDING) and name != options.group and _repeats(head, name)
        ]
    if len(recording) == 1:
        free = [name for name in free if name not in recording]
    steady = [
        name
        for name in free
        if _is_named(name, _PERSON) or head.changes(name)[1:].sum() * _STEADY_ROWS <= len(head)
    ]
    spread_out = table.take(np.arange(0, len(table), 1 + len(table) // _HEAD))
    return Keys(_find_group(spread_out, steady, options), tuple(recording))


def manifest_group(manifest: Table, options: KeyOptions) -> str | None:
    """None if the manifest does not say whose the files are. They may then say so themselves."""
    if options.group is not None:
        return manifest.find(options.group) if manifest.has(options.group) else None
    free = [name for name in _free_columns(manifest, options) if not _is_named(name, _RECORDING)]
    return _find_group(manifest, free, options)


def _free_columns(table: Table, options: KeyOptions) -> list[str]:
    """Beside a target "activity", "activity_id" is the label again."""
    taken = {table.find(name) for name in options.taken if table.has(name)}
    target = words_of(options.target or "")
    return [
        name
        for name in table.names
        if name not in taken and not (target and words_of(name) in (target, [*target, "id"]))
    ]


def _find_group(table: Table, candidates: Sequence[str], options: KeyOptions) -> str | None:
    if options.group is not None:
        return table.find(options.group)
    if options.remembered_group is not None and table.has(options.remembered_group):
        return table.find(options.remembered_group)
    people = [name for name in candidates if _is_named(name, _PERSON)]
    others = [name for name in table.names if name not in (people or candidates)]
    subjects = find_subjects(table, None, others)
    return subjects.column if subjects else next(iter(people), None)


def _is_named(name: str, pattern: re.Pattern[str]) -> bool:
    return pattern.fullmatch(" ".join(words_of(name))) is not None


def _repeats(head: Table, name: str) -> bool:
    return 2 * len(np.unique(head.row_hashes([name]))) <= len(head)


def subjects_of(table: Table, group: str) -> list[str]:
    """Per row. Spellings of one subject, such as S01 and s01, all become the first."""
    codes, texts = _filled_codes(table, group, "subject"), table.text(group)
    names: dict[int, str] = {}
    return [names.setdefault(code, texts[row].strip()) for row, code in enumerate(codes.tolist())]


def _filled_codes(table: Table, name: str, thing: str) -> Ints:
    codes = table.categories(name, keep_case=thing == "recording")[0].astype(np.int64, copy=False)
    if (codes < 0).any():
        raise InputError(
            f"{table.source}, row {table.rows[codes.argmin()]}, column {quoted(name)} is blank, so the "
            f"{thing} is unknown. Fill it in on every row."
        )
    return codes


def split(table: Table, keys: Keys) -> tuple[Table, list[Recording]]:
    """The table with each recording's rows together, and the recordings in order of first appearance."""
    order, recordings = find_recordings(table, keys)
    return table if order is None else table.take(order), recordings


def find_recordings(table: Table, keys: Keys) -> tuple[Ints | None, list[Recording]]:
    """The order of rows that brings each recording's together, or None if they are."""
    if not keys.names:
        return None, [Recording(table.source, None, len(table))]
    starts = np.flatnonzero(np.any([table.changes(name) for name in keys.names], axis=0))
    lengths, pieces = np.diff(starts, append=len(table)), table.take(starts)
    codes = [
        _filled_codes(pieces, name, "subject" if name == keys.group else "recording") for name in keys.names
    ]
    recording_of = _in_order_of_appearance(codes)
    order = None
    if (np.diff(recording_of) < 0).any():
        order = np.argsort(np.repeat(recording_of, lengths), kind="stable")

    firsts = pieces.take(np.unique(recording_of, return_index=True)[1])
    subjects = subjects_of(firsts, keys.group) if keys.group else None
    columns = [firsts.text(name) for name in keys.recording or keys.names]
    names = ["/".join(cell.strip() for cell in cells) for cells in zip(*columns, strict=True)]
    samples = np.bincount(recording_of, lengths).astype(np.int64).tolist()
    return order, [
        Recording(name, subjects[index] if subjects else None, samples[index])
        for index, name in enumerate(names)
    ]


def _in_order_of_appearance(columns: Sequence[Ints]) -> Ints:
    """Equal numbers, from 0, for rows that agree in all these codes."""
    numbers = np.zeros(len(columns[0]), dtype=np.int64)
    for codes in columns:
        numbers = pd.factorize(numbers * (codes.max() + 1) + codes)[0].astype(np.int64, copy=False)
    return numbers
