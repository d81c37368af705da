"""What reports show of several classes: the confusion matrix, each class's figures, and calibration."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ....trainer.model.model import Model
from ....trainer.support.arrays import Ints, Values
from ....trainer.tasks.multiclass.task import MulticlassTask
from ....trainer.tasks.protocol import Task
from ..blocks import Block, Grid, Heading, Paragraph, Plot
from ..plots import GREY, Histogram, short_name, term_plots
from .shared import (
    calibration_blocks,
    calibration_fields,
    estimates_object,
    interval_cell,
    p_values_grid,
    p_values_object,
)

if TYPE_CHECKING:  # these are slow to import
    from ....trainer.evaluation.comparing import Comparison, Contender
    from ....trainer.evaluation.evaluating import Evaluation

SUBGROUP_METRICS: Sequence[str] = ["balanced_accuracy", "macro_f1", "accuracy"]
WORST_FIRST = "lowest balanced accuracy"
FEATURES_METRICS: Mapping[str, str] = {"balanced_accuracy": "Balanced accuracy"}
SAME_ANSWER = "majority class"
NO_RESULT_RULE = "A missing result counts as a miss for the true class, and a false call for every other."
BASELINES_NOTE = (
    "Like ours, scikit-learn's models weigh the classes equally, if they take weights. Neighbours do not."
)

_CLASS_METRICS = {
    "recall": "recall (sensitivity)",
    "specificity": "specificity",
    "precision": "precision",
    "f1": "F1",
}
_MOST_IN_GRID = 16  # classes; a table with a column for each of more is too wide to read
_WIDEST_NAMES = 60  # characters in all
_MOST_MISTAKES = 20
_MOST_NAMED_IN_PLOT = 24


def column_names(task: Task) -> dict[str, str]:
    return dict(task.metric_names)


def term_blocks(model: Model, values: Values, truth: Ints) -> list[Block]:
    key = (
        "Each line is what the input adds to one class's score, on the right-hand scale. Only their differences "
        "count. Behind them is the histogram of its values."
    )
    return term_plots(model, values, [Histogram(np.ones(len(truth), dtype=bool), GREY)], key)


# evaluate


def count_blocks(task: Task, found: Evaluation) -> list[Block]:
    rows = [
        (name, f"{figures.rows:,}", *(interval_cell(figures.metrics.get(key)) for key in _CLASS_METRICS))
        for name, figures in found.details.items()
    ]
    blocks: list[Block] = [
        Heading("Each class against the rest"),
        Grid(["", f"{found.noun}s", *_CLASS_METRICS.values()], rows),
    ]
    if absent := [f'"{name}"' for name, figures in found.details.items() if not figures.rows]:
        text = f"No {found.noun} is {' or '.join(absent)}, so the balanced accuracy is that of the other classes."
        blocks.append(Paragraph(text, "warning"))
    names, confusion = list(map(str, found.details)), np.array(found.overall.confusion)
    if len(names) > _MOST_IN_GRID:
        return [*blocks, Heading("The commonest mistakes"), _mistakes_grid(names, confusion, found.noun)]
    return [
        *blocks,
        Heading("Confusion matrix: a row per true class, and a column per answer"),
        _confusion_grid(names, confusion),
    ]


def curve_blocks(model: Model, found: Evaluation) -> list[Block]:
    return [_confusion_plot(list(map(str, found.details)), np.array(found.overall.confusion))]


def closing_blocks(found: Evaluation) -> list[Block]:
    return calibration_blocks(found, "probability of the label given", "right")


def evaluation_fields(found: Evaluation) -> dict[str, Any]:
    classes = [
        {"name": name, "rows": figures.rows, **estimates_object(figures.metrics)}
        for name, figures in found.details.items()
    ]
    return {"classes": classes, **calibration_fields(found)}


def _headings(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """For a row and a column per class. Long names would not fit over columns, so those get numbers."""
    if sum(map(len, names)) <= _WIDEST_NAMES:
        return list(names), list(names)
    numbers = [f"({number})" for number in range(1, len(names) + 1)]
    return [f"{number} {name}" for number, name in zip(numbers, names, strict=True)], numbers


def _confusion_grid(names: Sequence[str], confusion: Ints) -> Grid:
    left, top = _headings(names)
    if confusion[:, -1].any():
        top.append("no result")
    rows = [
        (name, *(f"{count:,}" for count in counts[: len(top)]))
        for name, counts in zip(left, confusion, strict=True)
    ]
    return Grid(["", *top], rows)


def _mistakes_grid(names: Sequence[str], confusion: Ints, noun: str) -> Grid:
    answers = [*names, "no result"]
    mistakes = [(true, given) for true, given in np.argwhere(confusion) if true != given]
    mistakes.sort(key=lambda cell: -confusion[cell])
    rows = [(names[true], answers[given], f"{confusion[true, given]:,}") for true, given in mistakes]
    return Grid(["true class", "answer", f"{noun}s"], rows[:_MOST_MISTAKES], text_columns=2)


def _confusion_plot(names: Sequence[str], confusion: Ints) -> Plot:
    def draw(axes: Any) -> None:
        shares = confusion / confusion.sum(axis=1, keepdims=True).clip(min=1)
        answers = [*names, "no result"] if confusion[:, -1].any() else names
        image = axes.imshow(shares[:, : len(answers)], cmap="Blues", vmin=0, vmax=1, interpolation="none")
        axes.figure.colorbar(image, label="share of the true class")
        if len(names) <= _MOST_NAMED_IN_PLOT:
            axes.set_xticks(range(len(answers)), map(short_name, answers), rotation=45, ha="right")
            axes.set_yticks(range(len(names)), map(short_name, names))
        axes.set(xlabel="answer", ylabel="true class")

    return Plot("The answers for each class. Right answers lie on the diagonal.", draw)


# compare


def comparison_blocks(found: Comparison) -> list[Block]:
    return [
        *_recall_blocks(found),
        Heading("Paired t-test: p for two models having the same balanced accuracy"),
        p_values_grid(found),
    ]


def comparison_fields(found: Comparison) -> dict[str, Any]:
    return {"classes": _class_names(found), "paired_tests": p_values_object(found)}


def contender_fields(contender: Contender) -> dict[str, Any]:
    return {"confusion": contender.confusion}


def _class_names(found: Comparison) -> Sequence[object]:
    return cast(MulticlassTask, found.data.task).classes.names


def _recall_blocks(found: Comparison) -> list[Block]:
    """A row per class, since there may be many. The models are numbered as in the test below."""
    rows = []
    for index, name in enumerate(_class_names(found)):
        counts = [contender.confusion[index] for contender in found.contenders]
        rows.append([name, *(f"{own[index] / sum(own):.2f}" if sum(own) else "-" for own in counts)])
    numbers = [str(number) for number in range(1, len(found.contenders) + 1)]
    return [
        Heading("Recall of each class, by the models as they are numbered below"),
        Grid(["", *numbers], rows),
    ]
