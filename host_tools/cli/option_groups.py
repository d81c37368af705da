"""The DATA argument, and the options that say how to read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from ...trainer.tables import Table

_FORMATS = "A CSV, TSV, xlsx, Parquet, ARFF, Stata or SAS transport file, which may be compressed."
DataFile = Annotated[Path, Argument(metavar="DATA", help=_FORMATS)]
OptionalData = Annotated[Path | None, Argument(metavar="[DATA]", help=_FORMATS)]


@dataclass(frozen=True)
class Reading:
    columns: Annotated[str | None, Option(metavar="A,B", help="Column names, for a file with no header.")] = (
        None
    )
    header_row: Annotated[
        int | None, Option(metavar="N", help="The row of names, or 0 for none. Default: detected.")
    ] = None
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="One character, tab or space. Default: detected.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Such as cp1250. Default: Unicode or Windows-1252.")
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None, Option(help="The decimal mark, where a file is ambiguous.")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None

    def table(self, path: Path) -> "Table":
        from ...trainer.tables import read_table

        columns = None if self.columns is None else [name.strip() for name in self.columns.split(",")]
        options: dict[str, Any] = vars(self) | {"columns": columns}
        return read_table(path, **options)
