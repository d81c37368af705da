"""Running one block on a state, which splits wherever its records go different ways."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .blocks import Block
from .memory import Memory, Piece
from .program import JUMPS, NoBoundError, Operation, Place, Program
from .state import Comparison, State
from .values import Known, Value, Varying, apply, evaluate

_OPPOSITES = {"INT_LESSEQUAL": "INT_LESS", "INT_SLESSEQUAL": "INT_SLESS"}  # a <= b is not b < a
_NO_OPERAND = Place("constant", 0, 1)


class Exit(NamedTuple):
    state: State
    jump: str  # the operation that left the block
    target: int | None  # None if it could be anywhere


@dataclass
class Execution:
    """One pass through a block."""

    program: Program
    block: Block
    state: State
    temporaries: Memory
    keeps_constants: bool  # whether more paths are worth it, so that each has constants of its own
    exits: list[Exit] = field(default_factory=list)
    # The conditions that went both ways for one and the same cell, with the states that met them.
    undecided: list[tuple[Known, State]] = field(default_factory=list)

    def run(self, index: int = 0) -> None:
        operations = self.block.operations
        while index < len(operations):
            operation = operations[index]
            name = operation.name
            if name == "CBRANCH" or name == "INNER_CBRANCH":
                if not self._branch(operation, index):
                    return
            elif name == "INNER_BRANCH":
                index += operation.target - 1
            elif name in JUMPS:
                self._jump(operation)
                return
            elif self.keeps_constants and name == "INT_ZEXT" and self._is_open_condition(operation.inputs[0]):
                self._run_both_ways(operation.inputs[0], index)  # arithmetic on a condition is a branch too
                return
            else:
                self._compute(operation)
            index += 1
        self.exits.append(Exit(self.state, "BRANCH", self.block.last.end))

    def _compute(self, operation: Operation) -> None:
        name, output, inputs, space = operation
        if name == "STORE":
            address = self.state.resolve(self._read(inputs[0]))
            if not isinstance(address, int):
                raise NoBoundError("it writes to an address that depends on the record")
            self.state.memory.write_pieces(space + address, self._pieces(inputs[1]))
        elif output is None:
            return  # a hint or a change of mode
        elif name == "COPY":
            self._home(output).write_pieces(output.address, self._pieces(inputs[0]))
        elif name == "LOAD":
            self._home(output).write_pieces(output.address, self._load(inputs[0], space, output.size))
        elif (answer := self._known_answer(operation)) is not None:
            self._home(output).write(output.address, output.size, answer)
        else:
            a, b, *_ = *inputs, _NO_OPERAND, _NO_OPERAND
            value = apply(name, self._read(a), self._read(b), (a.size, b.size, output.size))
            self._home(output).write(output.address, output.size, value)

    def _branch(self, operation: Operation, index: int) -> bool:
        """Send off the records that take a conditional branch, and return whether any are left."""
        condition = self.state.resolve(self._read(operation.inputs[0]))
        if condition == 0:
            return True
        if self.state.is_undecided(condition):
            self.undecided.append((condition, self.state))
            if self._split_on_a_flag():
                return False
        certain = isinstance(condition, int)
        taking = self.state if certain else self._assuming(operation.inputs[0], 1, index)
        if operation.name == "CBRANCH":
            taking.cost += self.block.last.cost_if_taken
            self.exits.append(Exit(taking, "BRANCH", operation.target))
        else:
            replace(self, state=taking, temporaries=self.temporaries.copy()).run(index + operation.target)
        if not certain:
            self.state = self._assuming(operation.inputs[0], 0, index)
        return not certain

    def _split_on_a_flag(self) -> bool:
        """Run the last instruction once for each setting of an undecided flag, and return whether there was one.

        Later tests of that flag then agree with this one, as the instructions of an ARM IT block must.
        """
        for flag in self.block.flags:
            if self.state.is_undecided(self.state.resolve(self._read(flag))):
                self._run_both_ways(flag, len(self.block.operations) - len(self.block.last.operations))
                return True
        return False

    def _is_open_condition(self, place: Place) -> bool:
        """Whether a byte is 0 for some records and 1 for the rest."""
        value = self.state.resolve(self._read(place)) if place.size == 1 else None
        return isinstance(value, Varying) and self.state.possible(value).high.max() == 1

    def _run_both_ways(self, condition: Place, index: int) -> None:
        for setting in 0, 1:
            state = self._assuming(condition, setting, index)
            case = replace(self, state=state, temporaries=self.temporaries.copy())
            case._home(condition).write(condition.address, condition.size, setting)
            case.run(index)

    def _assuming(self, condition: Place, setting: int, index: int) -> State:
        """The records for which a condition, which the operation at `index` reads, can have that setting."""
        state = self.state.where(evaluate(self._read(condition)), setting)
        if index > 0 and condition.kind == "temporary":
            source = self.block.operations[index - 1]
            if source.output == condition and (comparison := self._comparison(source)):
                state.answered = comparison, bool(setting) != (source.name in _OPPOSITES)
        return state

    def _comparison(self, operation: Operation) -> Comparison | None:
        if operation.name not in _OPPOSITES and operation.name not in _OPPOSITES.values():
            return None
        a, b = map(self._read, operation.inputs)
        if a is None or b is None:
            return None  # two unknown values need not be the same one
        return (_OPPOSITES[operation.name], b, a) if operation.name in _OPPOSITES else (operation.name, a, b)

    def _known_answer(self, operation: Operation) -> int | None:
        if self.state.answered is None:
            return None
        comparison, holds = self.state.answered
        if self._comparison(operation) != comparison:
            return None
        return int(holds != (operation.name in _OPPOSITES))

    def _jump(self, operation: Operation) -> None:
        if not operation.inputs:
            self.exits.append(Exit(self.state, operation.name, operation.target))
            return
        pointer = self.state.resolve(self._read(operation.inputs[0]))
        if isinstance(pointer, int):
            self.exits.append(Exit(self.state, operation.name, self._code_at(pointer)))
        elif isinstance(pointer, Varying) and not self.state.is_undecided(pointer):
            for each in np.unique(self.state.possible(pointer).low).tolist():
                self.exits.append(Exit(self.state.where(pointer, each), operation.name, self._code_at(each)))
        else:
            self.exits.append(Exit(self.state, operation.name, None))

    def _code_at(self, pointer: int) -> int:
        return pointer * self.program.cpu.code_unit & ~1  # the lowest bit is ARM's mark of Thumb code

    def _home(self, place: Place) -> Memory:
        return self.temporaries if place.kind == "temporary" else self.state.memory

    def _read(self, place: Place) -> Value:
        if place.kind == "constant":
            return place.address
        return self._home(place).read(place.address, place.size)

    def _pieces(self, place: Place) -> list[Piece]:
        if place.kind == "constant":
            return [(place.size, place.address)]
        return self._home(place).read_pieces(place.address, place.size)

    def _load(self, pointer: Place, space: int, size: int) -> list[Piece]:
        address = self.state.resolve(self._read(pointer))
        if isinstance(address, int):
            return self._fetch(space + address, size)
        if address is None or address.input is None:
            return [(size, None)]
        return [(size, self.program.look_up(address, space, size))]

    def _fetch(self, address: int, size: int) -> list[Piece]:
        constant = self.program.constant_bytes(address, size)
        if len(constant) == size:
            return [(size, int.from_bytes(constant, "little"))]
        return self.state.memory.read_pieces(address, size)
