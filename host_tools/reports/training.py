"""The reports of rank and train."""

import math
from collections.abc import Sequence

from ...codegen.header import bound_text
from ...codegen.interface import interface_of
from ...trainer.data.dataset import Dataset
from ...trainer.fitting.training import Training
from ...trainer.inputs import Input
from ...trainer.methods.ranking import ColumnRank
from ...trainer.model.model import Model
from ...trainer.scorers import Spread, SumOfCurves
from ...trainer.scorers.curves.term import Curve
from ...trainer.scorers.lookup import Lookup
from ...trainer.scorers.owod.term import Distance
from .blocks import (
    METRIC_NAMES,
    Block,
    Grid,
    Heading,
    Paragraph,
    no_result_rule,
    share,
    warnings,
    with_interval,
)


def dataset_blocks(data: Dataset) -> list[Block]:
    labels, positives = data.labels, int(data.positive.sum())
    positive, negative = ([f'"{name}"' for name in names] for names in (labels.positives, labels.negatives))
    if labels.rare_are_negative:
        negative.append("a label too rare to be named")
    blocks: list[Block] = [
        Paragraph(
            f"{len(data):,} rows: {positives:,} positive ({' or '.join(positive)}), "
            f"{len(data) - positives:,} negative ({' or '.join(negative)})."
        )
    ]
    if left_out := ", ".join(f'"{name}" ({reason})' for name, reason in data.left_out.items()):
        blocks.append(Paragraph(f"Columns left out: {left_out}. A kind in a --schema file brings one back."))
    return [*blocks, *map(Paragraph, data.notes)]


def ranking_grid(ranks: Sequence[ColumnRank]) -> Grid:
    rows = []
    for column in ranks:
        border = ("", "") if column.border is None else (f"{column.border:.10g}", f"{column.direction:+}")
        rows.append((column.name, column.kind, f"{column.rank:.4f}", *border))
    return Grid(["feature", "kind", "rank", "border", "direction"], rows, text_columns=2)


def _kind(input: Input) -> str:
    return "category" if input.categories else "number"


def input_rows(training: Training) -> list[dict[str, object]]:
    fields = zip(interface_of(training.model).fields, training.input_aucs, strict=True)
    return [{"name": f.input.name, "kind": _kind(f.input), "field": f.name, "auc": auc} for f, auc in fields]


def _describe(input: Input, term: Curve | Lookup | Distance) -> str:
    unit = f" {input.unit}" if input.unit else ""
    if isinstance(term, Distance):
        return f"target {term.target:.5g}{unit}, acceptable level {term.acceptable:.5g}{unit}"
    if isinstance(term, Lookup):
        return ", ".join(
            f"{name}: {value:+.3g}" for name, value in zip(input.categories or (), term.values, strict=True)
        )
    if term.target is not None:
        ends = (term.values[0], term.knots[0], "less"), (term.values[-1], term.knots[-1], "more")
        sides = [
            f"{points:+.3g} at {knot:.5g} or {side}"
            if points
            else "0 below it"
            if side == "less"
            else "0 above it"
            for points, knot, side in ends
        ]
        return "; ".join([f"0 at the target {term.target:.5g}{unit}", *sides])
    if len(term.knots) == 2 and (slope := term.slopes[0]) and term.knots[1] >= input.bounds[1]:
        step = 10.0 ** max(input.exponent, math.floor(math.log10((term.knots[1] - term.knots[0]) / 10)))
        zero = term.knots[0] - term.values[0] / slope
        return f"0 at {zero:.4g}{unit}, and {slope * step:+.3g} for each {step:g}{unit} more"
    points = ", ".join(
        f"{knot:.6g}: {value:+.3g}" for knot, value in zip(term.knots, term.values, strict=True)
    )
    return f"{points}{f' ({input.unit})' if unit else ''}"


def model_blocks(model: Model) -> list[Block]:
    """The fitted model in a form that a clinician can read."""
    scorer, positive = model.scorer, f'"{model.labels.names[1]}"'
    if isinstance(scorer, SumOfCurves):
        rule = (
            f"Start from {scorer.bias:.3g} and add each input's points. "
            f"A total above {model.threshold:.3g} means {positive}.\n"
            "Points run straight between listed values, and stay level beyond those or the valid range."
        )
    elif isinstance(scorer, Spread):
        rule = "Each input's weighted distance from its target gives the OWOD."
        rule += f" Below {scorer.cutoff:.3f}, it means {positive}."
        if model.threshold:
            rule += f" The demand on recall moves the score's threshold from 0 to {model.threshold:.3g}."
    else:
        return [
            Paragraph(f"{len(scorer.trees):,} trees. A total above {model.threshold:.3g} means {positive}.")
        ]
    rows = [
        (input.name, _describe(input, term)) for input, term in zip(model.inputs, scorer.terms, strict=True)
    ]
    return [Paragraph(rule), Grid(["", ""], rows, text_columns=2)]


def _metric_blocks(training: Training, data: Dataset) -> list[Block]:
    if not training.metrics:
        return []
    others = {"majority class": training.baseline}
    if training.usual_metrics:
        others = {"without --min-recall": training.usual_metrics} | others
    rows = [
        (
            text,
            with_interval(training.metrics[name], *training.intervals[name]),
            *(share(metrics, name) for metrics in others.values()),
        )
        for name, text in METRIC_NAMES.items()
    ]
    title = "Cross-validated"
    if training.evaluated_rows < len(data):
        title += f" on {training.evaluated_rows:,} rows"
    if data.ordered:
        title += " in blocks of time"
    interval = "95% interval" if data.group is None else f'95% interval over "{data.group}"'
    return [
        Heading(f"{title}, with every choice made inside each fold"),
        Grid(["", f"model ({interval})", *others], rows),
        *no_result_rule(training.metrics),
    ]


def training_blocks(training: Training, data: Dataset) -> list[Block]:
    model = training.model
    inputs = [(row["name"], row["kind"], row["field"], f"{row['auc']:.3f}") for row in input_rows(training)]
    blocks = [
        *dataset_blocks(data),
        Heading(
            f"Inputs that the device must know at prediction time ({len(inputs)} of {len(data.columns)})"
        ),
        Grid(["input", "kind", "C field", "its own AUC"], inputs, text_columns=3),
        Heading(f"The model ({model.origin.method})"),
        *model_blocks(model),
        Paragraph(
            f"The integer score is proven to be within E = {bound_text(model.certificate.error)} of this one."
        ),
        *_metric_blocks(training, data),
        *warnings(model.origin.warnings),
    ]
    if training.suggestions:
        blocks += [Heading("These lines in a --schema file would handle suspicious values")]
        blocks += [Paragraph("\n".join(training.suggestions), "code")]
    return blocks
