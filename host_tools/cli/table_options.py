"""The DATA argument, and the options that say how to read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from ...trainer.tables import Table

DataFile = Annotated[Path, Argument(metavar="DATA", help="A CSV, TSV or xlsx file.")]
OptionalData = Annotated[Path | None, Argument(metavar="[DATA]", help="A CSV, TSV or xlsx file.")]


@dataclass(frozen=True)
class Reading:
    columns: Annotated[str | None, Option(metavar="A,B", help="Column names, for a file with no header.")] = (
        None
    )
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as cp1252. Default: detected.")] = None
    decimal: Annotated[
        Literal[".", ","] | None, Option(help="The decimal mark, where a file is ambiguous.")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None

    def table(self, path: Path) -> "Table":
        from ...trainer.tables import read_table

        columns = None if self.columns is None else [name.strip() for name in self.columns.split(",")]
        return read_table(
            path, columns=columns, encoding=self.encoding, decimal=self.decimal, sheet=self.sheet
        )
