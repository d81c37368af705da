"""A Table from a file or from data in memory."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..support.decoding import to_utf8
from ..support.files import PathLike, read_file
from .archives import unpack
from .arrow_memory import Text
from .delimited import read_delimited
from .formats import ENCODING_ADVICE, format_of, read_frame
from .grid import check_names
from .layout import Header
from .limits import MAX_FILE_BYTES, check_size
from .table import Table
from .workbook import is_workbook, read_workbook

_SEPARATOR_NAMES: dict[str | None, str] = {"tab": "\t", "\\t": "\t", "space": " "}


def read_table(
    path: PathLike,
    *,
    columns: Sequence[str] | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a table in any of the formats, told apart by content.

    `columns` names the columns of a file with no header. `header_row` counts from 1, and 0 says that there
    is none. It and the other keywords settle what the file leaves open.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'--decimal must be "." or ",", not "{decimal}".')
    separator = _SEPARATOR_NAMES.get(separator, separator)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n\0'):
        raise InputError(f'--separator must be one ASCII character, tab or space, not "{separator}".')
    source, header = Path(path).name, Header(columns, header_row)
    data = read_file(path, MAX_FILE_BYTES)
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.sha256, data)
        data = unpack(source, data)
        _refuse_idle(source, data, separator, encoding)
        if is_workbook(data):
            table = read_workbook(source, data, header, decimal, sheet)
        elif sheet is not None:
            raise InputError(f"{source} is not a workbook, so it has no sheets. Leave out --sheet.")
        elif form := format_of(data):
            if header != Header():
                raise InputError(f"{source} names its own columns. Leave out --columns and --header-row.")
            table = replace(_from_frame(source, read_frame(source, data, form, encoding)), _decimal=decimal)
        else:
            text = Text(to_utf8(source, data, encoding, ENCODING_ADVICE))
            del data  # or the file would be in memory twice while it is parsed
            table = read_delimited(source, text, header, separator, decimal)
    return replace(table, path=Path(path).absolute(), _file_digest=digest.result().hexdigest())


def _refuse_idle(source: str, data: bytes, separator: str | None, encoding: str | None) -> None:
    if separator is not None and (is_workbook(data) or format_of(data)):
        raise InputError(f"{source} is not delimited text, such as CSV. Leave out --separator.")
    if encoding is not None and (is_workbook(data) or format_of(data) == "Parquet"):
        raise InputError(f"{source} is in a format whose text is always Unicode. Leave out --encoding.")


def as_table(data: Any) -> Table:
    """A Table from a Table, a path, a DataFrame, a 2-D array or a list of rows."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    if isinstance(data, pd.DataFrame):
        return _from_frame("the data", data)
    return _from_frame("the data", _frame(data), named=False)


def _from_frame(source: str, frame: pd.DataFrame, named: bool = True) -> Table:
    check_size(source, *frame.shape)
    if frame.empty:
        raise InputError(
            f"There are no {'columns' if len(frame) else 'rows'} in {source}. Give at least one."
        )
    names = [str(name) if named else f"x{name}" for name in frame.columns]
    check_names(source, dict(enumerate(names, 1)))
    columns = {name: column for name, (_, column) in zip(names, frame.items(), strict=True)}
    return Table(source, named, np.arange(1, len(frame) + 1), columns)


def _frame(data: Any) -> pd.DataFrame:
    if hasattr(data, "toarray"):  # a sparse matrix
        check_size("the data", *data.shape)
        data = data.toarray()
    # Left to itself, numpy would turn every cell of a list into text if one is.
    array = np.asarray(data) if hasattr(data, "__array__") else np.array(data, dtype=object)
    if array.ndim != 2 and array.shape != (0,):
        raise InputError("The data must be a DataFrame, a 2-D array or a list of rows of equal length.")
    if np.ma.is_masked(data):
        array = np.where(data.mask, None, array.astype(object))  # type: ignore[call-overload]
    frame = pd.DataFrame(array, copy=False)
    return frame.infer_objects() if array.dtype == object else frame
