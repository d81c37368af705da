"""The arguments and single options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ...firmware import boards_with

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model file.")]
_FORMATS = (
    "A CSV, TSV, xlsx, Parquet, ARFF, Stata or SAS transport file, which may be compressed. "
    "Raw samples may also be EDF, WFDB, a manifest of files, a folder, "
    "or a pattern such as phone/{activity}_{subject}.csv."
)
DataFile = Annotated[Path, Argument(metavar="DATA", help=_FORMATS)]
OptionalData = Annotated[Path | None, Argument(metavar="[DATA]", help=_FORMATS)]
Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write into.")]
OutputFile = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Default: standard output.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Report = Annotated[Path | None, Option(metavar="FILE", help="Also write a self-contained HTML page.")]
Seed = Annotated[int, Option(min=0, help="Seeds all that is random.")]
Positive = Annotated[
    list[str] | None, Option(metavar="LABEL", help="A positive label. Repeat it, or use commas.")
]
Negative = Annotated[
    list[str] | None, Option(metavar="LABEL", help="A negative label. Other labels are then left out.")
]
Group = Annotated[
    str | None, Option(metavar="COL", help="The column of subjects. Default: an ID column with repeats.")
]
MaxFlash = Annotated[int | None, Option(min=1, metavar="BYTES", help="The budget for predict's flash.")]
MaxInstructions = Annotated[
    int | None,
    Option(min=1, metavar="N", help="The budget for its worst record in range, or hop. In cycles on an AVR."),
]
AllowResets = Annotated[bool, Option("--allow-resets", help="Do not fail when the device resets.")]
BoardName = Annotated[
    str | None,
    Option(metavar="B", help=f"One of {', '.join(boards_with('board.c'))}. Default: microbit."),
]
CompilerName = Annotated[
    str | None,
    Option("--cc", metavar="CC", help="gcc, zig or a compiler's path. Default: the board's GCC, else Zig."),
]
Optimize = Annotated[
    Literal["speed", "size"] | None, Option(help="Unrolled or table-driven. Default: the model's own mode.")
]
Header = Annotated[Path | None, Option(metavar="FILE", help="Use the header that ships, not a fresh one.")]
EmulatorName = Annotated[
    str | None, Option(metavar="E", help="unicorn, qemu, renode or simavr. Default: the first one found.")
]
MaxRam = Annotated[int | None, Option(min=1, metavar="BYTES", help="The budget for RAM, without the stack.")]
MinRecall = Annotated[
    float | None, Option(metavar="R", help="Set the threshold to find this share of positives.")
]
Interval = Annotated[
    str | None,
    Option(metavar="COL", help="For an alarm on rows at no fixed rate: the time to the next, as rr_ms."),
]
ModelsTarget = Annotated[
    str | None, Option(metavar="COL", help="The column to predict. Default: as in training.")
]
ModelsRate = Annotated[
    float | None, Option(metavar="HZ", help="Samples per second in DATA, for a signal model or an alarm.")
]
ModelsTime = Annotated[str | None, Option(metavar="COL", help="The samples' times. Default: as in training.")]
ModelsRecording = Annotated[
    str | None,
    Option(metavar="COL", help="Tells the recordings of one table apart. Default: as in training."),
]
