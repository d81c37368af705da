"""A table's column as a candidate input. Its kind and its categories are decided once, on the whole table."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..errors import InputError
from ..inputs.input import Input
from ..inputs.resolution import decimals_exponent
from ..support.arrays import Floats
from ..support.privacy import SMALL_TABLE, is_code, rare_texts
from ..tables import Table
from ..tables.kinds import MOST_LEVELS
from ..tables.limits import MAX_CATEGORIES
from .counters import why_no_measurement
from .schema import ColumnSchema
from .subjects import is_coded_category, is_id

_FIRST_FEW = 256  # rows, which usually show a third value


@dataclass(frozen=True)
class Column:
    name: str
    rules: ColumnSchema = field(default_factory=ColumnSchema)
    categories: dict[str, int] | None = None
    exponent: int = 0  # of the data's last decimal
    like: Input | None = None  # an earlier model's input, whose interface it keeps

    @property
    def has_fixed_grid(self) -> bool:
        return self.like is not None or self.rules.resolution is not None


def usable_column(
    table: Table, name: str, rules: ColumnSchema, *, wanted: bool = False
) -> tuple[Column, Floats] | str:
    """The column and its values, or the reason why it is no input. A `wanted` one is taken if it can be."""
    wanted = wanted or rules.kind in ("number", "category")
    if not wanted and (reason := _why_left_out(table, name, rules)):
        return reason
    if rules.kind is None and not rules.is_numeric and is_coded_category(table, name):
        rules = rules.model_copy(update={"kind": "category"})
    column, values = read_column(table, name, rules)
    if column.categories == {}:
        return "only rare categories"
    if not wanted and column.categories is None and (reason := why_no_measurement(name, values)):
        return reason
    return column, values


def _why_left_out(table: Table, name: str, rules: ColumnSchema) -> str | None:
    if rules.kind == "ignore":
        return "the schema"
    kind = table.kind(name)
    if kind == "date":
        return "dates"
    if is_id(table, name):
        return "an ID"
    if kind == "text":
        if table.holds_pairs(name):
            return "two numbers in each cell, as in 120/80: split it into two columns"
        codes, names = table.categories(name)
        if len(names) > min(MAX_CATEGORIES, max(MOST_LEVELS, np.count_nonzero(codes >= 0) / 2)):
            return "IDs or free text"
    return None


def number_column(table: Table, name: str, rules: ColumnSchema) -> tuple[Column, Floats]:
    values = np.ascontiguousarray(table.numbers(name, rules.missing_cells))
    declared = np.array([*(rules.range or ()), *rules.missing_numbers])
    exponent = min(decimals_exponent(values), decimals_exponent(declared))
    return Column(name, rules, exponent=exponent), values


def read_column(table: Table, name: str, rules: ColumnSchema) -> tuple[Column, Floats]:
    """The column and its values: numbers, or category indices, with NaN for every kind of gap."""
    if rules.kind != "category" and (rules.is_numeric or table.kind(name) == "number"):
        column, values = number_column(table, name, rules)
        if rules.is_numeric or not _has_two_values(values):
            return column, values
    codes, names = table.categories(name, rules.missing_cells)
    # A rare text joins the unknown ones, and its name goes nowhere.
    rare = rare_texts(codes, names)
    categories = code_categories([name for name in names if name not in rare], rules.missing_numbers)
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f'{table.source}, column "{name}" has {len(categories):,} categories, and the limit is '
            f"{MAX_CATEGORIES}. Group them, or leave it out with --drop."
        )
    index = {category: position for position, category in enumerate(categories)}
    positions = np.array([*(index.get(category, len(index)) for category in names), np.nan])
    return Column(name, rules, categories), positions[codes]


def code_categories(names: Sequence[str], missing_codes: Sequence[float] = ()) -> dict[str, int]:
    """Whole numbers keep their values. Anything else is numbered from 0, passing over the missing codes."""
    if all(map(is_code, names)):
        return {name: int(name) for name in sorted(names, key=int)}
    free = (code for code in range(len(names) + len(missing_codes)) if code not in missing_codes)
    return dict(zip(names, free, strict=False))


def _has_two_values(values: Floats) -> bool:
    for part in values[:_FIRST_FEW], values:
        distinct = np.unique(part[~np.isnan(part)])
        if len(distinct) > 2:
            return False
    if len(distinct) < 2 or not np.isfinite(distinct).all():
        return False
    # A value that only one patient has is a measurement, and must not become a category's name.
    is_one_patients = (
        len(values) >= SMALL_TABLE and min(np.count_nonzero(values == value) for value in distinct) == 1
    )
    return not is_one_patients or set(distinct) == {0, 1}
