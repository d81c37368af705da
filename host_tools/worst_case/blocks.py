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


def _branches(instruction: Instruction) -> bool:
    return any(op.name in JUMPS or op.name.startswith("INNER_") for op in instruction.operations)


def _tested_flags(program: Program, instruction: Instruction) -> list[Place]:
    tested: list[Place] = []
    for operation in instruction.operations:
        tested += [place for place in operation.inputs if place in program.flags]
        if operation.name == "CBRANCH":
            return tested
        if operation.output is None or operation.output.kind != "temporary":
            break
    return []


def _successors(program: Program, instruction: Instruction) -> list[int]:
    found = []
    for operation in instruction.operations:
        is_call = operation.name == "CALL" and program.starts_function(operation.target)
        if operation.name in ("BRANCH", "CBRANCH", "CALL") and not is_call:
            found.append(operation.target)
        if operation.name in ("BRANCH", "CALL", "BRANCHIND", "RETURN") and not is_call:
            return found
    return [*found, instruction.end]


def _without_dead(operations: list[Operation]) -> list[Operation]:
    """Leave out what is overwritten before it is read, which is most of the work on flags."""
    kept = []
    overwritten: set[Place] = set()
    for operation in reversed(operations):
        output = operation.output
        if output in overwritten:
            continue
        kept.append(operation)
        if output is not None:
            overwritten.add(output)
        for read in operation.inputs:
            overwritten -= {place for place in overwritten if _overlap(place, read)}
    return kept[::-1]


def _overlap(a: Place, b: Place) -> bool:
    return a.kind == b.kind and a.address < b.address + b.size and b.address < a.address + a.size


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
        if _branches(instruction):
            starts.update(successors[address])

    blocks = {}
    for start in sorted(starts & instructions.keys()):
        run = [instructions[start]]
        while not _branches(run[-1]) and run[-1].end not in starts and run[-1].end in instructions:
            run.append(instructions[run[-1].end])
        last = run[-1]
        straight = run[:-1] if _branches(last) else run
        operations = _without_dead([operation for each in straight for operation in each.operations])
        if _branches(last):
            operations += last.operations
        following = [address for address in successors[last.address] if address in instructions]
        cost = sum(each.cost for each in run)
        blocks[start] = Block(operations, cost, last, following, _tested_flags(program, last))
    return blocks
