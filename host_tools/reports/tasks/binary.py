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
from ..plots import Histogram, add_legend, line_style, term_plots

if TYPE_CHECKING:  # these are slow to import
    from ....trainer.evaluation.comparing import Comparison, Contender
    from ....trainer.evaluation.evaluating import CalibrationBin, Evaluation

SUBGROUP_METRICS: Sequence[str] = ["recall", "specificity", "auc"]
FEATURES_METRICS: Mapping[str, str] = {"accuracy": "Accuracy", "auc": "AUC"}
NO_RESULT_RULE = "A row without a result counts as a wrong answer, and in the AUC as a tie."
BASELINES_NOTE = (
    "scikit-learn's models decide at a probability of 0.5, which favours accuracy over sensitivity."
)

_BLUE, _ORANGE = "#0072b2", "#d55e00"
_ROC_POINTS = 300
_ANSWERED = ["true_positives", "false_positives", "false_negatives", "true_negatives"]  # fields of Confusion


def column_names(task: Task) -> dict[str, str]:
    return {**task.metric_names, "recall": "sensitivity"}


def term_blocks(model: Model, values: Values, truth: Bools) -> list[Block]:
    key = (
        "The black line is the input's term, on the right-hand scale. Behind it are the histograms of the "
        "negative rows (blue) and the positive ones (orange). A dotted line marks an OWOD target."
    )
    return [Paragraph(key), *term_plots(model, values, [Histogram(~truth, _BLUE), Histogram(truth, _ORANGE)])]


# evaluate


def count_blocks(found: Evaluation) -> list[Block]:
    counts = asdict(found.overall.confusion)
    shown = list(counts) if found.overall.no_result else _ANSWERED
    return [Paragraph(", ".join(f"{counts[name]:,} {name.replace('_', ' ')}" for name in shown) + ".")]


def curve_blocks(model: Model, found: Evaluation) -> list[Block]:
    if "auc" not in found.overall.metrics:
        return []
    return [_roc_plot(found.truth, {model.name: found.margins})]


def closing_blocks(found: Evaluation) -> list[Block]:
    if not found.calibration:
        return []
    bins = [(f"{bin.rows:,}", f"{bin.predicted:.3f}", f"{bin.observed:.3f}") for bin in found.calibration]
    return [
        Heading(f"Calibration of the rows with a result (Brier score {found.brier:.3f})"),
        Grid(["rows", "mean probability", "share positive"], bins, text_columns=0),
        _calibration_plot(found.calibration),
    ]


def evaluation_fields(found: Evaluation) -> dict[str, Any]:
    return {"calibration": [asdict(bin) for bin in found.calibration], "brier": found.brier}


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
        _mcnemar_grid(found),
    ]


def comparison_fields(found: Comparison) -> dict[str, Any]:
    return {"mcnemar": [{"models": list(pair), "p": p} for pair, p in found.mcnemar.items()]}


def contender_fields(contender: Contender) -> dict[str, Any]:
    return {"confusion": asdict(contender.confusion)}


def _confusion_row(contender: Contender) -> list[object]:
    confusion = contender.confusion
    answered = [getattr(confusion, name) for name in _ANSWERED]
    no_result = confusion.positives_without_result + confusion.negatives_without_result
    gaps = [f"{contender.training[name] - contender.metrics[name]:+.3f}" for name in ("accuracy", "auc")]
    return [contender.name, *answered, no_result, *gaps]


def _mcnemar_grid(found: Comparison) -> Grid:
    """A triangle: each model against those above it, which head the columns by their numbers."""
    names = [contender.name for contender in found.contenders]
    rows = []
    for index, name in enumerate(names):
        cells = [f"{found.mcnemar[above, name]:.2f}".lstrip("0") for above in names[:index]]
        blanks = [""] * (len(names) - 1 - index)
        rows.append([f"{index + 1} {name}", *cells, *blanks])
    return Grid(["", *map(str, range(1, len(names)))], rows)


# Plots


def _draw_diagonal(axes: Any) -> None:
    axes.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)


def _roc_plot(truth: Bools, margins: Mapping[str, Floats]) -> Plot:
    def draw(axes: Any) -> None:
        for index, (name, own) in enumerate(margins.items()):
            false_rate, true_rate = roc(truth, own)
            kept = np.unique(np.linspace(0, len(true_rate) - 1, _ROC_POINTS).astype(int))
            axes.plot(
                false_rate[kept], true_rate[kept], label=printable(name), linewidth=1.2, **line_style(index)
            )
        _draw_diagonal(axes)
        axes.set(xlabel="1 - specificity", ylabel="sensitivity", aspect="equal")
        add_legend(axes)

    return Plot("ROC curves.", draw)


def _calibration_plot(bins: Sequence[CalibrationBin]) -> Plot:
    def draw(axes: Any) -> None:
        _draw_diagonal(axes)
        axes.plot([bin.predicted for bin in bins], [bin.observed for bin in bins], "o-", color=_BLUE)
        axes.set(xlabel="predicted probability", ylabel="share that is positive", aspect="equal")

    return Plot("Calibration. On the diagonal, probabilities mean what they say.", draw)
