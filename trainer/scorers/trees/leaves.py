"""Records that reach each leaf of a tree."""

from collections.abc import Iterator, Sequence

from ...inputs.input import NO_POSITION, Input
from .tree import IntegerTree


def leaf_positions(inputs: Sequence[Input], tree: IntegerTree) -> Iterator[list[int]]:
    """Per leaf, the lowest and the highest positions that reach it, and those with gaps that do."""
    everything = [range(input.span + 2) if input.categories else range(input.span + 1) for input in inputs]
    children = tree.children()
    pending: list[tuple[int, dict[int, tuple[range | list[int], bool]]]] = [(0, {})]
    while pending:
        node, box = pending.pop()
        if node < 0:
            for end, gaps in (0, False), (-1, False), (0, True):
                positions = [input.span // 2 for input in inputs]
                for index, (allowed, may_miss) in box.items():
                    positions[index] = NO_POSITION if may_miss and (gaps or not allowed) else allowed[end]
                yield positions
            continue
        split = tree.splits[node]
        allowed, may_miss = box.get(split.input, (everything[split.input], True))
        sides: list[range | list[int]]
        if split.threshold is None:
            sides = [
                [p for p in allowed if (p in (split.categories or ())) == left] for left in (True, False)
            ]
        else:
            cut = max(0, split.threshold + 1 - allowed[0]) if allowed else 0
            sides = [allowed[:cut], allowed[cut:]]
        for child, side, left in zip(children[node], sides, (True, False), strict=True):
            misses = may_miss and split.missing_left == left
            if side or misses:
                pending.append((child, box | {split.input: (side, misses)}))
