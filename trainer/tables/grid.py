"""From the cells below a header to a Table, alike for text files and workbooks."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from .cells import cell_text, fold, quoted
from .kinds import MOST_LEVELS, kind_of
from .layout import HEAD_ROWS, Layout

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|median|summe|gesamt|totaal|合计|合計|итого):?")
_ROUNDING = 0.01  # of a total, as a share


def named_columns(
    source: str, layout: Layout, cells: Sequence[pd.Series], rows: NDArray[np.int64]
) -> dict[str, pd.Series]:
    """The columns by name, without those that a trailing separator or an empty margin makes."""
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


def check_names(source: str, names: Mapping[int, str]) -> None:
    """Refuse two columns of one name. `names` is keyed by the column's number."""
    seen: dict[str, int] = {}
    for position, name in names.items():
        if seen.setdefault(name, position) != position:
            cause = f"are both named {quoted(name)}" if name else "have no name"
            raise InputError(
                f"{source}: columns {seen[name]} and {position} {cause}. Give each its own name, "
                "in the file or with --header-row and --columns."
            )


def _check_last_row(source: str, columns: Sequence[pd.Series], rows: NDArray[np.int64]) -> None:
    """Totals or a footnote would otherwise pass for one more patient."""
    filled = [column for column in columns if cell_text(column.iloc[-1]).strip()]
    words = next((column for column in filled if isinstance(column.iloc[-1], str)), None)
    if len(rows) < 3 or words is None:
        return
    word = words.iloc[-1]
    is_note = len(filled) == 1 and len(columns) > 2 and rows[-1] > rows[-2] + 1
    if is_note or (
        _SUMMARY.fullmatch(fold(word)) and (words == word).sum() == 1 and _are_totals(words, filled)
    ):
        raise InputError(
            f"{source}, row {rows[-1]}: {quoted(word)} looks like totals or a note. "
            "Delete the row, or if it is a record, move it above another."
        )


def _are_totals(words: pd.Series, filled: Sequence[pd.Series]) -> bool:
    """Among IDs or numbers a word such as "average" means totals. Among categories, the sums must agree."""
    if kind_of(map(cell_text, words.iloc[:HEAD_ROWS])) != "text" or words.nunique() > MOST_LEVELS:
        return True
    agree = [
        column.dtype.kind in "iuf"
        and np.isclose(column.iloc[:-1].agg(["sum", "mean", "median"]), column.iloc[-1], _ROUNDING).any()
        for column in filled
        if column is not words
    ]
    return not agree or 2 * agree.count(True) > len(agree)
