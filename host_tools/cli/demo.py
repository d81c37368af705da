"""The whole flow on a real table, as the commands that a user would type."""

import shlex
from pathlib import Path

from typer import Context, Exit

from ...trainer.support.files import write_file
from .options import Folder

_CREDIT = (
    "Data: Breast Cancer Wisconsin (Diagnostic), by Wolberg, Mangasarian and Street, from the UCI "
    "Machine Learning Repository, as it ships with scikit-learn."
)


def demo(context: Context, output: Folder = Path("firmfit-demo")) -> None:
    """Train, generate, verify and profile, on a real table.

    Example: firmfit demo
    """
    from sklearn.datasets import load_breast_cancer

    from ...trainer.tables import csv_text
    from ..reports.blocks import Heading, Paragraph
    from ..reports.terminal import show

    table = load_breast_cancer()
    columns = dict(zip(table.feature_names, table.data.T, strict=True)) | {
        "diagnosis": table.target_names[table.target]
    }
    data, model = write_file(output / "breast_cancer.csv", csv_text(columns)), output / "tumour.json"
    show([Paragraph(_CREDIT)])
    steps: list[list[object]] = [
        ["train", data, "--target", "diagnosis", "--positive", "malignant", "--top", 4, "-o", model],
        ["generate", model, "-o", output],
        ["verify", model, data],
        ["profile", model, data],
    ]
    for step in steps:
        arguments = [str(word) for word in step]
        show([Heading(f"$ firmfit {shlex.join(arguments)}")])
        if status := context.find_root().command.main(arguments, "firmfit", standalone_mode=False):
            raise Exit(status)
