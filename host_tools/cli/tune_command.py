"""The command that changes a saved model's operating point."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ...trainer.support.files import check_outputs
from .option_groups import AlarmGroup, TableGroup
from .options import (
    Group,
    Json,
    MinRecall,
    ModelFile,
    ModelsRate,
    ModelsRecording,
    ModelsTarget,
    ModelsTime,
    Negative,
    OptionalData,
    Positive,
)
from .printing import print_report


def tune(
    model_file: ModelFile,
    alarm_options: AlarmGroup,
    table_options: TableGroup,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    data: OptionalData = None,
    probability: Annotated[
        float | None, Option(metavar="P", help="Call a result positive above this probability.")
    ] = None,
    min_recall: MinRecall = None,
    target: ModelsTarget = None,
    positive: Positive = None,
    negative: Negative = None,
    group: Group = None,
    rate: ModelsRate = None,
    time: ModelsTime = None,
    recording: ModelsRecording = None,
    as_json: Json = False,
) -> None:
    """Move a model's threshold or change its alarm, without refitting.

    Example: firmfit tune heart.json --probability 0.3 -o cautious.json

    Example: firmfit tune falls.json one_patient.csv --max-false-alarms 0.5 -o own.json
    """
    from ... import trainer
    from ..reports.blocks import Paragraph
    from ..reports.terminal import progress_display
    from ..reports.tune_report import tuning_blocks, tuning_object

    check_outputs([output], [data])
    model = trainer.Model.load(model_file)
    with progress_display() as progress:
        tuned = trainer.tune(
            model,
            table_options.for_model(model, data, output),
            probability=probability,
            min_recall=min_recall,
            **vars(alarm_options),
            target=target,
            positive=positive,
            negative=negative,
            group=group,
            rate=rate,
            time=time,
            recording=recording,
            progress=progress,
        )
    tuned.model.save(output)
    closing = Paragraph(f"\nWrote {output}, with the same interface. Next: firmfit verify {output}", "good")
    print_report(as_json, {"model": str(output), **tuning_object(tuned)}, [*tuning_blocks(tuned), closing])
