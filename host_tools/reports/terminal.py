"""Reports and progress in a terminal. In a pipe or a log they are plain lines."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress as Bars, TextColumn, TimeElapsedColumn
from rich.table import Table

from ...trainer.support.progress import Progress
from .blocks import Block, Grid, Heading, Paragraph, printable

_STYLES = {"good": "bold green", "warning": "yellow", "bad": "bold red"}
_PIPE_WIDTH = 1000  # so that no line of a log is wrapped
_LONG_SECONDS = 5


def console(stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPE_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def table_of(grid: Grid) -> Table:
    table = Table(box=SIMPLE_HEAD, show_edge=False, show_header=any(grid.head), collapse_padding=True)
    for index, name in enumerate(grid.head):
        table.add_column(
            printable(name), justify="left" if index < grid.text_columns else "right", overflow="fold"
        )
    for row in grid.rows:
        table.add_row(*map(printable, row))
    return table


def show(blocks: Iterable[Block], stderr: bool = False) -> None:
    out = console(stderr)
    for block in blocks:
        if isinstance(block, Heading):
            out.print(f"\n{printable(block.text)}", style="bold", soft_wrap=True)
        elif isinstance(block, Paragraph):
            out.print(printable(block.text), style=_STYLES.get(block.tone), soft_wrap=True)
        elif isinstance(block, Grid):
            out.print(table_of(block))


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on standard error, or without a terminal a line per task and per quarter of a long one."""
    out, seen = console(stderr=True), set()
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Bars(*columns, console=out, transient=True, disable=not out.is_terminal) as bars:
        bar = bars.add_task("Starting", total=None)

        def advance(task: str, done: int, total: int) -> None:
            bars.update(bar, description=task, completed=done, total=total)
            is_long = (bars.tasks[0].elapsed or 0) > _LONG_SECONDS
            quarter = 4 * done // total if is_long else 0
            if not out.is_terminal and (task, quarter) not in seen:
                seen.add((task, quarter))
                out.print(f"{task}: {done:,} of {total:,}" if quarter else f"{task}...")

        yield advance
