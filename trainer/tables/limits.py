"""Sizes beyond which a table is refused, before it can exhaust the machine."""

from ..errors import InputError

MAX_FILE_BYTES = 4 * 2**30  # also what a file may unpack to
MAX_ROWS = 50_000_000
MAX_COLUMNS = 10_000
MAX_ROW_BYTES = 2**20  # of delimited text; pyarrow needs each row within one block
MAX_CELLS = 1_000_000_000
MAX_SHEET_CELLS = 100_000_000  # a worksheet is held whole, empty cells included
MAX_CATEGORIES = 250  # of one model input; IDs and groups may have any number


def check_size(source: str, rows: int, columns: int) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"{source} has {count:,} {unit}, and the limit is {limit:,}. Use a part of it.")


def check_unpacked_size(source: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source} unpacks to more than the limit of {MAX_FILE_BYTES / 2**20:,.0f} MiB. Use a part of it."
        )
