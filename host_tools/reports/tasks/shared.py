"""What the reports of more than one task show alike."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ....trainer.tasks.intervals import Estimate
from ....trainer.tasks.protocol import Task
from ....trainer.tasks.reliability import CalibrationBin
from ..blocks import Block, Grid, Heading, Plot, with_interval
from ..plots import BLUE, draw_diagonal

if TYPE_CHECKING:  # these are slow to import
    from ....trainer.evaluation.comparing import Comparison
    from ....trainer.evaluation.evaluating import Evaluation


def shown_metrics(task: Task, lacks_results: bool) -> dict[str, str]:
    """Their names. A share of missing results is left out if it is zero, since its interval would only alarm."""
    return {name: text for name, text in task.metric_names.items() if lacks_results or name != "no_result"}


def interval_cell(estimate: Estimate | None, decimals: int = 3) -> str:
    return with_interval(estimate.value, estimate.low, estimate.high, decimals) if estimate else "-"


def interval_object(low: float, high: float) -> list[float | None]:
    """None stands for an open end, since JSON has no infinity."""
    return [end if math.isfinite(end) else None for end in (low, high)]


def estimates_object(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    return {
        "metrics": {name: each.value for name, each in estimates.items()},
        "intervals": {name: interval_object(each.low, each.high) for name, each in estimates.items()},
    }


def calibration_blocks(found: Evaluation, predicted: str, outcome: str) -> list[Block]:
    """The words say what the probability is of, and what a row is when that comes true."""
    if not found.calibration:
        return []
    bins = [(f"{bin.rows:,}", f"{bin.predicted:.3f}", f"{bin.observed:.3f}") for bin in found.calibration]
    return [
        Heading(f"Calibration of the {found.noun}s with a result (Brier score {found.brier:.3f})"),
        Grid([f"{found.noun}s", f"mean {predicted}", f"share {outcome}"], bins, text_columns=0),
        _calibration_plot(found.calibration, predicted, outcome),
    ]


def calibration_fields(found: Evaluation) -> dict[str, Any]:
    return {"calibration": [asdict(bin) for bin in found.calibration], "brier": found.brier}


def _calibration_plot(bins: Sequence[CalibrationBin], predicted: str, outcome: str) -> Plot:
    def draw(axes: Any) -> None:
        draw_diagonal(axes)
        axes.plot([bin.predicted for bin in bins], [bin.observed for bin in bins], "o-", color=BLUE)
        axes.set(xlabel=predicted, ylabel=f"share that is {outcome}", aspect="equal")

    return Plot("Calibration. On the diagonal, probabilities mean what they say.", draw)


def p_values_grid(found: Comparison) -> Grid:
    """A triangle: each model against those above it, which head the columns by their numbers."""
    names = [contender.name for contender in found.contenders]
    rows = []
    for index, name in enumerate(names):
        cells = [f"{found.p_values[above, name]:.2f}".lstrip("0") for above in names[:index]]
        blanks = [""] * (len(names) - 1 - index)
        rows.append([f"{index + 1} {name}", *cells, *blanks])
    return Grid(["", *map(str, range(1, len(names)))], rows)


def p_values_object(found: Comparison) -> list[dict[str, Any]]:
    return [{"models": list(pair), "p": p} for pair, p in found.p_values.items()]
