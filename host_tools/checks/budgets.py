"""Holding candidates to a budget, by compiling them and examining the code."""

from dataclasses import dataclass, field
from typing import Self

from ...codegen.header import check_mode
from ...trainer.errors import InputError
from ...trainer.fitting.admission import Refusal
from ...trainer.model.model import Model, Optimize, as_model
from ...trainer.model.origin import Origin
from ...trainer.support.files import PathLike
from ..toolchain.boards import find_board
from ..toolchain.room import room_for_model
from .cost import Cost, check_limits, exceeds, measure_cost

_SHARE_IF_UNLINKED = 1.2  # a guess, by which the next candidate is smaller


def _share(used: int | None, limit: int | None, is_given: bool = True) -> float:
    """0 for no limit. One that was not given steers the training only once a model exceeds it."""
    return used / limit if used and limit and (is_given or used > limit) else 0


@dataclass
class Budget:
    """Pass `admit` to `train`. The limits are on what `profile` measures: predict, or init and push for a hop.

    Either includes any alarm. On an AVR, `max_instructions` limits cycles. The board's own memory is a limit too.
    """

    max_flash: int | None = None
    max_instructions: int | None = None
    board: str | None = None
    cc: str | None = None
    optimize: Optimize | None = None  # None takes the faster kernel whenever it fits
    max_ram: int | None = None
    costs: dict[int, list[Cost]] = field(default_factory=dict, init=False)  # by fingerprint

    def __post_init__(self) -> None:
        check_limits(max_flash=self.max_flash, max_instructions=self.max_instructions, max_ram=self.max_ram)
        check_mode(self.optimize)
        board = find_board(self.board)
        if self.max_instructions is not None and not board.is_microcontroller:
            raise InputError(f"Instructions cannot be counted on {board.name}. Use another board.")

    @classmethod
    def of(cls, model: Model | PathLike) -> Self | None:
        """The one that a model was trained to meet, if any."""
        origin = as_model(model).origin
        if not origin.limits:
            return None
        limit = origin.limits.get
        return cls(limit("max_flash"), limit("max_instructions"), origin.board, max_ram=limit("max_ram"))

    def admit(self, model: Model) -> Model | Refusal:
        """The model in a mode that fits, or else how far it is from one."""
        modes: list[Optimize] = [self.optimize] if self.optimize else ["speed", "size"]
        counting, measured = self.max_instructions is not None, []
        most_flash, most_ram = self._most_bytes()
        for optimize in modes:
            cost = measure_cost(model, self.board, self.cc, optimize, counting, most_flash, most_ram)
            if cost is None:
                continue
            measured.append(cost)
            self.costs.setdefault(model.fingerprint, []).append(cost)
            if exceeds(cost.ram_bytes, most_ram):
                break  # both modes have the same state
            if exceeds(cost.flash_bytes, most_flash):
                continue
            if exceeds(cost.time_max, self.max_instructions):
                break  # the table-driven kernel is slower still
            return model.model_copy(update={"optimize": optimize, "origin": self._noted_in(model.origin)})
        if not measured:
            return Refusal(self._shortfall(), flash=_SHARE_IF_UNLINKED, optimize=modes[-1])
        nearest = min(measured, key=lambda cost: max(self._shares(cost)))
        return Refusal(self._shortfall(), *self._shares(nearest), nearest.optimize)

    @property
    def words(self) -> str:
        """As the command line gives it."""
        options = [f"--{name.replace('_', '-')} {limit}" for name, limit in self.limits.items()]
        return " ".join([*options, f"--board {find_board(self.board).name}"])

    @property
    def limits(self) -> dict[str, int]:
        given = {
            "max_flash": self.max_flash,
            "max_instructions": self.max_instructions,
            "max_ram": self.max_ram,
        }
        return {name: int(limit) for name, limit in given.items() if limit is not None}

    def _noted_in(self, origin: Origin) -> Origin:
        """Without the compiler, whose path holds on one computer only."""
        return origin.model_copy(update={"limits": self.limits, "board": find_board(self.board).name})

    def _most_bytes(self) -> tuple[int | None, int | None]:
        """Of flash and of RAM."""
        room = room_for_model(find_board(self.board))
        if room is None:
            return self.max_flash, self.max_ram
        return min(self.max_flash or room.flash, room.flash), min(self.max_ram or room.ram, room.ram)

    def _shares(self, cost: Cost) -> tuple[float, float, float]:
        most_flash, most_ram = self._most_bytes()
        return (
            _share(cost.flash_bytes, most_flash, self.max_flash is not None),
            _share(cost.time_max, self.max_instructions),
            _share(cost.ram_bytes, most_ram, self.max_ram is not None),
        )

    def cost_of(self, model: Model) -> Cost:
        return next(cost for cost in self.costs[model.fingerprint] if cost.optimize == model.optimize)

    def _shortfall(self) -> str:
        costs, board = [cost for each in self.costs.values() for cost in each], find_board(self.board).name
        if not costs and self.max_instructions is not None:
            return f"No model fits {board} together with the firmware that its time is counted in."
        if not costs:
            return f"No model fits the flash of {board} at all."
        counted = [cost for cost in costs if cost.time_max is not None]
        if counted:
            least = min(counted, key=lambda cost: cost.time_max or 0)
            needs = f"{least.flash_bytes:,} bytes of flash and {least.time_max:,} {least.time_unit}"
        else:
            needs = f"{min(cost.flash_bytes for cost in costs):,} bytes of flash"
        least_ram = min(cost.ram_bytes for cost in costs)
        if self.max_ram is not None or exceeds(least_ram, self._most_bytes()[1]):
            needs += f", and {least_ram:,} bytes of RAM"
        return f"No model fits the budget on {board}. The smallest one needs {needs}."
