"""A function's loops, and an order of its blocks in which paths that will meet wait for each other.

This is Bourdoncle's weak topological order. A poor order would loosen the bound, but never make it wrong.
"""

from collections.abc import Mapping
from graphlib import TopologicalSorter

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .blocks import Block


class Function:
    def __init__(self, entry: int, blocks: Mapping[int, Block]) -> None:
        self.blocks = blocks
        self.loops: dict[int, tuple[int, ...]] = {}  # per block, the heads of its loops, outermost first
        self._turns: dict[tuple[int, bool], int] = {}
        if entry in blocks:
            self._arrange(self._by_distance(entry), ())

    def turn(self, address: int, source: int | None) -> int:
        """A block's place in the order. A loop's next round waits until every path has finished this one."""
        repeats = source is not None and address in self.loops[source]
        return self._turns[address, repeats]

    def _by_distance(self, entry: int) -> list[int]:
        found, seen = [entry], {entry}
        for address in found:
            new = [target for target in dict.fromkeys(self.blocks[address].successors) if target not in seen]
            found += new
            seen.update(new)
        return found

    def _arrange(self, addresses: list[int], heads: tuple[int, ...]) -> None:
        for group in self._groups(addresses, heads):
            if self._is_loop(group, heads):
                head = self._head_of(group, heads)
                self._arrange(group, (*heads, head))
                self._turns[head, True] = len(self._turns)
            else:
                self.loops[group[0]] = heads
                self._turns[group[0], False] = len(self._turns)

    def _is_loop(self, group: list[int], heads: tuple[int, ...]) -> bool:
        return len(group) > 1 or (group[0] in self.blocks[group[0]].successors and group[0] not in heads)

    def _head_of(self, loop: list[int], heads: tuple[int, ...]) -> int:
        """Where each round starts. That is the way in, unless the optimiser has made several.

        Then it is a block that every round from them passes, and that leaves the inner loops whole.
        """
        inside = set(loop)
        outside = (block for address, block in self.blocks.items() if address not in inside)
        ways_in = inside & {target for block in outside for target in block.successors}
        if len(ways_in) <= 1:
            return loop[0]

        def unfitness(head: int) -> tuple[int, int]:
            cut = (*heads, head)
            inner = [group for group in self._groups(loop, cut) if self._is_loop(group, cut)]
            return sum(len(group) for group in inner if ways_in & set(group)), -sum(map(len, inner))

        return min(loop, key=unfitness)

    def _groups(self, addresses: list[int], heads: tuple[int, ...]) -> list[list[int]]:
        """Groups of blocks that reach each other without passing a head, each before those that it leads to."""
        index = {address: number for number, address in enumerate(addresses)}
        edges = [
            (index[address], index[target])
            for address in addresses
            for target in self.blocks[address].successors
            if target in index and target not in heads
        ]
        sources, targets = np.array(edges, np.int32).reshape(-1, 2).T
        graph = coo_array((np.ones(len(edges)), (sources, targets)), shape=(len(index), len(index)))
        labels = connected_components(graph, connection="strong")[1].tolist()
        groups: dict[int, list[int]] = {}
        for address, label in zip(addresses, labels, strict=True):
            groups.setdefault(label, []).append(address)
        order: TopologicalSorter[int] = TopologicalSorter({label: [] for label in groups})
        for source, target in edges:
            if labels[source] != labels[target]:
                order.add(labels[target], labels[source])
        return [groups[label] for label in order.static_order()]
