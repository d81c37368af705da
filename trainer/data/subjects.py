"""Columns that are named like IDs, and the one among them that says whose each row is."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..inputs.reading import FLAG_SPELLINGS
from ..inputs.resolution import decimals_exponent
from ..support.arrays import Ints
from ..tables import Table, category_key

_ID_WORDS = {"id", "uid", "uuid", "guid", "identifier"}
_NUMBER_WORDS = {"no", "nr", "nbr", "num", "number", "code", "name", "key", "hash"}
# Each of these is a person's ID by itself.
_PERSON_IDS = {"mrn", "pid", "usubjid", "seqn", "eid", "rid", "subj", "surname"}
_PERSON_NAME = re.compile(r"((first|last|full|family|given) ?)?name")
_PEOPLE = {"patient", "subject", "participant", "person", "volunteer"}
_REGISTERS = {"hospital", "nhs", "medical", "record", "chart", "study"}  # as in "patient hospital number"
_PEOPLE_WITH_ID = _PEOPLE | {"pat", "pt", "subj", "sub", "user", "individual", "client", "member", "animal"}
_SPECIMENS = {"case", "record", "sample"}
# One of these gives many rows that are alike, however few of them there are.
_SOURCES = _SPECIMENS | {
    "recording", "session", "visit", "encounter", "admission", "hadm", "stay", "trial", "run", "file", "study",
    "device", "sensor", "family", "household",
}  # fmt: skip
_RUN_TOGETHER = re.compile(rf".*?({'|'.join(sorted(_PEOPLE_WITH_ID | _SOURCES))})(id|no|nr|num)")
_CATEGORY_WORDS = {"type", "kind", "class", "category", "status", "group", "level", "stage", "sex", "gender"}
_MOST_CODES = 30
_SAMPLE = 5_000  # rows


@dataclass(frozen=True)
class Subjects:
    column: str
    codes: Ints  # per row; -1 where it is blank
    count: int


def words_of(name: str) -> list[str]:
    return re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _named_after(name: str) -> str | None:
    """What a column's name says that it identifies: "patient" for PatientID, "" for ID, and None for age."""
    words = words_of(name)
    if not words:
        return None
    if words[-1] in _PERSON_IDS or _PERSON_NAME.fullmatch(" ".join(words)):
        return "patient"
    if found := _RUN_TOGETHER.fullmatch(words[-1]):  # icustayid, PATNO
        return found[1]
    if words[-1] in _ID_WORDS:
        return words[-2] if len(words) > 1 else ""
    if words[0] in _ID_WORDS:
        return words[-1]
    first, *rest = words
    is_numbered = not rest or (rest[-1] in _NUMBER_WORDS and set(rest[:-1]) <= _REGISTERS)
    if is_numbered and first in _PEOPLE | _SPECIMENS | _PERSON_IDS:
        return "patient" if first in _PERSON_IDS else first
    return None


def _looks_like_id(table: Table, name: str) -> bool:
    """Named like an ID, and neither a measurement (LV_ID, an inner diameter) nor a diagnosis (PID, yes or no)."""
    if _named_after(name) is None:
        return False
    if words_of(name) == ["pid"]:
        cells = set(map(category_key, table.categories(name)[1]))
        if any(cells == set(no_and_yes) for no_and_yes in FLAG_SPELLINGS):
            return False
    try:
        return table.kind(name) != "number" or decimals_exponent(table.numbers(name)) == 0
    except InputError:  # IDs such as 1041 and 1041b
        return True


def is_coded_category(table: Table, name: str) -> bool:
    """Named like an ID, but holding a few codes that many people share, as visit_type_id does."""
    thing = _named_after(name)
    if not thing or thing in _PEOPLE_WITH_ID | _SOURCES or not _looks_like_id(table, name):
        return False
    if len(table.categories(name)[1]) > min(_MOST_CODES, len(table) / 2):
        return False
    return thing in _CATEGORY_WORDS or not _settles_another_column(table, name)


def _settles_another_column(table: Table, name: str) -> bool:
    """Whether rows with the same ID always agree in some column, as one animal's do in its sex or diagnosis."""
    sample = table.take(np.random.default_rng(0).permutation(len(table))[:_SAMPLE])
    ids = len(np.unique(sample.row_hashes([name])))
    return any(
        len(np.unique(sample.row_hashes([name, other]))) == ids
        and len(np.unique(sample.row_hashes([other]))) > 1
        for other in table.names
        if other != name
    )


def is_id(table: Table, name: str) -> bool:
    return _looks_like_id(table, name) and not is_coded_category(table, name)


def subjects_in(table: Table, name: str) -> Subjects | None:
    """None if no value repeats."""
    codes, names = table.categories(name)
    if len(names) == np.count_nonzero(codes >= 0):
        return None
    return Subjects(table.find(name), codes.astype(np.int64), len(names))


def find_subjects(table: Table, group: str | None, measurements: Collection[str]) -> Subjects | None:
    """The `group` column, or else an ID column with repeats: a person's before a stay's, and the coarsest."""
    if group is not None:
        if subjects := subjects_in(table, group):
            return subjects
        raise InputError(f'--group: no value of "{group}" repeats, so it groups nothing. Is it the subject?')
    ids = [name for name in table.names if name not in measurements and is_id(table, name)]
    found = [subjects for name in ids if (subjects := subjects_in(table, name)) and subjects.count > 1]
    people = [subjects for subjects in found if _named_after(subjects.column) in _PEOPLE_WITH_ID]
    sources = [subjects for subjects in found if _named_after(subjects.column) in {"", *_SOURCES}]
    return min(people or sources or found, key=lambda subjects: subjects.count, default=None)
