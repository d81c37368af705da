"""Constant tables in flash, each column as narrow as its values allow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .literals import TYPES, narrowest, signed


@dataclass(frozen=True)
class Rom:
    """An array of numbers, or of structs when it has several columns."""

    prefix: str
    name: str
    columns: Mapping[str, Sequence[int]]
    # Per column, named constants to print in place of its numbers.
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def symbol(self) -> str:
        return f"{self.prefix}_{self.name}"

    @property
    def types(self) -> dict[str, str]:
        """Widest first, so that no padding lies between members."""
        types = {name: narrowest(values) for name, values in self.columns.items()}
        return dict(sorted(types.items(), key=lambda item: -TYPES.index(item[1])))

    @property
    def entries(self) -> list[str]:
        cells = [self._cells(name, type) for name, type in self.types.items()]
        return (
            cells[0] if len(cells) == 1 else ["{" + ", ".join(row) + "}" for row in zip(*cells, strict=True)]
        )

    def _cells(self, name: str, type: str) -> list[str]:
        if name in self.spellings:
            return list(self.spellings[name])
        if type == "uint32_t":
            return [f"{value}u" for value in self.columns[name]]
        return [text if " " in (text := signed(value)) else str(value) for value in self.columns[name]]

    def member(self, column: str) -> str:
        """The C expression for a cell of the struct that `row` points to."""
        return f"{self.prefix.upper()}_READ({self.types[column]}, row->{column})"

    def read(self, index: str, column: str | None = None) -> str:
        """The C expression for one cell."""
        types = self.types
        member = f".{column}" if len(types) > 1 else ""
        type = types[column] if column else next(iter(types.values()))
        return f"{self.prefix.upper()}_READ({type}, {self.symbol}[{index}]{member})"


def array(prefix: str, name: str, values: Sequence[int]) -> Rom:
    # C has no empty array.
    return Rom(prefix, name, {name: values or [0]})
