"""Seeded random forests of the sorts that imports and training give, each of which takes another form of C."""

from functools import cache

import numpy as np

from firmfit.trainer.inputs.input import Input
from firmfit.trainer.scorers import SumOfTrees
from firmfit.trainer.scorers.trees.tree import FloatSplit
from random_models import with_random_head
from random_trees import random_tree

_NARROW = [("int16", -500, 900), ("int16", 0, 16_000), ("int16", 3, 40)]
_CLASSES = 8
# The inputs' types and ranges, the splits in each tree, and what else sets the forest apart.
FORESTS = {
    "narrow": (_NARROW, 8, {}),
    "wide": ([*_NARROW, ("int16", 0, 32_000)], 8, {}),
    "mixed": ([*_NARROW, ("int32", 100_000, 110_000)], 8, {}),
    "fine": (_NARROW, 8, {"score_bits": 18}),
    "counted": (_NARROW, 8, {"step": 0.001}),
    "deep": (_NARROW, 60, {}),
    "classes": (_NARROW, 8, {"classes_in_leaf": 1}),
    "dense": (_NARROW, 3, {"classes_in_leaf": _CLASSES}),
    # As trained ones are: the first class stays at 0, and the others' leaves are whole steps.
    "three-trained": ([*_NARROW, ("int32", 0, 100_000)], 6, {"trained_classes": 3, "step": 0.03}),
    "five-trained": (_NARROW, 6, {"trained_classes": 5, "step": 0.005}),
}


def _votes(random, tree, classes_in_leaf):
    """Each leaf shares a vote among so many classes. A few have a small share for one more."""
    table = np.zeros((len(tree.leaves), _CLASSES))
    for row in table:
        row[random.choice(_CLASSES, classes_in_leaf, replace=False)] = random.dirichlet(
            np.ones(classes_in_leaf)
        )
        if random.random() < 0.2:
            row[-1] += 0.003
    return tree.model_copy(
        update={"leaves": tuple(table.ravel().tolist()), "outputs": tuple(range(_CLASSES))}
    )


def _with_known_root(tree):
    """x0 <= 100 or missing, and three splits on its left and the rest on its right, each in a chain."""
    root = FloatSplit(input=0, threshold=100, missing_left=True, left=3)
    chained = [split.model_copy(update={"left": 0}) for split in tree.splits[1:]]
    return tree.model_copy(update={"splits": (root, *chained)})


@cache
def forest(name):
    ranges, splits, traits = FORESTS[name]
    random, step = np.random.default_rng(0), traits.get("step")
    inputs = [
        Input(name=f"x{index}", type=type, low=low, high=high)
        for index, (type, low, high) in enumerate(ranges)
    ]
    trees = [random_tree(random, inputs, splits, step=step) for _ in range(4)]
    if "classes_in_leaf" in traits:
        trees = [_votes(random, tree, traits["classes_in_leaf"]) for tree in trees]
        scorer, head = SumOfTrees(bias=[0] * _CLASSES, trees=trees), "classes"
    elif classes := traits.get("trained_classes"):
        trees = [random_tree(random, inputs, splits, range(1, classes), step) for _ in trees]
        scorer, head = SumOfTrees(bias=[0] * classes, trees=trees, step=step), "classes"
    else:
        scorer, head = SumOfTrees(bias=0.3, trees=[_with_known_root(trees[0]), *trees[1:]], step=step), ""
    return with_random_head(random, inputs, scorer, head, traits.get("score_bits"))
