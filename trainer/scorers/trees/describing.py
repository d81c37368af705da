"""A sum of trees in words."""

from collections.abc import Sequence

import numpy as np

from ...inputs.input import Input
from ...support.arrays import Floats
from .tree import FloatTree

_MOST_NAMED = 5


def describe_trees(trees: Sequence[FloatTree], inputs: Sequence[Input], outputs: int) -> str:
    leaves = sum(len(tree.splits) + 1 for tree in trees)
    total = "the total" if outputs == 1 else "the classes' totals"
    if len(trees) == 1:
        text = f"1 tree with {leaves:,} leaves. A record reaches one leaf, whose points make {total}."
    else:
        text = (
            f"{len(trees):,} trees with {leaves:,} leaves in all. A record reaches one leaf of each, and their "
            f"points add up to {total}."
        )
    sway = sum((_sway(tree, len(inputs), outputs) for tree in trees), np.zeros(len(inputs)))
    if len(inputs) == 1 or not sway.any():
        return text
    leading = [index for index in np.argsort(-sway, kind="stable")[:_MOST_NAMED] if sway[index]]
    shares = ", ".join(f"{inputs[index].name} ({sway[index] / sway.sum():.0%})" for index in leading)
    return f"{text} Inputs count only in combination. Those whose splits move the points most: {shares}."


def _sway(tree: FloatTree, inputs: int, outputs: int) -> Floats:
    """By input, the variance of the tree's points that its splits make if each sends half the records each way."""
    points = np.zeros((len(tree.splits) + 1, outputs))
    points[:, tree.columns] = tree.table
    if outputs > 1:  # only the differences between classes count
        points -= points.mean(axis=1, keepdims=True)
    children = tree.children()
    reaching = {0: 1.0}
    for node, pair in enumerate(children):
        reaching |= dict.fromkeys(pair, reaching[node] / 2)
    means = {~leaf: row for leaf, row in enumerate(points)}
    sway = np.zeros(inputs)
    for node, (left, right) in reversed(list(enumerate(children))):
        means[node] = (means[left] + means[right]) / 2
        sway[tree.splits[node].input] += reaching[node] * np.square(means[left] - means[node]).sum()
    return sway
