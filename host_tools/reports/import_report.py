"""The report of import."""

import shlex
from dataclasses import asdict
from pathlib import Path

from ...codegen.header import rounding_words
from ...codegen.interface import interface_of
from ...trainer.importing.files.importing import Imported
from ...trainer.inputs.input import Input
from ...trainer.model.model import Model
from ...trainer.tasks.registry import task_of_head
from ..heads import host_head
from .blocks import Block, Grid, Heading, Paragraph, warnings
from .html_page import html_page
from .model_words import positive_blocks, positive_labels
from .train_report import bound_block


def _values_text(input: Input) -> str:
    if input.categories:
        return ", ".join(input.categories)
    return f"{input.spell(input.low)} to {input.spell(input.high)} {input.unit}".rstrip()


def _input_rows(model: Model) -> list[dict[str, str]]:
    return [
        {
            "name": field.input.name,
            "kind": "category" if field.input.categories else "number",
            "field": field.name,
            "values": _values_text(field.input),
        }
        for field in interface_of(model).fields
    ]


def _agreement_text(imported: Imported) -> str:
    agreement, source = imported.agreement, imported.model.origin.method
    difference = f"{agreement.largest_difference:.2g}"
    if agreement.same_labels is None:
        lines = [f"On {agreement.rows:,} rows, the device's value is within {difference} of {source}'s."]
    else:
        lines = [
            f"The device gives {source}'s label on {agreement.same_labels:,} of {agreement.rows:,} rows, "
            f"and its probabilities within {difference}."
        ]
    if agreement.with_gaps:
        lines.append(
            f"Rows with gaps, which {source} cannot take: {agreement.with_gaps:,}. The device flags a gap, and takes "
            "the column's median."
        )
    if agreement.no_result:
        lines.append(
            f"Rows to which the device gives no result, as too much is missing: {agreement.no_result:,}."
        )
    if merit := imported.merit:
        lines.append(
            f"Against the target, its {merit.name} is {merit.value:.3f}. Rows that it was trained on flatter it."
        )
    return "\n".join(lines)


def _next_commands(imported: Imported, data: Path, output: Path) -> str:
    model, rows = shlex.quote(str(output)), shlex.quote(str(data))
    target = "" if imported.target else " --target COL"
    return "\n".join(
        [
            f"firmfit generate {model} -o include",
            f"firmfit verify {model} {rows}",
            f"firmfit profile {model}",
            f"firmfit evaluate {model} NEW_ROWS{target} --report review.html",
        ]
    )


def import_blocks(imported: Imported, file: Path, data: Path, output: Path) -> list[Block]:
    return [
        *_findings(imported, file),
        Paragraph(f"\nWrote {output}. Next:", "good"),
        Paragraph(_next_commands(imported, data, output), "code"),
    ]


def import_page(imported: Imported, file: Path, data: Path) -> str:
    model = imported.model
    facts = {
        "model": f"{model.name}, fingerprint {model.fingerprint:08X}",
        "imported from": f"{file.name}, SHA-256 {imported.file_sha256}",
        "data": f"{data.name}, SHA-256 {imported.data_sha256}",
    }
    return html_page(f"{model.name} imported from {file.name}", _findings(imported, file), facts)


def _findings(imported: Imported, file: Path) -> list[Block]:
    model = imported.model
    summary = model.scorer.describe(model.inputs, model.head.score_names).summary
    inputs = [list(row.values()) for row in _input_rows(model)]
    return [
        Paragraph(
            f"{file.name} is a model of {model.origin.method}. Its task is {task_of_head(model.head).name}."
        ),
        *positive_blocks(model),
        *map(Paragraph, imported.notes),
        Heading(
            f"Inputs that the device must know at prediction time ({len(inputs)} of {len(model.source_columns)})"
        ),
        Grid(["input", "kind", "C field", "valid values"], inputs, text_columns=4),
        Heading("The model"),
        Paragraph(f"{summary}\n{model.head.describe(model.scorer)}"),
        bound_block(model),
        *map(Paragraph, rounding_words(model)),
        Heading(f"Checked against {model.origin.method}, on the rows given and at the edges of its inputs"),
        Paragraph(_agreement_text(imported)),
        *warnings(imported.warnings),
    ]


def import_object(imported: Imported, output: Path) -> dict[str, object]:
    model = imported.model
    return {
        "model": str(output),
        "task": task_of_head(model.head).name,
        "positive": positive_labels(model),
        "method": model.origin.method,
        "fingerprint": f"{model.fingerprint:08X}",
        "file_sha256": imported.file_sha256,
        "data_sha256": imported.data_sha256,
        "inputs": _input_rows(model),
        **host_head(model).parameters(),
        "bound": model.certificate.error,
        "agreement": asdict(imported.agreement),
        "merit": asdict(imported.merit) if imported.merit else None,
        "notes": imported.notes,
        "warnings": imported.warnings,
    }
