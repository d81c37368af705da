"""Finding by trial which column each output of an unknown step depends on."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..support.arrays import Bools

_SHUFFLES = 2  # of each column
_NOISE = 1e-6  # of a number, whose last bits may depend on its place in an array


def _frame(rows: Any) -> pd.DataFrame:
    return pd.DataFrame(rows.toarray() if issparse(rows) else rows).reset_index(drop=True)


def _like(rows: Any, frame: pd.DataFrame) -> Any:
    """The frame in the form of `rows`."""
    if isinstance(rows, pd.DataFrame):
        return frame
    if isinstance(rows, pd.Series):
        return frame.iloc[:, 0]
    array = frame.to_numpy()
    return type(rows)(array) if issparse(rows) else array.reshape(-1, *rows.shape[1:])


def _changed(before: pd.DataFrame, after: pd.DataFrame) -> Bools:
    """By column."""
    old, new = before.to_numpy(), after.to_numpy()
    if old.dtype.kind == new.dtype.kind == "f":
        same = np.isclose(old, new, rtol=_NOISE, atol=0, equal_nan=True)
    else:
        same = before.astype(str).fillna("").to_numpy() == after.astype(str).fillna("").to_numpy()
    changed: Bools = np.count_nonzero(~same, axis=0) > 0
    return changed


def sources_of_outputs(step: Callable[[Any], Any], rows: Any) -> list[int] | None:
    """For each output, its one column. None if an output depends on several, or on other rows."""
    given = _frame(rows)

    def outputs(frame: pd.DataFrame) -> pd.DataFrame:
        return _frame(step(_like(rows, frame)))

    given = _with_gaps(given, outputs)
    before, half = outputs(given), (len(given) + 1) // 2
    alone = outputs(given[:half])
    if alone.shape != before[:half].shape or _changed(before[:half], alone).any():
        return None
    random = np.random.default_rng(0)
    depends = np.zeros((given.shape[1], before.shape[1]), dtype=bool)
    for column in range(given.shape[1]):
        for order in [np.roll(given.index, 1), *(random.permutation(len(given)) for _ in range(_SHUFFLES))]:
            shuffled = given.copy()
            shuffled.isetitem(column, given.iloc[order, column].array)
            depends[column] |= _changed(before, outputs(shuffled))
    if (depends.sum(axis=0) > 1).any():
        return None
    # An output that is the same in all these rows is taken to follow the column in its place.
    in_place = np.arange(before.shape[1]).clip(max=given.shape[1] - 1)
    return list(np.where(depends.any(axis=0), depends.argmax(axis=0), in_place))


def _with_gaps(given: pd.DataFrame, outputs: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    """With a row more for a gap in each column, if the step takes gaps. An imputer may fill them from others."""
    count = given.shape[1]
    gapped = given.iloc[np.arange(count) % len(given)].reset_index(drop=True).mask(np.eye(count, dtype=bool))
    longer = pd.concat([given, gapped], ignore_index=True)
    try:
        outputs(longer)
    except (ValueError, TypeError):
        return given
    return longer
