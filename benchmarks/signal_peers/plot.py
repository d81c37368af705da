"""The plot of accuracy against the cost of a hop, with a row for each set."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..plot import STYLE
from .field import Field

_PANELS = {"mean": "instructions per hop", "flash": "bytes of flash"}
_MARGIN = 0.06  # of accuracy, that is shown below the weakest peer


def _draw(axes: Axes, field: Field, part: str) -> None:
    series = {
        "firmfit": field.ours,
        "statistics and forest": field.forests,
        "FFT bands and network": [field.network],
        "the forest with a stride": field.striding,
    }
    for name, entrants in series.items():
        points = sorted((getattr(field.cost_on_m0(each), part), each.accuracy) for each in entrants)
        costs, accuracies = np.array(points).T
        (dots,) = axes.plot(costs, accuracies, "o", markersize=4, label=name)
        if entrants is field.ours:  # of the peers there are too few for a line
            best_so_far = np.maximum.accumulate(accuracies)
            axes.step(costs, best_so_far, where="post", color=dots.get_color(), linewidth=1)
    axes.axhline(field.minirocket, color="grey", linestyle=":", label="MiniRocket")
    axes.set_xscale("log")
    axes.xaxis.set(major_formatter="{x:,.0f}", minor_formatter="")


def save_plot(path: Path, fields: Sequence[Field]) -> None:
    with rc_context(STYLE):
        figure = Figure((8, 2.1 * len(fields)), layout="constrained")
        rows = figure.subplots(len(fields), len(_PANELS), sharex="col", sharey="row", squeeze=False)
        for row, field in zip(rows, fields, strict=True):
            for axes, part in zip(row, _PANELS, strict=True):
                _draw(axes, field, part)
            row[0].set(ylabel=field.name, ylim=(min(peer.accuracy for peer in field.peers) - _MARGIN, 1.005))
        for axes, unit in zip(rows[-1], _PANELS.values(), strict=True):
            axes.set_xlabel(f"{unit} on Cortex-M0")
        figure.supylabel("balanced accuracy on the test subjects", fontsize="medium")
        figure.legend(
            *rows[0, 0].get_legend_handles_labels(), frameon=False, loc="outside upper center", ncols=3
        )
        figure.savefig(path, metadata={"Date": None, "Creator": None})
