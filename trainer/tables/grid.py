"""From the cells below a header to a Table, alike for text files and workbooks."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from .cells import cell_text, fold, quoted
from .layout import Layout, check_names

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|median|summe|gesamt|totaal|合计|合計|итого):?")


def named_columns(
    source: str, layout: Layout, cells: Sequence[pd.Series], rows: NDArray[np.int64]
) -> dict[str, pd.Series]:
    """The columns by name, without those that a trailing separator or an empty margin makes."""
    if not len(rows):
        raise InputError(f"{source} has a header but no rows. Export the table again with its records.")
    kept = [
        position
        for position, name in enumerate(layout.names)
        if name or any(cell_text(cell).strip() for cell in cells[position].dropna().to_numpy())
    ]
    if layout.padded and not layout.names[kept[-1]] and kept[-1]:
        row = rows[cells[kept[-1]].notna().to_numpy().argmax()]
        raise InputError(f"{source}, row {row}: more values than the header has names. Name every column.")
    check_names(source, {position + 1: layout.names[position] for position in kept})
    _check_last_row(source, [cells[position] for position in kept], rows)
    return {layout.names[position]: cells[position] for position in kept}


def _check_last_row(source: str, columns: Sequence[pd.Series], rows: NDArray[np.int64]) -> None:
    """Totals or a footnote would otherwise pass for one more patient."""
    filled = [column for column in columns if cell_text(column.iloc[-1]).strip()]
    words = [(column, cell) for column in filled if isinstance(cell := column.iloc[-1], str)]
    if len(rows) < 3 or not words:
        return
    column, cell = words[0]
    apart = len(filled) == 1 and len(columns) > 2 and rows[-1] > rows[-2] + 1
    if apart or (_SUMMARY.fullmatch(fold(cell)) and (column == cell).sum() == 1):
        raise InputError(
            f"{source}, row {rows[-1]}: {quoted(cell)} looks like totals or a note. Delete the row."
        )
