"""A table's column as a candidate input. Its kind and its categories are decided once, on the whole table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .errors import InputError
from .frozen import Floats
from .inputs import Input
from .resolution import decimals_exponent
from .schema import ColumnSchema
from .tables import Table
from .tables.limits import MAX_CATEGORIES

_WHOLE = re.compile(r"-?\d{1,9}")
_ID_WORDS = {"id", "uid", "uuid", "guid", "identifier", "mrn", "pid", "subjid", "usubjid", "patientid"}
_ID_NAME = re.compile(
    r"(patient|subject|participant|person|case|record|sample)( (no|nr|nbr|num|number|code))?"
)
_ROW_NAME = re.compile(r"|index|no|nr|row|row (no|nr|num|number|id)|rownames|unnamed \d+|s no|sl no|sr no")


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


def _words(name: str) -> list[str]:
    return re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_id(table: Table, name: str) -> bool:
    """Named like an ID, and not a number with decimals, such as LV_ID for an inner diameter."""
    words = _words(name)
    if not words or not ({words[0], words[-1]} & _ID_WORDS or _ID_NAME.fullmatch(" ".join(words))):
        return False
    try:
        return table.kind(name) != "number" or decimals_exponent(table.numbers(name)) == 0
    except InputError:  # IDs such as 1041 and 1041b
        return True


def why_left_out(table: Table, name: str) -> str | None:
    """The reason why a column is no measurement, or None."""
    kind = table.kind(name)
    if kind == "date":
        return "dates"
    if is_id(table, name):
        return "an ID"
    if kind == "text":
        codes, names = table.categories(name)
        filled = np.count_nonzero(codes >= 0)
        return "IDs or free text" if len(names) > min(MAX_CATEGORIES, max(10, filled / 2)) else None
    return None


def is_row_number(name: str, values: Floats) -> bool:
    """Whole numbers that only rise: in steps of one, or in any steps under a name that says so."""
    named = name.isascii() and bool(_ROW_NAME.fullmatch(" ".join(_words(name))))
    head = values[:64]
    if len(values) < (2 if named else 20) or not np.array_equal(head, np.rint(head)):
        return False
    ordered = (
        values
        if (np.diff(head) > 0).all()
        else np.sort(values)
        if len(np.unique(head)) == len(head)
        else head
    )
    steps = np.diff(ordered)
    return bool((steps > 0).all() and (named or np.mean(steps == 1) > 0.9))


def number_column(table: Table, name: str, rules: ColumnSchema) -> tuple[Column, Floats]:
    values = np.ascontiguousarray(table.numbers(name, [str(code) for code in rules.missing]))
    declared = np.array([*(rules.range or ()), *rules.missing_numbers])
    exponent = min(decimals_exponent(values), decimals_exponent(declared))
    return Column(name, rules, exponent=exponent), values


def read_column(table: Table, name: str, rules: ColumnSchema) -> tuple[Column, Floats]:
    """The column and its values: numbers, or category indices, with NaN for every kind of gap."""
    if rules.kind != "category" and (rules.is_numeric or table.kind(name) == "number"):
        column, values = number_column(table, name, rules)
        if rules.is_numeric or not _has_two_values(values):
            return column, values
    codes, names = table.categories(name, [str(code) for code in rules.missing])
    counts = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    categories = code_categories(names, rules.missing_numbers)
    if any(name != str(code) for name, code in categories.items()) and len(names) > 2:
        # A rare text could point to a patient. It joins the unknown ones, and its name goes nowhere.
        least = min(5, max(2, len(codes) // 20))
        common = [name for name, count in zip(names, counts, strict=True) if count >= least]
        categories = code_categories(common, rules.missing_numbers)
    elif len(names) == 2 and counts.min() == 1 and len(codes) >= 20 and table.kind(name) == "text":
        categories = code_categories([names[counts.argmax()]], rules.missing_numbers)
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
    if all(_WHOLE.fullmatch(name) for name in names):
        return {name: int(name) for name in sorted(names, key=int)}
    free = (code for code in range(len(names) + len(missing_codes)) if code not in missing_codes)
    return dict(zip(names, free, strict=False))


def _has_two_values(values: Floats) -> bool:
    for part in values[:256], values:
        distinct = np.unique(part[~np.isnan(part)])
        if len(distinct) > 2:
            return False
    if len(distinct) < 2 or not np.isfinite(distinct).all():
        return False
    # A value that only one patient has is a measurement, and must not become a category's name.
    is_one_patients = len(values) >= 20 and min(np.count_nonzero(values == value) for value in distinct) == 1
    return not is_one_patients or set(distinct) == {0, 1}
