"""A function as blocks: runs of instructions that are entered at the top and left at the bottom."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from .program import JUMPS, Instruction, Operation, Place, Program


@dataclass(frozen=True)
class Block:
    operations: list[Operation]
    cost: int
    last: Instruction
    successors: list[int]  # within the function, so a call leads to the instruction after it
    flags: list[Place]  # those that the last instruction tests before it does anything else
    leaves: (
        bool  # whether it goes on to code that is no successor: a callee, the caller or a computed address
    )
    dead: frozenset[int] = frozenset()  # the bytes of registers that nothing reads as they are on entry


def _tested_flags(program: Program, instruction: Instruction) -> list[Place]:
    tested: list[Place] = []
    for operation in instruction.operations:
        tested += [place for place in operation.inputs if place in program.flags]
        if operation.name == "CBRANCH":
            return tested
        if operation.output is None or operation.output.kind != "temporary":
            break
    return []


def _is_direct_jump(program: Program, operation: Operation) -> bool:
    if operation.name == "CALL":
        return not program.starts_function(operation.target)
    return operation.name in ("BRANCH", "CBRANCH")


def _leaves(program: Program, instruction: Instruction) -> bool:
    return any(op.name in JUMPS and not _is_direct_jump(program, op) for op in instruction.operations)


def _successors(program: Program, instruction: Instruction) -> list[int]:
    found = []
    for operation in instruction.operations:
        if _is_direct_jump(program, operation):
            found.append(operation.target)
            if operation.name != "CBRANCH":
                return found
        elif operation.name in ("BRANCHIND", "RETURN"):
            return found
    return [*found, instruction.end]


def blocks_of(program: Program, entry: int, computed: Mapping[int, set[int]]) -> dict[int, Block]:
    """The blocks by address. `computed` has the targets found so far of jumps that do not name theirs."""
    instructions: dict[int, Instruction] = {}
    successors: dict[int, list[int]] = {}
    waiting = [entry]
    while waiting:
        address = waiting.pop()
        if address not in instructions and (instruction := program.instruction(address)):
            instructions[address] = instruction
            successors[address] = [*_successors(program, instruction), *computed.get(address, ())]
            waiting += successors[address]

    arrivals = Counter(target for targets in successors.values() for target in targets)
    starts = {entry} | {address for address, count in arrivals.items() if count > 1}
    for address, instruction in instructions.items():
        if instruction.branches:
            starts.update(successors[address])

    blocks = {}
    for start in sorted(starts & instructions.keys()):
        run = [instructions[start]]
        while not run[-1].branches and run[-1].end not in starts and run[-1].end in instructions:
            run.append(instructions[run[-1].end])
        last = run[-1]
        operations = [operation for each in run for operation in each.operations]
        following = [address for address in successors[last.address] if address in instructions]
        cost = sum(each.cost for each in run)
        blocks[start] = Block(
            operations, cost, last, following, _tested_flags(program, last), _leaves(program, last)
        )
    return blocks
