"""A Table from a file or from data in memory."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..files import PathLike, read_file
from .delimited import read_delimited, to_utf8
from .layout import check_names
from .limits import MAX_FILE_BYTES, check_size
from .table import Table
from .workbook import is_workbook, read_workbook

_MEMORY = "the data"


def read_table(
    path: PathLike,
    *,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read delimited text or a workbook, told apart by content.

    `columns` names the columns of a file with no header. `encoding`, `decimal` and `sheet` settle what
    the file leaves open.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'--decimal must be "." or ",", not "{decimal}".')
    source = Path(path).name
    data = read_file(path, MAX_FILE_BYTES)
    digest = hashlib.sha256(data).hexdigest()
    if is_workbook(data):
        return read_workbook(source, data, digest, columns, decimal, sheet)
    if sheet is not None:
        raise InputError(f"{source} is not a workbook, so it has no sheets. Leave out --sheet.")
    data = to_utf8(source, data, encoding)
    return read_delimited(source, data, digest, columns, decimal)


def as_table(data: Any) -> Table:
    """A Table from a Table, a path, a DataFrame, a 2-D array or a list of rows."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    named = isinstance(data, pd.DataFrame)
    frame = data if named else _frame(data)
    check_size(_MEMORY, *frame.shape)
    if frame.empty:
        raise InputError(f"The data has no {'columns' if len(frame) else 'rows'}. Pass at least one.")
    names = [str(name) if named else f"x{name}" for name in frame.columns]
    check_names(_MEMORY, dict(enumerate(names, 1)))
    columns = {name: column for name, (_, column) in zip(names, frame.items(), strict=True)}
    return Table(_MEMORY, named, np.arange(1, len(frame) + 1), columns)


def _frame(data: Any) -> pd.DataFrame:
    # Left to itself, numpy would turn every cell of a list into text if one is.
    array = np.asarray(data) if hasattr(data, "__array__") else np.array(data, dtype=object)
    if array.ndim != 2 and array.shape != (0,):
        raise InputError("The data must be a DataFrame, a 2-D array or a list of rows of equal length.")
    if np.ma.is_masked(data):
        array = np.where(data.mask, None, array.astype(object))  # type: ignore[call-overload]
    frame = pd.DataFrame(array, copy=False)
    return frame.infer_objects() if array.dtype == object else frame
