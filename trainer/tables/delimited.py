"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from ..errors import InputError
from .arrow_memory import Text
from .cells import GAPS, decimal_marks, is_gap, is_number
from .grid import named_columns
from .layout import HEAD_ROWS, Header, Layout, find_layout, is_blank, ragged, usual_width
from .limits import MAX_ROW_BYTES, check_size
from .table import Table

_GAP_SPELLINGS = sorted({*GAPS, *map(str.upper, GAPS), "NaN"})
_BLOCK_BYTES_PER_COLUMN = 4096  # in what one thread parses at a time
_SEPARATOR_SAMPLE = 4 * 2**20  # bytes
_DECIMAL_COLUMNS = 500  # those in which the decimal mark is sought
_NO_MARK = "\x01"  # while the decimal mark is in doubt, columns with decimals stay text


def read_delimited(
    source: str, text: Text, header: Header, separator: str | None, decimal: str | None
) -> Table:
    separator = separator or _find_separator(text)
    head = list(islice(_records(source, text, separator), header.head_rows))
    layout = find_layout(source, head, header)
    check_size(source, text.count_lines() - layout.start, len(layout.names))
    sample = [record for record in head[layout.start :] if len(record) == len(layout.names)]
    decimal = decimal or _find_decimal(sample, separator)

    lines_above = sum(1 + "".join(row).count("\n") for row in head[: layout.start])
    offset = sum(map(len, islice(io.BufferedReader(text.open()), lines_above)))
    body = _Body(text, offset, separator, len(layout.names))
    cells = body.values(sample, decimal) if body.is_plain() else None
    if cells is not None and not _has_empty_row(cells):
        rows = np.arange(len(cells[0])) + (layout.start + 1)
    else:
        body, rows = _rewrite(source, body, layout)
        if (cells := body.values(sample, decimal)) is None:
            raise InputError(f"{source} has a row of more than {MAX_ROW_BYTES:,} bytes. Shorten its cells.")
    named = named_columns(source, layout, cells, rows)
    positions = {name: str(column.name) for name, column in named.items()}
    return Table(source, True, rows, named, decimal, _spellings=partial(body.spellings, positions, rows))


@dataclass(frozen=True)
class _Body:
    """The text below the header. pyarrow knows its columns by their positions."""

    text: Text
    offset: int
    separator: str
    width: int

    def is_plain(self) -> bool:
        """pyarrow cannot skip runs of spaces, and lets a stray quote swallow the rows up to the next."""
        if self.separator == " ":
            return False
        if not self.text.has_quotes:
            return True
        codes = self.text.codes[self.offset :]
        quotes = np.flatnonzero(codes == ord('"'))
        opening, closing = quotes[::2], quotes[1::2]
        # Outside each pair stands the edge of its cell, or the other half of a doubled quote.
        outside = np.concatenate([codes.take(opening - 1, mode="clip"), codes.take(closing + 1, mode="clip")])
        edges = list(f'{self.separator}\n"'.encode())
        return len(opening) == len(closing) and bool(np.isin(outside, edges).all())

    def values(self, sample: list[list[str]], decimal: str | None) -> list[pd.Series] | None:
        """Columns of numbers or of text, or None if a row is ragged."""
        columns = enumerate(zip(*sample, strict=True))
        texts = {str(position): pa.string() for position, cells in columns if _holds_text(cells)}
        numbers = {str(position): pa.float64() for position in range(self.width)}
        # Inferring types takes half as much memory again, so it waits until a column turns out to hold text.
        for types in numbers | texts, texts:
            with suppress(pa.ArrowInvalid):
                return self._read(
                    column_types=types,
                    decimal_point=decimal or ("." if self.separator == "," else _NO_MARK),
                    null_values=_GAP_SPELLINGS,
                    strings_can_be_null=True,
                    true_values=[],
                )
        return None

    def spellings(
        self, positions: dict[str, str], rows: NDArray[np.int64], name: str, wanted: NDArray[np.int64]
    ) -> pd.Series:
        """Some rows of a column as written. Reading them again saves keeping numbers as strings too."""
        [cells] = self._read(include_columns=[positions[name]], column_types={positions[name]: pa.string()})
        return cells.iloc[np.searchsorted(rows, wanted)].str.lstrip(" ")

    def _read(self, **conversion: object) -> list[pd.Series]:
        block_size = max(MAX_ROW_BYTES, self.width * _BLOCK_BYTES_PER_COLUMN)
        columns = pyarrow.csv.read_csv(
            self.text.open(self.offset),
            pyarrow.csv.ReadOptions(column_names=list(map(str, range(self.width))), block_size=block_size),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator, newlines_in_values=self.text.has_quotes, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(**conversion),
        ).columns
        for position in range(len(columns)):  # one by one, so that the table is never held twice
            columns[position] = columns[position].to_pandas()
            pa.default_memory_pool().release_unused()
        return list(columns)


def _rewrite(source: str, body: _Body, layout: Layout) -> tuple[_Body, NDArray[np.int64]]:
    """The slow way: check each row, and write those that are not blank as plain CSV. Gives their numbers."""
    plain, rows = io.StringIO(), []
    writer = csv.writer(plain, delimiter=body.separator, lineterminator="\n")
    for row, record in enumerate(_records(source, body.text, body.separator), 1):
        if row > layout.start and not is_blank(record):
            if len(record) != body.width:
                raise ragged(source, row, len(record), body.width)
            writer.writerow(record)
            rows.append(row)
    return replace(body, text=Text(plain.getvalue().encode()), offset=0), np.array(rows, np.int64)


def _records(source: str, text: Text, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(text.open(), encoding="utf-8", newline="\n")
    row = 1
    try:
        for record in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            yield record
            row += 1
    except csv.Error as error:
        raise InputError(
            f"{source}, row {row}: a quote is unmatched or a cell is too long ({error}). "
            'Close the quote, and write a quote inside a cell as "", or give the right --separator.'
        ) from error


def _find_separator(text: Text) -> str:
    """The separator that splits most rows alike. The comma loses a tie, as it is also a decimal mark."""
    sample = text.open().read(_SEPARATOR_SAMPLE).decode(errors="ignore")
    lines = [re.sub(r'"[^"]*"', "x", line) for line in sample.split("\n", HEAD_ROWS)[:HEAD_ROWS]]

    def score(separator: str | None) -> int:
        rows = [row for line in lines if len(row := line.split(separator)) > 1]
        width = usual_width(rows)
        return sum(len(row) in (width, width - 1) for row in rows)

    best = max("\t;|,", key=score)
    # Spaces separate only if most lines have them, and not just a title or a name.
    if max(score(best) * 2, sum(map(bool, lines)) / 2) < score(None):
        cells = " ".join(lines).split()
        if sum(map(is_number, cells)) * 3 > len(cells):  # words with spaces are one column
            return " "
    return best if score(best) else ","


def _find_decimal(sample: list[list[str]], separator: str) -> str | None:
    cells = {cell for record in sample for cell in record[:_DECIMAL_COLUMNS]}
    marks = decimal_marks(cells)
    # Between commas, even 1.234 shows the mark, so long as no cell proves another.
    has_points = "." in marks if marks else any("." in cell and is_number(cell) for cell in cells)
    if separator == "," and has_points:
        return "."
    return marks.pop() if len(marks) == 1 else None


def _holds_text(cells: Sequence[str]) -> bool:
    """Left to itself, pyarrow would convert dates, and read 0x1F as a number."""
    first = next((cell for cell in cells if not is_gap(cell)), "0")
    return not is_number(first) or "0x" in "".join(cells).lower()


def _has_empty_row(columns: list[pd.Series]) -> bool:
    empty = np.ones(len(columns[0]), bool)
    numbers_first = sorted(columns, key=lambda column: column.dtype.kind == "O")  # they settle it soonest
    for column in numbers_first:
        empty_cells = column.isna()
        if column.dtype.kind == "O":
            empty_cells |= column.astype(str).str.isspace()
        empty &= empty_cells.to_numpy()
        if not empty.any():
            return False
    return True
