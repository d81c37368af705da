"""The worst case of a model's predict function in a linked program."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ...codegen.interface import interface_of
from ...trainer.model.model import Model
from .cells import cells_of, divided
from .intervals import Interval
from .memory import Memory
from .paths import Paths
from .program import NoBoundError, Program
from .state import State
from .values import simplest

_RECORD_SPACING = 0x4000
# Each search gives a bound. One that was quick is repeated with finer cells, which may give a lower one.
_MAX_SEARCHES, _QUICK_BLOCKS = 4, 5000


def _count(cells: Sequence[Interval]) -> int:
    return sum(len(each.low) for each in cells)


class WorstCase:
    """Costs from predict's first instruction to its return: cycles on an AVR, and otherwise instructions."""

    def __init__(self, model: Model, elf: Path) -> None:
        self._interface, self._program = interface_of(model), Program(elf)
        name = f"{self._interface.prefix}_predict"
        self._copies = [Paths(self._program, entry) for entry in self._program.addresses_of(name)]
        if not self._copies:
            raise NoBoundError(f"the firmware has no symbol {name}")

    def bound(self, flagged_too: bool = False) -> int:
        """The most that a record in range can cost, or else any bit pattern."""
        return self.bound_within([cells_of(field.input, flagged_too) for field in self._interface.fields])

    def bound_within(self, cells: Sequence[Interval]) -> int:
        """The most that a record can cost whose inputs are all within their `cells`."""
        return max(self._bound_of(paths, cells) for paths in self._copies)

    def cost_of(self, function: str) -> int | None:
        """The cost of another function, which takes no record. None unless the firmware has exactly one."""
        entries = self._program.addresses_of(function)
        if len(entries) != 1:
            return None
        return Paths(self._program, entries[0]).dearest(State(self._memory_at_call([]), [])).cost

    def bound_on_state(self, function: str, known: Mapping[int, int]) -> int:
        """The most that a function can cost which takes a pointer to a state, and then any number.

        The state may hold anything, but for the bytes that are `known` by their offsets.
        """
        program, memory = self._program, self._memory_at_call([])
        pointer, number = map(program.register, program.cpu.arguments)
        memory.write(number.address, number.size, None)
        memory.write(pointer.address, pointer.size, state := program.cpu.free_ram + _RECORD_SPACING)
        for offset, byte in known.items():
            memory.write(program.ram + state + offset, 1, byte)
        entries = program.addresses_of(function)
        if not entries:
            raise NoBoundError(f"the firmware has no symbol {function}")
        return max(Paths(program, entry).dearest(State(memory, [])).cost for entry in entries)

    def _bound_of(self, paths: Paths, cells: Sequence[Interval]) -> int:
        costs = []
        for _ in range(_MAX_SEARCHES):
            savings = [np.zeros(len(each.low), np.float32) for each in cells]
            outcome = paths.dearest(State(self._memory_at_call(cells), savings))
            costs.append(outcome.cost)
            finer = [divided(each, outcome.coarse[index]) for index, each in enumerate(cells)]
            if outcome.blocks > _QUICK_BLOCKS or _count(finer) == _count(cells):
                break
            cells = finer
        return min(costs)

    def _memory_at_call(self, cells: Sequence[Interval]) -> Memory:
        cpu, memory = self._program.cpu, Memory()
        registers = {cpu.stack_pointer: cpu.free_ram, **cpu.presets}
        # The record is the second argument if the first says where the result goes, so each gets a copy.
        for number, argument in enumerate(cpu.arguments, start=1):
            registers[argument] = record = cpu.free_ram + number * _RECORD_SPACING
            for field, each in zip(self._interface.fields, cells, strict=False):
                size = field.bits // 8
                value = simplest(field.index, each, size)
                memory.write(self._program.ram + record + field.offset, size, value)
        for name, value in registers.items():
            register = self._program.register(name)
            memory.write(register.address, register.size, value)
        return memory
