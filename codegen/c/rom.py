"""Constant tables in flash, each column as narrow as its values allow."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from .branches import indented
from .comments import comment, noted
from .literals import TYPES, bytes_of, initialiser, narrowest

_WIDTH = 100  # of a line of entries
_WIDEST_BESIDE_A_NOTE = 32  # a wider entry has its note above it
# The macros of platform.h.j2 that load a cell.
_READERS = {
    "uint8_t": "READ_U8",
    "uint16_t": "READ_U16",
    "int16_t": "READ_I16",
    "uint32_t": "READ_U32",
    "int32_t": "READ_I32",
}


@dataclass(frozen=True)
class Column:
    values: Sequence[int]
    meaning: str = ""
    spellings: Sequence[str] = ()  # named constants to print in place of the values

    @cached_property
    def type(self) -> str:
        return narrowest(self.values)

    @property
    def cells(self) -> Sequence[str]:
        return self.spellings or [initialiser(value, self.type) for value in self.values]


@dataclass(frozen=True)
class Rom:
    """An array of numbers, or of structs when it has several columns."""

    prefix: str
    name: str
    columns: Mapping[str, Column]
    # What the first rows, or all, stand for. A row with a note has a line to itself.
    notes: Sequence[str] = ()
    is_struct: bool = False  # even with one column

    @property
    def symbol(self) -> str:
        return f"{self.prefix}_{self.name}"

    @property
    def size(self) -> int:
        """In bytes, on a CPU that pads each row to a multiple of its widest member."""
        widths = [bytes_of(column.type) for column in self.columns.values()]
        rows = len(next(iter(self.columns.values())).values)
        return rows * math.ceil(sum(widths) / max(widths)) * max(widths)

    @property
    def lines(self) -> list[str]:
        """Its definition."""
        declarator = f"{self.symbol}[] {self.prefix.upper()}_ROM = {{"
        # Widest first, so that no padding lies between members.
        members = sorted(self.columns.items(), key=lambda member: -TYPES.index(member[1].type))
        if len(members) == 1 and not self.is_struct:
            _, column = members[0]
            return [f"static const {column.type} {declarator}", *indented(self._rows(column.cells)), "};"]
        declarations = [noted(f"{column.type} {name};", column.meaning) for name, column in members]
        rows = zip(*(column.cells for _, column in members), strict=True)
        return [
            f"static const struct {self.symbol}_row {{",
            *indented(declarations),
            f"}} {declarator}",
            *indented(self._rows([braced(row) for row in rows])),
            "};",
        ]

    def _rows(self, entries: Sequence[str]) -> list[str]:
        with_notes, others = entries[: len(self.notes)], entries[len(self.notes) :]
        width = max(map(len, with_notes), default=0) + len(",")
        text = []
        for entry, note in zip(with_notes, self.notes, strict=True):
            if width > _WIDEST_BESIDE_A_NOTE:
                text += [comment(note), f"{entry},"]
            else:
                text.append(noted(f"{entry},".ljust(width), note))
        return text + filled(others)

    def member(self, column: str) -> str:
        """The C expression for a cell of the struct that `row` points to."""
        return self._load(column, f"row->{column}")

    def read(self, index: str, column: str | None = None) -> str:
        """The C expression for one cell. An array of numbers has no `column`."""
        if column is None:
            return self._load(self.name, f"{self.symbol}[{index}]")
        return self._load(column, f"{self.symbol}[{index}].{column}")

    def _load(self, column: str, cell: str) -> str:
        return f"{self.prefix.upper()}_{_READERS[self.columns[column].type]}({self.symbol}, {cell})"


def array(prefix: str, name: str, values: Sequence[int], notes: Sequence[str] = ()) -> Rom:
    if not values:
        return array(prefix, name, [0], ["never read: C has no empty array"])
    return Rom(prefix, name, {name: Column(values)}, notes)


def braced(cells: Iterable[str]) -> str:
    return "{" + ", ".join(cells) + "}"


def filled(entries: Iterable[str]) -> list[str]:
    """An array's entries, as many to a line as fit."""
    text: list[str] = []
    for entry in entries:
        if text and len(text[-1]) + len(entry) < _WIDTH:
            text[-1] += f" {entry},"
        else:
            text.append(f"{entry},")
    return text
