"""Small trees of one score as one stream of bytes, in which a split takes three where a row of a table takes four."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....trainer.scorers.trees.scorer import IntegerSumOfTrees
from ....trainer.scorers.trees.tree import IntegerTree
from ...c.comments import noted
from ...c.literals import wrap
from ...interface import Interface
from .leaves import Scores
from .splits import describe_sides

_BYTE = 2**8
_SPLIT_BYTES, _LEAF_BYTES = 3, 2
# The top two bits of a node's word: for a leaf, and for a split that sends a missing value left.
_LEAF_MARK, _MISSING_MARK = 2**15, 2**14


@dataclass(frozen=True)
class Packing:
    """Each node begins with a word: a leaf's value, or a split's limit. A split goes on with a byte, its test."""

    left_bits: int  # of a test, for the number of splits in the left subtree. Those above are for the input.
    size: int  # of the stream, in bytes
    offset: int  # what the sum of the leaves' words starts from


def _tree_bytes(tree: IntegerTree) -> int:
    """With the byte that gives this length."""
    return 1 + _SPLIT_BYTES * len(tree.splits) + _LEAF_BYTES * len(tree.leaves)


def packing_of(interface: Interface, scorer: IntegerSumOfTrees) -> Packing | None:
    """None if the trees do not fit."""
    splits = [split for tree in scorer.trees for split in tree.splits]
    left_bits = max(split.left for split in splits).bit_length()
    lengths = [_tree_bytes(tree) for tree in scorer.trees]
    fits = (
        scorer.outputs == 1
        and all(split.threshold is not None and split.threshold + 1 < _MISSING_MARK for split in splits)
        and all(max(tree.leaves) < _LEAF_MARK for tree in scorer.trees)
        and len(interface.fields) << left_bits <= _BYTE
        and max(lengths) < _BYTE
    )
    if not fits:
        return None
    return Packing(left_bits, size=sum(lengths) + 1, offset=wrap(-len(scorer.trees) * _LEAF_MARK))


def stream(interface: Interface, scorer: IntegerSumOfTrees, scores: Scores) -> list[str]:
    """A line for each tree's length, and for each node. They are indented as the trees branch."""
    lines = []
    for number, tree in enumerate(scorer.trees):
        lines.append(noted(f"{_tree_bytes(tree)}u,", f"tree {number}"))
        lines += _nodes(interface, tree, scores)
    return [*lines, noted("0u,", "the end")]


def _nodes(interface: Interface, tree: IntegerTree, scores: Scores) -> Iterator[str]:
    upper, children, leaf_notes = interface.prefix.upper(), tree.children(), list(scores.leaf_notes(tree))
    pending = [(0, "")]  # the index of a split, or ~index of a leaf, and its indent
    while pending:
        node, indent = pending.pop()
        if node < 0:
            yield noted(f"{indent}{upper}_LEAF({tree.leaves[~node]}u),", leaf_notes[~node])
            continue
        split, (left, right) = tree.splits[node], children[node]
        assert split.threshold is not None
        arguments = f"{split.input}u, {split.threshold + 1}u, {int(split.missing_left)}u, {split.left}u"
        goes_left, _ = describe_sides(interface.fields[split.input].input, split)
        yield noted(f"{indent}{upper}_SPLIT({arguments}),", f"if {goes_left}")
        pending += [(right, f"{indent}  "), (left, f"{indent}  ")]
