"""What `stream` shows and logs while it runs, and says when it ends."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from rich.live import Live

from ...trainer.errors import InputError
from ...trainer.model.model import Model
from ...trainer.signals.alarm import AlarmState
from ...trainer.support.files import PathLike
from ...trainer.support.plurals import counted
from ...trainer.tables import csv_text
from ..checks.streaming import StreamedRecord, StreamedWindow, StreamSummary
from ..checks.verdict import state_text
from ..heads import host_head
from .blocks import Block, Grid, Paragraph, printable
from .terminal import console, table_of
from .verify_report import flags_text

OnRecord = Callable[[StreamedRecord], None]
_LATEST_SHOWN = 12


def _columns(model: Model) -> list[str]:
    head = host_head(model)
    place = ["recording", "end"] if model.front_end else ["row"]
    alarm = ["alarm", "alarm_state"] if model.alarm else []
    return [*place, "seconds", head.score_name, head.outcome_name, "flags", *alarm, "python", "latency_ms"]


def _cells(model: Model, record: StreamedRecord) -> list[object]:
    place = [record.recording, record.end] if isinstance(record, StreamedWindow) else [record.row]
    state = record.alarm_state
    alarm = [] if state is None else [int(state == AlarmState.RAISED), state_text(state)]
    return [
        *place,
        f"{record.seconds:.3f}",
        record.answer.score,
        host_head(model).outcome(record.answer.score, record.answer.label),
        flags_text(record.answer.flags),
        *alarm,
        "agrees" if record.agrees else "DIFFERS",
        f"{record.latency_ms:.2f}",
    ]


def _alarm_news(record: StreamedRecord, state_before: int | None) -> str | None:
    place = f"row {record.row}"
    if isinstance(record, StreamedWindow):
        place = f'recording "{record.recording}", end {record.end}'
    if record.alarm_state == AlarmState.RAISED:
        return f"ALARM at {place}"
    if record.alarm_state == state_before:
        return None
    if record.alarm_state == AlarmState.NO_SIGNAL:
        return f"No signal from {place}"
    return f"Signal again from {place}" if state_before == AlarmState.NO_SIGNAL else None


@contextmanager
def record_display(model: Model, stderr: bool) -> Iterator[OnRecord]:
    """The latest records in a table that redraws itself, or plain lines in a pipe.

    Alarms stay above the table, since its rows soon scroll away.
    """
    out = console(stderr)

    def print_line(record: StreamedRecord) -> None:
        pairs = zip(_columns(model), _cells(model, record), strict=True)
        print(printable(" ".join(f"{name}={cell}" for name, cell in pairs)), file=out.file, flush=True)

    latest: deque[list[object]] = deque(maxlen=_LATEST_SHOWN)
    state_before: int | None = None

    def redraw(record: StreamedRecord) -> None:
        nonlocal state_before
        latest.append(_cells(model, record))
        if news := _alarm_news(record, state_before):
            out.print(printable(news), style="bold", markup=False, highlight=False)
        state_before = record.alarm_state

    if out.is_terminal:
        with Live(
            console=out, get_renderable=lambda: table_of(Grid(_columns(model), list(latest), text_columns=0))
        ):
            yield redraw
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
    if summary.alarms is not None:
        text = f"The device raised {counted(summary.alarms, 'alarm')}."
        if summary.no_signal:
            text += f" It had no signal for {summary.no_signal:,} of the {things}."
        blocks.append(Paragraph(text))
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
