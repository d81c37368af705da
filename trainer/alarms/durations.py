"""The column of --interval, which tells the time of rows that come at no fixed rate, as heartbeats do."""

from collections.abc import Collection

import numpy as np

from ..errors import InputError
from ..recordings.clock import named_unit
from ..support.arrays import Floats
from ..tables import Table
from ..tables.cells import quoted


def read_intervals(table: Table, column: str, unit: str | None, missing: Collection[str]) -> Floats:
    """The seconds from each row to the next. Where one is not known, the usual one stands in."""
    seconds = named_unit(unit or "") or named_unit(column)
    if seconds is None:
        raise InputError(
            f"--interval: {quoted(column)} could be in seconds or milliseconds. "
            "Put the unit in its name, as in rr_ms."
        )
    values = table.numbers(column, missing)
    is_known = (values > 0) & np.isfinite(values)
    if not is_known.any():
        raise InputError(
            f"{table.source}: {quoted(column)} has no value above 0. --interval names the column that holds "
            "the time from each row to the next."
        )
    return np.where(is_known, values, np.median(values[is_known])) * seconds
