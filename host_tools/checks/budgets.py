"""Holding candidates to a budget, by compiling them and examining the code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from numbers import Integral

from joblib import Parallel, delayed

from ...codegen.header import check_mode, choose_mode
from ...trainer.errors import InputError
from ...trainer.fitting.admission import Refusal
from ...trainer.model.model import Model, Optimize
from ...trainer.support.progress import Progress, silent
from ..toolchain.boards import find_board
from ..toolchain.building import TooLargeError, link_firmware, model_header, recipe_for
from ..toolchain.footprint import predict_footprint
from ..worst_case import WorstCase

# Unrolled, a forest of 100 trees takes the compiler longer than all the rest of a comparison.
_MOST_UNROLLED_TO_COMPARE = 1000  # branches


@dataclass(frozen=True)
class Cost:
    optimize: Optimize
    flash_bytes: int
    instructions_max: int | None  # a bound for records in range; None when there was no need for it


def check_limits(max_flash: int | None, max_instructions: int | None) -> None:
    for name, limit in {"max_flash": max_flash, "max_instructions": max_instructions}.items():
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, Integral) or limit < 1):
            raise InputError(f"{name} is {limit!r}. Give a whole number, of 1 or more.")


def measure_cost(
    model: Model,
    board: str | None,
    cc: str | None,
    optimize: Optimize,
    counting: bool,
    max_flash: int | None = None,
) -> Cost | None:
    """None if the model cannot be linked for the board at all. Above `max_flash`, nothing is counted."""
    recipe, header_file = recipe_for(model, board, cc, optimize), model_header(model, optimize)
    try:
        flash = predict_footprint(model, recipe, header_file).flash
        if not counting or _exceeds(flash, max_flash):
            return Cost(optimize, flash, None)
        # The firmware that `profile` runs, so that both give one figure. Linked alone, the code can differ.
        firmware = link_firmware(model, recipe, header_file)
    except TooLargeError:
        return None
    return Cost(optimize, flash, WorstCase(model, firmware.elf).bound())


def _exceeds(used: int | None, limit: int | None) -> bool:
    return limit is not None and (used is None or used > limit)


def _share(used: int | None, limit: int | None) -> float:
    return used / limit if used and limit else 0


def _mode_to_compare_in(model: Model) -> Optimize:
    if model.integer.scorer.branches > _MOST_UNROLLED_TO_COMPARE:
        return "size"
    return choose_mode(model, None)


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
    finished = count(1)

    def cost_of(model: Model) -> Cost | None:
        mode = optimize or _mode_to_compare_in(model)
        cost = measure_cost(model, board, cc, mode, counting=find_board(board).counts_instructions)
        progress("Measuring", next(finished), len(models))
        return cost

    costs = Parallel(n_jobs=-1, prefer="threads")(delayed(cost_of)(model) for model in models.values())
    return {name: cost for name, cost in zip(models, costs, strict=True) if cost}


@dataclass
class Budget:
    """Pass `admit` to `train`. Both limits are on predict alone: its flash, and its worst record in range."""

    max_flash: int | None = None
    max_instructions: int | None = None
    board: str | None = None
    cc: str | None = None
    optimize: Optimize | None = None  # None takes the faster kernel whenever it fits
    costs: dict[int, list[Cost]] = field(default_factory=dict, init=False)  # by fingerprint

    def __post_init__(self) -> None:
        check_limits(self.max_flash, self.max_instructions)
        check_mode(self.optimize)
        board = find_board(self.board)
        if self.max_instructions is not None and not board.counts_instructions:
            raise InputError(
                f"Instructions cannot be counted on {board.name}. Use --max-flash, or another board."
            )

    def admit(self, model: Model) -> Model | Refusal:
        """The model in a mode that fits, or else how far it is from one."""
        modes: list[Optimize] = [self.optimize] if self.optimize else ["speed", "size"]
        counting, measured = self.max_instructions is not None, []
        for optimize in modes:
            cost = measure_cost(model, self.board, self.cc, optimize, counting, self.max_flash)
            if cost is None:
                continue
            measured.append(cost)
            self.costs.setdefault(model.fingerprint, []).append(cost)
            if _exceeds(cost.flash_bytes, self.max_flash):
                continue
            if _exceeds(cost.instructions_max, self.max_instructions):
                break  # the table-driven kernel is slower still
            return model.model_copy(update={"optimize": optimize})
        if not measured:
            return Refusal(self._shortfall(), flash=1)
        shares = [
            (_share(cost.flash_bytes, self.max_flash), _share(cost.instructions_max, self.max_instructions))
            for cost in measured
        ]
        return Refusal(self._shortfall(), *min(shares, key=max))

    def cost_of(self, model: Model) -> Cost:
        return next(cost for cost in self.costs[model.fingerprint] if cost.optimize == model.optimize)

    def _shortfall(self) -> str:
        costs, board = [cost for each in self.costs.values() for cost in each], find_board(self.board).name
        if not costs:
            return f"No model fits the flash of {board} at all."
        counted = [cost for cost in costs if cost.instructions_max is not None]
        if counted:
            least = min(counted, key=lambda cost: cost.instructions_max or 0)
            needs = f"{least.flash_bytes:,} bytes of flash and {least.instructions_max:,} instructions"
        else:
            needs = f"{min(cost.flash_bytes for cost in costs):,} bytes of flash"
        return f"No model fits the budget on {board}. The smallest one needs {needs}."
