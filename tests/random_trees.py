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


def random_trees(random, inputs, outputs):
    sizes = random.integers(1, 12, 3)
    trees = [FloatTree(splits=_splits(random, inputs, n), leaves=random.normal(size=n + 1)) for n in sizes]
    return SumOfTrees(bias=random.normal(), trees=trees)
