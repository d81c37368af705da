"""A table whose columns are interpreted on request, with errors that point at the cell."""

import difflib
import hashlib
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from .cells import (
    DASHES,
    category_key,
    cell_text,
    decimal_marks,
    float_name,
    fold,
    is_gap,
    number,
    number_name,
    quoted,
    tidy,
)
from .dates import microseconds
from .kinds import Kind, kind_of

_KIND_SAMPLE = 10_000


@dataclass(frozen=True, eq=False)
class Table:
    """Made by `read_table` and `as_table`."""

    source: str
    named: bool
    rows: NDArray[np.int64] = field(repr=False)  # as numbered in an editor or a spreadsheet
    _columns: dict[str, pd.Series] = field(repr=False)
    _decimal: str | None = field(default=None, repr=False)  # None leaves it to each column's own cells
    _file_digest: str | None = field(default=None, repr=False)
    _spellings: Callable[[str, NDArray[np.int64]], pd.Series] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the file, or of the names and values in memory."""
        if self._file_digest:
            return self._file_digest
        content = hashlib.sha256(repr((self.names, len(self))).encode())
        for name, column in self._columns.items():
            if column.dtype.kind in "iuf":
                content.update(self.numbers(name).astype("<f8").tobytes())
            else:
                content.update(repr(self.text(name)).encode())
        return content.hexdigest()

    def take(self, indices: ArrayLike) -> "Table":
        """The records at these positions, or under this mask. They keep their row numbers."""
        chosen = np.asarray(indices)
        chosen = chosen if chosen.dtype == bool else chosen.astype(np.intp, copy=False)
        columns = {name: column.iloc[chosen] for name, column in self._columns.items()}
        return replace(self, rows=self.rows[chosen], _columns=columns)

    def row_hashes(self, names: Collection[str]) -> NDArray[np.int64]:
        """Equal numbers for rows whose cells in these columns are equal."""
        frame = pd.DataFrame({name: self._columns[self.find(name)] for name in names}, copy=False)
        return pd.util.hash_pandas_object(frame, index=False).to_numpy().view(np.int64)

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def find(self, name: str) -> str:
        """The column's own name: an exact match, else one that differs in case or spacing."""
        matches = self._matches(name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            options = " or ".join(map(quoted, matches))
            raise InputError(f"{self.source}: {quoted(name)} could be column {options}. Rename one of them.")
        folded = {fold(own): own for own in self._columns}
        if near := difflib.get_close_matches(fold(name), folded):
            advice = f"Did you mean {' or '.join(quoted(folded[key]) for key in near)}?"
        else:
            more = f" and {len(self.names) - 30:,} more" if len(self.names) > 30 else ""
            advice = f"Its columns are {', '.join(map(quoted, self.names[:30]))}{more}."
        raise InputError(f"{self.source} has no column {quoted(name)}. {advice}")

    def kind(self, name: str) -> Kind:
        column = self._columns[self.find(name)]
        if column.dtype.kind in "iuf":
            return "number"
        if column.dtype.kind in "mM":
            return "date"
        filled = np.flatnonzero(column.notna())
        if len(filled) > _KIND_SAMPLE:  # at random, since a stride can fall in step with the data
            filled = filled[np.random.default_rng(0).integers(len(filled), size=_KIND_SAMPLE)]
        return kind_of(map(cell_text, column.iloc[filled].tolist()))

    def numbers(self, name: str, missing: Collection[str] = ()) -> NDArray[np.float64]:
        """The column with NaN for gaps. It may be the table's own memory, so copy it before writing."""
        name = self.find(name)
        column = self._columns[name]
        absent = set(map(category_key, missing))
        if column.dtype == np.float64:
            values: NDArray[np.float64] = column.to_numpy()
        elif column.dtype.kind in "iuf":
            values = column.to_numpy(np.float64, na_value=np.nan)
        else:
            codes, cells = _distinct(column)
            values = np.append(self._parse_numbers(name, codes, cells, absent), np.nan)[codes]
        gaps = [value for key in absent if (value := number(key, ".")) is not None]
        if column.dtype == np.float32:
            gaps = np.array(gaps, np.float32).tolist()
        return np.where(np.isin(values, gaps), np.nan, values) if gaps else values

    def categories(self, name: str, missing: Collection[str] = ()) -> tuple[NDArray[np.intp], list[str]]:
        """Codes, -1 for a gap, into the sorted names: numbers by value, then text."""
        name = self.find(name)
        column = self._columns[name]
        if self._spellings and _may_have_lost_digits(column):
            column = self._spellings(name, self.rows)
        absent = set(map(category_key, missing))
        if column.dtype.kind in "iu" and not absent:
            codes, integers = pd.factorize(column, sort=True)
            return codes, list(map(str, integers.tolist()))
        if column.dtype == np.float64:
            codes, floats = pd.factorize(self.numbers(name, missing), sort=True)
            return codes, list(map(float_name, floats.tolist()))

        codes, cells = _distinct(column)
        decimal = self._decimal_of(cells) or "."
        counts = np.bincount(codes + 1, minlength=len(cells) + 1)[1:].tolist()
        keys: list[str | None] = []
        values: dict[str, float] = {}
        spellings: dict[str, Counter[str]] = {}
        for cell, count in zip(cells, counts, strict=True):
            text = cell_text(cell)
            key = (isinstance(cell, str) and decimal == "," and number_name(text, ",")) or category_key(text)
            keys.append(None if key in absent or is_gap(text) else key)
            if keys[-1] is None:
                continue
            if not key[0].isalpha() and number_name(key, "."):
                values[key] = float(key) if "." in key or "e" in key else int(key)
            else:
                spellings.setdefault(key, Counter())[key if key in ("true", "false") else tidy(text)] += count
        if values and spellings.keys() <= DASHES:
            spellings.clear()
        order = sorted(values, key=values.__getitem__) + sorted(spellings)
        code_of: dict[str | None, int] = {key: code for code, key in enumerate(order)}
        names = [key if key in values else _commonest(spellings[key]) for key in order]
        return np.array([*(code_of.get(key, -1) for key in keys), -1], np.intp)[codes], names

    def text(self, name: str) -> list[str]:
        """The cells as written, so that an ID 007 stays 007."""
        name = self.find(name)
        codes, cells = _distinct(self._spellings(name, self.rows) if self._spellings else self._columns[name])
        texts: list[str] = np.array([*map(cell_text, cells), ""], object)[codes].tolist()
        return texts

    def seconds(self, name: str) -> NDArray[np.float64]:
        """A numeric column as it is, or dates and times as seconds from the first one in the table."""
        name = self.find(name)
        if self.kind(name) == "number":
            return self.numbers(name)
        column = self._columns[name]
        if column.dtype.kind in "mM":
            first = column.iloc[column.notna().to_numpy().argmax()]
            elapsed: NDArray[np.float64] = (column - first).dt.total_seconds().to_numpy(np.float64)
            return elapsed
        codes, cells = _distinct(column)
        texts = [cell_text(cell).strip() for cell in cells]
        filled = [at for at, text in enumerate(texts) if not is_gap(text) and text not in DASHES]
        times = microseconds(
            [texts[at] for at in filled],
            lambda at, cause: self._refusal(name, codes == filled[at], texts[filled[at]], cause),
        )
        values = np.full(len(cells) + 1, np.nan)
        values[filled] = (times - times[:1]) / 1e6
        return values[codes]

    def _matches(self, name: str) -> list[str]:
        return [name] if name in self._columns else self._by_key.get(fold(name), [])

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in self._columns:
            groups.setdefault(fold(name), []).append(name)
        return groups

    def _decimal_of(self, cells: list[Any]) -> str | None:
        if self._decimal:
            return self._decimal
        marks = decimal_marks(cell for cell in cells if isinstance(cell, str))
        return marks.pop() if len(marks) == 1 else None

    def _parse_numbers(
        self, name: str, codes: NDArray[np.intp], cells: list[Any], absent: set[str]
    ) -> list[float]:
        decimal = self._decimal_of(cells)
        values = []
        for code, cell in enumerate(cells):
            if isinstance(cell, float):
                values.append(cell)
                continue
            text = cell_text(cell)
            readings = {number(text, mark) for mark in (decimal or ".," if isinstance(cell, str) else ".")}
            found = [value for value in readings if value is not None]
            if len(found) == 1:
                values.append(found[0])
            elif is_gap(text) or text.strip() in DASHES or category_key(text) in absent:
                values.append(np.nan)
            elif found:
                cause = (
                    f"could be {min(found, key=abs):g} or {max(found, key=abs):g}. "
                    "Give the decimal mark with --decimal . or --decimal ,"
                )
                raise self._refusal(name, codes == code, text, cause)
            else:
                cause = "is not a number. Correct it, or list it under missing in the schema."
                if decimal and decimal_marks([text]):
                    cause = (
                        f'is not a number with the decimal mark "{decimal}". Correct it, or give --decimal.'
                    )
                raise self._refusal(name, codes == code, text, cause)
        return values

    def _refusal(self, name: str, where: NDArray[np.bool_], text: str, cause: str) -> InputError:
        row = self.rows[where.argmax()]
        return InputError(f"{self.source}, row {row}, column {quoted(name)}: {quoted(text.strip())} {cause}")


def _distinct(column: pd.Series) -> tuple[NDArray[np.intp], list[Any]]:
    """Codes, -1 for no value, into the distinct cells in order of first appearance."""
    try:
        codes, cells = pd.factorize(column)
    except TypeError:  # lists or arrays as cells
        codes, cells = pd.factorize(column.map(cell_text))
    # As Python floats, float32 values would grow false digits.
    return codes, list(cells.to_numpy()) if cells.dtype.kind == "f" else cells.tolist()


def _may_have_lost_digits(column: pd.Series) -> bool:
    """One gap turns a column of long IDs into floats, which would merge neighbours."""
    if column.dtype == object:
        return pd.api.types.infer_dtype(column).startswith("mixed")
    return column.dtype.kind == "f" and bool((column.abs() >= 2**53).any())


def _commonest(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda text: (-spellings[text], text))
