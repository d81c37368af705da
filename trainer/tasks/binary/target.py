"""Sorting the labels of the target column into a negative and a positive side."""

from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...heads.labels import Labels, Name
from ...heads.results import Label
from ...support.arrays import Ints
from ...support.privacy import rare_texts
from ...tables import Table, category_key
from ..target import TargetColumn, check_same_target


def _sides(column: TargetColumn, positive: Sequence[Name], negative: Sequence[Name]) -> Labels:
    """Without a `negative`, every label that is not positive is negative."""
    positives, negatives = column.pick(positive), column.pick(negative)
    if set(negatives) & set(positives):
        raise column.refusal("A label cannot be on both sides: check --positive and --negative.")
    hides_some = False
    if not negatives:
        others = [key for key in column.counts if key not in positives]
        negatives = [key for key in others if key not in column.rare]
        hides_some = len(negatives) < len(others)
    negative_names = [column.spellings[key] for key in negatives]
    positive_names = [column.spellings[key] for key in positives]
    return Labels(
        target=column.name,
        negatives=negative_names,
        positives=positive_names,
        excludes_others=bool(negative),
        rare_are_negative=hides_some,
        missing=column.missing,
        result_names=(
            _result_name([] if hides_some else negative_names, "negative", positives),
            _result_name(positive_names, "positive", negatives),
        ),
    )


def training_labels(column: TargetColumn, positive: Sequence[Name], negative: Sequence[Name]) -> Labels:
    """Two sides that both have rows. The positive one is guessed only where the words leave no doubt."""
    if len(column.counts) < 2:
        raise column.refusal("That is only one class, and training needs two.")
    if not positive:
        if negative or not column.obvious_positive:
            raise column.refusal("Name the positive one with --positive, which takes several.")
        positive = [column.obvious_positive]
    labels = _sides(column, positive, negative)
    if not (labels.negatives or labels.rare_are_negative):
        raise column.refusal("Each side needs a label of its own: check --positive and --negative.")
    return labels


def labels_like(
    old: Labels, table: Table, column: TargetColumn, positive: Sequence[Name], negative: Sequence[Name]
) -> Labels:
    """POSITIVE must go on meaning the same. A column may be renamed, and labels spelt in another way."""
    check_same_target(old.target, table, column.name)
    if not positive:
        if column.among(old.positives) and not negative:
            # This refuses a label that the old model does not know.
            new_data_labels(old, table, column, positive=(), negative=())
        positive = column.among(old.positives) or old.positives
        if old.excludes_others and not negative:
            negative = column.among(old.negatives) or old.negatives
    new = training_labels(column, positive, negative)
    for before, now in (old.positives, new.negatives), (old.negatives, new.positives):
        if moved := set(map(category_key, before)) & set(map(category_key, now)):
            raise InputError(
                f'The label "{min(moved)}" is on the other side in the old model. Train without --like.'
            )
    # The results keep their names too, unless the labels are now spelt in another way.
    names = old.names if column.among(old.positives) else new.names
    return new.model_copy(update={"kept_meaning": old.meaning, "result_names": names})


def read_labels(labels: Labels, table: Table, target: str) -> Ints:
    """Each row's `Label`: NO_RESULT where it is blank, or on neither side."""
    codes, names = table.categories(target, labels.missing)
    sides: dict[str, Label] = {}
    if labels.rare_are_negative:
        sides |= {category_key(name): Label.NEGATIVE for name in rare_texts(codes, names)}
    sides |= {category_key(name): Label.NEGATIVE for name in labels.negatives}
    sides |= {category_key(name): Label.POSITIVE for name in labels.positives}
    lookup = [sides.get(category_key(name), Label.NO_RESULT) for name in names]
    return np.array([*lookup, Label.NO_RESULT], dtype=np.int64)[codes]


def new_data_labels(
    labels: Labels, table: Table, column: TargetColumn, positive: Sequence[Name], negative: Sequence[Name]
) -> Labels:
    """A model's `labels`, or those that the user names instead. Every label of the table must have its place."""
    target = column.name
    if positive:
        labels = _sides(column, positive, negative)
    elif negative:
        if not (own := column.among(labels.positives)):
            raise column.refusal("None is the model's positive label. Name that with --positive.")
        labels = _sides(column, own, negative)
    if not (positive or negative or column.among(labels.positives)):
        # With no positive row in sight, rare labels are more likely the positive ones in other words.
        labels = labels.model_copy(update={"rare_are_negative": False})
    unplaced = read_labels(labels, table, target) == Label.NO_RESULT
    codes, names = table.categories(target, column.missing)
    unknown = [category_key(names[code]) for code in np.unique(codes[unplaced]) if code >= 0]
    if unplaced.all() or (unknown and not labels.excludes_others):
        held = f"labels that the model does not know: {column.listing(unknown)}" if unknown else "no labels"
        raise InputError(
            f'{table.source}, column "{target}" has {held}. Say which are which with --positive and --negative.'
        )
    return labels


def _result_name(side: Sequence[Name], word: str, other_side: Sequence[str]) -> Name:
    """A side of one label is called by it. Any other is called by `word`, unless the other side has that."""
    if len(side) == 1:
        return side[0]
    return "other" if list(other_side) == [word] else word
