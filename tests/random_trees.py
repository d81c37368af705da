"""Seeded random trees, for random_models.py."""

import numpy as np

from firmfit.trainer.scorers import SumOfTrees
from firmfit.trainer.scorers.trees.tree import FloatSplit, FloatTree


def _splits(random, inputs, count):
    if not count:
        return []
    index, left = int(random.integers(len(inputs))), int(random.integers(count))
    input, test = inputs[index], {}
    if input.categories:
        test["categories"] = np.flatnonzero(random.random(input.span + 2) < 0.5).tolist()
    else:
        low, high = input.bounds
        test["threshold"] = random.uniform(low - (high - low) / 20, high + (high - low) / 20)
    split = FloatSplit(input=index, left=left, missing_left=random.random() < 0.5, **test)
    return [split, *_splits(random, inputs, left), *_splits(random, inputs, count - 1 - left)]


def random_tree(random, inputs, splits, outputs=(0,), step=None):
    nodes, leaves = _splits(random, inputs, splits), random.normal(size=(splits + 1) * len(outputs))
    return FloatTree(splits=nodes, leaves=np.rint(leaves / step) * step if step else leaves, outputs=outputs)


def random_trees(random, inputs, outputs):
    sizes = random.integers(1, 12, 3)
    if outputs == 1:
        trees = [random_tree(random, inputs, size) for size in sizes]
        return SumOfTrees(bias=random.normal(), trees=trees)
    # A tree adds to one class, to all, or to all but the first. Trained leaves are whole steps, imported ones not.
    kinds = [(int(random.integers(outputs)),), range(outputs), range(1, outputs)]
    step = 0.03 if random.random() < 0.5 else None
    trees = [random_tree(random, inputs, size, kinds[random.integers(len(kinds))], step) for size in sizes]
    return SumOfTrees(bias=random.normal(size=outputs).tolist(), trees=trees, step=step)
