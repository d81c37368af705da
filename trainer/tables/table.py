"""A table whose columns are interpreted on request, with errors that point at the cell."""

import difflib
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..support.notices import notify
from .categories import Spellings, doubtful_merger, genotypes, name_categories
from .cells import (
    DASHES,
    category_key,
    cell_text,
    decimal_marks,
    float_name,
    fold,
    is_gap,
    is_pair,
    number,
    number_name,
    proven_decimal,
    quoted,
    tidy,
    without_limit,
)
from .dates import microseconds
from .kinds import MOST_LEVELS, Kind, kind_of

_KIND_SAMPLE = 10_000


@dataclass(frozen=True, eq=False)
class Table:
    """Made by `read_table` and `as_table`."""

    source: str
    named: bool
    rows: NDArray[np.int64] = field(repr=False)  # as numbered in an editor or a spreadsheet
    _columns: dict[str, pd.Series] = field(repr=False)
    _decimal: str | None = field(default=None, repr=False)  # None leaves it to each column's own cells
    path: Path | None = None  # of its file, which no output may replace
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

    def section(self, start: int, end: int) -> "Table":
        """These records, without a copy. It does not hold on to the file's text, so it is cheap to send."""
        columns = {name: column.iloc[start:end] for name, column in self._columns.items()}
        return replace(self, rows=self.rows[start:end], _columns=columns, _spellings=None)

    def changes(self, name: str) -> NDArray[np.bool_]:
        """Per row, whether its cell differs from the one above, as the first row's does."""
        column = self._columns[self.find(name)]
        if isinstance(column.dtype, pd.CategoricalDtype):
            cells = column.cat.codes.to_numpy()
        elif isinstance(column.dtype, np.dtype) and column.dtype.kind in "biu":
            cells = column.to_numpy()
        elif self._spellings and _may_have_lost_digits(column):
            cells = _distinct(self._spellings(self.find(name), self.rows))[0]
        else:
            cells = _distinct(column)[0]
        return np.append(True, cells[1:] != cells[:-1])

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
        return "date" if column.dtype.kind in "mM" else kind_of(_sample(column))

    def holds_pairs(self, name: str) -> bool:
        """Whether the column is measurements of two numbers each, such as 120/80, rather than a few levels."""
        texts = [text for text in _sample(self._columns[self.find(name)]) if not is_gap(text)]
        pairs = list(filter(is_pair, texts))
        return 2 * len(pairs) > len(texts) and len(set(pairs)) > MOST_LEVELS

    def numbers(
        self, name: str, missing: Collection[str] = (), *, is_target: bool = False
    ) -> NDArray[np.float64]:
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
            values = np.append(self._parse_numbers(name, codes, cells, absent, is_target), np.nan)[codes]
        gaps = [value for key in absent if (value := number(key, ".")) is not None]
        if column.dtype == np.float32:
            gaps = np.array(gaps, np.float32).tolist()
        return np.where(np.isin(values, gaps), np.nan, values) if gaps else values

    def categories(
        self, name: str, missing: Collection[str] = (), keep_case: bool = False
    ) -> tuple[NDArray[np.intp], list[str]]:
        """Codes, -1 for a gap, into the sorted names: numbers by value, then text.

        Case tells only genotypes apart, unless `keep_case` asks for every spelling.
        """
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
        has_commas = (self._decimal or proven_decimal(cells)) == ","
        counts = np.bincount(codes + 1, minlength=len(cells) + 1)[1:].tolist()
        texts = []
        spellings: Spellings = defaultdict(Counter)
        for cell, count in zip(cells, counts, strict=True):
            text = tidy(cell_text(cell))
            if has_commas and isinstance(cell, str):
                text = number_name(text, ",") or text
            texts.append(text)
            if (key := category_key(text)) not in absent and not is_gap(text):
                spellings[key][text] += count
        cased = set(spellings) if keep_case else genotypes(spellings)
        if merged := doubtful_merger(spellings, cased):
            notify(
                f"{self.source}, column {quoted(name)}: {' and '.join(map(quoted, merged))} are read as one "
                "category. If they differ, spell them apart by more than case."
            )
        name_of = name_categories(spellings, cased)
        names = list(dict.fromkeys(name_of.values()))
        code_of = {category: code for code, category in enumerate(names)}
        lookup = [code_of[name_of[text]] if text in name_of else -1 for text in texts]
        return np.array([*lookup, -1], np.intp)[codes], names

    def text(self, name: str) -> list[str]:
        """The cells as written, so that an ID 007 stays 007."""
        name = self.find(name)
        codes, cells = _distinct(self._spellings(name, self.rows) if self._spellings else self._columns[name])
        texts: list[str] = np.array([*map(cell_text, cells), ""], object)[codes].tolist()
        return texts

    def cells(self, name: str) -> list[object]:
        """The cells in their own types. A file's are numbers where the whole column is, and otherwise text."""
        column = self._columns[self.find(name)]
        if self._file_digest and self.kind(name) == "number" and column.dtype.kind not in "iu":
            with suppress(InputError):
                return list(self.numbers(name).tolist())
        return [cell.item() if isinstance(cell, np.generic) else cell for cell in column.tolist()]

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

    def _parse_numbers(
        self, name: str, codes: NDArray[np.intp], cells: list[Any], absent: set[str], is_target: bool
    ) -> list[float]:
        decimal = self._decimal or proven_decimal(cells)
        values, limits = [], []
        for code, cell in enumerate(cells):
            if isinstance(cell, float):
                values.append(cell)
                continue
            text = cell_text(cell)
            plain = without_limit(text)
            marks = decimal or ".," if isinstance(cell, str) else "."
            found = {value for mark in marks if (value := number(plain, mark)) is not None}
            if len(found) == 1 and plain == text:
                values.append(found.pop())
            elif is_gap(text) or text.strip() in DASHES or category_key(text) in absent:
                values.append(np.nan)
            elif len(found) == 1:
                values.append(found.pop())
                limits.append(code)
            else:
                raise self._refusal(
                    name, codes == code, text, _why_no_number(plain, found, decimal, is_target)
                )
        if limits:
            notify(
                f"{self.source}, column {quoted(name)}: cells such as {quoted(cells[limits[0]].strip())} are "
                f"read as their limits: {np.isin(codes, limits).sum():,} of {len(codes):,}. "
                'If they are levels of a scale, set kind = "category" in the schema.'
            )
        return values

    def _refusal(self, name: str, where: NDArray[np.bool_], text: str, cause: str) -> InputError:
        row = self.rows[where.argmax()]
        return InputError(f"{self.source}, row {row}, column {quoted(name)}: {quoted(text.strip())} {cause}")


def _why_no_number(text: str, readings: set[float], decimal: str | None, is_target: bool) -> str:
    if readings:
        small, large = sorted(readings, key=abs)
        return f"could be {small:g} or {large:g}. Give the decimal mark with --decimal . or --decimal ,"
    if decimal and decimal_marks([text]):
        return f'is not a number with the decimal mark "{decimal}". Correct it, or give --decimal.'
    if is_pair(text):
        way_on = "and name one with --target" if is_target else "or leave it out with --drop"
        return f"is two numbers. Split the column in two, {way_on}."
    if is_target:
        return (
            "is not a number. Correct it, or leave the cell blank. In training, you can also list it under "
            "missing in the schema, or give --task multiclass if the column holds classes."
        )
    return (
        "is not a number. Correct it, or list it under missing in the schema. "
        'If the column holds codes, give it kind = "category" there, or leave it out with --drop.'
    )


def _sample(column: pd.Series) -> list[str]:
    filled = np.flatnonzero(column.notna())
    if len(filled) > _KIND_SAMPLE:  # at random, since a stride can fall in step with the data
        filled = filled[np.random.default_rng(0).integers(len(filled), size=_KIND_SAMPLE)]
    return list(map(cell_text, column.iloc[filled].tolist()))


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
    return column.dtype.kind == "f" and bool((column.abs() >= 2**53).any())
