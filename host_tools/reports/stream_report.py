"""What `stream` shows and logs while it runs, and says when it ends."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from rich.live import Live

from ...trainer.errors import InputError
from ...trainer.model.model import Model
from ...trainer.support.files import PathLike
from ...trainer.tables import csv_text
from ..checks.streaming import StreamedRecord, StreamedWindow, StreamSummary
from ..heads import host_head
from .blocks import Block, Grid, Paragraph, printable
from .terminal import console, table_of
from .verify_report import flags_text

OnRecord = Callable[[StreamedRecord], None]
_LATEST_SHOWN = 12


def _columns(model: Model) -> list[str]:
    head = host_head(model)
    place = ["recording", "end"] if model.front_end else ["row"]
    return [*place, "seconds", head.score_name, head.outcome_name, "flags", "python", "latency_ms"]


def _cells(model: Model, record: StreamedRecord) -> list[object]:
    place = [record.recording, record.end] if isinstance(record, StreamedWindow) else [record.row]
    return [
        *place,
        f"{record.seconds:.3f}",
        record.answer.score,
        host_head(model).outcome(record.answer.score, record.answer.label),
        flags_text(record.answer.flags),
        "agrees" if record.agrees else "DIFFERS",
        f"{record.latency_ms:.2f}",
    ]


@contextmanager
def record_display(model: Model, stderr: bool) -> Iterator[OnRecord]:
    """The latest records in a table that redraws itself, or plain lines in a pipe."""
    out = console(stderr)

    def print_line(record: StreamedRecord) -> None:
        pairs = zip(_columns(model), _cells(model, record), strict=True)
        print(printable(" ".join(f"{name}={cell}" for name, cell in pairs)), file=out.file, flush=True)

    if out.is_terminal:
        latest: deque[list[object]] = deque(maxlen=_LATEST_SHOWN)
        with Live(
            console=out, get_renderable=lambda: table_of(Grid(_columns(model), list(latest), text_columns=0))
        ):
            yield lambda record: latest.append(_cells(model, record))
    else:
        yield print_line


@contextmanager
def record_log(model: Model, path: PathLike | None) -> Iterator[OnRecord]:
    """A CSV line per record. The file is opened at the first, so a run that cannot start loses no old log."""
    file: TextIO | None = None

    def write(record: StreamedRecord) -> None:
        nonlocal file
        if path is None:
            return
        columns = {name: [cell] for name, cell in zip(_columns(model), _cells(model, record), strict=True)}
        names, line = csv_text(columns).split("\n", 1)
        try:
            if file is None:
                place = Path(path)
                place.parent.mkdir(parents=True, exist_ok=True)
                file = stack.enter_context(place.open("w", encoding="utf-8", buffering=1))
                file.write(names + "\n")
            file.write(line)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error

    with ExitStack() as stack:
        yield write


def summary_blocks(model: Model, summary: StreamSummary) -> list[Block]:
    ending = ", until interrupted" if summary.interrupted else ""
    things = "windows" if model.front_end else "records"
    blocks: list[Block] = [
        Paragraph(f"{summary.records:,} {things} to {summary.setup}{ending}."),
        Paragraph(f"Latency: mean {summary.latency_mean_ms:.2f} ms, worst {summary.latency_max_ms:.2f} ms."),
    ]
    if summary.disturbed:
        share = summary.label_changes / max(summary.records, 1)
        changes = f"{summary.label_changes:,} ({share:.1%})"
        blocks.append(
            Paragraph(host_head(model).changes_text(changes, summary.shift_mean, summary.shift_max))
        )
    if summary.windows_lost:
        blocks.append(
            Paragraph(f"Dropouts cost {summary.windows_lost:,} windows, since each starts the windows anew.")
        )
    counts = (
        f"{summary.mismatches:,} differ from Python; {summary.retries:,} retries, {summary.resets:,} resets."
    )
    if summary.passed:
        return [*blocks, Paragraph(f"PASSED: {counts}", "good")]
    return [*blocks, Paragraph(f"FAILED: {counts}", "bad")]
