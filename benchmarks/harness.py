"""Measuring a C predictor's flash, and its instructions or cycles over real records."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.host_tools.emulators.running import boot
from firmfit.host_tools.link.ports import open_port
from firmfit.host_tools.toolchain.boards import BOARDS
from firmfit.host_tools.toolchain.building import Recipe, TooLargeError
from firmfit.host_tools.toolchain.compilers import find_compiler
from firmfit.host_tools.toolchain.footprint import elf_footprint, link_alone
from firmfit.trainer import Label, Model
from firmfit.trainer.model.model import Optimize
from firmfit.trainer.support.arrays import Bools, Ints, Values

CPUS = {"microbit": "Cortex-M0", "stm32f4": "Cortex-M4F", "hifive1": "RV32IMAC", "uno": "AVR"}
_RECORDS = 50


@dataclass(frozen=True)
class Predictor:
    """C that defines record_t, PREDICT and IS_POSITIVE, with sample records and Python's answers."""

    source: str
    records: bytes
    positive: Bools


@dataclass(frozen=True)
class Cost:
    flash: float
    mean: float  # instructions, or on AVR cycles
    worst: float

    def __str__(self) -> str:
        return f"{self.mean:,.0f} ({self.worst:,.0f}) / {self.flash:,.0f}"


def mean_cost(costs: Sequence[Cost | None]) -> Cost | None:
    known = [(cost.flash, cost.mean, cost.worst) for cost in costs if cost]
    return Cost(*np.mean(known, axis=0)) if len(known) == len(costs) else None


def sample(rows: int) -> Ints:
    return np.random.default_rng(0).permutation(rows)[:_RECORDS]


def ours(model: Model, values: Values, optimize: Optimize = "speed") -> Predictor:
    """With all its checks, and on the records as they are: gaps and spikes take the slow path."""
    interface, records = interface_of(model), model.encode(values)[sample(len(values[0]))]
    glue = (
        f"typedef {interface.prefix}_input_t record_t;\n"
        f"#define IS_POSITIVE(result) (result.label == {Label.POSITIVE.value})\n"
    )
    positive = model.reference(records).label == Label.POSITIVE
    return Predictor(
        f"#define {interface.prefix}_predict PREDICT\n" + header(model, optimize) + glue,
        interface.pack(records),
        positive,
    )


def measure(predictor: Predictor, name: str = "microbit") -> Cost | None:
    """With the board's GCC at -O2, whoever wrote the C. None if it does not fit the board."""
    board, count = BOARDS[name], len(predictor.positive)
    recipe, source = (
        Recipe(board, find_compiler(board, "gcc"), "speed"),
        {"predictor.h": predictor.source.encode()},
    )
    libraries = ["--specs=picolibc.specs"] * (name == "hifive1") + ["-fbuiltin", "-lm", "-lc"]
    files = {
        "harness.c": Path(__file__).with_suffix(".c").read_bytes(),
        "records.h": str([*predictor.records])[1:-1].encode(),
    }
    try:
        flash = elf_footprint(link_alone(recipe, source, "PREDICT", libraries)).flash
        elf = recipe.firmware(
            source | files, [f"-DRECORD_BYTES={len(predictor.records) // count}u", *libraries]
        )
    except TooLargeError:
        return None
    emulator = "simavr" if name == "uno" else "qemu"
    with boot(elf, board, emulator) as running, closing(open_port(running.url, 115_200)) as port:
        output = b""
        for _ in range(30_000):
            port.write(b"" if output else b"go")
            if len(output := output + port.read(4096)) >= 5 * count:
                break
    answers, counter = (
        np.frombuffer(output, [("ticks", "<u4"), ("positive", "?")]),
        board.emulators[emulator].counter,
    )
    if np.count_nonzero(answers["positive"] != predictor.positive) > 1:
        raise AssertionError("The C does not answer as its Python model does.")
    counts = counter.count(answers["ticks"])
    return Cost(flash, float(counts.mean()), float(counts.max()))
