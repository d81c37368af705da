"""What a model file's outputs mean: whether they are classes or a value, and which label each class has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from ...errors import InputError
from ...heads.labels import Name
from ...heads.largest import MAX_CLASSES
from ...support.arrays import Floats, Ints
from ...support.options import check_choice
from ...tables import Table, category_key
from ...tables.cells import quoted
from ...tasks.registry import TASKS, task_of_table
from ...tasks.request import TargetRequest
from ...tasks.target import TargetColumn, obvious_positive
from ..foreign import Foreign
from .columns import listing

# A model that has this AUC for each label, in at least so many rows, shows which class is which.
_CLEAR_AUC, _CLEAR_ROWS = 0.8, 10
_GIVE_CLASSES = "Give the labels of its classes in order, from class 0, with --classes."


@dataclass(frozen=True)
class Target:
    table: Table
    name: str
    request: TargetRequest
    rows: pd.DataFrame  # those of the table that the model can take, as it takes them

    def column(self) -> TargetColumn:
        return TargetColumn(self.table, self.name, self.request.missing)

    def codes(self) -> Ints:
        """Per row of `rows`, its label's place in the column's sorted labels, or -1."""
        return self.table.categories(self.name, self.request.missing)[0][self.rows.index]


def settle_task(member: Foreign, task: str | None, target: Target | None, has_classes: bool) -> list[str]:
    """Give classes to a member that does not know whether it has any. Returns notes of what was inferred."""
    if task is not None:
        check_choice("--task", task, TASKS)
    of_classes = "multiclass" if member.raw_outputs > 2 else "binary"
    if not member.is_task_open:
        own = of_classes if member.classes else "regression"
        if task not in (None, own):
            raise InputError(f"The model's task is {own}, not {task}. Leave out --task.")
        return []
    if member.raw_outputs > MAX_CLASSES:
        raise InputError(
            f"The network has {member.raw_outputs:,} outputs, and the limit is {MAX_CLASSES} classes."
        )
    settled = task or (of_classes if has_classes else _task_of_target(member, target, of_classes))
    if settled == of_classes:
        member.classes = list(range(max(2, member.raw_outputs)))
    elif settled != "regression" or member.raw_outputs > 1:
        raise InputError(
            f"The network's task cannot be {settled}, as its number of outputs is {member.raw_outputs}. "
            f"For logits, give --task {of_classes}."
        )
    if task or has_classes:
        return []
    meaning = "logits" if member.classes else "the value itself"
    return [f"It ends without a sigmoid or a softmax. From the target, its output is taken for {meaning}."]


def _task_of_target(member: Foreign, target: Target | None, of_classes: str) -> str:
    choices = f"Give --task {of_classes} if they are logits."
    if member.raw_outputs == 1:
        choices = "Give --task binary if it is a logit, or --task regression if it is the value itself."
    if target is None:
        raise InputError(
            "The network ends without a sigmoid or a softmax, so its file does not say what its outputs mean. "
            f"{choices} Or name the column that it predicts with --target."
        )
    column, unclear = target.column(), f"That does not show what the network's outputs mean. {choices}"
    if len(column.counts) == max(2, member.raw_outputs):
        if member.raw_outputs == 1 and _is_fitted_to_codes(member, target):
            raise column.refusal(unclear)
        return of_classes
    try:
        task = task_of_table(target.table, target.name, target.request, None).name
    except InputError as error:
        raise column.refusal(unclear) from error
    if task != "regression" or member.raw_outputs > 1:
        raise column.refusal(unclear)
    return task


def _is_fitted_to_codes(member: Foreign, target: Target) -> bool:
    """Whether the output lies nearer to the codes 0 and 1 than its sigmoid does, as after a squared loss."""
    codes = target.codes()
    scores, truth = member.scores(target.rows)[codes >= 0], codes[codes >= 0]

    def error(estimates: Floats) -> float:
        return min(float(np.sum((estimates - either) ** 2)) for either in (truth, 1 - truth))

    return error(scores) <= error(expit(scores))


def name_classes(member: Foreign, given: Sequence[Name], target: Target | None) -> list[str]:
    """Give the member the user's own labels. Returns notes of what was inferred."""
    if member.classes is None:
        if given:
            raise InputError("The model estimates a value, and has no classes. Leave out --classes.")
        return []
    count, notes = len(member.classes), []
    if given:
        if not len(given) == len(set(map(category_key, given))) == count:
            raise InputError(f"The model has {count} classes, so --classes needs {count} different labels.")
        member.classes = list(given)
    if target is None:
        return []
    column = target.column()
    if not column.counts:
        raise column.refusal("Name another column, or leave out --target.")
    if column.counts.keys() <= set(map(category_key, member.classes)):
        member.classes = [column.spellings.get(category_key(name), name) for name in member.classes]
    elif given or member.has_labels:
        raise column.refusal(f"The model's classes are {listing(member.classes)}. {_GIVE_CLASSES}")
    else:
        member.classes = _matched_labels(member, column, target, count)
        pairs = ", ".join(f"{index} is {quoted(str(name))}" for index, name in enumerate(member.classes))
        notes.append(f"Its file only numbers its classes. By its answers, {pairs}. If not, give --classes.")
    return notes


def choose_positive(classes: Sequence[Name] | None, given: Name | None) -> Name | None:
    """By the rule of training. Which class a library has numbered 1 is often an accident of the alphabet."""
    if given is not None or classes is None or len(classes) != 2:
        return given
    if obvious := obvious_positive([category_key(name) for name in classes]):
        return obvious
    raise InputError(
        f"The model's classes are {listing(classes)}. Name the one that it is to detect with --positive."
    )


def _matched_labels(member: Foreign, column: TargetColumn, target: Target, count: int) -> list[Name]:
    """The labels in the order that fits the model's answers best, if they are sorted or the answers are clear."""
    if len(column.counts) > count:
        raise column.refusal(
            f"The model has {count} classes. Correct any misspelt label. If it pools some labels, import it "
            "without --target, and give evaluate --target and --positive."
        )
    codes = target.codes()
    rows = np.bincount(codes[codes >= 0], minlength=count)
    if not rows.all():
        raise column.refusal(f"The model has {count} classes, which its file only numbers. {_GIVE_CLASSES}")
    if column.rare:
        raise column.refusal(f"The model's file only numbers its classes. {_GIVE_CLASSES}")
    probabilities = member.linked_scores(target.rows)
    assert probabilities is not None
    means = [probabilities[codes == code].mean(axis=0) for code in range(count)]
    _, classes = linear_sum_assignment(means, maximize=True)
    codes, probabilities = codes[codes >= 0], probabilities[codes >= 0]
    aucs = [roc_auc_score(codes == code, probabilities[:, classes[code]]) for code in range(count)]
    is_clear = min(aucs) >= _CLEAR_AUC and rows.min() >= _CLEAR_ROWS
    labels = list(column.spellings.values())
    matched = [labels[code] for code in np.argsort(classes)]
    # LabelEncoder and LightGBM sort texts with capitals first.
    if not is_clear and matched not in (labels, sorted(labels, key=str)):
        raise column.refusal(
            f"The model's file only numbers its classes, and its answers do not show which is which. {_GIVE_CLASSES} "
            f"The best fit is --classes {quoted(','.join(map(str, matched)))}."
        )
    return matched
