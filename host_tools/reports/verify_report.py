"""The report of verify."""

from typing import TYPE_CHECKING

from ...codegen.header import bound_text
from ...trainer.inputs.input import Flag
from ...trainer.model.model import Model
from ..checks.verdict import Answer, Verification
from ..heads import host_head
from .blocks import Block, Grid, Paragraph, warnings
from .html_page import html_page

if TYPE_CHECKING:
    from ...trainer.tables import Table

_NO_INPUT = "no single input: a shared constant, the decision or the no-result rule"
_FAULTS = {
    "tool": "a tool",
    "link": "the link",
    "protocol": "another protocol version",
    "model": "another model",
    "firmware": "the firmware",
    "reset": "a reset",
    "quantisation": "quantisation",
}


def flags_text(flags: int) -> str:
    return "+".join(str(flag.name).lower() for flag in Flag if flags & flag) or "none"


def mismatch_lines(model: Model, found: Verification) -> list[str]:
    def text_of(answer: Answer) -> str:
        head = host_head(model)
        return f"{head.score_name} {answer.score}, {head.label_text(answer.label)}, flags {flags_text(answer.flags)}"

    lines = []
    for example in found.examples:
        title = example.record
        if example.values:
            values = ", ".join(f"{name} = {value}" for name, value in example.values.items())
            title += f" ({values})"
        lines += [
            title,
            f"  device:    {text_of(example.device)}",
            f"  reference: {text_of(example.reference)}",
            f"  at fault:  {', '.join(example.inputs_at_fault) or _NO_INPUT}",
        ]
    return lines


def _three_links(model: Model, found: Verification) -> Grid:
    """From the labels to the device, each link checked on its own."""
    metrics_text = host_head(model).metrics_text
    trained = metrics_text(found.metrics)
    labels = [f"cross-validated {trained}" if trained else "not cross-validated by firmfit"]
    if found.data_metrics:
        labels.append(f"on these rows {metrics_text(found.data_metrics)}")
    bound = [f"proven bound E = {bound_text(found.bound)}, largest error seen {found.largest_error:.3g}"]
    if found.rows:
        differing = f"{found.rows_labelled_otherwise:,} of {found.rows:,} rows"
        bound.append(f"their {host_head(model).outcome_name}s differ on {differing}")
    device = [
        f"{found.records - found.mismatches:,} of {found.planned:,} records equal bit for bit "
        f"({found.rows:,} rows, {found.vectors:,} test vectors)",
        f"{found.link.retries:,} retries, {found.link.resets:,} resets, {found.seconds:.1f} s",
    ]
    links = {
        "labels and float model": labels,
        "float and integer model": bound,
        "integer model and device": device,
    }
    return Grid(["", ""], [(name, "\n".join(lines)) for name, lines in links.items()], text_columns=2)


def verification_blocks(model: Model, found: Verification) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(f"{found.model} (fingerprint {found.fingerprint}) on {found.setup}"),
        _three_links(model, found),
        *warnings(found.warnings),
    ]
    if found.examples:
        blocks.append(Paragraph("\n".join(mismatch_lines(model, found)), "code"))
    for fault, message in found.problems:
        blocks.append(Paragraph(f"FAILED, because of {_FAULTS[fault]}. {message}", "bad"))
    if found.passed:
        blocks.append(Paragraph("PASSED", "good"))
    return blocks


def verification_page(model: Model, table: "Table | None", found: Verification) -> str:
    facts = {} if table is None else {"data": table.source, "SHA-256": table.digest}
    return html_page(f"Verification of {model.name}", verification_blocks(model, found), facts)
