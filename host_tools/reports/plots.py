"""The plots that suit any task. All plots show curves and counts, never a single record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...trainer.inputs.input import Input
from ...trainer.model.model import Model
from ...trainer.scorers.protocol import Picture
from ...trainer.support.arrays import Bools, Floats, Values
from .blocks import Plot, printable

_COLOURS = 10  # in matplotlib's cycle
_LINE_STYLES, _LINES_PER_STYLE = ["-", "--", ":"], 5
_MARKERS = "os^vD"
_MOST_CURVES = 36
_CURVE_POINTS = 200
_MOST_BINS = 18
_SHOWN_PERCENTILES = [1, 99]
_LONGEST_CATEGORY = 16  # characters
_MOST_LEVEL_CATEGORIES = 4  # the names of more are slanted


@dataclass(frozen=True)
class Histogram:
    """Rows that are drawn together behind an input's term."""

    rows: Bools
    colour: str


def add_legend(axes: Any) -> None:
    """To the right of the plot."""
    axes.legend(loc="center left", bbox_to_anchor=(1.02, 0.5), frameon=False)


def line_style(index: int) -> dict[str, str]:
    style = min(index // _LINES_PER_STYLE, len(_LINE_STYLES) - 1)
    return {"color": f"C{index % _COLOURS}", "linestyle": _LINE_STYLES[style]}


def features_plot(series: Mapping[str, Mapping[int, float]], merit: str) -> Plot:
    """`series` has each method's `merit` by the number of features."""

    def draw(axes: Any) -> None:
        for index, (name, points) in enumerate(series.items()):
            axes.plot(list(points), list(points.values()), "o", label=name, **line_style(index))
        axes.set(xlabel="features", ylabel=merit)
        axes.xaxis.get_major_locator().set_params(integer=True)
        add_legend(axes)

    return Plot(f"Cross-validated {merit} against the number of features.", draw)


def cost_plot(points: Mapping[str, tuple[float, float]], unit: str, merit: str) -> Plot:
    """`points` has each model's cost in `unit`, and its `merit`."""

    def draw(axes: Any) -> None:
        for index, (name, point) in enumerate(points.items()):
            axes.plot(*point, _MARKERS[index % len(_MARKERS)], markersize=8, color=f"C{index}", label=name)
        axes.set(xlabel=unit, ylabel=merit, xscale="log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        add_legend(axes)

    return Plot(f"Accuracy against {unit}. Higher and further left is better.", draw)


def term_plots(model: Model, values: Values, histograms: Sequence[Histogram]) -> list[Plot]:
    """Each input's fitted term, over histograms of its values."""
    usable, plots = model.screen(values)[0], []
    for index, input in enumerate(model.inputs[:_MOST_CURVES]):
        caption = f"{input.name} ({input.unit})" if input.unit else input.name
        draw = partial(_draw_input, input, model.scorer.picture(index), usable[index], histograms)
        plots.append(Plot(caption, draw, small=True))
    return plots


def _draw_input(
    input: Input, picture: Picture | None, values: Floats, histograms: Sequence[Histogram], axes: Any
) -> None:
    present = ~np.isnan(values)
    if input.categories:
        count = len(input.categories)
        places, edges = np.arange(count, dtype=np.float64), np.arange(count + 1) - 0.5
        names = [printable(name)[:_LONGEST_CATEGORY] for name in input.categories]
        axes.set_xticks(places, names, rotation=45 if count > _MOST_LEVEL_CATEGORIES else 0)
    else:
        edges = _round_edges(input, values[present])
        places = np.linspace(edges[0], edges[-1], _CURVE_POINTS)
        values = values.clip(edges[0], edges[-1])  # the outer bins take the tails
    for histogram in histograms:
        counts = np.histogram(values[histogram.rows & present], edges)[0]
        axes.stairs(counts / max(1, counts.sum()), edges, fill=True, alpha=0.35, color=histogram.colour)
    axes.set_yticks([])
    if picture:
        points = axes.twinx()
        points.plot(places, picture.points(places), "o" if input.categories else "-", color="black")
        if picture.target is not None:
            points.axvline(picture.target, color="black", linestyle=":")


def _round_edges(input: Input, values: Floats) -> Floats:
    from matplotlib.ticker import MaxNLocator

    ends = np.percentile(values, _SHOWN_PERCENTILES) if len(values) else input.bounds
    locator = MaxNLocator(_MOST_BINS, min_n_ticks=2, integer=input.exponent >= 0)
    return np.array(locator.tick_values(*ends))
