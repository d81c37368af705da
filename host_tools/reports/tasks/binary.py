"""What reports show of two classes: confusion counts, ROC curves, calibration and McNemar's test."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from ....trainer.model.model import Model
from ....trainer.support.arrays import Bools, Floats, Values
from ....trainer.tasks.binary.metrics import roc
from ....trainer.tasks.protocol import Task
from ..blocks import Block, Grid, Heading, Paragraph, Plot, printable
from ..plots import BLUE, ORANGE, Histogram, add_legend, draw_diagonal, line_style, term_plots
from .shared import calibration_blocks, calibration_fields, p_values_grid, p_values_object

if TYPE_CHECKING:  # these are slow to import
    from ....trainer.evaluation.comparing import Comparison, Contender
    from ....trainer.evaluation.evaluating import Evaluation

SUBGROUP_METRICS: Sequence[str] = ["recall", "specificity", "auc"]
WORST_FIRST = "lowest mean of sensitivity and specificity"
FEATURES_METRICS: Mapping[str, str] = {"accuracy": "Accuracy", "auc": "AUC"}
SAME_ANSWER = "majority class"
NO_RESULT_RULE = "A missing result counts as a wrong answer, and in the AUC as a tie."
BASELINES_NOTE = (
    "scikit-learn's models decide at a probability of 0.5, which favours accuracy over sensitivity."
)

_ROC_POINTS = 300
_ANSWERED = ["true_positives", "false_positives", "false_negatives", "true_negatives"]  # fields of Confusion


def column_names(task: Task) -> dict[str, str]:
    return {**task.metric_names, "recall": "sensitivity"}


def term_blocks(model: Model, values: Values, truth: Bools) -> list[Block]:
    key = (
        "The black line is the input's term, on the right-hand scale. Behind it are the histograms of the "
        "negatives (blue) and the positives (orange). A dotted line marks an OWOD target."
    )
    return term_plots(model, values, [Histogram(~truth, BLUE), Histogram(truth, ORANGE)], key)


# evaluate


def count_blocks(task: Task, found: Evaluation) -> list[Block]:
    counts = asdict(found.overall.confusion)
    shown = list(counts) if found.overall.no_result else _ANSWERED
    return [Paragraph(", ".join(f"{counts[name]:,} {name.replace('_', ' ')}" for name in shown) + ".")]


def curve_blocks(model: Model, found: Evaluation) -> list[Block]:
    if "auc" not in found.overall.metrics:
        return []
    return [_roc_plot(found.truth, {model.name: found.margins})]


def closing_blocks(found: Evaluation) -> list[Block]:
    return calibration_blocks(found, "probability", "positive")


def evaluation_fields(found: Evaluation) -> dict[str, Any]:
    return calibration_fields(found)


# compare


def comparison_blocks(found: Comparison) -> list[Block]:
    return [
        _roc_plot(found.truth, {contender.name: contender.margins for contender in found.contenders}),
        Heading("Confusion matrices, and the gap from training rows to test rows"),
        Grid(
            ["", "true +", "false +", "false -", "true -", "no result", "accuracy gap", "AUC gap"],
            [_confusion_row(contender) for contender in found.contenders],
        ),
        Heading("McNemar's test: p for two models making as many errors"),
        p_values_grid(found),
    ]


def comparison_fields(found: Comparison) -> dict[str, Any]:
    return {"mcnemar": p_values_object(found)}


def contender_fields(contender: Contender) -> dict[str, Any]:
    return {"confusion": asdict(contender.confusion)}


def _confusion_row(contender: Contender) -> list[object]:
    confusion = contender.confusion
    answered = [getattr(confusion, name) for name in _ANSWERED]
    no_result = confusion.positives_without_result + confusion.negatives_without_result
    gaps = [f"{contender.training[name] - contender.metrics[name]:+.3f}" for name in ("accuracy", "auc")]
    return [contender.name, *answered, no_result, *gaps]


# Plots


def _roc_plot(truth: Bools, margins: Mapping[str, Floats]) -> Plot:
    def draw(axes: Any) -> None:
        for index, (name, own) in enumerate(margins.items()):
            false_rate, true_rate = roc(truth, own)
            kept = np.unique(np.linspace(0, len(true_rate) - 1, _ROC_POINTS).astype(int))
            axes.plot(
                false_rate[kept], true_rate[kept], label=printable(name), linewidth=1.2, **line_style(index)
            )
        draw_diagonal(axes)
        axes.set(xlabel="1 - specificity", ylabel="sensitivity", aspect="equal")
        add_legend(axes)

    return Plot("ROC curves.", draw)
