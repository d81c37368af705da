"""The report of tune."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...trainer.heads.threshold import ThresholdHead
from ...trainer.model.model import Model
from ...trainer.tasks.registry import task_of_head
from ..heads import host_head
from .alarm_report import (
    alarm_object,
    alarm_words,
    cell,
    choice_blocks,
    choice_object,
    counts_text,
    figures_object,
    probability_at,
    probability_cell,
)
from .blocks import Block, Grid, Paragraph, warnings
from .model_words import positive_blocks, positive_labels

if TYPE_CHECKING:  # this is slow to import
    from ...trainer.tuning.tuning import OnData, Tuning


def _threshold(model: Model) -> float | None:
    return model.head_as(ThresholdHead).threshold if task_of_head(model.head).has_two_classes else None


def _state_object(model: Model, found: OnData | None) -> dict[str, Any]:
    return {
        "fingerprint": f"{model.fingerprint:08X}",
        "threshold": _threshold(model),
        "probability": probability_at(model, _threshold(model)),
        "alarm": alarm_object(model),
        "metrics": found.metrics if found else None,
        "alarms": figures_object(found.alarms) if found and found.alarms else None,
    }


def tuning_object(tuned: Tuning) -> dict[str, Any]:
    return {
        **_state_object(tuned.model, tuned.after),
        "positive": positive_labels(tuned.model),
        "before": _state_object(tuned.earlier, tuned.before),
        "trade_off": choice_object(tuned.model, tuned.choice),
        "warnings": tuned.warnings,
    }


def _cells(model: Model, found: OnData | None) -> dict[str, str]:
    cells = {}
    if (threshold := _threshold(model)) is not None:
        cells["threshold"] = f"{threshold:.4g}"
        cells["as a probability"] = probability_cell(probability_at(model, threshold))
    if model.alarm:
        cells["alarm"] = f"{model.alarm.needed}/{model.alarm.last}"
    if found is None:
        return cells
    for name, text in host_head(model).headline_metrics.items():
        if name in found.metrics:
            cells[f"{text} on this data"] = f"{found.metrics[name]:.3f}"
    if figures := found.alarms:
        values = {name: estimate.value for name, estimate in figures.metrics.items()}
        if figures.events:
            cells["events found"] = f"{figures.found:,} of {figures.events:,}"
            cells[f"mean delay ({figures.delay_unit})"] = cell(values.get("delay"), ".1f")
        cells["false alarms"] = f"{figures.false_alarms:,}"
        cells["false alarms per hour"] = cell(values.get("false_alarms_per_hour"), ".2f")
    return cells


def tuning_blocks(tuned: Tuning) -> list[Block]:
    before, after = _cells(tuned.earlier, tuned.before), _cells(tuned.model, tuned.after)
    rows = [(name, before.get(name, "-"), after.get(name, "-")) for name in after | before]
    blocks: list[Block] = [*positive_blocks(tuned.model, tuned.positive), Grid(["", "before", "after"], rows)]
    if tuned.model.alarm or tuned.earlier.alarm:
        blocks.append(Paragraph(alarm_words(tuned.model)))
    if tuned.after and tuned.after.alarms:
        blocks.append(Paragraph(counts_text(tuned.after.alarms)))
    if tuned.choice and not tuned.choice.events:
        blocks.append(
            Paragraph(
                "With no events in it, the data sets this patient's own threshold. It cannot show how many events "
                "that finds: evaluate the model on recordings that have some."
            )
        )
    return [*blocks, *choice_blocks(tuned.model, tuned.choice, "on this data"), *warnings(tuned.warnings)]
