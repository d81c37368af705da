"""What the leaves of a tree add, in words and as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....trainer.scorers.trees.tree import IntegerTree
from ...c.branches import Leaf
from ...c.rom import Column, Rom
from ...units import number, points


@dataclass(frozen=True)
class Scores:
    """What comments need to know of the model's scores."""

    names: Sequence[str]
    bits: int
    step: int  # what 1 of a leaf adds

    def note(self, output: int, value: int) -> str:
        """+1.5 points, or with several classes, "ill" +1.5 points."""
        if len(self.names) == 1:
            return points(value, self.bits)
        return f'"{self.names[output]}" {points(value, self.bits)}'

    def leaf_notes(self, tree: IntegerTree) -> Iterator[str]:
        for *values, last in tree.table.tolist():
            named = zip(tree.outputs, values, strict=False)
            parts = [
                f'"{self.names[output]}" {number(value * self.step, self.bits)}' for output, value in named
            ]
            yield ", ".join([*parts, self.note(tree.outputs[-1], last * self.step)])


def returned_leaves(prefix: str, tree: IntegerTree, scores: Scores, returns_both: bool) -> list[Leaf]:
    """Each returns its value, or both of its two values, or else its row in `leaf_rows`."""
    if len(tree.outputs) == 1:
        returned = [f"{value}u" for value in tree.leaves]
    elif returns_both:
        returned = [f"{prefix.upper()}_BOTH({first}u, {second}u)" for first, second in tree.table.tolist()]
    else:
        returned = [f"{row}u" for row in range(len(tree.splits) + 1)]
    return [
        Leaf([f"return {value};"], note)
        for value, note in zip(returned, scores.leaf_notes(tree), strict=True)
    ]


def adding_leaves(prefix: str, tree: IntegerTree, scores: Scores) -> list[Leaf]:
    """Each adds its values to `sums`. A forest's leaves hold few of the classes, and the others cost nothing."""
    leaves = []
    for values, note in zip(tree.table.tolist(), scores.leaf_notes(tree), strict=True):
        by_output = zip(tree.outputs, values, strict=True)
        additions = [f"{prefix}_plus(sums, {output}u, {value}u);" for output, value in by_output if value]
        statements = [*additions, "return;"]
        leaves.append(Leaf(statements if len(additions) > 1 else [" ".join(statements)], note))
    return leaves


def leaf_rows(prefix: str, index: int, tree: IntegerTree, scores: Scores) -> Rom | None:
    """For an unrolled tree with several outputs: a row per leaf, and a member per class."""
    if len(tree.outputs) == 1:
        return None
    by_output = zip(tree.outputs, tree.table.T.tolist(), strict=True)
    columns = {f"to_{output}": Column(values, f'"{scores.names[output]}"') for output, values in by_output}
    return Rom(prefix, f"leaves_{index}", columns)
