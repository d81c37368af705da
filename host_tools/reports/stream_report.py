"""What `stream` shows while it runs, and when it ends."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rich.live import Live

from ...trainer.model.model import Model
from ...trainer.tables import csv_text
from ..checks.streaming import Reading, StreamSummary
from .blocks import Block, Grid, Paragraph, printable
from .terminal import console, table_of
from .verify_report import flags_text, label_text

_HEAD = ["row", "seconds", "score", "label", "flags", "python", "latency_ms"]
_SHOWN = 12


def _cells(model: Model, reading: Reading) -> list[object]:
    names = dict(enumerate(model.head.labels.names, start=1))
    label = names.get(reading.label, label_text(reading.label))
    agreement = "agrees" if reading.agrees else "DIFFERS"
    return [
        reading.row,
        f"{reading.seconds:.3f}",
        reading.score,
        label,
        flags_text(reading.flags),
        agreement,
        f"{reading.latency_ms:.2f}",
    ]


@contextmanager
def reading_display(model: Model, log: Path | None, stderr: bool) -> Iterator[Callable[[Reading], None]]:
    """The latest readings in a table that redraws itself, or plain lines in a pipe."""
    out, latest = console(stderr), deque[list[object]](maxlen=_SHOWN)
    with ExitStack() as stack:
        if out.is_terminal:
            stack.enter_context(
                Live(console=out, get_renderable=lambda: table_of(Grid(_HEAD, list(latest), 0)))
            )
        file = None

        def on_reading(reading: Reading) -> None:
            nonlocal file
            latest.append(cells := _cells(model, reading))
            if log:
                text = csv_text({name: [cell] for name, cell in zip(_HEAD, cells, strict=True)})
                head, line = text.split("\n", 1)
                if (
                    file is None
                ):  # not before the first reading, so that a run which cannot start loses no old log
                    log.parent.mkdir(parents=True, exist_ok=True)
                    file = stack.enter_context(log.open("w", encoding="utf-8", buffering=1))
                    file.write(head + "\n")
                file.write(line)
            if not out.is_terminal:
                print(
                    printable(" ".join(f"{n}={c}" for n, c in zip(_HEAD, cells, strict=True))),
                    file=out.file,
                    flush=True,
                )

        yield on_reading


def summary_blocks(summary: StreamSummary, disturbed: bool, passed: bool) -> list[Block]:
    changes = f"{summary.label_changes:,} ({summary.label_changes / max(summary.records, 1):.1%})"
    counts = (
        f"{summary.mismatches:,} differ from Python; {summary.retries:,} retries, {summary.resets:,} resets."
    )
    return [
        Paragraph(
            f"{summary.records:,} records to {summary.setup}{', until interrupted' * summary.interrupted}."
        ),
        Paragraph(f"Latency: mean {summary.latency_mean_ms:.2f} ms, worst {summary.latency_max_ms:.2f} ms."),
        *([Paragraph(f"The disturbances changed the label of {changes}.")] if disturbed else []),
        Paragraph(f"PASSED: {counts}", "good") if passed else Paragraph(f"FAILED: {counts}", "bad"),
    ]
