"""The report of evaluate. Its plots and the fitted model are for the HTML page alone."""

from dataclasses import asdict
from typing import Any

from ...trainer.evaluation.evaluating import Evaluation, Figures
from ...trainer.model.model import Model
from ...trainer.tasks.protocol import Task
from ...trainer.tasks.registry import task_of_head
from .blocks import Block, Grid, Heading, Paragraph, metric_cell, warnings
from .html_page import html_page
from .tasks import task_report
from .tasks.shared import estimates_object, interval_cell
from .train_report import model_blocks


def evaluation_object(model: Model, found: Evaluation) -> dict[str, Any]:
    task = task_of_head(model.head)
    return {
        "task": task.name,
        **_figures_object(found.overall),
        "subgroups": {name: _figures_object(figures) for name, figures in found.subgroups.items()},
        **task_report(task).evaluation_fields(found),
        "group": found.group,
        "subjects": found.subjects,
        "flagged": found.flagged,
        "unlabelled": found.unlabelled,
        "warnings": found.warnings,
        "data_sha256": found.data_sha256,
    }


def _figures_object(figures: Figures) -> dict[str, Any]:
    return asdict(figures) | estimates_object(figures.metrics)


def evaluation_blocks(model: Model, found: Evaluation, by: str | None) -> list[Block]:
    task = task_of_head(model.head)
    report = task_report(task)
    metrics = [
        (
            text,
            _interval_cell(task, found.overall, name),
            metric_cell(model.origin.metrics, name, task.decimals(name)),
        )
        for name, text in task.metric_names.items()
    ]
    blocks: list[Block] = [
        Paragraph(_opening(found)),
        *warnings(found.warnings),
        Heading("Metrics"),
        Grid(["", "here (95% confidence interval)", "cross-validated in training"], metrics),
    ]
    if found.overall.no_result:
        blocks.append(Paragraph(report.NO_RESULT_RULE))
    blocks += [*report.count_blocks(task, found), *report.curve_blocks(model, found)]
    if found.subgroups:
        blocks += [Heading(f"By {by}"), _subgroups_grid(task, found)]
    return [*blocks, *report.closing_blocks(found), Heading("Flagged inputs"), _flagged_grid(found)]


def evaluation_page(model: Model, found: Evaluation, by: str | None, source: str) -> str:
    """`source` names the data."""
    facts = {
        "model": f"{model.name}, method {model.origin.method}, fingerprint {model.fingerprint:08X}",
        "data": source,
        "SHA-256": found.data_sha256,
        "training seed": model.origin.settings.get("seed", "not known"),
    }
    blocks = [
        *evaluation_blocks(model, found, by),
        Heading("The model"),
        *model_blocks(model),
        *task_report(task_of_head(model.head)).term_blocks(model, found.values, found.truth),
    ]
    return html_page(f"{model.name} evaluated on {source}", blocks, facts)


def _opening(found: Evaluation) -> str:
    overall = found.overall
    text = f"{overall.rows:,} labelled rows, scored as the device would. {overall.no_result:,} get no result."
    if found.unlabelled:
        text += f" {found.unlabelled:,} more have no usable label."
    if found.group is not None:
        text += f' Intervals are over the {found.subjects:,} subjects of "{found.group}".'
    return text


def _interval_cell(task: Task, figures: Figures, name: str) -> str:
    return interval_cell(figures.metrics.get(name), task.decimals(name))


def _subgroups_grid(task: Task, found: Evaluation) -> Grid:
    report = task_report(task)
    shown, names = report.SUBGROUP_METRICS, report.column_names(task)
    rows = []
    for subgroup, figures in found.subgroups.items():
        metrics = [_interval_cell(task, figures, name) for name in shown]
        rows.append([subgroup, f"{figures.rows:,}", f"{figures.no_result:,}", *metrics])
    return Grid(["", "rows", "no result", *(names[name] for name in shown)], rows)


def _flagged_grid(found: Evaluation) -> Grid:
    rows = [
        (name, *(f"{count:,} ({count / found.overall.rows:.1%})" for count in counts.values()))
        for name, counts in found.flagged.items()
    ]
    return Grid(["input", "missing", "unknown", "out of range"], rows)
