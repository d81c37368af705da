"""The reports of rank and train."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from ...codegen.header import bound_text
from ...codegen.interface import interface_of
from ...trainer.data.dataset import Dataset
from ...trainer.fitting.nested import Training
from ...trainer.fitting.training import TableTraining
from ...trainer.methods.ranking import ColumnRank
from ...trainer.model.model import Model
from ...trainer.tasks.protocol import Task
from ..heads import host_head
from .alarm_report import training_alarm_blocks, training_alarm_object
from .blocks import Block, Grid, Heading, Paragraph, metric_cell, warnings, with_interval
from .model_words import model_blocks
from .tasks import task_report
from .tasks.shared import interval_object, shown_metrics

if TYPE_CHECKING:  # this is slow to import
    from ..checks.cost import Cost


def dataset_blocks(data: Dataset) -> list[Block]:
    blocks: list[Block] = [Paragraph(f"{len(data):,} rows: {data.task.summary(data.truth)}.")]
    return [
        *blocks,
        *left_out_blocks(data.left_out, "A kind in a --schema file"),
        *map(Paragraph, data.notes),
    ]


def left_out_blocks(reasons: Mapping[str, str], remedy: str) -> list[Block]:
    listed = ", ".join(f'"{name}" ({reason})' for name, reason in reasons.items())
    return [Paragraph(f"Columns left out: {listed}. {remedy} brings one back.")] if listed else []


def ranking_grid(ranks: Sequence[ColumnRank]) -> Grid:
    rows = []
    for column in ranks:
        border = ("", "") if column.border is None else (f"{column.border:.10g}", f"{column.direction:+}")
        rows.append((column.name, column.kind, f"{column.rank:.4f}", *border))
    return Grid(["feature", "kind", "rank", "border", "direction"], rows, text_columns=2)


def _input_rows(training: TableTraining, data: Dataset) -> list[dict[str, object]]:
    return [
        {
            "name": field.input.name,
            "kind": "category" if field.input.categories else "number",
            "field": field.name,
            data.task.merit_name: training.input_merits[field.input.name],
        }
        for field in interface_of(training.model).fields
    ]


def metric_blocks(training: Training, task: Task, where: str, unit: str | None) -> list[Block]:
    """`where` ends the words "Cross-validated". Intervals are over each `unit`, if there is one."""
    if not training.metrics:
        return []
    lacks_results = bool(training.metrics.get("no_result"))
    others = {task_report(task).SAME_ANSWER: training.baseline}
    if training.usual_metrics:
        others = {"without --min-recall": training.usual_metrics} | others
    rows = [
        (
            text,
            with_interval(training.metrics[name], *training.intervals[name], task.decimals(name)),
            *(metric_cell(metrics, name, task.decimals(name)) for metrics in others.values()),
        )
        for name, text in shown_metrics(task, lacks_results).items()
        if name in training.metrics
    ]
    interval = "95% interval" if unit is None else f"95% interval over {unit}"
    blocks: list[Block] = [
        Heading(f"Cross-validated{where}, with every choice made inside each fold"),
        Grid(["", f"model ({interval})", *others], rows),
    ]
    if lacks_results:
        blocks.append(Paragraph(task_report(task).NO_RESULT_RULE))
    return blocks


def bound_block(model: Model) -> Block:
    return Paragraph(
        f"The integer score is proven to be within E = {bound_text(model.certificate.error)} of this one."
    )


def cost_blocks(cost: Cost | None, per: str = "") -> list[Block]:
    """What was measured, if there was a budget or a board."""
    if cost is None:
        return []
    measured = [f"{cost.flash_bytes:,} bytes of flash"]
    if cost.ram_bytes:
        measured.append(f"{cost.ram_bytes:,} bytes of RAM")
    if cost.time_max:
        measured.append(f"at most {cost.time_max:,} {cost.time_unit}{per}")
    return [Paragraph(f"\nMeasured: {' and '.join(measured)}, optimised for {cost.optimize}.")]


def training_blocks(training: TableTraining, data: Dataset, cost: Cost | None) -> list[Block]:
    model, merit = training.model, data.task.merit_name
    inputs = [
        (row["name"], row["kind"], row["field"], f"{row[merit]:.3f}") for row in _input_rows(training, data)
    ]
    where = f" on {training.evaluated_rows:,} rows" if training.evaluated_rows < len(data) else ""
    if model.origin.settings.get("ordered"):
        where += " in blocks of time"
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
        bound_block(model),
        *metric_blocks(training, data.task, where, None if data.group is None else f'"{data.group}"'),
        *training_alarm_blocks(model, training.alarm),
        *warnings(model.origin.warnings),
    ]
    if training.suggestions:
        blocks += [
            Heading("These lines in a --schema file would handle suspicious values"),
            Paragraph("\n".join(training.suggestions), "code"),
        ]
    return blocks + cost_blocks(cost)


def common_fields(training: Training, task: Task, cost: Cost | None) -> dict[str, object]:
    """Of `train --json`, for a table and for recordings alike."""
    model = training.model
    return {
        "task": task.name,
        "method": model.origin.method,
        "settings": model.origin.settings,
        "fingerprint": f"{model.fingerprint:08X}",
        "metrics": {name: training.metrics.get(name) for name in task.metric_names},
        "intervals": {name: interval_object(*ends) for name, ends in training.intervals.items()},
        "metrics_without_min_recall": training.usual_metrics or None,
        "baseline": training.baseline,
        "alarm": training_alarm_object(model, training.alarm),
        **host_head(model).parameters(),
        "bound": model.certificate.error,
        "score_iqr": model.origin.score_iqr,
        "cost": asdict(cost) if cost else None,
        "warnings": model.origin.warnings,
    }


def training_object(training: TableTraining, data: Dataset, cost: Cost | None) -> dict[str, object]:
    return common_fields(training, data.task, cost) | {
        "rows": len(data),
        "inputs": _input_rows(training, data),
        "left_out": data.left_out,
        "notes": data.notes,
        "schema_suggestions": training.suggestions,
    }
