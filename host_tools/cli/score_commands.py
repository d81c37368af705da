"""Commands that apply a saved model to a table, or to recordings."""

import math
import sys
from typing import Annotated

from typer import Option

from ...trainer.support.files import check_outputs, write_file
from .option_groups import TableGroup
from .options import (
    DataFile,
    Group,
    Interval,
    Json,
    ModelFile,
    ModelsRate,
    ModelsRecording,
    ModelsTarget,
    ModelsTime,
    Negative,
    OutputFile,
    Positive,
    Report,
)
from .printing import print_json, print_report


def evaluate(
    model_file: ModelFile,
    data: DataFile,
    table_options: TableGroup,
    by: Annotated[str | None, Option(metavar="COL", help="Also score each subgroup of this column.")] = None,
    target: ModelsTarget = None,
    positive: Positive = None,
    negative: Negative = None,
    group: Group = None,
    rate: ModelsRate = None,
    time: ModelsTime = None,
    recording: ModelsRecording = None,
    interval: Interval = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Score a model's integer form on new labelled rows or recordings.

    Example: firmfit evaluate heart.json other_hospital.csv --by sex --report review.html
    """
    from ... import trainer
    from ..reports.evaluate_report import evaluation_blocks, evaluation_object, evaluation_page
    from ..reports.terminal import progress_display

    check_outputs([report], [model_file, data])
    model = trainer.Model.load(model_file)
    source = table_options.for_model(model, data, report)
    with progress_display() as progress:
        found = trainer.evaluate(
            model,
            source,
            target=target,
            positive=positive,
            negative=negative,
            by=by,
            group=group,
            rate=rate,
            time=time,
            recording=recording,
            interval=interval,
            progress=progress,
        )
    if report:
        write_file(report, evaluation_page(model, found, by, data.name))
    print_report(as_json, evaluation_object(model, found), evaluation_blocks(model, found, by))


def predict(
    model_file: ModelFile,
    data: DataFile,
    table_options: TableGroup,
    integer: Annotated[
        bool, Option("--integer", help="Give the device's own scores, not the float model's.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Add each input's term, a window's features, and OWOD's weights.")
    ] = False,
    keep: Annotated[list[str] | None, Option(metavar="COL", help="Copy this column, such as an ID.")] = None,
    rate: ModelsRate = None,
    time: ModelsTime = None,
    recording: ModelsRecording = None,
    group: Annotated[
        str | None,
        Option(metavar="COL", help="The subjects, for a signal model or an alarm. Default: as in training."),
    ] = None,
    output: OutputFile = None,
    as_json: Json = False,
) -> None:
    """Write the result of each row or window as CSV.

    That is its label, score and probability, or its value, with its flags and any alarm.

    Example: firmfit predict heart.json new.csv --keep patient_id -o predictions.csv
    """
    from ... import trainer
    from ...trainer.tables import csv_text
    from ..reports.blocks import warnings
    from ..reports.terminal import progress_display, show

    check_outputs([output], [model_file, data])
    model = trainer.Model.load(model_file)
    source = table_options.for_model(model, data, output)
    with progress_display() as progress:
        found = trainer.predict(
            model,
            source,
            integer=integer,
            explain=explain,
            keep=keep,
            rate=rate,
            time=time,
            recording=recording,
            group=group,
            progress=progress,
        )
    show(warnings(found.warnings), stderr=True)
    if output:
        write_file(output, csv_text(found.columns))
    if as_json:
        print_json({name: _json_cells(column) for name, column in found.columns.items()})
    elif not output:
        sys.stdout.buffer.write(csv_text(found.columns).encode())


def _json_cells(column: object) -> list[object]:
    """As Python's own types, with None for NaN, which is not JSON."""
    import numpy as np

    cells = np.asarray(column, dtype=object).tolist()
    return [None if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells]
