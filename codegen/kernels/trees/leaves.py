"""What the leaves of a tree add, in words and as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....trainer.scorers.trees.tree import IntegerTree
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


def leaf_rows(prefix: str, index: int, tree: IntegerTree, scores: Scores) -> Rom | None:
    """For an unrolled tree with several outputs: a row per leaf, and a member per class."""
    if len(tree.outputs) == 1:
        return None
    by_output = zip(tree.outputs, tree.table.T.tolist(), strict=True)
    columns = {f"to_{output}": Column(values, f'"{scores.names[output]}"') for output, values in by_output}
    return Rom(prefix, f"leaves_{index}", columns)
