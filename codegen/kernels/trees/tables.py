"""Trees as tables, for one loop to walk."""

from collections.abc import Iterator, Mapping
from itertools import islice

from ....trainer.scorers.trees.scorer import IntegerSumOfTrees
from ....trainer.scorers.trees.tree import IntegerSplit
from ...c.rom import Column, Rom, array
from ...interface import Interface
from .leaves import Scores
from .splits import LeftSet, describe_sides, left_set

# Notes on every row would make the header of a huge forest several times larger, and nobody reads that far.
MOST_NOTES = 10_000
LEAST_SAVING = 16  # bytes of data, for which a form that takes more work to read is worth it


def tables(
    interface: Interface, scorer: IntegerSumOfTrees, scores: Scores, sets: Mapping[LeftSet, int]
) -> dict[str, Rom]:
    prefix = interface.prefix
    splits = [split for tree in scorer.trees for split in tree.splits]
    columns = {
        "test": Column(
            [2 * split.input + int(split.missing_left) for split in splits],
            "twice the input's _INDEX, plus 1 if a missing value goes left",
        ),
        "limit": Column(
            [_limit(interface, split, sets) for split in splits],
            "the lowest position that goes right, plus that same 1; or where a set of categories begins",
        ),
        "left": Column([split.left for split in splits], "the number of splits in the left subtree"),
    }
    return {
        "sizes": _sizes(prefix, scorer),
        "splits": Rom(prefix, "splits", columns, list(islice(_split_notes(interface, scorer), MOST_NOTES))),
        **_leaves(prefix, scorer, scores),
    }


def shared_outputs(scorer: IntegerSumOfTrees) -> tuple[int, ...] | None:
    """The scores that each tree adds to, if those are the same for all."""
    outputs = {tree.outputs for tree in scorer.trees}
    return outputs.pop() if len(outputs) == 1 else None


def _leaves(prefix: str, scorer: IntegerSumOfTrees, scores: Scores) -> dict[str, Rom]:
    """Many leaves of a forest are alike. Those can share their values."""
    cells = [cell for tree in scorer.trees for cell in tree.leaves]
    plain = array(prefix, "leaves", cells, list(islice(_leaf_notes(scorer, scores), MOST_NOTES)))
    outputs = shared_outputs(scorer)
    if outputs is None:
        return {"leaves": plain}
    numbers: dict[tuple[int, ...], int] = {}
    choices = [
        numbers.setdefault(tuple(row), len(numbers)) for tree in scorer.trees for row in tree.table.tolist()
    ]
    choice_notes = (
        f"tree {number} leaf {leaf}: {note}"
        for number, tree in enumerate(scorer.trees)
        for leaf, note in enumerate(scores.leaf_notes(tree))
    )
    notes = (
        f"kind {number}: {scores.note(output, value * scores.step)}"
        for row, number in numbers.items()
        for output, value in zip(outputs, row, strict=True)
    )
    kinds = array(prefix, "kinds", choices, list(islice(choice_notes, MOST_NOTES)))
    different = array(
        prefix, "leaves", [cell for row in numbers for cell in row], list(islice(notes, MOST_NOTES))
    )
    if kinds.size + different.size + LEAST_SAVING > plain.size:
        return {"leaves": plain}
    return {"kinds": kinds, "leaves": different}


def _sizes(prefix: str, scorer: IntegerSumOfTrees) -> Rom:
    splits = [len(tree.splits) for tree in scorer.trees]
    if shared_outputs(scorer):
        return array(prefix, "sizes", splits)
    columns = {
        "splits": Column(splits),
        "first": Column([tree.outputs[0] for tree in scorer.trees], "the first class that it adds to"),
        "width": Column([len(tree.outputs) for tree in scorer.trees], "how many classes it adds to"),
    }
    return Rom(prefix, "sizes", columns)


def _limit(interface: Interface, split: IntegerSplit, sets: Mapping[LeftSet, int]) -> int:
    if split.threshold is None:
        return sets[left_set(interface.fields[split.input].input, split)]
    # Adding missing_left to both sides of the compare wraps a missing position to 0.
    return split.threshold + 1 + int(split.missing_left)


def _split_notes(interface: Interface, scorer: IntegerSumOfTrees) -> Iterator[str]:
    for number, tree in enumerate(scorer.trees):
        for index, (split, children) in enumerate(zip(tree.splits, tree.children(), strict=True)):
            goes_left, _ = describe_sides(interface.fields[split.input].input, split)
            left, right = (f"split {child}" if child >= 0 else f"leaf {~child}" for child in children)
            yield f"tree {number} split {index}: if {goes_left}, {left}, else {right}"


def _leaf_notes(scorer: IntegerSumOfTrees, scores: Scores) -> Iterator[str]:
    for number, tree in enumerate(scorer.trees):
        for cell, value in enumerate(tree.leaves):
            leaf, place = divmod(cell, len(tree.outputs))
            yield f"tree {number} leaf {leaf}: {scores.note(tree.outputs[place], value * scores.step)}"
