"""The reports of evaluate and compare. Some blocks are for the HTML page alone."""

from collections.abc import Mapping
from dataclasses import asdict, astuple
from typing import Any

from ...trainer.data.dataset import Dataset
from ...trainer.evaluation.comparing import Comparison, Contender
from ...trainer.evaluation.evaluating import Evaluation, Figures
from ...trainer.model.model import Model
from ...trainer.tasks.registry import task_of_head
from ..checks.budgets import Cost
from . import plots
from .blocks import (
    Block,
    Grid,
    Heading,
    Paragraph,
    no_result_rule,
    share,
    warnings,
    with_interval,
)
from .train_report import dataset_blocks, model_blocks


def _short(names: Mapping[str, str]) -> dict[str, str]:
    """For the head of a column."""
    return {**names, "recall": "sensitivity"}


def _interval(figures: Figures, name: str) -> str:
    estimate = figures.metrics.get(name)
    return with_interval(*astuple(estimate)) if estimate else "-"


def _figures_object(figures: Figures) -> dict[str, Any]:
    metrics = {name: estimate.value for name, estimate in figures.metrics.items()}
    intervals = {name: [estimate.low, estimate.high] for name, estimate in figures.metrics.items()}
    return asdict(figures) | {"metrics": metrics, "intervals": intervals}


def evaluation_object(found: Evaluation) -> dict[str, Any]:
    return _figures_object(found.overall) | {
        "subgroups": {name: _figures_object(figures) for name, figures in found.subgroups.items()},
        "calibration": [asdict(bin) for bin in found.calibration],
        **{
            name: getattr(found, name)
            for name in ("group", "subjects", "brier", "flagged", "unlabelled", "warnings", "data_sha256")
        },
    }


def evaluation_blocks(model: Model, found: Evaluation, by: str | None) -> list[Block]:
    overall, trained = found.overall, model.origin.metrics
    names = task_of_head(model.head).metric_names
    opening = (
        f"{overall.rows:,} labelled rows, scored as the device would. {overall.no_result:,} get no result."
    )
    if found.unlabelled:
        opening += f" {found.unlabelled:,} more have no usable label."
    if found.group is not None:
        opening += f' Intervals resample the {found.subjects:,} subjects of "{found.group}".'
    counts = [f"{count:,} {name.replace('_', ' ')}" for name, count in asdict(overall.confusion).items()]
    blocks: list[Block] = [
        Paragraph(opening),
        *warnings(found.warnings),
        Heading("Metrics"),
        Grid(
            ["", "here (95% confidence interval)", "cross-validated in training"],
            [(text, _interval(overall, name), share(trained, name)) for name, text in names.items()],
        ),
        Paragraph(", ".join(counts if overall.no_result else counts[:4]) + "."),
        *no_result_rule({"no_result": overall.no_result}),
    ]
    if "auc" in overall.metrics:
        blocks.append(plots.roc_plot(found.truth, {model.name: found.margins}))
    if found.subgroups:
        shown = ["recall", "specificity", "auc"]
        rows = [
            (name, f"{f.rows:,}", f"{f.no_result:,}", *(_interval(f, m) for m in shown))
            for name, f in found.subgroups.items()
        ]
        blocks += [
            Heading(f"By {by}"),
            Grid(["", "rows", "no result", *(_short(names)[m] for m in shown)], rows),
        ]
    if found.calibration:
        bins = [(f"{bin.rows:,}", f"{bin.predicted:.3f}", f"{bin.observed:.3f}") for bin in found.calibration]
        blocks += [
            Heading(f"Calibration of the rows with a result (Brier score {found.brier:.3f})"),
            Grid(["rows", "mean probability", "share positive"], bins, text_columns=0),
            plots.calibration_plot(found.calibration),
        ]
    flagged = [
        (name, *(f"{n:,} ({n / overall.rows:.1%})" for n in counts.values()))
        for name, counts in found.flagged.items()
    ]
    return [
        *blocks,
        Heading("Flagged inputs"),
        Grid(["input", "missing", "unknown", "out of range"], flagged),
    ]


def fitted_blocks(title: str, model: Model, values: Any, positive: Any) -> list[Block]:
    return [
        Heading(title),
        *model_blocks(model),
        Paragraph(plots.CURVES_KEY),
        *plots.curve_plots(model, values, positive),
    ]


def comparison_object(found: Comparison, costs: Mapping[str, Cost]) -> dict[str, Any]:
    def entry(contender: Contender) -> dict[str, Any]:
        own = {
            name: getattr(contender, name)
            for name in ("name", "metrics", "training", "held_out", "by_features")
        }
        cost = {
            name: getattr(costs.get(contender.name), name, None)
            for name in ("optimize", "flash_bytes", "instructions_max")
        }
        return own | cost | {"spread": contender.deviation, "confusion": asdict(contender.confusion)}

    return {
        "rows": len(found.data),
        "held_out_rows": found.held_out_rows,
        "models": [entry(contender) for contender in found.contenders],
        "mcnemar": [{"models": list(pair), "p": p} for pair, p in found.mcnemar.items()],
        "left_out": found.data.left_out,
        "warnings": found.warnings,
    }


def _mcnemar_grid(found: Comparison) -> Grid:
    names = [contender.name for contender in found.contenders]
    tests = found.mcnemar | {(second, first): p for (first, second), p in found.mcnemar.items()}
    rows = [
        (
            f"{number} {name}",
            *(f"{tests[name, other]:.2f}".lstrip("0") for other in names[: number - 1]),
            *[""] * (len(names) - number),
        )
        for number, name in enumerate(names, start=1)
    ]
    return Grid(["", *map(str, range(1, len(names)))], rows)


def _cost_cells(cost: Cost | None) -> tuple[str, str, str]:
    if cost is None:
        return "-", "too large", "-"
    return (
        cost.optimize,
        f"{cost.flash_bytes:,}",
        f"{cost.instructions_max:,}" if cost.instructions_max else "-",
    )


def comparison_blocks(
    whole: Dataset, found: Comparison, costs: Mapping[str, Cost], board: str
) -> list[Block]:
    everyone, names = found.contenders, _short(whole.task.metric_names)
    if not any(c.metrics["no_result"] or c.held_out.get("no_result") for c in everyone):
        del names["no_result"]
    figures = [(c.name, *(f"{c.metrics[m]:.3f} ±{c.deviation[m]:.2f}" for m in names)) for c in everyone]
    errors = [
        (
            c.name,
            *astuple(c.confusion)[:4],
            c.confusion.positives_without_result + c.confusion.negatives_without_result,
            *(f"{c.training[m] - c.metrics[m]:+.3f}" for m in ("accuracy", "auc")),
        )
        for c in everyone
    ]
    series = {c.name: c.by_features for c in everyone if c.by_features}
    sizes = [
        (
            size,
            *(
                f"{own[size]['accuracy']:.3f} / {own[size]['auc']:.3f}" if size in own else ""
                for own in series.values()
            ),
        )
        for size in sorted({size for own in series.values() for size in own})
    ]
    blocks: list[Block] = [
        *dataset_blocks(whole),
        *warnings(found.warnings),
        Heading("Cross-validated on the same folds, ± the standard deviation between folds"),
        Paragraph(
            "scikit-learn's models decide at a probability of 0.5, which favours accuracy over sensitivity."
        ),
        Grid(["", *names.values()], figures),
        *no_result_rule(*(c.metrics for c in everyone)),
        plots.roc_plot(found.truth, {c.name: c.margins for c in everyone}),
        Heading("Confusion matrices, and the gap from training rows to test rows"),
        Grid(["", "true +", "false +", "false -", "true -", "no result", "accuracy gap", "AUC gap"], errors),
        Heading("McNemar's test: p for two models making as many errors"),
        _mcnemar_grid(found),
        Heading("Accuracy / AUC against the number of features"),
        Grid(["features", *series], sizes),
        plots.features_plot(series),
    ]
    if found.held_out_rows:
        rows = [(c.name, *(share(c.held_out, m) for m in names)) for c in everyone]
        blocks += [
            Heading(f"On the {found.held_out_rows:,} held-out rows"),
            Grid(["", *names.values()], rows),
        ]
    exported = [(c, c.model, costs.get(c.name)) for c in everyone if c.model]
    priced = [
        (c.name, share(c.metrics, "auc"), len(model.inputs), *_cost_cells(cost))
        for c, model, cost in exported
    ]
    return [
        *blocks,
        Heading(f"Cost of one prediction on {board}"),
        Grid(["", "AUC", "inputs", "kernel", "flash bytes", "worst instructions"], priced),
        plots.cost_plot(
            {c.name: (cost.flash_bytes, c.metrics["auc"]) for c, _, cost in exported if cost},
            "bytes of flash",
        ),
    ]


def compared_models_blocks(found: Comparison) -> list[Block]:
    """The curves of the default method's model and of the OWOD ones."""
    data, blocks = found.data, []
    for contender in found.contenders:
        if (model := contender.model) and contender.name in ("auto", "owod", "owod-fitted"):
            values = data.values_of(model.inputs)
            blocks += fitted_blocks(f"The fitted model: {contender.name}", model, values, data.truth)
    return blocks
