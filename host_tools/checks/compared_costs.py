"""The costs of all the models in a comparison."""

from collections.abc import Iterable, Mapping
from itertools import chain

from joblib import Parallel, delayed

from ...codegen.header import choose_mode
from ...trainer.fitting.workers import map_processes, usable_cores
from ...trainer.model.model import Model, Optimize
from ...trainer.support.progress import Progress, collect, silent
from ..toolchain.boards import find_board
from ..toolchain.building import Firmware
from .cost import Cost, measure_size, with_instructions

# Unrolled, a forest of 100 trees takes the compiler longer than all the rest of a comparison.
_MOST_UNROLLED = 1000  # branches


def measure_costs(
    models: Mapping[str, Model],
    board: str | None = None,
    *,
    cc: str | None = None,
    optimize: Optimize | None = None,
    progress: Progress = silent,
) -> dict[str, Cost]:
    """By name, the cost of each model that fits the board, as `firmfit compare` shows it.

    Unless `optimize` says otherwise, a large forest is table-driven.
    """
    # `auto` is the same as one of the methods. The largest take longest, so they start first.
    kinds = {name: (model.fingerprint, model.name, model.optimize) for name, model in models.items()}
    distinct = {kinds[name]: model for name, model in models.items()}
    order = sorted(distinct, key=lambda kind: -distinct[kind].integer.scorer.branches)

    # Threads will do to wait for compilers and emulators. A bound is Python's own work, so it needs a process.
    threads = Parallel(usable_cores(), require="sharedmem", return_as="generator")
    built = threads(delayed(_all_but_the_bound)(distinct[kind], board, cc, optimize) for kind in order)
    under_way: list[Iterable[Cost | None]] = []
    progress("Compiling", 0, len(order))
    for kind, (cost, firmware) in zip(order, built, strict=True):
        # A forest's bound can take longer than all the rest, so each starts as soon as its firmware is there.
        job = cost, distinct[kind], firmware
        under_way.append(map_processes(with_instructions, [job]) if firmware else [cost])
        progress("Compiling", len(under_way), len(order))
    costs = dict(zip(order, collect(chain(*under_way), len(order), "Measuring", progress), strict=True))
    return {name: cost for name in models if (cost := costs[kinds[name]])}


def _all_but_the_bound(
    model: Model, board: str | None, cc: str | None, optimize: Optimize | None
) -> tuple[Cost | None, Firmware | None]:
    """With the firmware of a table model, whose instructions are still to be bounded."""
    if optimize is None:
        optimize = "size" if model.integer.scorer.branches > _MOST_UNROLLED else choose_mode(model, None)
    cost, firmware = measure_size(model, board, cc, optimize, counting=find_board(board).counts_instructions)
    if cost and firmware and model.front_end:
        return with_instructions(cost, model, firmware), None
    return cost, firmware
