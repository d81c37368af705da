"""Kernels for a sum of trees. They compare positions, of which a missing one is all ones.

Compared without a sign, a missing position is the highest and goes right. With a sign it goes left.
"""

from dataclasses import dataclass

from ....trainer.model.model import Optimize
from ....trainer.scorers.trees.scorer import IntegerSumOfTrees
from ....trainer.scorers.trees.tree import IntegerSplit, IntegerTree
from ...c.branches import Node, branch, lines
from ...c.rom import Rom, array
from ...interface import Field, Interface
from ...stages.screening.stage import QuickCheck, Screening, quick_check, screening


@dataclass(frozen=True)
class TreesKernel:
    screening: Screening
    bias: int  # modulo 2^32
    checks: list[tuple[Field, QuickCheck]]
    unrolled: list[list[str]]
    tables: dict[str, Rom]


def _left_set(interface: Interface, split: IntegerSplit) -> tuple[int, ...] | None:
    """For a split on a category: 1 or 0 for going left when missing, then for each position."""
    if split.threshold is not None:
        return None
    positions = range(interface.fields[split.input].input.span + 2)
    return (int(split.missing_left), *(int(position in (split.categories or ())) for position in positions))


def _unroll(interface: Interface, tree: IntegerTree, sets: dict[tuple[int, ...], int]) -> list[str]:
    prefix, children = interface.prefix, tree.children()
    nodes: dict[int, Node] = {~index: [f"return {leaf}u;"] for index, leaf in enumerate(tree.leaves)}
    for index, split in reversed(list(enumerate(tree.splits))):
        at = f"at[{split.input}]"
        if members := _left_set(interface, split):
            left = f"{prefix}_in_set({sets[members]}u, {at})"
            conditions = left, f"!{left}"
            for wanted, equal, unequal in (1, "==", "!="), (0, "!=", "=="):
                if members.count(wanted) == 1 and (position := members.index(wanted) - 1) >= 0:
                    conditions = f"{at} {equal} {position}u", f"{at} {unequal} {position}u"
        elif split.missing_left:
            at = f"({prefix}_signed_at_t){at}"
            conditions = f"{at} <= {split.threshold}", f"{at} > {split.threshold}"
        elif split.threshold == -1:
            conditions = "0", "1"
        else:
            conditions = f"{at} <= {split.threshold}u", f"{at} > {split.threshold}u"
        nodes[index] = branch(*conditions, *(nodes.pop(child) for child in children[index]))
    if all(split.threshold == -1 and not split.missing_left for split in tree.splits):
        return ["(void)at; /* every record takes the same path */", *lines(nodes[0])]
    return lines(nodes[0])


def trees_kernel(interface: Interface, scorer: IntegerSumOfTrees, optimize: Optimize) -> TreesKernel:
    splits = [split for tree in scorer.trees for split in tree.splits]
    left_sets = [_left_set(interface, split) for split in splits]
    sets: dict[tuple[int, ...], int] = {}
    members: list[int] = []
    for left_set in dict.fromkeys(filter(None, left_sets)):
        sets[left_set] = len(members)
        members += left_set
    columns = {
        "sizes": [len(tree.splits) for tree in scorer.trees],
        "leaves": [leaf for tree in scorer.trees for leaf in tree.leaves],
    }
    if members:
        columns["sets"] = members
    by_set = {"by_set": [int(bool(field.input.categories)) for field in interface.fields]}
    tables = {name: array(interface.prefix, name, values) for name, values in columns.items()}
    tables["splits"] = Rom(
        interface.prefix,
        "splits",
        {
            "test": [2 * split.input + split.missing_left for split in splits],
            # Adding missing_left to both sides of the compare wraps a missing position to 0.
            "limit": [
                sets[left_set] if left_set else (split.threshold or 0) + 1 + split.missing_left
                for split, left_set in zip(splits, left_sets, strict=True)
            ],
            "left": [split.left for split in splits],
        },
    )
    return TreesKernel(
        # Positions are also compared with a sign, which costs them a bit.
        screening=screening(
            interface, by_set if members and optimize == "size" else {}, widest_span=2**15 - 4
        ),
        bias=scorer.bias % 2**32,
        checks=[(field, quick_check(field)) for field in interface.fields],
        unrolled=[_unroll(interface, tree, sets) for tree in scorer.trees],
        tables=tables,
    )
