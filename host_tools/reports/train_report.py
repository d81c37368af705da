"""The reports of rank and train."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from ...codegen.header import bound_text
from ...codegen.interface import interface_of
from ...trainer.data.dataset import Dataset
from ...trainer.fitting.training import Training
from ...trainer.methods.ranking import ColumnRank
from ...trainer.model.model import Model
from ..heads import host_head
from .blocks import Block, Grid, Heading, Paragraph, metric_cell, warnings, with_interval
from .tasks import task_report
from .tasks.shared import interval_object

if TYPE_CHECKING:  # this is slow to import
    from ..checks.budgets import Cost


def dataset_blocks(data: Dataset) -> list[Block]:
    blocks: list[Block] = [Paragraph(f"{len(data):,} rows: {data.task.summary(data.truth)}.")]
    if left_out := ", ".join(f'"{name}" ({reason})' for name, reason in data.left_out.items()):
        blocks.append(Paragraph(f"Columns left out: {left_out}. A kind in a --schema file brings one back."))
    return [*blocks, *map(Paragraph, data.notes)]


def ranking_grid(ranks: Sequence[ColumnRank]) -> Grid:
    rows = []
    for column in ranks:
        border = ("", "") if column.border is None else (f"{column.border:.10g}", f"{column.direction:+}")
        rows.append((column.name, column.kind, f"{column.rank:.4f}", *border))
    return Grid(["feature", "kind", "rank", "border", "direction"], rows, text_columns=2)


def _input_rows(training: Training, data: Dataset) -> list[dict[str, object]]:
    return [
        {
            "name": field.input.name,
            "kind": "category" if field.input.categories else "number",
            "field": field.name,
            data.task.merit_name: training.input_merits[field.input.name],
        }
        for field in interface_of(training.model).fields
    ]


def model_blocks(model: Model) -> list[Block]:
    """The fitted model in a form that a clinician can read."""
    description = model.scorer.describe(model.inputs, model.head.score_names)
    blocks: list[Block] = [Paragraph(f"{description.summary}\n{model.head.describe(model.scorer)}")]
    if description.inputs:
        rows = [(input.name, text) for input, text in zip(model.inputs, description.inputs, strict=True)]
        blocks.append(Grid(["", ""], rows, text_columns=2))
    return blocks


def _metric_blocks(training: Training, data: Dataset) -> list[Block]:
    if not training.metrics:
        return []
    others = {task_report(data.task).SAME_ANSWER: training.baseline}
    if training.usual_metrics:
        others = {"without --min-recall": training.usual_metrics} | others
    rows = [
        (
            text,
            with_interval(training.metrics[name], *training.intervals[name], data.task.decimals(name)),
            *(metric_cell(metrics, name, data.task.decimals(name)) for metrics in others.values()),
        )
        for name, text in data.task.metric_names.items()
        if name in training.metrics
    ]
    title = "Cross-validated"
    if training.evaluated_rows < len(data):
        title += f" on {training.evaluated_rows:,} rows"
    if data.ordered:
        title += " in blocks of time"
    interval = "95% interval" if data.group is None else f'95% interval over "{data.group}"'
    blocks: list[Block] = [
        Heading(f"{title}, with every choice made inside each fold"),
        Grid(["", f"model ({interval})", *others], rows),
    ]
    if training.metrics.get("no_result"):
        blocks.append(Paragraph(task_report(data.task).NO_RESULT_RULE))
    return blocks


def training_blocks(training: Training, data: Dataset, cost: Cost | None) -> list[Block]:
    """`cost` is what a budget measured, if there was one."""
    model, merit = training.model, data.task.merit_name
    inputs = [
        (row["name"], row["kind"], row["field"], f"{row[merit]:.3f}") for row in _input_rows(training, data)
    ]
    blocks = [
        *dataset_blocks(data),
        Heading(
            f"Inputs that the device must know at prediction time ({len(inputs)} of {len(data.columns)})"
        ),
        Grid(
            ["input", "kind", "C field", f"its own {data.task.metric_names[merit]}"], inputs, text_columns=3
        ),
        Heading(f"The model ({model.origin.method})"),
        *model_blocks(model),
        Paragraph(
            f"The integer score is proven to be within E = {bound_text(model.certificate.error)} of this one."
        ),
        *_metric_blocks(training, data),
        *warnings(model.origin.warnings),
    ]
    if training.suggestions:
        blocks += [
            Heading("These lines in a --schema file would handle suspicious values"),
            Paragraph("\n".join(training.suggestions), "code"),
        ]
    if cost:
        measured = f"{cost.flash_bytes:,} bytes of flash"
        if cost.instructions_max:
            measured += f" and at most {cost.instructions_max:,} instructions"
        blocks.append(Paragraph(f"\nMeasured: {measured}, optimised for {cost.optimize}."))
    return blocks


def training_object(training: Training, data: Dataset, cost: Cost | None) -> dict[str, object]:
    model = training.model
    return {
        "task": data.task.name,
        "method": model.origin.method,
        "settings": model.origin.settings,
        "fingerprint": f"{model.fingerprint:08X}",
        "rows": len(data),
        "inputs": _input_rows(training, data),
        "metrics": {name: training.metrics.get(name) for name in data.task.metric_names},
        "intervals": {name: interval_object(*ends) for name, ends in training.intervals.items()},
        "metrics_without_min_recall": training.usual_metrics or None,
        "baseline": training.baseline,
        **host_head(model).parameters(),
        "bound": model.certificate.error,
        "score_iqr": model.origin.score_iqr,
        "cost": asdict(cost) if cost else None,
        "left_out": data.left_out,
        "notes": data.notes,
        "warnings": model.origin.warnings,
        "schema_suggestions": training.suggestions,
    }
