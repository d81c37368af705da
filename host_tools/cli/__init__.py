"""The command line. Start at the list of commands below: each is a function in a `*_commands.py` file.

A command calls a public function, and prints its result. It imports what it needs when it runs, which keeps
--help quick.
"""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from ...trainer.errors import FirmfitError, InputError
from ...trainer.support.notices import SAID_BY_OUR_READERS, ReadingWarning
from ...trainer.version import VERSION
from ..reports.blocks import printable
from . import (
    build_commands,
    demo,
    device_commands,
    import_command,
    learn_commands,
    score_commands,
    tune_command,
)
from .option_groups import with_groups
from .printing import print_json

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)

for _command in (
    demo.demo,
    learn_commands.schema,
    learn_commands.rank,
    learn_commands.train,
    tune_command.tune,
    learn_commands.compare,
    import_command.import_,
    score_commands.evaluate,
    score_commands.predict,
    build_commands.generate,
    build_commands.build,
    build_commands.flash,
    build_commands.emulate,
    device_commands.verify,
    device_commands.stream,
    device_commands.profile,
    build_commands.doctor,
):
    app.command(_command.__name__.removesuffix("_"))(with_groups(_command))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"firmfit {VERSION}")
        raise typer.Exit


@app.callback()
def _firmfit(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Turn labelled records or raw samples into integer-only C, and show that the device computes what Python does.

    Start with: firmfit demo

    Exit status: 0 success, 1 a comparison or budget failed, 2 bad input, 3 a tool or the link failed.
    """


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Print each ReadingWarning once on standard error, without Python's file and line."""
    show_other = warnings.showwarning
    shown: set[str] = set()

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if not issubclass(category, ReadingWarning):
            show_other(message, category, *place)
        elif str(message) not in shown:
            shown.add(str(message))
            sys.stderr.write(f"Warning: {printable(message)}\n")  # in one piece, as threads read the columns

    with warnings.catch_warnings(action="always", category=ReadingWarning):
        warnings.filterwarnings("ignore", SAID_BY_OUR_READERS, UserWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console that lacks a character must not end the run
    try:
        with _plain_warnings():
            app(prog_name="firmfit")
    except (FirmfitError, OSError) as error:
        status = error.status if isinstance(error, FirmfitError) else InputError.status
        print(f"Error: {printable(error)}", file=sys.stderr)
        if "--json" in sys.argv:
            print_json({"error": str(error), "status": status})
        sys.exit(status)
