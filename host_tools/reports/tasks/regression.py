"""What reports show of a regression: residuals, and Bland and Altman's limits of agreement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ....trainer.heads.value import ValueHead
from ....trainer.model.model import Model
from ....trainer.support.arrays import Floats, Values
from ....trainer.support.privacy import FEWEST_ROWS
from ....trainer.tasks.protocol import Task
from ....trainer.tasks.regression.agreement import LimitsOfAgreement
from ..blocks import Block, Grid, Heading, Paragraph, Plot, printable
from ..plots import BLUE, GREY, ORANGE, Histogram, add_legend, draw_density, round_edges, term_plots
from .shared import estimates_object, interval_cell, p_values_grid, p_values_object

if TYPE_CHECKING:  # these are slow to import
    from ....trainer.evaluation.comparing import Comparison, Contender
    from ....trainer.evaluation.evaluating import Evaluation

SUBGROUP_METRICS: Sequence[str] = ["mae", "bias", "r2"]
WORST_FIRST = "highest MAE"
FEATURES_METRICS: Mapping[str, str] = {"r2": "R²"}
SAME_ANSWER = "always the mean"
NO_RESULT_RULE = (
    "A missing result counts as far off as the mean target would be, and at least as far as the RMSE of "
    "the others. The bias leaves it out."
)
BASELINES_NOTE = "scikit-learn's SVM and neural network are fitted to the standardised target."

_MOST_BANDS, _ROWS_PER_BAND = 10, 20


def column_names(task: Task) -> dict[str, str]:
    return dict(task.metric_names)


def term_blocks(model: Model, values: Values, truth: Floats) -> list[Block]:
    key = (
        "The black line is what the input adds to the estimate, on the right-hand scale. Behind it is the "
        "histogram of its values."
    )
    return term_plots(model, values, [Histogram(np.ones(len(truth), dtype=bool), GREY)], key)


# evaluate


def count_blocks(task: Task, found: Evaluation) -> list[Block]:
    agreement: LimitsOfAgreement | None = found.details
    if agreement is None:
        return []
    lines = {"upper limit": agreement.upper, "bias": agreement.bias, "lower limit": agreement.lower}
    rows = [(name, interval_cell(estimate, task.decimals("bias"))) for name, estimate in lines.items()]
    text = f"The limits are meant to hold 95% of the differences, and here they hold {agreement.within:.1%}."
    if found.group is not None:
        text += " They allow for the spread between subjects, as well as that within each."
    return [
        Heading(f"Limits of agreement (Bland and Altman) of the {found.noun}s with a result"),
        Grid(["", "estimate less target (95% confidence interval)"], rows),
        Paragraph(text),
    ]


def curve_blocks(model: Model, found: Evaluation) -> list[Block]:
    answered = ~np.isnan(found.margins)
    if found.details is None or answered.sum() < FEWEST_ROWS:
        return []
    truth, values = found.truth[answered], found.margins[answered]
    unit = model.head_as(ValueHead).quantity.unit
    suffix = f" ({printable(unit)})" if unit else ""
    return [
        _bland_altman_plot(truth, values, found.details, suffix),
        _residual_plot(truth, values, suffix),
        _residual_histogram(truth, values, suffix),
    ]


def closing_blocks(found: Evaluation) -> list[Block]:
    return []


def evaluation_fields(found: Evaluation) -> dict[str, Any]:
    agreement: LimitsOfAgreement | None = found.details
    if agreement is None:
        return {"agreement": None}
    limits = estimates_object({"bias": agreement.bias, "lower": agreement.lower, "upper": agreement.upper})
    spread = {"deviation": agreement.deviation, "within": agreement.within}
    return {"agreement": {**limits["metrics"], **spread, "intervals": limits["intervals"]}}


def _bland_altman_plot(truth: Floats, values: Floats, agreement: LimitsOfAgreement, suffix: str) -> Plot:
    lines = [
        ("upper limit", agreement.upper, "--"),
        ("bias", agreement.bias, "-"),
        ("lower limit", agreement.lower, "--"),
    ]

    def draw(axes: Any) -> None:
        draw_density(axes, (truth + values) / 2, values - truth)
        for name, estimate, style in lines:
            axes.axhline(estimate.value, color=ORANGE, linestyle=style, label=f"{name} {estimate.value:.3g}")
            if np.isfinite(estimate.low):
                axes.axhspan(estimate.low, estimate.high, color=ORANGE, alpha=0.15, linewidth=0)
        axes.set(xlabel=f"mean of estimate and target{suffix}", ylabel=f"estimate less target{suffix}")
        add_legend(axes)

    return Plot(
        "Bland-Altman plot. Darker cells hold more estimates, and the bands are 95% confidence intervals.",
        draw,
    )


def _residual_plot(truth: Floats, values: Floats, suffix: str) -> Plot:
    def draw(axes: Any) -> None:
        residuals = values - truth
        draw_density(axes, values, residuals)
        count = min(_MOST_BANDS, max(1, len(values) // _ROWS_PER_BAND))
        bands = np.array_split(np.argsort(values, kind="stable"), count)
        places, means = [values[rows].mean() for rows in bands], [residuals[rows].mean() for rows in bands]
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.errorbar(
            places, means, [residuals[rows].std() for rows in bands], fmt="o-", color=ORANGE, capsize=3
        )
        axes.set(xlabel=f"estimate{suffix}", ylabel=f"estimate less target{suffix}")

    return Plot(
        "Residuals against the estimate, with the mean and standard deviation of equally many each. "
        "The means should be near zero.",
        draw,
    )


def _residual_histogram(truth: Floats, values: Floats, suffix: str) -> Plot:
    def draw(axes: Any) -> None:
        edges = round_edges(values - truth)
        axes.hist((values - truth).clip(edges[0], edges[-1]), edges, color=BLUE, alpha=0.6)
        axes.set(xlabel=f"estimate less target{suffix}", ylabel="count")

    return Plot(
        "Residuals. The limits of agreement assume that they form a bell. The outer bins take the tails.",
        draw,
    )


# compare


def comparison_blocks(found: Comparison) -> list[Block]:
    rows = [
        (each.name, *(f"{metrics['r2']:.3f}" for metrics in (each.training, each.metrics)))
        for each in found.contenders
    ]
    return [
        Heading("The gap from training rows to test rows"),
        Grid(["", "R² in training", "R² in testing"], rows),
        Heading("Paired t-test: p for two models having the same mean squared error"),
        p_values_grid(found),
    ]


def comparison_fields(found: Comparison) -> dict[str, Any]:
    return {"paired_tests": p_values_object(found)}


def contender_fields(contender: Contender) -> dict[str, Any]:
    return {}
