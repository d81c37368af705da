"""Commands that talk to a device."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ...trainer.errors import CheckError
from ...trainer.support.files import check_outputs, write_file
from .option_groups import DataFile, OptionalData, Reading
from .options import (
    AllowResets,
    Connecting,
    Json,
    MaxFlash,
    MaxInstructions,
    ModelFile,
    Report,
    Seed,
    emit,
    load_model,
)

_INTERRUPTED = 130


def verify(
    model_file: ModelFile,
    connecting: Connecting,
    reading: Reading,
    data: OptionalData = None,
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Also sweep every value of every 16-bit input.")
    ] = False,
    allow_resets: AllowResets = False,
    save_failures: Annotated[
        Path | None, Option(metavar="FILE", help="Write the failing records as CSV that replays.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Check that a device answers exactly as the Python reference does.

    Example: firmfit verify heart.json patients.csv --board stm32f4 --junit verify.xml
    """
    from ..checks import bit_for_bit
    from ..reports.html_page import html_page, junit_xml
    from ..reports.terminal import progress_display
    from ..reports.verify_report import verification_blocks

    check_outputs([save_failures, junit, report], [model_file, data, connecting.header, connecting.elf])
    model, table = load_model(model_file), None if data is None else reading.table(data)
    with progress_display() as progress:
        found = bit_for_bit.verify(
            model,
            table,
            exhaustive=exhaustive,
            allow_resets=allow_resets,
            progress=progress,
            **connecting.target,
        )
    blocks = verification_blocks(found)
    if save_failures:
        bit_for_bit.save_failures(model, found, save_failures)
    if junit:
        write_file(junit, junit_xml(found))
    if report:
        facts = {} if table is None else {"data": table.source, "SHA-256": table.digest}
        write_file(report, html_page(f"Verification of {model.name}", blocks, facts))
    emit(as_json, found.as_dict(), blocks)
    raise Exit(found.status)


def stream(
    model_file: ModelFile,
    data: DataFile,
    connecting: Connecting,
    reading: Reading,
    rate: Annotated[
        float | None, Option(metavar="HZ", help="Records per second. Default: as fast as it goes.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="COL", help="Pace by this column of seconds or timestamps.")
    ] = None,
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
    """Play a table to a device as a sensor would, and watch its answers.

    Example: firmfit stream heart.json patients.csv --rate 10 --noise 0.1 --log run.csv
    """
    from ..checks import streaming
    from ..reports.stream_report import reading_display, summary_blocks

    check_outputs([log], [model_file, data, connecting.header, connecting.elf])
    model, table = load_model(model_file), reading.table(data)
    disturbances = streaming.Disturbances(noise, dropouts, spikes, seed)
    with reading_display(model, log, stderr=as_json) as on_reading:
        summary = streaming.stream(
            model,
            table,
            rate=rate,
            time_column=time,
            disturbances=disturbances,
            on_reading=on_reading,
            **connecting.target,
        )
    passed = not summary.mismatches and (allow_resets or not summary.resets)
    content = {name: value for name, value in asdict(summary).items() if name != "setup"} | {"passed": passed}
    emit(as_json, content, summary_blocks(summary, bool(noise or dropouts or spikes), passed))
    if not passed:
        raise Exit(CheckError.status)
    raise Exit(_INTERRUPTED if summary.interrupted else 0)


def profile(
    model_file: ModelFile,
    connecting: Connecting,
    reading: Reading,
    data: OptionalData = None,
    max_flash: MaxFlash = None,
    max_instructions: MaxInstructions = None,
    as_json: Json = False,
) -> None:
    """Measure one prediction's flash, RAM, stack, and instructions or cycles.

    Example: firmfit profile heart.json --board microbit --max-flash 512
    """
    from ..checks import profiling
    from ..reports.profile_report import profile_blocks
    from ..reports.terminal import progress_display

    model, table = load_model(model_file), None if data is None else reading.table(data)
    with progress_display() as progress:
        found = profiling.profile(
            model,
            table,
            max_flash=max_flash,
            max_instructions=max_instructions,
            progress=progress,
            **connecting.target,
        )
    emit(as_json, found.as_dict(), profile_blocks(model.name, found))
    raise Exit(CheckError.status if found.over_budget else 0)
