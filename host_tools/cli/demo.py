"""The whole flow, on a table and on raw samples, as the commands that a user would type."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Exit

from ...trainer.support.files import write_file
from .options import Folder

_TABLE_CREDIT = (
    "Data: Breast Cancer Wisconsin (Diagnostic), by Wolberg, Mangasarian and Street, from the UCI "
    "Machine Learning Repository, as it ships with scikit-learn."
)
_SIGNAL_CREDIT = (
    "Data: synthetic recordings of an accelerometer on the wrist, which firmfit has just made up."
)


def demo(
    context: Context,
    run: Annotated[Literal["table", "signals"] | None, Argument(help="Only this run. Default: both.")] = None,
    output: Folder = Path("firmfit-demo"),
) -> None:
    """Train, generate, verify and profile two small models.

    One is of a real table, and the other of synthetic raw samples.

    Example: firmfit demo
    """
    if run != "signals":
        options = "--target diagnosis --positive malignant --top 4"
        _run(context, _TABLE_CREDIT, _write_table(output), options, output / "tumour.json")
    if run != "table":
        options = "--target activity --rate 50 --window 2s --hop 1s --group subject --top 6"
        _run(context, _SIGNAL_CREDIT, _write_signals(output), options, output / "wrist.json")


def _write_table(folder: Path) -> Path:
    from sklearn.datasets import load_breast_cancer

    from ...trainer.tables import csv_text

    table = load_breast_cancer()
    columns = dict(zip(table.feature_names, table.data.T, strict=True))
    return write_file(
        folder / "breast_cancer.csv", csv_text(columns | {"diagnosis": table.target_names[table.target]})
    )


def _write_signals(folder: Path) -> Path:
    from ...trainer.tables import csv_text
    from .demo_signals import wrist_recordings

    return write_file(folder / "synthetic_wrist.csv", csv_text(wrist_recordings()))


def _run(context: Context, credit: str, data: Path, options: str, model: Path) -> None:
    from ..reports.blocks import Heading, Paragraph
    from ..reports.terminal import show

    show([Paragraph(credit)])
    steps: list[list[object]] = [
        ["train", data, *options.split(), "-o", model],
        ["generate", model, "-o", model.parent],
        ["verify", model, data],
        ["profile", model, data],
    ]
    for step in steps:
        arguments = [str(word) for word in step]
        show([Heading(f"$ firmfit {shlex.join(arguments)}")])
        if status := context.find_root().command.main(arguments, "firmfit", standalone_mode=False):
            raise Exit(status)
