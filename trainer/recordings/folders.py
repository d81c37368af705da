"""A folder of recordings as a manifest. In a path such as phone/{activity}_{subject}.csv, the names become columns."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..tables import Table, as_table
from ..tables.cells import quoted

_WILDCARD = re.compile(r"(\{[^{}/\\]+\}|\*)")
# Of a WFDB record, the header stands for all its files.
_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".xlsx", ".parquet", ".edf", ".bdf", ".hea")

Fields = dict[str, str]


def names_many_files(path: str | os.PathLike[str]) -> bool:
    if os.path.isdir(path):  # noqa: PTH112, since Path.is_dir raises on a name that is too long
        return True
    return bool(_WILDCARD.search(os.fspath(path))) and not os.path.lexists(path)


def folder_manifest(given: str | os.PathLike[str]) -> Table:
    path = Path(given)
    columns = _of_folder(path) if path.is_dir() else _of_pattern(path.as_posix())
    return replace(as_table(pd.DataFrame(columns)), source=os.fspath(given))


def _of_folder(folder: Path) -> dict[str, list[str]]:
    found = glob.glob("**/*", root_dir=folder, recursive=True)  # noqa: PTH207, since it leaves out hidden files
    files = sorted((folder / name).as_posix() for name in found if name.lower().endswith(_SUFFIXES))
    if not files:
        raise InputError(
            f"The folder {folder} has no recordings: no file ends in {', '.join(_SUFFIXES)}. "
            f"For another ending, give a pattern, as in {quoted((folder / '*.txt').as_posix())}."
        )
    return {"file": files}


def _of_pattern(pattern: str) -> dict[str, list[str]]:
    parts = _WILDCARD.split(pattern)  # text and wildcards in turn
    names = [wildcard.strip("{}") for wildcard in parts[1::2]]
    named = [name for name in names if name != "*"]
    if len(set(named)) < len(named) or "file" in named:
        raise InputError(
            f"In {pattern}, each name in braces must differ, and none may be file. Use * for the rest."
        )
    texts = parts[::2]
    files = sorted(Path(file).as_posix() for file in glob.glob("*".join(map(glob.escape, texts))))  # noqa: PTH207
    readings = {file: found for file in files if (found := _readings(file, texts, names))}
    if not readings:
        raise InputError(
            f"No file matches {pattern}. Each name in braces stands for a part of a file's path."
        )
    plain = {field for found in readings.values() if len(found) == 1 for field in found[0].items()}
    rows = [_likeliest(file, found, plain) for file, found in readings.items()]
    return {"file": list(readings), **{name: [row[name] for row in rows] for name in named}}


def _readings(file: str, texts: Sequence[str], names: Sequence[str]) -> list[Fields]:
    """With each name as short as it can be, and as long. They differ if a name may hold the text that ends it."""
    readings = []
    for laziness in "?", "":
        wildcards = [f"([^/]{'*' if name == '*' else '+'}{laziness})" for name in names]
        expression = "".join(re.escape(text) + own for text, own in zip(texts, [*wildcards, ""], strict=True))
        if found := re.fullmatch(expression, file, re.IGNORECASE):
            fields = {name: text for name, text in zip(names, found.groups(), strict=True) if name != "*"}
            if fields not in readings:
                readings.append(fields)
    return readings


def _likeliest(file: str, readings: Sequence[Fields], plain: set[tuple[str, str]]) -> Fields:
    """Beside sitting_anna, walking_up_anna is anna's."""
    known = [len(plain & set(fields.items())) for fields in readings]
    if len(readings) > 1 and known[0] == known[1]:
        first, second = (
            " and ".join(f"{name} {quoted(text)}" for name, text in own.items()) for own in readings
        )
        raise InputError(
            f"{file} could have {first}, or {second}. Write out more of the path in the pattern, as "
            "{activity}-20*.csv does for a date. Or rename the files, or list them in a manifest: a table with the "
            "column file, and one for each of those."
        )
    return readings[known.index(max(known))]
