"""Finding a model's inputs in a table."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..support.arrays import Floats
from ..tables import Table, as_table, category_key, match_categories
from .input import Input

# A two-valued input that was trained on one of these takes all of them.
FLAG_SPELLINGS = [("0", "1"), ("false", "true"), ("no", "yes")]


def read_input(input: Input, table: Table) -> Floats:
    """This input's column, as values."""
    if input.categories is None and table.kind(input.name) != "text":
        return table.numbers(input.name, input.missing_texts)
    missing = [*input.missing_texts, *map(str, input.missing_codes)]
    codes, names = table.categories(input.name, missing, keep_case=True)
    keys = [category_key(name) for name in names]
    if input.categories is None:
        if not set(keys) <= {"false", "true"}:
            return table.numbers(input.name, input.missing_texts)
        values = [float(key == "true") for key in keys]
    else:
        if tuple(map(category_key, input.categories)) in FLAG_SPELLINGS:
            known = {word: index for words in FLAG_SPELLINGS for index, word in enumerate(words)}
            found = [known.get(key) for key in keys]
        else:
            found = match_categories(names, list(input.categories))
        values = [input.span + 1 if index is None else index for index in found]
    return np.array([*values, np.nan])[codes]  # a gap's code is -1


def read_inputs(inputs: Sequence[Input], source_columns: Sequence[str], data: object) -> list[Floats]:
    """Columns are matched by name. An array's columns are those of the training table."""
    table = as_table(data)
    if not table.named:
        order = _columns_of_array(len(table.names), [input.name for input in inputs], source_columns)
        own_names = dict(zip(order, table.names, strict=True))
        inputs = [input.model_copy(update={"name": own_names[input.name]}) for input in inputs]
    return [read_input(input, table) for input in inputs]


def _columns_of_array(width: int, inputs: list[str], source_columns: Sequence[str]) -> Sequence[str]:
    """The inputs alone will do, but only if the model and the table have them in the same order."""
    if width == len(source_columns):
        return source_columns
    if width == len(inputs) and inputs == [name for name in source_columns if name in inputs]:
        return inputs
    cause = ", whose order is unclear" if width == len(inputs) else ""
    raise InputError(
        f"The array has {width} columns{cause}. Pass a DataFrame, or all {len(source_columns)} columns of the "
        "table that the model was made from, in their order and without the target."
    )
