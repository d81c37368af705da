"""The reports of rank and train."""

from collections.abc import Sequence

from ...codegen.header import bound_text
from ...codegen.interface import interface_of
from ...trainer.data.dataset import Dataset
from ...trainer.fitting.training import Training
from ...trainer.inputs.input import Input
from ...trainer.methods.ranking import ColumnRank
from ...trainer.model.model import Model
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


def _kind(input: Input) -> str:
    return "category" if input.categories else "number"


def input_rows(training: Training) -> list[dict[str, object]]:
    return [
        {
            "name": f.input.name,
            "kind": _kind(f.input),
            "field": f.name,
            "auc": training.input_merits[f.input.name],
        }
        for f in interface_of(training.model).fields
    ]


def model_blocks(model: Model) -> list[Block]:
    """The fitted model in a form that a clinician can read."""
    description = model.scorer.describe(model.inputs)
    blocks: list[Block] = [Paragraph(f"{description.summary}\n{model.head.describe(model.scorer)}")]
    if description.inputs:
        rows = [(input.name, text) for input, text in zip(model.inputs, description.inputs, strict=True)]
        blocks.append(Grid(["", ""], rows, text_columns=2))
    return blocks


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
        for name, text in data.task.metric_names.items()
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
