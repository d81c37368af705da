"""The command that brings in a model that was trained elsewhere."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ...trainer.support.files import check_outputs, write_file
from .option_groups import TableGroup
from .options import Json, Report
from .printing import print_report


def import_(
    file: Annotated[
        Path, Argument(metavar="FILE", help="XGBoost's .json or .ubj, LightGBM's text file, or ONNX.")
    ],
    data: Annotated[
        Path, Argument(metavar="DATA", help="A table of rows like those that it was trained on.")
    ],
    table_options: TableGroup,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    target: Annotated[
        str | None, Option(metavar="COL", help="The column that it predicts, which has its classes' labels.")
    ] = None,
    task: Annotated[
        Literal["binary", "multiclass", "regression"] | None,
        Option(help="For a network without a final sigmoid or softmax. Default: as the target suggests."),
    ] = None,
    classes: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The labels of class 0, 1 and so on. Default: the target's."),
    ] = None,
    positive: Annotated[
        str | None,
        Option(metavar="LABEL", help="Of two classes, the one to detect. Not needed for 0/1 or yes/no."),
    ] = None,
    features: Annotated[
        list[str] | None, Option(metavar="A,B", help="Its columns in order, if FILE does not name them.")
    ] = None,
    drop: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A column that it does not take, if FILE does not name them."),
    ] = None,
    schema: Annotated[
        Path | None, Option(metavar="FILE", help="Units, ranges and missing codes: see firmfit schema.")
    ] = None,
    name: Annotated[str | None, Option(help="Prefixes the C. Default: the stem of the model file.")] = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Convert an XGBoost, LightGBM or ONNX file.

    The result is checked against the library itself, on the rows of DATA and on both sides of each threshold.

    Example: firmfit import booster.txt patients.csv --target died -o heart.json
    """
    from ... import trainer
    from ..reports.import_report import import_blocks, import_object, import_page

    check_outputs([output, report], [file, data, schema])
    imported = trainer.import_model(
        file,
        data if table_options == TableGroup() else table_options.read(data),
        target=target,
        task=task,
        classes=classes,
        positive=positive,
        features=features,
        drop=drop,
        name=name or output.stem,
        schema=schema,
    )
    imported.model.save(output)
    if report:
        write_file(report, import_page(imported, file, data))
    print_report(as_json, import_object(imported, output), import_blocks(imported, file, data, output))
