"""Arguments and groups of options that several commands share."""

import inspect
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from ...trainer.data.dataset import Dataset
    from ...trainer.model.model import Model
    from ...trainer.tables import Table
    from ..reports.blocks import Block

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model file.")]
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
    int | None, Option(min=1, metavar="N", help="The budget for its worst record in range.")
]
AllowResets = Annotated[bool, Option("--allow-resets", help="Do not fail when the device resets.")]
Board = Annotated[
    str | None,
    Option(metavar="B", help="microbit (the default), nrf52840dk, stm32f4, hifive1, uno or native."),
]
Compiler = Annotated[
    str | None,
    Option("--cc", metavar="CC", help="gcc, zig or a compiler's path. Default: the board's GCC, else Zig."),
]
Optimize = Annotated[
    Literal["speed", "size"] | None, Option(help="Unrolled or table-driven. Default: the model's own mode.")
]
Header = Annotated[Path | None, Option(metavar="FILE", help="Use the header that ships, not a fresh one.")]
Emulator = Annotated[
    str | None, Option(metavar="E", help="unicorn, qemu, renode or simavr. Default: the first one found.")
]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass in place of that dataclass's options."""
    own = inspect.signature(command).parameters.values()
    groups = {
        p.name: p.annotation for p in own if isinstance(p.annotation, type) and is_dataclass(p.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def run(**given: Any) -> None:
        built = {
            name: group(**{key: given.pop(key) for key in members[name]}) for name, group in groups.items()
        }
        command(**built, **given)

    flat = [
        *(p for p in own if p.name not in groups),
        *(p for group in members.values() for p in group.values()),
    ]
    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run


@dataclass(frozen=True)
class Learning:
    target: Annotated[str, Option(metavar="COL", help="The column of labels.")]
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

    def dataset(
        self, table: "Table", features: list[str] | None = None, like: Path | None = None
    ) -> "Dataset":
        from ...trainer.data.loading import load_dataset

        return load_dataset(table, **vars(self), features=features, like=like)


@dataclass(frozen=True)
class Compiling:
    board: Board = None
    cc: Compiler = None
    optimize: Optimize = None
    header: Header = None


@dataclass(frozen=True)
class Connecting(Compiling):
    emulator: Emulator = None
    port: Annotated[str | None, Option(metavar="URL", help="A serial port, a pyserial URL, or auto.")] = None
    baud: Annotated[int, Option(help="The baud rate of that port.")] = 115_200
    elf: Annotated[Path | None, Option(metavar="FILE", help="Boot firmware that you built.")] = None
    timeout: Annotated[float, Option(metavar="SECONDS", help="When a silent link counts as dead.")] = 10.0
    show_noise: Annotated[bool, Option("--show-noise", help="Print what arrives between frames.")] = False

    @property
    def target(self) -> dict[str, Any]:
        def on_noise(noise: bytes) -> None:
            print(f"device: {repr(noise)[2:-1]}", file=sys.stderr)

        options = {name: value for name, value in vars(self).items() if name != "show_noise"}
        return options | {"on_noise": on_noise if self.show_noise else None}


def load_model(path: Path) -> "Model":
    from ...trainer.model.model import Model

    return Model.load(path)


def emit(as_json: bool, content: dict[str, Any], blocks: "Iterable[Block]") -> None:
    if as_json:
        print(json.dumps(content), flush=True)
    else:
        from ..reports.terminal import show

        show(blocks)
