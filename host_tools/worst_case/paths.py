"""Following every path through a function and those that it calls, to the cost of the dearest.

States merge where their paths meet, so the work grows with the code and not with its paths. Loops are run
round by round. Merging can lose what ends a loop, such as the row that a walk down a tree has reached. The
search then starts again, and within that loop merges only states that hold the same constants.
"""

import heapq
from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from .blocks import Block, blocks_of
from .cpus import RETURN_ADDRESS
from .execution import Execution, Exit
from .liveness import without_dead
from .loops import Function
from .memory import Memory
from .program import NoBoundError, Program
from .state import State
from .values import Known, Varying

# The search gives up after this many blocks, which only a loop that may never end has been seen to need.
_BASE_BLOCKS, _BLOCKS_PER_BYTE = 20_000, 5
_FEW_CELLS = 8


class _Frame(NamedTuple):
    entry: int  # of a function
    block: int  # the one that is next, or the one that made a call
    turn: int


_Stack = tuple[_Frame, ...]


@dataclass
class Outcome:
    cost: int = 0
    blocks: int = 0  # how many were run
    # Per input, cells that went both ways where nearly all others did not. Dividing them may lower the cost.
    coarse: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))


class _StartAgain(Exception):
    """Something was learnt about the code that changes how it must be followed."""


class Paths:
    def __init__(self, program: Program, entry: int) -> None:
        self._program, self._entry = program, entry
        self._functions: dict[int, Function] = {}
        self._computed: dict[int, set[int]] = {}  # targets of jumps through a register or a table
        self._apart: set[int] = set()  # heads of the loops in which constants are kept apart
        self._temporaries = Memory()
        self._waiting: dict[Hashable, State] = {}
        self._queue: list[tuple[list[int], int, _Stack, Hashable]] = []
        self._arrivals = count()

    def dearest(self, start: State) -> Outcome:
        while True:
            with suppress(_StartAgain):
                return self._search(start.copy())

    def _search(self, start: State) -> Outcome:
        self._waiting, self._queue = {}, []
        self._wait(start, (), self._entry, self._entry, None)
        outcome = Outcome()
        while self._queue:
            outcome.blocks += 1
            if outcome.blocks > _BASE_BLOCKS + _BLOCKS_PER_BYTE * self._program.size:
                raise NoBoundError("one of its loops may never end")
            *_, stack, key = heapq.heappop(self._queue)
            for exit in self._run(stack, self._waiting.pop(key), outcome):
                if self._returns(stack, exit) and len(stack) == 1:
                    outcome.cost = max(outcome.cost, exit.state.cost)
                else:
                    self._follow(stack, exit)
        return outcome

    def _function(self, entry: int) -> Function:
        if entry not in self._functions:
            blocks = without_dead(blocks_of(self._program, entry, self._computed))
            self._functions[entry] = Function(entry, blocks)
        return self._functions[entry]

    def _block(self, frame: _Frame) -> Block:
        return self._function(frame.entry).blocks[frame.block]

    def _is_apart(self, stack: _Stack) -> bool:
        heads = [head for frame in stack for head in self._function(frame.entry).loops[frame.block]]
        return not self._apart.isdisjoint(heads)

    def _run(self, stack: _Stack, state: State, outcome: Outcome) -> list[Exit]:
        block = self._block(stack[-1])
        state.cost += block.cost
        execution = Execution(self._program, block, state, self._temporaries, self._is_apart(stack))
        execution.run()
        for condition, meeting in execution.undecided:
            self._keep_apart_if_left(stack[-1], execution.exits)
            _note_coarse_cells(condition, meeting, outcome)
        return execution.exits

    def _keep_apart_if_left(self, frame: _Frame, exits: list[Exit]) -> None:
        """A branch that could not be decided may be what ends the loop around it."""
        loops = self._function(frame.entry).loops
        if not loops[frame.block]:
            return
        head = loops[frame.block][-1]
        staying = all(exit.target is not None and head in loops.get(exit.target, ()) for exit in exits)
        if not staying and head not in self._apart:
            self._apart.add(head)
            raise _StartAgain

    def _returns(self, stack: _Stack, exit: Exit) -> bool:
        if exit.jump != "BRANCHIND":
            return exit.jump == "RETURN"
        return exit.target == (self._block(stack[-2]).last.end if len(stack) > 1 else RETURN_ADDRESS)

    def _follow(self, stack: _Stack, exit: Exit) -> None:
        state, jump, target = exit
        if target is None:
            raise NoBoundError("it can trap, or jump to an address that cannot be worked out")
        if jump in ("CALL", "CALLIND") and self._program.starts_function(target):
            if any(frame.entry == target for frame in stack):
                raise NoBoundError("it is recursive")
            self._wait(state, stack, target, target, None)
            return
        if self._returns(stack, exit):
            stack = stack[:-1]
        frame = stack[-1]
        block = self._block(frame)
        if target not in block.successors and self._program.instruction(target):
            self._computed.setdefault(block.last.address, set()).add(target)
            self._functions.clear()
            raise _StartAgain
        self._wait(state, stack[:-1], frame.entry, target, frame.block)

    def _wait(self, state: State, callers: _Stack, entry: int, address: int, source: int | None) -> None:
        """Queue a state at a block, or merge it with the one that is waiting there."""
        function = self._function(entry)
        if address not in function.blocks:
            raise NoBoundError(f"it can reach 0x{address:x}, where there is no instruction")
        state.memory.forget(function.blocks[address].dead)
        stack = (*callers, _Frame(entry, address, function.turn(address, source)))
        key = stack, state.memory.constants() if self._is_apart(stack) else None
        if key in self._waiting:
            self._waiting[key].merge(state)
        else:
            self._waiting[key] = state
            heapq.heappush(self._queue, ([frame.turn for frame in stack], next(self._arrivals), stack, key))


def _note_coarse_cells(condition: Known, state: State, outcome: Outcome) -> None:
    if isinstance(condition, Varying) and condition.input is not None:
        cells = state.undecided_cells(condition, condition.input)
        if len(cells) <= _FEW_CELLS:
            outcome.coarse[condition.input].update(cells)
