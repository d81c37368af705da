"""Commands that talk to a device."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ...trainer.errors import CheckError
from ...trainer.support.files import check_outputs
from .option_groups import DeviceGroup, TableGroup
from .options import (
    AllowResets,
    DataFile,
    Json,
    MaxFlash,
    MaxInstructions,
    MaxRam,
    ModelFile,
    ModelsRate,
    ModelsRecording,
    ModelsTime,
    OptionalData,
    Report,
    Seed,
)
from .printing import print_report


def verify(
    model_file: ModelFile,
    device_options: DeviceGroup,
    table_options: TableGroup,
    data: OptionalData = None,
    rate: ModelsRate = None,
    time: ModelsTime = None,
    recording: ModelsRecording = None,
    exhaustive: Annotated[
        bool,
        Option("--exhaustive", help="Also sweep every value of every 16-bit input, and send all recordings."),
    ] = False,
    seed: Annotated[int, Option(min=0, help="Chooses the part of long recordings that is sent.")] = 0,
    allow_resets: AllowResets = False,
    save_failures: Annotated[
        Path | None, Option(metavar="FILE", help="Write the failing records as CSV that replays.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Check that a device answers exactly as Python does.

    Example: firmfit verify heart.json patients.csv --board stm32f4 --junit verify.xml
    """
    from ... import host_tools
    from ...trainer.model.model import Model
    from ..reports.terminal import progress_display
    from ..reports.verify_report import verification_blocks

    # A loaded model does not know its file, and a refusal should not wait for a large table.
    check_outputs([save_failures, junit, report], [model_file, data])
    model = Model.load(model_file)
    table = table_options.for_model(model, data)
    with progress_display() as progress:
        found = host_tools.verify(
            model,
            table,
            rate=rate,
            time=time,
            recording=recording,
            exhaustive=exhaustive,
            seed=seed,
            allow_resets=allow_resets,
            save_failures=save_failures,
            junit=junit,
            report=report,
            progress=progress,
            **vars(device_options),
        )
    print_report(as_json, found.as_dict(), verification_blocks(model, found))
    raise Exit(found.status)


def stream(
    model_file: ModelFile,
    data: DataFile,
    device_options: DeviceGroup,
    table_options: TableGroup,
    rate: Annotated[
        float | None,
        Option(
            metavar="HZ",
            help="Records or samples per second. Default: a signal model's rate, else as fast as it goes.",
        ),
    ] = None,
    time: Annotated[
        str | None,
        Option(metavar="COL", help="Seconds or timestamps, which pace a table and show the gaps in samples."),
    ] = None,
    recording: ModelsRecording = None,
    noise: Annotated[
        float, Option(metavar="SHARE", help="Noise, as a share of each column's standard deviation.")
    ] = 0,
    dropouts: Annotated[float, Option(metavar="CHANCE", help="The chance that a value goes missing.")] = 0,
    spikes: Annotated[float, Option(metavar="CHANCE", help="The chance that a value jumps far.")] = 0,
    seed: Seed = 0,
    log: Annotated[
        Path | None, Option(metavar="FILE", help="Write each result as CSV as it arrives.")
    ] = None,
    allow_resets: AllowResets = False,
    as_json: Json = False,
) -> None:
    """Play data to a device as a sensor would, and watch it answer.

    Example: firmfit stream heart.json patients.csv --rate 10 --noise 0.1 --log run.csv
    """
    from ... import host_tools
    from ...trainer.model.model import Model
    from ..reports.stream_report import record_display, summary_blocks

    check_outputs([log], [model_file, data])
    model = Model.load(model_file)
    table = table_options.for_model(model, data)
    with record_display(model, stderr=as_json) as show_record:
        summary = host_tools.stream(
            model,
            table,
            rate=rate,
            time=time,
            recording=recording,
            noise=noise,
            dropouts=dropouts,
            spikes=spikes,
            seed=seed,
            log=log,
            allow_resets=allow_resets,
            on_record=show_record,
            **vars(device_options),
        )
    print_report(as_json, summary.as_dict(), summary_blocks(model, summary))
    raise Exit(summary.status)


def profile(
    model_file: ModelFile,
    device_options: DeviceGroup,
    table_options: TableGroup,
    data: OptionalData = None,
    rate: ModelsRate = None,
    time: ModelsTime = None,
    recording: ModelsRecording = None,
    max_flash: MaxFlash = None,
    max_ram: MaxRam = None,
    max_instructions: MaxInstructions = None,
    as_json: Json = False,
) -> None:
    """Measure flash, RAM, stack, and instructions or cycles.

    The time is that of one prediction or hop, with any alarm.

    Example: firmfit profile heart.json --board microbit --max-flash 512
    """
    from ... import host_tools
    from ...trainer.model.model import Model
    from ..reports.profile_report import profile_blocks
    from ..reports.terminal import progress_display

    model = Model.load(model_file)
    table = table_options.for_model(model, data)
    with progress_display() as progress:
        found = host_tools.profile(
            model,
            table,
            rate=rate,
            time=time,
            recording=recording,
            max_flash=max_flash,
            max_ram=max_ram,
            max_instructions=max_instructions,
            progress=progress,
            **vars(device_options),
        )
    print_report(as_json, found.as_dict(), profile_blocks(model.name, found))
    raise Exit(CheckError.status if found.over_budget else 0)
