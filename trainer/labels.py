"""Which of a table's labels are positive, and how the user spells the two outcomes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from .errors import InputError
from .frozen import Frozen, Ints
from .inputs import FLAG_SPELLINGS

if TYPE_CHECKING:
    from .tables import Table

Name = bool | int | float | str
_OBVIOUS = [*FLAG_SPELLINGS, ("negative", "positive")]


class Label(IntEnum):
    NO_RESULT = 0
    NEGATIVE = 1
    POSITIVE = 2


class Labels(Frozen):
    target: str | None = None
    negatives: tuple[Name, ...]
    positives: tuple[Name, ...]
    excludes_others: bool = False  # the user named both sides, so rows with any other label are left out

    @property
    def names(self) -> tuple[Name, Name]:
        """What to call a negative and a positive result."""
        if len(self.negatives) == len(self.positives) == 1:
            return self.negatives[0], self.positives[0]
        return "negative", "positive"

    def spell(self, labels: Ints) -> np.typing.NDArray[np.object_]:
        return np.array([None, *self.names], dtype=object)[labels]

    def read(self, table: Table, target: str) -> Ints:
        """Each row's `Label`: NO_RESULT where it is blank, or on neither side."""
        from .tables import category_key

        sides = {category_key(name): Label.NEGATIVE for name in self.negatives}
        sides |= {category_key(name): Label.POSITIVE for name in self.positives}
        codes, names = table.categories(target)
        lookup = [sides.get(category_key(name), Label.NO_RESULT) for name in names]
        return np.array([*lookup, Label.NO_RESULT], dtype=np.int64)[codes]


def choose_labels(table: Table, target: str, positive: Sequence[Name], negative: Sequence[Name]) -> Labels:
    """Sort the target's labels into two sides, guessing only where the words leave no doubt."""
    from .tables import category_key

    target = table.find(target)
    codes, names = table.categories(target)
    if names == ["false", "true"]:  # results should spell them as the table does
        names = [
            text.strip() for text in table.take([np.argmax(codes == code) for code in (0, 1)]).text(target)
        ]
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    listing = ", ".join(f'"{name}" ({count:,})' for name, count in zip(names[:12], counts, strict=False))
    found = f'{table.source}, column "{target}" holds {listing or "no labels"}{", ..." * (len(names) > 12)}'
    known = {category_key(name): name for name in names}
    if len(names) < 2:
        raise InputError(f"{found}: only one class, and training needs two.")

    def pick(wanted: Sequence[Name]) -> list[str]:
        picked = []
        for name in wanted:
            for part in [name] if category_key(name) in known else str(name).split(","):
                if category_key(part) not in known:
                    raise InputError(f'{found}. There is no label "{part}".')
                picked.append(known[category_key(part)])
        return list(dict.fromkeys(picked))

    positives, negatives = pick(positive), pick(negative)
    if not positives:
        obvious = [yes for no, yes in _OBVIOUS if {category_key(no), category_key(yes)} == set(known)]
        if negatives or not obvious:
            raise InputError(f"{found}. Name the positive one with --positive, which takes several.")
        positives = pick(obvious)
    negatives = negatives or [name for name in names if name not in positives]
    if not negatives or set(negatives) & set(positives):
        raise InputError(f"{found}. Each side needs a label of its own: check --positive and --negative.")
    return Labels(target=target, negatives=negatives, positives=positives, excludes_others=bool(negative))


def labels_of_classes(classes: Iterable[object], target: object = None) -> Labels:
    """From a classifier's `classes_`, of which the second is positive."""
    negative, positive = (name.item() if isinstance(name, np.generic) else name for name in classes)
    return Labels(
        target=target if isinstance(target, str) else None, negatives=[negative], positives=[positive]
    )
