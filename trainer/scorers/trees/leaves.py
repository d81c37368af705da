"""Records that reach each leaf of a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...inputs.input import NO_POSITION, Input
from .tree import IntegerSplit, IntegerTree


@dataclass(frozen=True)
class _Allowed:
    """What one input may be on the way to a node."""

    positions: Sequence[int]  # rising
    may_miss: bool

    def sides(self, split: IntegerSplit) -> tuple["_Allowed", "_Allowed"]:
        left: Sequence[int]
        right: Sequence[int]
        if split.threshold is None:
            members = split.categories or ()
            left = [position for position in self.positions if position in members]
            right = [position for position in self.positions if position not in members]
        else:
            cut = max(0, split.threshold + 1 - self.positions[0]) if self.positions else 0
            left, right = self.positions[:cut], self.positions[cut:]
        return (
            _Allowed(left, self.may_miss and split.missing_left),
            _Allowed(right, self.may_miss and not split.missing_left),
        )

    def examples(self) -> tuple[int, int, int]:
        """Its lowest position, its highest, and a gap if it may have one."""
        if not self.positions:
            return NO_POSITION, NO_POSITION, NO_POSITION
        return self.positions[0], self.positions[-1], NO_POSITION if self.may_miss else self.positions[0]


def leaf_positions(inputs: Sequence[Input], tree: IntegerTree) -> Iterator[list[int]]:
    """Three records per leaf: the lowest and the highest positions that reach it, and those with gaps that do."""
    anything = [_Allowed(range(input.span + (2 if input.categories else 1)), True) for input in inputs]
    middle, children = [input.span // 2 for input in inputs], tree.children()
    pending: list[tuple[int, dict[int, _Allowed]]] = [(0, {})]
    while pending:
        node, path = pending.pop()
        if node < 0:
            for examples in zip(*(allowed.examples() for allowed in path.values()), strict=True):
                chosen = dict(zip(path, examples, strict=True))
                yield [chosen.get(index, position) for index, position in enumerate(middle)]
            continue
        split = tree.splits[node]
        sides = path.get(split.input, anything[split.input]).sides(split)
        for child, side in zip(children[node], sides, strict=True):
            if side.positions or side.may_miss:
                pending.append((child, path | {split.input: side}))
