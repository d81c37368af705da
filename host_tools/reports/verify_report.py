"""The report of verify."""

from ...codegen.header import bound_text
from ...trainer.heads.results import Label
from ...trainer.inputs.input import Flag
from ..checks.verdict import Answer, Verification
from .blocks import Block, Grid, Paragraph, warnings

_NO_INPUT = "no single input: a shared constant, the threshold or the no-result rule"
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


def label_text(label: int) -> str:
    return Label(label).name.lower().replace("_", " ") if label in set(Label) else f"label {label}"


def _answer(answer: Answer) -> str:
    return f"score {answer.score}, {label_text(answer.label)}, flags {flags_text(answer.flags)}"


def mismatch_lines(found: Verification) -> list[str]:
    lines = []
    for example in found.examples:
        values = ", ".join(f"{name} = {value}" for name, value in (example.values or {}).items())
        lines += [
            f"{example.record}{f' ({values})' if values else ''}",
            f"  device:    {_answer(example.device)}",
            f"  reference: {_answer(example.reference)}",
            f"  at fault:  {', '.join(example.inputs_at_fault) or _NO_INPUT}",
        ]
    return lines


def _rates(metrics: dict[str, float]) -> str:
    names = {"auc": "AUC", "recall": "sensitivity", "specificity": "specificity"}
    if metrics.get("no_result"):
        names["no_result"] = "no result"
    return ", ".join(f"{text} {metrics[name]:.3f}" for name, text in names.items() if name in metrics)


def verification_blocks(found: Verification) -> list[Block]:
    labels = [
        f"cross-validated {_rates(found.metrics)}" if found.metrics else "not cross-validated by firmfit"
    ]
    labels += [f"on these rows {_rates(found.data_metrics)}"] if found.data_metrics else []
    bound = [f"proven bound E = {bound_text(found.bound)}, largest error seen {found.largest_error:.3g}"]
    bound += (
        [f"their labels differ on {found.rows_labelled_otherwise:,} of {found.rows:,} rows"]
        if found.rows
        else []
    )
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
    blocks: list[Block] = [
        Paragraph(f"{found.model} (fingerprint {found.fingerprint}) on {found.setup}"),
        Grid(["", ""], [(name, "\n".join(lines)) for name, lines in links.items()], text_columns=2),
    ]
    blocks += warnings(found.warnings)
    blocks += [Paragraph("\n".join(mismatch_lines(found)), "code")] if found.examples else []
    blocks += [
        Paragraph(f"FAILED, because of {_FAULTS[fault]}. {message}", "bad")
        for fault, message in found.problems
    ]
    return blocks + [Paragraph("PASSED", "good")] * found.passed
