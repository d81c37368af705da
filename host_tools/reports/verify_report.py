"""The report of verify."""

from ...codegen.header import bound_text
from ...trainer.inputs.input import Flag
from ...trainer.model.model import Model
from ...trainer.support.plurals import counted
from ..checks.verdict import Answer, Verification
from ..heads import host_head
from .blocks import Block, Grid, Heading, Paragraph, warnings
from .html_page import html_page
from .model_words import positive_blocks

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
    def text_of(answer: Answer | None) -> str:
        if answer is None:
            return "no window"
        head = host_head(model)
        return f"{head.score_name} {answer.score}, {head.label_text(answer.label)}, flags {flags_text(answer.flags)}"

    lines, separator = [], "; " if model.front_end else ", "
    for example in found.examples:
        title = example.record
        if example.values:
            values = ", ".join(f"{name} = {value}" for name, value in example.values.items())
            title += f" ({values})"
        lines += [
            title,
            f"  device:    {text_of(example.device)}",
            f"  reference: {text_of(example.reference)}",
            f"  at fault:  {separator.join(example.inputs_at_fault) or _NO_INPUT}",
        ]
    return lines


def alarm_mismatch_lines(found: Verification) -> list[str]:
    lines = []
    for example in found.alarm.examples if found.alarm else []:
        lines += [
            f"The alarm, {example.place}",
            f"  device:    {example.device}",
            f"  reference: {example.reference}",
        ]
    return lines


def _alarm_comparisons(found: Verification) -> list[str]:
    if found.alarm is None:
        return []
    if not found.alarm.made:
        return ["alarm: not compared"]
    alarm, things = found.alarm, "windows of recordings" if found.signals else "rows"
    verdict = counted(alarm.mismatches, "difference") if alarm.mismatches else "equal"
    line = f"alarm: {verdict} after {alarm.made:,} made-up results"
    if alarm.of_data:
        line += f" and {alarm.of_data:,} {things}, which raise {counted(alarm.raised_in_data, 'alarm')}"
    lines = [line]
    if alarm.refractory_is_cut_short:
        lines.append(
            "the refractory time is too long to wait out, so its counter was moved on to near its end"
        )
    if found.signals and found.passed and not alarm.positive_windows:
        lines.append("not tried: a positive result that comes through push. Give DATA that has one")
    return lines


def _comparisons(found: Verification) -> list[str]:
    if not found.records:
        return ["nothing was compared"]
    equal, signals = f"{found.records - found.mismatches:,} of {found.planned:,}", found.signals
    if signals is None:
        return [f"{equal} records equal bit for bit ({found.rows:,} rows, {found.vectors:,} test vectors)"]
    lines = [
        f"{equal} records and windows equal bit for bit",
        f"{signals.windows:,} windows of recordings, {signals.test_windows:,} of test signals, "
        f"{found.vectors:,} test vectors",
    ]
    if signals.choice:
        lines.append(f"recordings: {signals.sent}")
    if signals.most_windows_in_a_call > 1:
        lines.append(f"up to {signals.most_windows_in_a_call:,} windows ended in one call of push")
    elif found.passed:
        lines.append("not tried: several windows in one call, for which the device's FIFO is too small")
    return lines


def _three_links(model: Model, found: Verification) -> Grid:
    """From the labels to the device, each link checked on its own."""
    metrics_text = host_head(model).metrics_text
    trained = metrics_text(found.metrics)
    labels = [f"cross-validated {trained}" if trained else "not cross-validated by firmfit"]
    if found.data_metrics:
        data = "these recordings" if found.signals else "these rows"
        labels.append(f"on {data} {metrics_text(found.data_metrics)}")
    bound = [f"proven bound E = {bound_text(found.bound)}"]
    if found.records:
        bound[0] += f", largest error seen {found.largest_error:.3g}"
    scored, things = (found.signals.windows, "windows") if found.signals else (found.rows, "rows")
    if scored and (found.signals or found.has_sent_all):  # of a table, all rows were counted beforehand
        differing = f"{found.rows_labelled_otherwise:,} of {scored:,} {things}"
        bound.append(f"their {host_head(model).outcome_name}s differ on {differing}")
    device = [*_comparisons(found), *_alarm_comparisons(found)]
    if found.records or found.link.retries or found.link.resets:
        device.append(f"{found.link.retries:,} retries, {found.link.resets:,} resets, {found.seconds:.1f} s")
    links = {
        "labels and float model": labels,
        "float and integer model": bound,
        "integer model and device": device,
    }
    return Grid(["", ""], [(name, "\n".join(lines)) for name, lines in links.items()], text_columns=2)


def verification_blocks(model: Model, found: Verification) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(f"{found.model} (fingerprint {found.fingerprint}) on {found.setup}"),
        *positive_blocks(model),
        _three_links(model, found),
        *warnings(found.warnings),
    ]
    if lines := mismatch_lines(model, found) + alarm_mismatch_lines(found):
        blocks.append(Paragraph("\n".join(lines), "code"))
    for fault, message in found.problems:
        blocks.append(Paragraph(f"FAILED, because of {_FAULTS[fault]}. {message}", "bad"))
    if found.passed:
        blocks.append(Paragraph("PASSED", "good"))
    return blocks


def verification_page(model: Model, data_facts: dict[str, str], found: Verification) -> str:
    blocks = verification_blocks(model, found)
    if found.signals and found.signals.sent_parts:
        rows = [
            (part.recording, part.windows_before + 1, part.windows, part.of_windows)
            for part in found.signals.sent_parts
        ]
        blocks += [
            Heading("The recordings that were sent"),
            Grid(["recording", "from window", "windows", "of"], rows),
        ]
    return html_page(f"Verification of {model.name}", blocks, data_facts)
