"""The classes of the target column."""

from collections.abc import Collection

import numpy as np

from ...errors import InputError
from ...heads.largest import MAX_CLASSES, Classes
from ...support.arrays import Ints
from ...support.privacy import FEWEST_ROWS, SMALL_TABLE
from ...tables import Table, category_key
from ...tables.cells import quoted
from ..target import TargetColumn

_FEWEST_CODED = 3  # rows of a class that has a number for its name: one for each of the fewest folds


def training_classes(column: TargetColumn) -> Classes:
    if len(column.counts) < 2:
        raise column.refusal("That is only one class, and training needs two.")
    if len(column.counts) > MAX_CLASSES:
        raise InputError(
            f'{column.source}, column "{column.name}" has {len(column.counts):,} different labels, and the limit '
            f"is {MAX_CLASSES} classes. Merge some, or name one side of two with --positive. "
            "If they are amounts, give --task regression."
        )
    _check_sizes(column, unnamed=column.rare)
    return Classes(target=column.name, names=list(column.spellings.values()), missing=column.missing)


def classes_like(old: Classes, column: TargetColumn) -> Classes:
    """Each label of the firmware must go on standing for the same class."""
    _refuse_unknown(old, column, "Correct them, or train without --like and update the firmware.")
    if absent := [name for name in old.names if not column.has(name)]:
        raise column.refusal(
            f"It lacks the old model's {', '.join(quoted(str(name)) for name in absent)}. "
            "Add such rows, or train without --like and update the firmware."
        )
    _check_sizes(column, unnamed=())
    return old.model_copy(
        update={"target": column.name, "missing": column.missing, "kept_meaning": old.meaning}
    )


def check_new_data(classes: Classes, column: TargetColumn) -> None:
    """It may lack a class, but a row of another class could only count as wrong or be hidden."""
    if not column.counts:
        raise column.refusal("Name the column of labels with --target.")
    known = ", ".join(quoted(str(name)) for name in classes.names)
    _refuse_unknown(classes, column, f"Its classes are {known}. Spell them so, or leave those cells blank.")


def read_classes(classes: Classes, table: Table, target: str) -> Ints:
    """Each row's index among the classes, or -1."""
    index = {category_key(name): position for position, name in enumerate(classes.names)}
    codes, names = table.categories(target, classes.missing)
    lookup = [index.get(category_key(name), -1) for name in names]
    return np.array([*lookup, -1], dtype=np.int64)[codes]


def _refuse_unknown(classes: Classes, column: TargetColumn, way_out: str) -> None:
    known = set(map(category_key, classes.names))
    if unknown := [key for key in column.counts if key not in known]:
        raise InputError(
            f'{column.source}, column "{column.name}" has labels that the model does not know, first in row '
            f"{column.first_row(unknown)}: {column.listing(unknown)}. {way_out}"
        )


def _check_sizes(column: TargetColumn, unnamed: Collection[str]) -> None:
    """A class's name goes into the model file and the C, so a label that must stay `unnamed` cannot be one."""
    fewest = _FEWEST_CODED if sum(column.counts.values()) >= SMALL_TABLE else 1
    if small := [key for key, count in column.counts.items() if count < fewest or key in unnamed]:
        raise column.refusal(
            f"Too few rows for a class, first in row {column.first_row(small)}: {column.listing(small)}. "
            f"A class needs {FEWEST_ROWS if unnamed else fewest} rows. Correct such labels, merge them into "
            "another class, or leave them blank. Or name one side of two with --positive."
        )
