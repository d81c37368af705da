"""Options that go together. A command takes a group as one dataclass, whose fields are a function's keywords."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from ...trainer.errors import InputError
from ...trainer.support.options import refuse_without_data
from .options import (
    BoardName,
    CompilerName,
    EmulatorName,
    Group,
    Header,
    Interval,
    Negative,
    Optimize,
    Positive,
    Seed,
)

if TYPE_CHECKING:
    from ...trainer.data.dataset import Dataset
    from ...trainer.model.model import Model
    from ...trainer.tables import Table


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer sees it, with each group's options in place of the group."""
    single: list[inspect.Parameter] = []
    groups: dict[str, type] = {}
    for parameter in inspect.signature(command).parameters.values():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
        else:
            single.append(parameter)
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{option: given.pop(option) for option in members[name]})
        command(**given)

    flat = single + [parameter for group in members.values() for parameter in group.values()]
    keywords = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in flat]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run


@dataclass(frozen=True)
class TableGroup:
    """The keywords of `read_table`."""

    columns: Annotated[str | None, Option(metavar="A,B", help="Column names, for a file with no header.")] = (
        None
    )
    header_row: Annotated[
        int | None, Option(metavar="N", help="The row of names, or 0 for none. Default: detected.")
    ] = None
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="One character, tab or space. Default: detected.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Such as cp1250. Default: Unicode or Windows-1252.")
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None, Option(help="The decimal mark, where a file is ambiguous.")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None

    def read(self, path: Path) -> "Table":
        from ...trainer.recordings.folders import names_many_files
        from ...trainer.recordings.formats import is_signal_file
        from ...trainer.tables import read_table

        if names_many_files(path):
            raise InputError(
                f"{path} stands for many files, and not for one table. To learn from the raw samples in them, give "
                "--window, as in --window 2s. Options for tables, such as --separator, do not apply."
            )
        if is_signal_file(path):
            raise InputError(
                f"{path.name} is an EDF or WFDB recording, and not a table. To learn from its raw samples, give "
                "--window, as in --window 2s. Only a model that was trained so takes it, and options for tables "
                "such as --separator do not apply."
            )
        columns = None if self.columns is None else [name.strip() for name in self.columns.split(",")]
        options: dict[str, Any] = vars(self) | {"columns": columns}
        return read_table(path, **options)

    def for_recordings(self, path: Path, output: Path | None = None) -> object:
        """A recording need not be a table, so it is read as one only if an option says how.

        `output` is refused if it is one of the recordings' files.
        """
        from ...trainer.recordings.protecting import protected

        return protected(path if self == TableGroup() else self.read(path), [output])

    def for_model(self, model: "Model", path: Path | None, output: Path | None = None) -> object:
        if path is None:
            refuse_without_data(**vars(self))
            return None
        return self.for_recordings(path, output) if model.front_end else self.read(path)


@dataclass(frozen=True)
class DatasetGroup:
    """The keywords of `load_dataset`."""

    target: Annotated[str, Option(metavar="COL", help="The column to predict.")]
    task: Annotated[
        Literal["binary", "multiclass", "regression"] | None,
        Option(help="Default: as the target column suggests."),
    ] = None
    positive: Positive = None
    negative: Negative = None
    drop: Annotated[
        list[str] | None, Option(metavar="COL", help="A column to leave out. Repeat it, or use commas.")
    ] = None
    schema: Annotated[
        Path | None, Option(metavar="FILE", help="Units, ranges and missing codes: see firmfit schema.")
    ] = None
    group: Group = None
    ordered: Annotated[
        bool, Option("--ordered", help="The rows are a recording: evaluate in blocks of time.")
    ] = False
    fill: Annotated[Literal["median", "mode"], Option(help="What fills the gaps in numbers.")] = "median"
    balance: Annotated[bool, Option("--balance", help="Fit on equally many rows of each class.")] = False
    seed: Seed = 0

    def load(self, table: "Table", **more: Any) -> "Dataset":
        from ...trainer.data.loading import load_dataset

        return load_dataset(table, **vars(self), **more)


@dataclass(frozen=True)
class SignalGroup:
    """The keywords that `load_recordings` has beyond those of `load_dataset`."""

    window: Annotated[
        str | None,
        Option(metavar="N|2.56s", help="DATA holds raw samples: learn from windows of this length."),
    ] = None
    hop: Annotated[
        str | None, Option(metavar="N|1.28s", help="From one window's end to the next. Default: the window.")
    ] = None
    rate: Annotated[
        float | None, Option(metavar="HZ", help="Samples per second, or for an alarm on a table, rows.")
    ] = None
    resample: Annotated[
        float | None, Option(metavar="HZ", help="Bring recordings with uneven time stamps to this rate.")
    ] = None
    time: Annotated[
        str | None, Option(metavar="COL", help="The samples' times, which show rate and gaps.")
    ] = None
    recording: Annotated[
        str | None, Option(metavar="COL", help="Tells the recordings of one table apart.")
    ] = None
    channels: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The channels to choose from. Default: every measurement."),
    ] = None


@dataclass(frozen=True)
class AlarmGroup:
    """The keywords of `train` and `tune` that describe an alarm."""

    alarm: Annotated[
        str | None,
        Option(metavar="K/N", help="Raise an alarm when K of the last N results are positive, or none."),
    ] = None
    alarm_on: Annotated[
        list[str] | None,
        Option(metavar="CLASS", help="Of several classes, one that raises it. Repeat it, or use commas."),
    ] = None
    refractory: Annotated[
        str | None,
        Option(metavar="30s|N", help="The least time, or samples or rows, from one alarm to the next."),
    ] = None
    max_false_alarms: Annotated[
        float | None,
        Option(
            metavar="PER_HOUR", help="Choose the threshold, K and N to find the most events at this rate."
        ),
    ] = None
    interval: Interval = None


@dataclass(frozen=True)
class BuildGroup:
    """The keywords that say how firmware is built."""

    board: BoardName = None
    cc: CompilerName = None
    optimize: Optimize = None
    header: Header = None


@dataclass(frozen=True)
class DeviceGroup(BuildGroup):
    """The keywords of `DeviceOptions`."""

    emulator: EmulatorName = None
    port: Annotated[str | None, Option(metavar="URL", help="A serial port, a pyserial URL, or auto.")] = None
    baud: Annotated[int, Option(help="The baud rate of that port.")] = 115_200
    elf: Annotated[Path | None, Option(metavar="FILE", help="Boot firmware that you built.")] = None
    timeout: Annotated[float, Option(metavar="SECONDS", help="When a silent link counts as dead.")] = 10.0
    show_noise: Annotated[bool, Option("--show-noise", help="Print what arrives between frames.")] = False
