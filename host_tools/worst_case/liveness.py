"""Leaving out the operations whose results nothing reads, which is most of the work on flags.

A byte of a register or a temporary is live where it may be read before it is written again, and otherwise dead.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from .blocks import Block
from .program import Operation, Place

# A block that has not been looked at yet counts as reading every register. So each pass is safe, and gains on the last.
_PASSES = 2


def without_dead(blocks: Mapping[int, Block]) -> dict[int, Block]:
    """The blocks of a function, by address."""
    registers = _register_bytes(
        operation.output for block in blocks.values() for operation in block.operations
    )
    pruned = dict(blocks)
    for _ in range(_PASSES):
        for address in sorted(pruned, reverse=True):
            block = pruned[address]
            if block.leaves:
                live = set(registers)
            else:
                live = set().union(*(registers - pruned[after].dead for after in block.successors))
            operations = _needed(block, live)
            pruned[address] = replace(block, operations=operations, dead=registers - live)
    return pruned


def _needed(block: Block, live: set[int]) -> list[Operation]:
    """Given what is `live` after the block, which becomes what is live before it."""
    # What an instruction with a branch in it writes is not certain, so it stays whole.
    whole = block.last.operations if block.last.branches else []
    live |= _register_bytes(place for operation in whole for place in operation.inputs)
    needed = []
    for operation in reversed(block.operations[: len(block.operations) - len(whole)]):
        if (output := operation.output) is not None and output.kind != "memory":
            if live.isdisjoint(_bytes(output)):
                continue
            live.difference_update(_bytes(output))
        needed.append(operation)
        for place in operation.inputs:
            if place.kind != "constant":
                live.update(_bytes(place))
    return [*reversed(needed), *whole]


def _register_bytes(places: Iterable[Place | None]) -> frozenset[int]:
    return frozenset(
        byte for place in set(places) if place and place.kind == "register" for byte in _bytes(place)
    )


def _bytes(place: Place) -> range:
    return range(place.address, place.address + place.size)
