"""The report of compare. Its plots and the fitted models are for the HTML page alone."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from ...trainer.data.dataset import Dataset
from ...trainer.evaluation.baselines import MOST_SPLITS
from ...trainer.evaluation.comparing import Comparison, Contender
from ...trainer.recordings.study import Study
from ..checks.cost import Cost
from .blocks import Block, Grid, Heading, Paragraph, metric_cell, warnings
from .html_page import html_page
from .model_words import model_blocks
from .plots import cost_plot, features_plot
from .signal_train_report import feature_grid, study_blocks
from .tasks import task_report
from .train_report import dataset_blocks

_DRAWN = ("auto", "owod", "owod-fitted")  # the contenders whose models the page shows


def comparison_object(found: Comparison, costs: Mapping[str, Cost]) -> dict[str, Any]:
    report = task_report(found.data.task)

    def entry(contender: Contender) -> dict[str, Any]:
        cost = costs.get(contender.name)
        return {
            "name": contender.name,
            "metrics": contender.metrics,
            "training": contender.training,
            "held_out": contender.held_out,
            "by_features": contender.by_features,
            **(asdict(cost) if cost else {field.name: None for field in fields(Cost)}),
            "spread": contender.deviation,
            **report.contender_fields(contender),
        }

    return {
        "task": found.data.task.name,
        "rows": len(found.data),
        "held_out_rows": found.held_out_rows,
        "models": [entry(contender) for contender in found.contenders],
        **report.comparison_fields(found),
        "left_out": found.data.left_out,
        "warnings": found.warnings,
    }


def comparison_blocks(
    whole: Dataset | Study, found: Comparison, costs: Mapping[str, Cost], board: str
) -> list[Block]:
    """`whole` has all rows, those held out too. `board` says where the costs were measured."""
    return [
        *(dataset_blocks(whole) if isinstance(whole, Dataset) else study_blocks(whole)),
        *warnings(found.warnings),
        *_cross_validated_blocks(found),
        *task_report(found.data.task).comparison_blocks(found),
        *_features_blocks(found),
        *_held_out_blocks(found, "rows" if isinstance(whole, Dataset) else "windows"),
        *_cost_blocks(found, costs, board),
    ]


def comparison_page(
    whole: Dataset | Study, found: Comparison, costs: Mapping[str, Cost], board: str, source: str
) -> str:
    """`source` names the data."""
    blocks, data = comparison_blocks(whole, found, costs, board), found.data
    for contender in found.contenders:
        if (model := contender.model) and contender.name in _DRAWN:
            blocks += [Heading(f"The fitted model: {contender.name}"), *model_blocks(model)]
            if model.front_end:
                blocks.append(feature_grid(model))
            else:
                blocks += task_report(data.task).term_blocks(model, data.values_of(model.inputs), data.truth)
    facts = {"data": source, "SHA-256": whole.digest, "seed": whole.seed}
    return html_page(f"Models compared on {source}", blocks, facts)


def _shown_metrics(found: Comparison) -> dict[str, str]:
    names = task_report(found.data.task).column_names(found.data.task)
    if not any(each.metrics["no_result"] or each.held_out.get("no_result") for each in found.contenders):
        del names["no_result"]
    return names


def _cross_validated_blocks(found: Comparison) -> list[Block]:
    report, names = task_report(found.data.task), _shown_metrics(found)

    def cell(each: Contender, name: str) -> str:
        decimals = found.data.task.decimals(name)
        spread = metric_cell(each.deviation, name, max(0, decimals - 1))
        return f"{metric_cell(each.metrics, name, decimals)} ±{spread}"

    rows = [(each.name, *(cell(each, name) for name in names)) for each in found.contenders]
    blocks: list[Block] = [
        Heading("Cross-validated on the same folds, ± the standard deviation between folds"),
        Paragraph(report.BASELINES_NOTE),
        Grid(["", *names.values()], rows),
    ]
    if any(each.metrics["no_result"] for each in found.contenders):
        blocks.append(Paragraph(report.NO_RESULT_RULE))
    return blocks


def _features_blocks(found: Comparison) -> list[Block]:
    task = found.data.task
    shown = task_report(task).FEATURES_METRICS
    methods = {each.name: each.by_features for each in found.contenders if each.by_features}

    def cell(metrics: Mapping[str, float] | None) -> str:
        return " / ".join(f"{metrics[name]:.3f}" for name in shown) if metrics else ""

    sizes = sorted({size for by_size in methods.values() for size in by_size})
    rows = [(size, *(cell(by_size.get(size)) for by_size in methods.values())) for size in sizes]
    merits = {
        method: {size: metrics[task.merit_name] for size, metrics in by_size.items()}
        for method, by_size in methods.items()
    }
    return [
        Heading(f"{' / '.join(shown.values())} against the number of features"),
        Grid(["features", *methods], rows),
        features_plot(merits, task.metric_names[task.merit_name]),
    ]


def _held_out_blocks(found: Comparison, things: str) -> list[Block]:
    if not found.held_out_rows:
        return []
    names, decimals = _shown_metrics(found), found.data.task.decimals
    rows = [
        (each.name, *(metric_cell(each.held_out, name, decimals(name)) for name in names))
        for each in found.contenders
    ]
    return [Heading(f"On the {found.held_out_rows:,} held-out {things}"), Grid(["", *names.values()], rows)]


def _cost_blocks(found: Comparison, costs: Mapping[str, Cost], board: str) -> list[Block]:
    merit = found.data.task.merit_name
    merit_text = found.data.task.metric_names[merit]
    rows: list[tuple[object, ...]] = []
    points = {}
    for each in found.contenders:
        if each.has_too_many_splits:
            cells = "-", "-", f"over {MOST_SPLITS:,} splits", "-"
            rows.append((each.name, metric_cell(each.metrics, merit), *cells))
        if each.model is None:
            continue
        cost = costs.get(each.name)
        rows.append((each.name, metric_cell(each.metrics, merit), len(each.model.inputs), *_cost_cells(cost)))
        if cost:
            points[each.name] = cost.flash_bytes, each.metrics[merit]
    return [
        Heading(f"Cost of one {'prediction' if found.data.shortlist is None else 'hop'} on {board}"),
        Grid(["", merit_text, "inputs", "kernel", "flash bytes", "worst instructions"], rows),
        cost_plot(points, "bytes of flash", merit_text),
    ]


def _cost_cells(cost: Cost | None) -> tuple[str, str, str]:
    if cost is None:
        return "-", "too large", "-"
    instructions = f"{cost.instructions_max:,}" if cost.instructions_max else "-"
    return cost.optimize, f"{cost.flash_bytes:,}", instructions
