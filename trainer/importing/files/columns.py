"""Which of a table's columns a model file takes, and their cells as its library would be given them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from ...data.schema import ColumnSchema
from ...errors import InputError
from ...tables import Table, match_categories
from ...tables.cells import quoted
from ..foreign import Foreign, find_column

_MOST_LISTED = 30


def choose_columns(
    member: Foreign, table: Table, features: Sequence[str], unwanted: Sequence[str]
) -> list[str]:
    """The table's own names, in the model's order. `unwanted` are the target and those that the user drops."""
    if features:
        columns = _as_listed(member, table, features)
    elif member.column_names:
        columns = _by_name(member.column_names, table)
    else:
        columns = _by_order(member, table, unwanted)
    if len(set(columns)) < len(columns):
        twice = next(name for name in columns if columns.count(name) > 1)
        raise InputError(
            f"{quoted(twice)} would be two of the model's columns. Name each once with --features."
        )
    if taken := [name for name in unwanted if name in columns]:
        raise InputError(
            f"The model takes {quoted(taken[0])} as an input, so it cannot be the target or be left out."
        )
    return columns


def _as_listed(member: Foreign, table: Table, features: Sequence[str]) -> list[str]:
    columns = list(features)
    if len(columns) != member.width:
        raise InputError(
            f"--features names {len(columns):,} different columns, and the model takes {member.width:,}."
        )
    # The list may rename a column, but not move one that the model knows by name.
    for name, column in zip(member.column_names or [], columns, strict=False):
        if table.has(name) and table.find(name) != column:
            raise InputError(
                f"--features has {quoted(column)} where the model has {quoted(name)}. List them in its order: "
                f"{listing(member.column_names or [])}."
            )
    return columns


def _by_name(names: Sequence[str], table: Table) -> list[str]:
    try:
        return [find_column(table, name) for name in names]
    except InputError as error:
        raise InputError(
            f"{error} The model takes {listing(names)}. Give them as they were in training, after any encoding. "
            "If they only have other names, list those in the same order with --features."
        ) from error


def _by_order(member: Foreign, table: Table, unwanted: Sequence[str]) -> list[str]:
    columns = [name for name in table.names if name not in unwanted]
    if len(columns) == member.width:
        return columns
    way_on = "Give the table that it was fitted on, with its categories encoded as they were then."
    if len(columns) > member.width:
        way_on = "Name the target with --target and others with --drop, or list its columns with --features."
    raise InputError(
        f"The model takes {member.width:,} columns by their order, as its file does not name them, and {table.source} "
        f"offers {len(columns):,}: {listing(columns)}. {way_on}"
    )


def listing(names: Sequence[object]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(quoted(str(name)) for name in names[:_MOST_LISTED]) + more


def read_rows(member: Foreign, table: Table, rules: Mapping[str, ColumnSchema]) -> pd.DataFrame:
    """A column for each of the `rules`, with NaN for every kind of gap."""
    rows = pd.DataFrame({name: _numbers_or_texts(table, name, rules[name].missing_cells) for name in rules})
    member.for_rows(rows)
    for feature, name in enumerate(rules):
        if rows[name].dtype == object:
            rows[name] = _read_texts(table, name, rules[name].missing_cells, member.category_names(feature))
    return rows


def _numbers_or_texts(table: Table, name: str, missing: Sequence[str]) -> pd.Series:
    """Only the model can tell whether a text among numbers is a category or a slip."""
    if table.kind(name) != "text":
        with suppress(InputError):
            return pd.Series(table.numbers(name, missing))
    codes, texts = table.categories(name, missing)
    return pd.Series(np.array([*texts, np.nan], dtype=object)[codes], dtype=object)


def _read_texts(table: Table, name: str, missing: Sequence[str], known: Sequence[object]) -> pd.Series:
    codes, texts = table.categories(name, missing)
    if known:
        cells = np.array([*texts, np.nan], dtype=object)[codes]
        # What reads as a gap, such as "None", is a category if the model has it as one.
        gaps = np.flatnonzero(codes < 0)
        places = match_categories(table.take(gaps).text(name), known)
        cells[gaps] = [np.nan if place is None else known[place] for place in places]
        return pd.Series(cells, dtype=object)
    if set(texts) <= {"false", "true"}:
        return pd.Series(np.array([*(float(text == "true") for text in texts), np.nan])[codes])
    if table.kind(name) == "text":
        raise InputError(
            f"{table.source}, column {quoted(name)} holds text, and the model takes a number there. Its file does not "
            "say which number stands for which text, so give the column encoded as it was in training."
        )
    return pd.Series(table.numbers(name, missing))
