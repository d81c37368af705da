"""The costs of all the models in a comparison."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from ...codegen.header import choose_mode
from ...trainer.fitting.workers import in_processes, usable_cores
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

    costs = _costs([distinct[kind] for kind in order], board, cc, optimize, progress) if order else []
    return {name: cost for name in models if (cost := costs[order.index(kinds[name])])}


def _costs(
    models: list[Model], board: str | None, cc: str | None, optimize: Optimize | None, progress: Progress
) -> list[Cost | None]:
    """Threads will do to wait for compilers and emulators. A bound is Python's own work, so it needs a process."""

    def build(model: Model) -> tuple[Cost | None, Model, Firmware | None]:
        """With the firmware of a table model, whose instructions are still to be bounded."""
        mode = optimize or _mode_of(model)
        cost, firmware = measure_size(model, board, cc, mode, counting=find_board(board).counts_instructions)
        if model.front_end:
            return with_instructions(cost, model, firmware), model, None
        return cost, model, firmware

    progress("Compiling", 0, len(models))
    with ThreadPoolExecutor(usable_cores()) as threads:
        built = threads.map(build, models)
        # The largest model's bound can take longer than all the rest, so it does not wait for the other builds.
        with in_processes(with_instructions, [next(built)]) as of_largest:
            others = collect(built, len(models) - 1, "Compiling", progress)
            with in_processes(with_instructions, others) as of_others:
                return collect(chain(of_largest, of_others), len(models), "Measuring", progress)


def _mode_of(model: Model) -> Optimize:
    return "size" if model.integer.scorer.branches > _MOST_UNROLLED else choose_mode(model, None)
