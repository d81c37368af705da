"""The plot of accuracy against cost."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from .harness import Cost

STYLE = {
    "svg.hashsalt": "firmfit",
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_PANELS = [
    ("mean", "instructions per prediction", [30, 100, 300, 1000]),
    ("flash", "bytes of flash", [300, 1000, 3000, 10_000]),
]


def save_plot(path: Path, series: Mapping[str, Sequence[tuple[Cost | None, float]]]) -> None:
    """`series` holds, per tool, each model's cost and AUC."""
    with rc_context(STYLE):
        figure = Figure((8, 3), layout="constrained")
        for axes, (part, unit, ticks) in zip(figure.subplots(1, 2, sharey=True), _PANELS, strict=True):
            for name, points in series.items():
                costs, aucs = zip(*points, strict=True)
                axes.plot([getattr(cost, part) for cost in costs], aucs, "o-", label=name)
            axes.set(xscale="log", xlabel=f"{unit} on Cortex-M0", xticks=ticks)
            axes.xaxis.set(major_formatter="{x:,.0f}", minor_formatter="")
        figure.axes[0].set_ylabel("mean AUC on six tables")
        figure.axes[0].legend(frameon=False, loc="lower right")
        figure.savefig(path, metadata={"Date": None, "Creator": None})
