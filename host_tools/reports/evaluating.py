"""The reports of evaluate and compare. Some blocks are for the HTML page alone."""

from collections.abc import Mapping
from dataclasses import asdict, astuple
from typing import Any

from ...trainer.comparison import Comparison, Contender
from ...trainer.dataset import Dataset
from ...trainer.evaluation import Evaluation, Figures
from ...trainer.model import Model
from ..budgets import Cost
from . import plots
from .blocks import METRIC_NAMES, SHORT_METRIC_NAMES, Block, Grid, Heading, Paragraph, share, warnings
from .training import dataset_blocks, model_blocks

_CONFUSION = ["true positives", "false positives", "false negatives", "true negatives"]


def _interval(figures: Figures, name: str) -> str:
    estimate = figures.metrics.get(name)
    return f"{estimate.value:.3f} ({estimate.low:.3f} to {estimate.high:.3f})" if estimate else "-"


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
            for name in ("brier", "flagged", "unlabelled", "warnings", "data_sha256")
        },
    }


def evaluation_blocks(model: Model, found: Evaluation, by: str | None) -> list[Block]:
    overall, trained = found.overall, model.origin.metrics
    blocks: list[Block] = [
        Paragraph(
            f"{overall.rows:,} labelled rows, scored as the device would. {overall.no_result:,} get no result, "
            "and are left out of the metrics."
            + f" {found.unlabelled:,} more have no usable label."
            * bool(found.unlabelled)
        ),
        *warnings(found.warnings),
        Heading("Metrics"),
        Grid(
            ["", "here (95% confidence interval)", "cross-validated in training"],
            [(text, _interval(overall, name), share(trained, name)) for name, text in METRIC_NAMES.items()],
        ),
        Paragraph(
            ", ".join(
                f"{count:,} {name}"
                for count, name in zip(astuple(overall.confusion), _CONFUSION, strict=True)
            )
            + "."
        ),
    ]
    if "auc" in overall.metrics:
        blocks.append(
            plots.roc_plot(found.positive[found.answered], {model.name: found.scores[found.answered]})
        )
    if found.subgroups:
        shown = ["recall", "specificity", "auc"]
        rows = [
            (name, f"{f.rows:,}", f"{f.no_result:,}", *(_interval(f, m) for m in shown))
            for name, f in found.subgroups.items()
        ]
        blocks += [
            Heading(f"By {by}"),
            Grid(["", "rows", "no result", *(SHORT_METRIC_NAMES[m] for m in shown)], rows),
        ]
    if found.calibration:
        bins = [(f"{bin.rows:,}", f"{bin.predicted:.3f}", f"{bin.observed:.3f}") for bin in found.calibration]
        blocks += [
            Heading(f"Calibration (Brier score {found.brier:.3f})"),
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
            for name in ("name", "metrics", "spread", "training", "held_out", "by_features")
        }
        cost = {
            name: getattr(costs.get(contender.name), name, None)
            for name in ("optimize", "flash_bytes", "instructions_max")
        }
        return own | cost | {"confusion": asdict(contender.confusion)}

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
    everyone, names = found.contenders, SHORT_METRIC_NAMES
    spread = [(c.name, *(f"{c.metrics[m]:.3f} ±{c.spread[m]:.2f}" for m in names)) for c in everyone]
    errors = [
        (
            c.name,
            *astuple(c.confusion),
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
        Grid(["", *names.values()], spread),
        plots.roc_plot(found.positive, {c.name: c.margins for c in everyone}),
        Heading("Confusion matrices, and the gap from training rows to test rows"),
        Grid(["", "true +", "false +", "false -", "true -", "accuracy gap", "AUC gap"], errors),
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
    columns = {column.name: values for column, values in zip(data.columns, data.values, strict=True)}
    for contender in found.contenders:
        if (model := contender.model) and contender.name in ("auto", "owod", "owod-fitted"):
            values = [columns[input.name] for input in model.inputs]
            blocks += fitted_blocks(f"The fitted model: {contender.name}", model, values, data.positive)
    return blocks
