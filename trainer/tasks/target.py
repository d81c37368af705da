"""The labels of a target column, and messages that list them."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from ..errors import InputError
from ..heads.labels import Name
from ..inputs.reading import FLAG_SPELLINGS
from ..support.arrays import Ints
from ..support.options import split_lists
from ..support.privacy import count_categories, rare_texts
from ..tables import Table, category_key
from ..tables.cells import quoted

_OBVIOUS = [*FLAG_SPELLINGS, ("negative", "positive")]
_PYTHON_TRUTHS = {"False": False, "True": True}  # as pandas writes and reads them
_MOST_LISTED = 20


def obvious_positive(keys: Collection[str]) -> str | None:
    """Of two labels' `category_key`s, where the words leave no doubt."""
    return next((yes for no, yes in _OBVIOUS if {no, yes} == set(keys)), None)


class TargetColumn:
    """The labels that a table holds, by their `category_key`."""

    def __init__(self, table: Table, name: str, missing: Collection[str] = ()) -> None:
        self.source, self.name = table.source, table.find(name)
        self.missing = tuple(missing)
        codes, names = table.categories(self.name, missing)
        keys = [category_key(name) for name in names]
        if len(set(keys)) < len(keys):
            raise InputError(
                f'{self.source}, column "{self.name}" has labels that differ only by case, as in BB and Bb. '
                "Spell them apart by more than case."
            )
        self._codes, self._rows = codes, table.rows
        self.counts = count_categories(codes, keys)
        self.spellings = dict(zip(keys, _as_the_user_has_them(table, self.name, codes, names), strict=True))
        self.obvious_positive = obvious_positive(keys)
        self.rare = set() if self.obvious_positive else set(map(category_key, rare_texts(codes, names)))

    def listing(self, keys: Sequence[str]) -> str:
        """These labels with their counts. The rare ones are only counted."""
        common = [key for key in keys if key not in self.rare]
        parts = [
            f"{quoted(str(self.spellings[key]))} ({self.counts[key]:,})" for key in common[:_MOST_LISTED]
        ]
        if len(common) > _MOST_LISTED:
            parts.append("...")
        if len(common) < len(keys):
            parts.append(f"{len(keys) - len(common):,} too rare to be named")
        return ", ".join(parts) or "no labels"

    def refusal(self, cause: str) -> InputError:
        held = self.listing(list(self.counts))
        return InputError(f'{self.source}, column "{self.name}" holds {held}. {cause}')

    def has(self, name: Name) -> bool:
        return category_key(name) in self.counts

    def pick(self, wanted: Sequence[Name]) -> list[str]:
        """The keys of labels that the user names. A name that is no label is a list with commas."""
        picked = []
        for name in split_lists(wanted, self.has):
            if not self.has(name):
                raise self.refusal(f'There is no label "{name}".')
            picked.append(category_key(name))
        return list(dict.fromkeys(picked))

    def among(self, names: Sequence[Name]) -> list[Name]:
        """Those of a model's labels that this table holds."""
        return list(filter(self.has, names))

    def first_row(self, keys: Collection[str]) -> int:
        """Where a user finds one of these labels, which a message may be unable to name."""
        codes = [code for code, key in enumerate(self.counts) if key in keys]
        return int(self._rows[np.isin(self._codes, codes).argmax()])


def check_same_target(old: str | None, table: Table, target: str) -> None:
    """For --like. The column may have been renamed, but then the old one is gone."""
    if old is not None and table.has(old) and table.find(old) != table.find(target):
        raise InputError(f'The old model predicts "{old}", not "{table.find(target)}". Train without --like.')


def first_of_each(table: Table, codes: Ints) -> Table:
    """The first row of each of a column's categories."""
    present = np.flatnonzero(codes >= 0)
    return table.take(present[np.unique(codes[present], return_index=True)[1]])


def _as_the_user_has_them(table: Table, target: str, codes: Ints, names: list[str]) -> Sequence[Name]:
    """Numbers as numbers, and truth values as they are spelt, so that predictions compare equal to the column."""
    cells = first_of_each(table, codes).cells(target)
    return [_own_form(name, cell) for name, cell in zip(names, cells, strict=True)]


def _own_form(name: str, cell: object) -> Name:
    if isinstance(cell, str) and name in ("false", "true"):
        return _PYTHON_TRUTHS.get(cell.strip(), cell.strip())
    if not (isinstance(cell, int | float) and category_key(cell) == name and math.isfinite(cell)):
        return name
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
