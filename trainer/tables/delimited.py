"""CSV, TSV and other delimited text."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from .cells import GAPS, decimal_marks, is_number
from .grid import named_columns
from .layout import HEAD_ROWS, find_layout, is_blank, ragged, usual_width
from .limits import check_size
from .table import Table

_GAP_SPELLINGS = sorted({*GAPS, *map(str.upper, GAPS), "NaN"})
# Before 3.1, pandas' default conversion loses the last digits of a long decimal.
_EXACT = {} if tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1) else {"float_precision": "round_trip"}
# A table holds too few words to tell more code pages apart: with more, even valid UTF-8 is mistaken.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "cp1251"]
_MAX_MESS = 0.5  # the library's default suits prose, which has less punctuation
_SEPARATOR_SAMPLE = 4 * 2**20  # bytes


def to_utf8(source: str, raw: bytes, encoding: str | None) -> bytes:
    """The file as UTF-8 with LF line ends."""
    advice = "Save it as CSV UTF-8 or xlsx, or give its encoding with --encoding."
    try:
        text = (
            raw.decode(encoding)
            if encoding
            else charset_normalizer.from_bytes(raw, cp_isolation=_ENCODINGS, threshold=_MAX_MESS).best()
        )
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{source} cannot be read as {encoding} ({error}). {advice}") from error
    if text is None:
        raise InputError(f"{source} is not text, or its encoding is unclear. {advice}")
    data = str(text).removeprefix("\ufeff").encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"\0", b"")  # the padding of fixed-width exports


def read_delimited(
    source: str, data: bytes, digest: str, columns: Sequence[str] | None, decimal: str | None
) -> Table:
    separator = _find_separator(data)
    head = list(islice(_records(source, data, separator), HEAD_ROWS))
    layout = find_layout(source, head, columns)
    check_size(source, data.count(b"\n") - layout.start, len(layout.names))

    reader = csv.reader(_lines(data), delimiter=separator, skipinitialspace=True)
    list(islice(reader, layout.start))
    offset = sum(map(len, islice(io.BytesIO(data), reader.line_num)))
    body = _Body(data, offset, separator, layout.names, layout.start)

    decimal = decimal or _find_decimal(head[layout.start :], separator)
    keep = None if body.is_regular() else body.filled_rows(source)
    frame = body.values(decimal)
    rows = np.arange(len(frame)) + (layout.start + 1)
    cells = [frame[position] for position in frame]
    if keep is None and _has_empty_row(cells):
        keep = body.filled_rows(source)
    if keep is not None and len(keep) < len(rows):
        rows, cells = rows[keep], [column.iloc[keep] for column in cells]
    named = named_columns(source, layout, cells, rows)
    positions = {name: int(str(column.name)) for name, column in named.items()}
    return Table(source, True, rows, named, decimal, digest, _Spellings(body, positions))


@dataclass(frozen=True)
class _Body:
    """The text below the header."""

    data: bytes
    offset: int  # in bytes
    separator: str
    names: list[str]
    start: int  # in rows

    def is_regular(self) -> bool:
        """A quick proof that every line has all its fields. pandas would pad a short one in silence."""
        separator = self.separator.encode()
        other = bytes(set(range(256)) - set(separator + b'"\n'))
        above = len(self.data[: self.offset].translate(None, other))
        skeleton = self.data.translate(None, other)[above:].replace(b'""', b"")
        skeleton = re.sub(rb'"[^"\n]*"', b"", skeleton) + b"\n" * (not self.data.endswith(b"\n"))
        line = separator * (len(self.names) - 1) + b"\n"
        return separator != b" " and skeleton.count(line) * len(line) == len(skeleton)

    def filled_rows(self, source: str) -> NDArray[np.int64]:
        """The positions of the rows that are not blank, each checked for its number of fields."""
        width = len(self.names)

        def positions() -> Iterator[int]:
            records = islice(_records(source, self.data, self.separator), self.start, None)
            for position, record in enumerate(records):
                if not is_blank(record):
                    if len(record) != width:
                        raise ragged(source, self.start + position + 1, len(record), width)
                    yield position

        return np.fromiter(positions(), np.int64)

    def values(self, decimal: str | None) -> pd.DataFrame:
        return self.read(
            # While the mark is in doubt, no character is one, and such columns stay text.
            decimal=decimal or ("." if self.separator == "," else "\x01"),
            na_values=_GAP_SPELLINGS,
            keep_default_na=False,
            usecols=range(len(self.names)),
            **_EXACT,
        )

    def read(self, **options: Any) -> pd.DataFrame:
        # A made-up header fixes the width, whatever blank rows come first.
        header = self.separator.join(map(str, range(len(self.names)))).encode() + b"\n"
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                io.BufferedReader(_Joined(header, memoryview(self.data)[self.offset :])),
                sep=self.separator,
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=self.data.find(b" ", self.offset) >= 0,  # slows the parser by half
                **options,
            )
        return frame


class _Joined(io.RawIOBase):
    """Buffers read one after the other, without a copy of the whole."""

    def __init__(self, *parts: bytes | memoryview) -> None:
        self.parts = list(parts)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self.parts[0] and len(self.parts) > 1:
            del self.parts[0]
        size = min(len(buffer), len(self.parts[0]))
        buffer[:size], self.parts[0] = self.parts[0][:size], self.parts[0][size:]
        return size


@dataclass(frozen=True)
class _Spellings:
    """A column's cells as written, read again on demand, so that numbers are not also kept as strings."""

    body: _Body
    positions: dict[str, int]

    def __call__(self, name: str, rows: NDArray[np.int64]) -> pd.Series:
        frame = self.body.read(usecols=[self.positions[name]], dtype=object, na_filter=False)
        return frame.iloc[rows - (self.body.start + 1), 0]


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="\n")


def _records(source: str, data: bytes, separator: str) -> Iterator[list[str]]:
    row = 1
    try:
        # Strictness stops one stray quote from swallowing the rows up to the next.
        for record in csv.reader(_lines(data), delimiter=separator, skipinitialspace=True, strict=True):
            yield record
            row += 1
    except csv.Error as error:
        raise InputError(
            f"{source}, row {row}: a quote is unmatched or a cell is too long ({error}). "
            'Close the quote, and write a quote inside a cell as "".'
        ) from error


def _find_separator(data: bytes) -> str:
    """The separator that splits most rows alike. The comma loses a tie, as it is also a decimal mark."""
    sample = data[:_SEPARATOR_SAMPLE].decode(errors="ignore")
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


def _find_decimal(records: list[list[str]], separator: str) -> str | None:
    cells = {cell for record in records for cell in record[:500]}
    marks = decimal_marks(cells)
    if separator == "," and ("." in marks or (not marks and any("." in c and is_number(c) for c in cells))):
        return "."
    return marks.pop() if len(marks) == 1 else None


def _has_empty_row(columns: list[pd.Series]) -> bool:
    empty = np.ones(len(columns[0]), bool)
    for column in sorted(columns, key=lambda column: column.dtype.kind == "O"):
        empty &= column.isna().to_numpy()
        if not empty.any():
            return False
    return True
