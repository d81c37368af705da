"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Sequence
from functools import partial
from string import ascii_uppercase

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ..errors import InputError
from .archives import ZIP, ZIP_ERRORS
from .cells import cell_text, fold, proven_decimal, quoted
from .grid import named_columns
from .layout import HEAD_ROWS, Header, find_layout
from .limits import MAX_SHEET_CELLS, check_unpacked_size
from .table import Table

_OLE = b"\xd0\xcf\x11\xe0"  # how an xls file begins, and an xlsx file that has a password
_MOST_NOTES = 10  # a sheet with one column of up to so many lines holds notes, and no table
_OPENING_BYTES = 4096  # a sheet's XML gives its size within these


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((ZIP, _OLE))


def read_workbook(source: str, raw: bytes, header: Header, decimal: str | None, sheet: str | None) -> Table:
    try:
        if raw.startswith(ZIP):
            _check_size(source, raw)
        page = _choose_sheet(source, CalamineWorkbook.from_filelike(io.BytesIO(raw)), sheet)
        grid = np.array(page.to_python(skip_empty_area=False), dtype=object, ndmin=2)
    except (CalamineError, *ZIP_ERRORS) as error:
        raise InputError(
            f"{source} cannot be read as a workbook ({error}). "
            "Save it again as xlsx or CSV, with no password."
        ) from error
    margin = page.start[1] if page.start else 0
    head = [[cell_text(cell) for cell in row] for row in grid[: header.head_rows, margin:]]
    layout = find_layout(source, head, header)
    for (top, left), (bottom, right) in page.merged_cell_ranges or ():
        if left == right and layout.start <= top < len(grid) and left < grid.shape[1]:
            grid[top : bottom + 1, left] = grid[top, left]  # one patient's ID beside several visits

    grid = grid[layout.start :, margin:]
    keep = np.flatnonzero([any(cell_text(cell).strip() for cell in row) for row in grid])
    rows = keep + (layout.start + 1)
    decimal = decimal or proven_decimal(set(grid[:HEAD_ROWS].flat))
    cells = [_column(column) for column in grid[keep].T]
    return Table(source, True, rows, named_columns(source, layout, cells, rows), decimal)


def _column(cells: Sequence[object]) -> pd.Series:
    values = list(map(_number_or_text, cells))
    return pd.Series(values, dtype=object if str in map(type, values) else float)


def _number_or_text(cell: object) -> object:
    """Booleans and dates become text, and an empty cell None."""
    if type(cell) in (float, int):
        return cell
    return None if cell == "" else cell_text(cell)


def _choose_sheet(source: str, book: CalamineWorkbook, sheet: str | None) -> CalamineSheet:
    load = partial(book.get_sheet_by_name, load_merged_cells=True)
    if sheet is not None:
        for name in book.sheet_names:
            if fold(name) == fold(sheet):
                return load(name)
        known = ", ".join(map(quoted, book.sheet_names))
        raise InputError(f"{source} has no sheet {quoted(sheet)}. Give --sheet one of {known}.")
    visible = [entry.name for entry in book.sheets_metadata if entry.visible == SheetVisibleEnum.Visible]
    pages = [page for page in map(load, visible) if page.height]
    pages = [page for page in pages if page.width > 1 or page.height > _MOST_NOTES] or pages
    if not pages:
        raise InputError(f"{source} is empty. Export the table again.")
    if len(pages) > 1:
        known = ", ".join(quoted(page.name) for page in pages)
        raise InputError(f"{source} has several sheets: {known}. Choose one with --sheet.")
    return pages[0]


def _check_size(source: str, raw: bytes) -> None:
    """calamine allocates a sheet's whole rectangle, so one stray cell far away would abort the process."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_unpacked_size(source, sum(entry.file_size for entry in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(_OPENING_BYTES))
            if corner:
                letters, row = corner[1].decode(), int(corner[2])
                if _column_number(letters) * row > MAX_SHEET_CELLS:
                    raise InputError(
                        f"{source} has a sheet that reaches cell {letters}{row}, "
                        f"and the limit is {MAX_SHEET_CELLS:,} cells. "
                        "Delete the rows and columns beyond the table."
                    )


def _column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + ascii_uppercase.index(letter) + 1
    return number
