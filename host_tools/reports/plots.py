"""The plots that suit any task. All plots show curves and counts, never a single record."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...trainer.inputs.input import Input
from ...trainer.model.model import Model
from ...trainer.scorers.protocol import Picture
from ...trainer.support.arrays import Bools, Floats, Values
from .blocks import Block, Paragraph, Plot, printable

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "0.55"
_COLOURS = 10  # in matplotlib's cycle
_LINE_STYLES, _LINES_PER_STYLE = ["-", "--", ":"], 5
_MARKERS = "os^vD"
_KEY_ROWS, _KEY_COLUMNS = 10, 4
_MOST_CURVES = 36
_CURVE_POINTS = 200
_MOST_BINS = 18
_SHOWN_PERCENTILES = [1, 99]
_LONGEST_NAME = 20  # characters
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
    style = index // _LINES_PER_STYLE % len(_LINE_STYLES)
    return {"color": f"C{index % _COLOURS}", "linestyle": _LINE_STYLES[style]}


def short_name(name: object) -> str:
    """Long names often differ only in their ends, so the middle goes."""
    text, half = printable(name), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[: half - 1]}\N{HORIZONTAL ELLIPSIS}{text[-half:]}"


def draw_diagonal(axes: Any) -> None:
    axes.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)


def draw_density(axes: Any, x: Floats, y: Floats) -> None:
    """In place of a point per record: the counts in a grid of round numbers, which holds the outliers too."""
    across, up = _edges_between(x.min(), x.max()), _edges_between(y.min(), y.max())
    counts = np.histogram2d(x, y, [across, up])[0]
    # The scale starts below zero, so that a cell of few rows is not white.
    axes.pcolormesh(across, up, np.ma.masked_equal(counts.T, 0), cmap="Blues", vmin=-counts.max() / 8)


def round_edges(values: Floats, whole: bool = False) -> Floats:
    """Of bins that hold all but the furthest values."""
    low, high = np.percentile(values, _SHOWN_PERCENTILES)
    return _edges_between(low, high, whole)


def _edges_between(low: float, high: float, whole: bool = False) -> Floats:
    from matplotlib.ticker import MaxNLocator

    return np.array(MaxNLocator(_MOST_BINS, min_n_ticks=2, integer=whole).tick_values(low, high))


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

    return Plot(f"The {merit} against {unit}. Higher and further left is better.", draw)


def term_plots(model: Model, values: Values, histograms: Sequence[Histogram], key: str) -> list[Block]:
    """Each input's fitted term, over histograms of its values. The `key` says how to read them."""
    usable, names = model.screen(values)[0], model.head.score_names
    plots: list[Block] = [Paragraph(key)]
    if not any(model.scorer.picture(index) for index in range(len(model.inputs))):
        plots = [
            Paragraph("The inputs only count together, so these are the histograms of their values alone.")
        ]
    elif len(names) > 1:
        plots.append(
            Plot("The line of each class.", partial(_draw_key, names), small=len(names) <= _KEY_ROWS)
        )
    if words := model.feature_words:
        plots.append(Paragraph("Each input is a feature of a window, in the device's own whole numbers."))
    for index, input in enumerate(model.inputs[:_MOST_CURVES]):
        detail = words.get(input.name, input.unit)
        caption = f"{input.name} ({detail})" if detail else input.name
        draw = partial(_draw_input, input, model.scorer.picture(index), usable[index], histograms)
        plots.append(Plot(caption, draw, small=True))
    return plots


def _draw_key(names: Sequence[str], axes: Any) -> None:
    lines = [axes.plot([], [], **line_style(index))[0] for index in range(len(names))]
    columns = min(_KEY_COLUMNS, math.ceil(len(names) / _KEY_ROWS))
    axes.legend(lines, list(map(short_name, names)), loc="center", frameon=False, ncols=columns)
    axes.set_axis_off()


def _draw_input(
    input: Input, picture: Picture | None, values: Floats, histograms: Sequence[Histogram], axes: Any
) -> None:
    present = ~np.isnan(values)
    if input.categories:
        count = len(input.categories)
        places, edges = np.arange(count, dtype=np.float64), np.arange(count + 1) - 0.5
        names = list(map(short_name, input.categories))
        axes.set_xticks(places, names, rotation=45 if count > _MOST_LEVEL_CATEGORIES else 0)
    else:
        edges = round_edges(values[present] if present.any() else np.array(input.bounds), input.exponent >= 0)
        places = np.linspace(edges[0], edges[-1], _CURVE_POINTS)
        values = values.clip(edges[0], edges[-1])  # the outer bins take the tails
    for histogram in histograms:
        counts = np.histogram(values[histogram.rows & present], edges)[0]
        axes.stairs(counts / max(1, counts.sum()), edges, fill=True, alpha=0.35, color=histogram.colour)
    axes.set_yticks([])
    if picture:
        points = axes.twinx()
        curves = picture.points(places).reshape(len(places), -1).T
        for index, curve in enumerate(curves):
            style = line_style(index) if len(curves) > 1 else {"color": "black"}
            if input.categories:
                style |= {"linestyle": "none", "marker": "o"}
            points.plot(places, curve, **style)
        if picture.target is not None:
            points.axvline(picture.target, color="black", linestyle=":")
