"""CSV that is safe to open in a spreadsheet."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import cell_text, is_number

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, quoted or not.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[-=+@\uff1d\uff0b\uff0d\uff20])')
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def csv_text(columns: Mapping[str, Sequence[Any] | NDArray[Any]]) -> str:
    """CSV with a header. NaN and None are empty, and text that would run as a formula gains a leading '."""
    fields = [[_field(str(name)), *_fields(values)] for name, values in columns.items()]
    # A lone empty field is quoted, or its record would pass for a blank line.
    return "".join([(",".join(row) or '""') + "\n" for row in zip(*fields, strict=True)])


def _fields(values: Sequence[Any] | NDArray[Any]) -> list[str]:
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "biufU":
        # Equal values of other types, such as 1 and True, may be written differently.
        objects = list(values)
        keys = [cell if isinstance(cell, str) else id(cell) for cell in objects]
        known = {key: _field(cell) for key, cell in dict(zip(keys, objects, strict=True)).items()}
        return [known[key] for key in keys]
    codes, distinct = pd.factorize(values)
    cells = distinct if distinct.dtype == np.float32 else distinct.tolist()
    write = _field if values.dtype.kind == "U" else cell_text
    fields: list[str] = np.array([*map(write, cells), ""], object)[codes].tolist()
    return fields


def _field(value: object) -> str:
    text = cell_text(value)
    if isinstance(value, int | float | np.number):
        return text
    if _FORMULA.search(text) and not (is_number(text) and text[-1].isdigit()):
        text = _FORMULA.sub(r"\1'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
