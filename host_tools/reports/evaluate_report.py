"""The report of evaluate. Its plots and the fitted model are for the HTML page alone."""

from dataclasses import asdict
from typing import Any

from ...codegen.header import bound_text
from ...trainer.evaluation.evaluating import Evaluation, Figures
from ...trainer.model.model import Model
from ...trainer.tasks.protocol import Task
from ...trainer.tasks.registry import task_of_head
from .alarm_report import evaluation_alarm_blocks, evaluation_alarm_object
from .blocks import Block, Grid, Heading, Paragraph, metric_cell, warnings
from .html_page import html_page
from .model_words import model_blocks, positive_blocks, positive_labels
from .signal_evaluation import recording_blocks, signal_fields, signal_opening
from .tasks import task_report
from .tasks.shared import estimates_object, interval_cell, shown_metrics

_MOST_UNASKED = 40  # subjects or recordings that get a row without --by


def evaluation_object(model: Model, found: Evaluation) -> dict[str, Any]:
    task = task_of_head(model.head)
    return {
        "task": task.name,
        "positive": positive_labels(model),
        **_figures_object(found.overall),
        "subgroups": {name: _figures_object(figures) for name, figures in found.subgroups.items()},
        **task_report(task).evaluation_fields(found),
        "group": found.group,
        "subjects": found.subjects,
        **(signal_fields(model, found.signals) if found.signals else {}),
        "alarm": evaluation_alarm_object(model, found.alarms),
        "flagged": found.flagged,
        "unlabelled": found.unlabelled,
        "warnings": found.warnings,
        "data_sha256": found.data_sha256,
    }


def _figures_object(figures: Figures) -> dict[str, Any]:
    return asdict(figures) | estimates_object(figures.metrics)


def _metrics_grid(task: Task, found: Evaluation, in_training: dict[str, float]) -> Grid:
    head = ["", "here (95% confidence interval)"]
    names = shown_metrics(task, found.overall.no_result > 0)
    rows = [[text, _interval_cell(task, found.overall, name)] for name, text in names.items()]
    if in_training:
        head.append("cross-validated in training")
        for row, name in zip(rows, names, strict=True):
            row.append(metric_cell(in_training, name, task.decimals(name)))
    return Grid(head, rows)


def evaluation_blocks(model: Model, found: Evaluation, by: str | None) -> list[Block]:
    task = task_of_head(model.head)
    report = task_report(task)
    blocks: list[Block] = [
        Paragraph(signal_opening(found, found.signals) if found.signals else _opening(found)),
        *positive_blocks(model, found.positive),
        *warnings(found.warnings),
        *evaluation_alarm_blocks(model, found.alarms),
        Heading(f"Metrics of single {found.noun}s" if found.alarms else "Metrics"),
        _metrics_grid(task, found, model.origin.metrics),
    ]
    if found.overall.no_result:
        blocks.append(Paragraph(report.NO_RESULT_RULE))
    blocks += [*report.count_blocks(task, found), *report.curve_blocks(model, found)]
    blocks += [*_subgroup_blocks(task, found, by), *report.closing_blocks(found)]
    if not found.signals:
        blocks += [Heading("Flagged inputs"), _flagged_grid(found)]
    return blocks


def evaluation_page(model: Model, found: Evaluation, by: str | None, source: str) -> str:
    """`source` names the data."""
    facts = {
        "model": f"{model.name}, method {model.origin.method}, fingerprint {model.fingerprint:08X}",
        "data": source,
        "SHA-256": found.data_sha256,
        "training seed": model.origin.settings.get("seed", "not known"),
        "proven bound E": bound_text(model.certificate.error),
    }
    task = task_of_head(model.head)
    blocks = [
        *evaluation_blocks(model, found, by),
        *(recording_blocks(task, found, found.signals) if found.signals else []),
        Heading("The model"),
        *model_blocks(model),
        *task_report(task).term_blocks(model, found.values, found.truth),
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


def _subgroup_blocks(task: Task, found: Evaluation, by: str | None) -> list[Block]:
    if not found.subgroups:
        return []
    if not (found.signals and found.signals.worst_first):
        return [Heading(f"By {by}"), _subgroups_grid(task, found, None)]
    blocks: list[Block] = [
        Heading(f"By {found.signals.by}, {task_report(task).WORST_FIRST} first"),
        _subgroups_grid(task, found, _MOST_UNASKED if by is None else None),
    ]
    if by is None and len(found.subgroups) > _MOST_UNASKED:
        blocks.append(
            Paragraph(f"These are {_MOST_UNASKED} of {len(found.subgroups):,}. --json has them all.")
        )
    return blocks


def _subgroups_grid(task: Task, found: Evaluation, most: int | None) -> Grid:
    report = task_report(task)
    shown, names = report.SUBGROUP_METRICS, report.column_names(task)
    rows = []
    for subgroup, figures in list(found.subgroups.items())[:most]:
        metrics = [_interval_cell(task, figures, name) for name in shown]
        rows.append([subgroup, f"{figures.rows:,}", f"{figures.no_result:,}", *metrics])
    return Grid(["", f"{found.noun}s", "no result", *(names[name] for name in shown)], rows)


def _flagged_grid(found: Evaluation) -> Grid:
    rows = [
        (name, *(f"{count:,} ({count / found.overall.rows:.1%})" for count in counts.values()))
        for name, counts in found.flagged.items()
    ]
    return Grid(["input", "missing", "unknown", "out of range"], rows)
