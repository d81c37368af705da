"""Measuring a C predictor's flash, and its instructions or cycles over real records."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.codegen.stages import head_of
from firmfit.host_tools.emulators.running import boot
from firmfit.host_tools.link.ports import DEFAULT_BAUD, open_port
from firmfit.host_tools.toolchain.boards import BOARDS
from firmfit.host_tools.toolchain.building import Recipe, TooLargeError
from firmfit.host_tools.toolchain.compilers import find_compiler
from firmfit.host_tools.toolchain.footprint import link_alone
from firmfit.host_tools.toolchain.sizes import elf_footprint
from firmfit.trainer import Model
from firmfit.trainer.model.model import Optimize
from firmfit.trainer.support.arrays import Ints, Values

from .tables import against

CPUS = {"microbit": "Cortex-M0", "stm32f4": "Cortex-M4F", "hifive1": "RV32IMAC", "uno": "AVR"}
_RECORDS = 50
_ANSWER = np.dtype([("ticks", "<u4"), ("answer", "<i4")])  # what harness.c sends for each record
_MOST_DISAGREEMENTS = 1  # a peer's rounding may tip a record that is close to its threshold
_MOST_SECONDS = 300
_STACK_BYTES = 600  # no linker leaves room for it


@dataclass(frozen=True)
class Predictor:
    """C that defines record_t, PREDICT and ANSWER, with sample records and Python's answers.

    An answer is a whole number: a label, or a value in steps of which `tolerance` may be lost to rounding.
    """

    source: str
    records: bytes
    answers: Ints
    tolerance: int = 0
    uncounted: int = 0  # so many records at the start only fill the predictor's state
    options: tuple[str, ...] = ()  # for the compiler
    # The same model in a slower form, whose flash counts where that is less.
    compact: "Predictor | None" = None


@dataclass(frozen=True)
class Cost:
    flash: float
    mean: float  # instructions, or on AVR cycles
    worst: float
    ram: float = 0  # without the stack

    def __str__(self) -> str:
        return f"{self.mean:,.0f} ({self.worst:,.0f}) / {self.flash:,.0f}"


def mean_cost(costs: Sequence[Cost | None]) -> Cost | None:
    known = [(cost.flash, cost.mean, cost.worst) for cost in costs if cost]
    return Cost(*np.mean(known, axis=0)) if len(known) == len(costs) else None


def ratios(theirs: Cost | None, own: Cost | None, faster: float = 0, smaller: float = 0) -> tuple[str, str]:
    """How many times faster and smaller our own is, against these targets."""
    if not (theirs and own):
        return "-", "-"
    return against(theirs.mean / own.mean, faster), against(theirs.flash / own.flash, smaller)


def sample(rows: int) -> Ints:
    return np.random.default_rng(0).permutation(rows)[:_RECORDS]


def ours(model: Model, values: Values, optimize: Optimize = "speed") -> Predictor:
    """With all its checks, and on the records as they are: gaps and spikes take the slow path."""
    interface, records = interface_of(model), model.encode(values)[sample(len(values[0]))]
    results = model.reference(records)
    member, answers = "label", results.label
    if model.head.kind == "value":
        member, answers = head_of(model).score_member, results.score
    glue = f"typedef {interface.prefix}_input_t record_t;\n#define ANSWER(result) (result.{member})\n"
    return Predictor(
        f"#define {interface.prefix}_predict PREDICT\n" + header(model, optimize) + glue,
        interface.pack(records),
        answers,
    )


def measure(predictor: Predictor, name: str = "microbit") -> Cost | None:
    """With the board's GCC at -O2, whoever wrote the C. None if it does not fit the board.

    A count runs from the predictor's first instruction to its return, both included.
    """
    cost = _measure_form(predictor, name)
    compact = _measure_form(predictor.compact, name) if predictor.compact else None
    if cost and compact:
        return replace(cost, flash=min(cost.flash, compact.flash))
    return cost or compact


def _measure_form(predictor: Predictor, name: str) -> Cost | None:
    board, count = BOARDS[name], len(predictor.answers)
    recipe = Recipe(board, find_compiler(board, "gcc"), "speed")
    source = {"predictor.h": predictor.source.encode()}
    libraries = [*predictor.options, "-fbuiltin", "-lm", "-lc"]
    if name == "hifive1":
        libraries.insert(0, "--specs=picolibc.specs")
    harness = {
        "harness.c": Path(__file__).with_suffix(".c").read_bytes(),
        "records.h": ", ".join(map(str, predictor.records)).encode(),
    }
    record_bytes = len(predictor.records) // count
    try:
        size = elf_footprint(link_alone(recipe, source, "PREDICT", libraries))
        elf = recipe.firmware(source | harness, [f"-DRECORD_BYTES={record_bytes}u", *libraries])
    except TooLargeError:
        return None
    if board.ram_bytes and elf_footprint(elf).ram + _STACK_BYTES > board.ram_bytes:
        return None
    emulator = "simavr" if "simavr" in board.emulators else "qemu"
    with boot(elf, board, emulator) as running:
        answers = np.frombuffer(_collect(running.url, count * _ANSWER.itemsize), _ANSWER)
    differ = np.abs(answers["answer"] - predictor.answers) > predictor.tolerance
    if np.count_nonzero(differ) > _MOST_DISAGREEMENTS:
        raise AssertionError("The C does not answer as its Python model does.")
    counts = board.emulators[emulator].counter.count(answers["ticks"][predictor.uncounted :])
    return Cost(size.flash, float(counts.mean()), float(counts.max()), size.ram)


def _collect(url: str, size: int) -> bytes:
    """The harness starts at any byte, and may miss those that come while it boots."""
    deadline, output = time.monotonic() + _MOST_SECONDS, b""
    with closing(open_port(url, DEFAULT_BAUD)) as port:
        while len(output) < size:
            if time.monotonic() > deadline:
                raise TimeoutError(f"The harness sent {len(output)} of {size} bytes.")
            if not output:
                port.write(b"go")
            output += port.read(size - len(output))
    return output
