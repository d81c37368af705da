"""Commands that apply a saved model to a table."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from ...trainer.support.files import check_outputs, write_file
from .option_groups import DataFile, Reading
from .options import Group, Json, ModelFile, Negative, Positive, Report, emit, load_model


def evaluate(
    model_file: ModelFile,
    data: DataFile,
    reading: Reading,
    by: Annotated[str | None, Option(metavar="COL", help="Also score each subgroup of this column.")] = None,
    target: Annotated[
        str | None, Option(metavar="COL", help="The column of labels. Default: as in training.")
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    group: Group = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Score a model's integer form on new labelled data.

    Example: firmfit evaluate heart.json other_hospital.csv --by sex --report review.html
    """
    from ...trainer.evaluation.evaluating import evaluate as evaluate_model
    from ..reports import evaluate_report
    from ..reports.html_page import html_page

    check_outputs([report], [model_file, data])
    model = load_model(model_file)
    found = evaluate_model(
        model, reading.table(data), target=target, positive=positive, negative=negative, by=by, group=group
    )
    blocks = evaluate_report.evaluation_blocks(model, found, by)
    if report:
        facts = {
            "model": f"{model.name}, method {model.origin.method}, fingerprint {model.fingerprint:08X}",
            "data": data.name,
            "SHA-256": found.data_sha256,
            "training seed": model.origin.settings.get("seed", "not known"),
        }
        fitted = evaluate_report.fitted_blocks("The model", model, found.values, found.truth)
        write_file(report, html_page(f"{model.name} evaluated on {data.name}", blocks + fitted, facts))
    emit(as_json, evaluate_report.evaluation_object(found), blocks)


def predict(
    model_file: ModelFile,
    data: DataFile,
    reading: Reading,
    integer: Annotated[
        bool, Option("--integer", help="Give the device's own scores, not the float model's.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Add each input's term, and OWOD's weights and distances.")
    ] = False,
    keep: Annotated[list[str] | None, Option(metavar="COL", help="Copy this column, such as an ID.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write each row's label, score, probability and flags as CSV.

    Example: firmfit predict heart.json new.csv --keep patient_id -o predictions.csv
    """
    import numpy as np

    from ...trainer.evaluation import predictions
    from ...trainer.tables import csv_text
    from ..reports.blocks import warnings
    from ..reports.terminal import show

    check_outputs([output], [model_file, data])
    found = predictions.predict(
        load_model(model_file), reading.table(data), integer=integer, explain=explain, keep=keep
    )
    columns = found.columns
    show(warnings(found.warnings), stderr=True)
    if output:
        write_file(output, csv_text(columns))
    if as_json:
        cells = {name: np.asarray(column, dtype=object).tolist() for name, column in columns.items()}
        # NaN, which alone differs from itself, is not JSON.
        emit(
            True,
            {name: [cell if cell == cell else None for cell in column] for name, column in cells.items()},
            [],
        )
    elif not output:
        sys.stdout.buffer.write(csv_text(columns).encode())
