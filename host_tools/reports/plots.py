"""The plots of a report. They show curves and counts, never a single record."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...trainer.evaluation.evaluating import CalibrationBin
from ...trainer.inputs.input import Input
from ...trainer.model.model import Model
from ...trainer.scorers.protocol import Picture
from ...trainer.support.arrays import Bools, Floats, Values
from ...trainer.tasks.binary.metrics import roc
from .blocks import Plot, printable

_NEGATIVE, _POSITIVE = "#0072b2", "#d55e00"
_MOST_CURVES = 36


def _legend(axes: Any) -> None:
    axes.legend(loc="center left", bbox_to_anchor=(1.02, 0.5), frameon=False)


def _style(index: int) -> dict[str, str]:
    return {"color": f"C{index % 10}", "linestyle": "-" if index < 5 else "--" if index < 10 else ":"}


def roc_plot(positive: Bools, scores: Mapping[str, NDArray[Any]]) -> Plot:
    def draw(axes: Any) -> None:
        for index, (name, score) in enumerate(scores.items()):
            false_rate, true_rate = roc(positive, score)
            kept = np.unique(np.linspace(0, len(true_rate) - 1, 300).astype(int))
            axes.plot(
                false_rate[kept], true_rate[kept], label=printable(name), linewidth=1.2, **_style(index)
            )
        axes.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)
        axes.set(xlabel="1 - specificity", ylabel="sensitivity", aspect="equal")
        _legend(axes)

    return Plot("ROC curves.", draw)


def features_plot(series: Mapping[str, Mapping[int, Mapping[str, float]]]) -> Plot:
    def draw(axes: Any) -> None:
        for index, (name, points) in enumerate(series.items()):
            axes.plot(
                list(points),
                [metrics["auc"] for metrics in points.values()],
                "o",
                label=name,
                **_style(index),
            )
        axes.set(xlabel="features", ylabel="AUC")
        axes.xaxis.get_major_locator().set_params(integer=True)
        _legend(axes)

    return Plot("Cross-validated AUC against the number of features.", draw)


def cost_plot(points: Mapping[str, tuple[float, float]], unit: str) -> Plot:
    def draw(axes: Any) -> None:
        for index, (name, (cost, auc)) in enumerate(points.items()):
            axes.plot(cost, auc, "os^vD"[index % 5], markersize=8, color=f"C{index}", label=name)
        axes.set(xlabel=unit, ylabel="AUC", xscale="log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        _legend(axes)

    return Plot(f"Accuracy against {unit}. Higher and further left is better.", draw)


def calibration_plot(bins: Sequence[CalibrationBin]) -> Plot:
    def draw(axes: Any) -> None:
        axes.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)
        axes.plot([b.predicted for b in bins], [b.observed for b in bins], "o-", color=_NEGATIVE)
        axes.set(xlabel="predicted probability", ylabel="share that is positive", aspect="equal")

    return Plot("Calibration. On the diagonal, probabilities mean what they say.", draw)


def _draw_input(input: Input, picture: Picture | None, values: Floats, positive: Bools, axes: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    present = values[~np.isnan(values)]
    if input.categories:
        places, edges = np.arange(input.span + 1.0), np.arange(input.span + 2) - 0.5
        axes.set_xticks(
            places, [printable(name)[:16] for name in input.categories], rotation=45 * (input.span > 3)
        )
    else:
        ends = np.percentile(present, [1, 99]) if len(present) else input.bounds
        edges = np.array(MaxNLocator(18, min_n_ticks=2, integer=input.exponent >= 0).tick_values(*ends))
        places = np.linspace(edges[0], edges[-1], 200)
    for side, colour in (~positive, _NEGATIVE), (positive, _POSITIVE):
        counts = np.histogram(
            values[side & ~np.isnan(values)].clip(edges[0], edges[-1] + bool(input.categories)), edges
        )[0]
        axes.stairs(counts / max(1, counts.sum()), edges, fill=True, alpha=0.35, color=colour)
    axes.set_yticks([])
    if picture:
        points = axes.twinx()
        points.plot(places, picture.points(places), "o" if input.categories else "-", color="black")
        if picture.target is not None:
            points.axvline(picture.target, color="black", linestyle=":")


def curve_plots(model: Model, values: Values, positive: Bools) -> list[Plot]:
    """Each input's fitted term over the histograms of the two classes."""
    usable, plots = model.screen(values)[0], []
    for index, input in enumerate(model.inputs[:_MOST_CURVES]):
        caption = f"{input.name} ({input.unit})" if input.unit else input.name
        draw = partial(_draw_input, input, model.scorer.picture(index), usable[index], positive)
        plots.append(Plot(caption, draw, small=True))
    return plots


CURVES_KEY = (
    "The black line is the input's term, on the right-hand scale. Behind it are the histograms of the "
    "negative rows (blue) and the positive ones (orange). A dotted line marks an OWOD target."
)
