"""How closely an imported model's integer form follows its source, and whether it predicts the target."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...heads.results import Results
from ...model.model import Model
from ...tables import Table
from ...tasks.registry import task_of_head
from ..foreign import Foreign


@dataclass(frozen=True)
class SourceAgreement:
    """Of the device's answers with the library's own, on the rows given."""

    # Those that both answer.
    rows: int
    # Those to which the device gives no result, and those with gaps that the library cannot take.
    no_result: int
    with_gaps: int
    same_labels: int | None  # None for a regression
    # Between two probabilities, or two values.
    largest_difference: float


@dataclass(frozen=True)
class Merit:
    """The task's main metric on the rows given, which may be those of training."""

    name: str
    value: float
    baseline: float  # of always giving the same answer


def agreement_of(
    model: Model, results: Results, member: Foreign, rows: pd.DataFrame, is_mirrored: bool
) -> SourceAgreement:
    """`results` are of the whole table, and `rows` are those of it that the library can take."""
    answered = ~results.lacking[rows.index]
    compared = rows.index[answered]
    ours, theirs = model.head.spell(results)[compared], member.predict(rows)[answered]
    probabilities = member.linked_scores(rows)
    if probabilities is None:
        same_labels, differences = None, ours - theirs
    else:
        if is_mirrored:
            probabilities = probabilities[:, ::-1]
        same_labels = int(np.sum(ours == theirs))
        differences = model.probabilities(results)[compared] - probabilities[answered]
    return SourceAgreement(
        rows=len(compared),
        no_result=int(results.lacking.sum()),
        with_gaps=len(results.lacking) - len(rows),
        same_labels=same_labels,
        largest_difference=float(np.abs(differences).max(initial=0)),
    )


def merit_of(model: Model, results: Results, table: Table, target: str) -> Merit | None:
    """None if the rows are too alike to tell."""
    task = task_of_head(model.head)
    labelled, truth = task.read(table, target)
    if not task.can_fit(truth):
        return None
    value = task.metrics(truth, model.margins(results)[labelled]).get(task.merit_name)
    if value is None:
        return None
    return Merit(task.metric_names[task.merit_name], value, task.baseline(truth)[task.merit_name])
