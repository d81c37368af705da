"""What the leaves of a tree add, in words and as a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....trainer.scorers.trees.tree import IntegerTree
from ...c.rom import Rom, array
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


def leaf_table(prefix: str, trees: Mapping[int, IntegerTree], scores: Scores, most_notes: int) -> Rom:
    """Of trees by their number: leaf after leaf, its value for each of the tree's outputs."""
    values, notes = [], list[str]()
    for tree_number, tree in trees.items():
        for cell, value in enumerate(tree.leaves):
            values.append(value)
            if len(notes) < most_notes:
                leaf, place = divmod(cell, len(tree.outputs))
                notes.append(
                    f"tree {tree_number} leaf {leaf}: {scores.note(tree.outputs[place], value * scores.step)}"
                )
    return array(prefix, "leaves", values, notes)
