"""Records that reach each leaf of a tree."""

from collections.abc import Iterator, Sequence

from ...inputs.input import NO_POSITION, Input
from .reach import PositionReach
from .tree import IntegerTree


def _examples(reach: PositionReach) -> tuple[int, int, int]:
    """Its lowest position, its highest, and a gap if it may have one."""
    if not reach.positions:
        return NO_POSITION, NO_POSITION, NO_POSITION
    return reach.positions[0], reach.positions[-1], NO_POSITION if reach.missing else reach.positions[0]


def leaf_positions(inputs: Sequence[Input], tree: IntegerTree) -> Iterator[list[int]]:
    """Three records per leaf: the lowest and the highest positions that reach it, and those with gaps that do."""
    anything = [PositionReach.whole(input) for input in inputs]
    middle, children = [input.span // 2 for input in inputs], tree.children()
    pending: list[tuple[int, dict[int, PositionReach]]] = [(0, {})]
    while pending:
        node, path = pending.pop()
        if node < 0:
            for examples in zip(*map(_examples, path.values()), strict=True):
                chosen = dict(zip(path, examples, strict=True))
                yield [chosen.get(index, position) for index, position in enumerate(middle)]
            continue
        split = tree.splits[node]
        sides = path.get(split.input, anything[split.input]).divide(split)
        for child, side in zip(children[node], sides, strict=True):
            if not side.is_empty:
                pending.append((child, path | {split.input: side}))
