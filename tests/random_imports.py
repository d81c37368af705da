"""Seeded random models of the shapes and heads that only imports have."""

from unittest.mock import patch

import numpy as np

import random_models
from firmfit.trainer.heads.largest import Classes, LargestHead
from firmfit.trainer.heads.shares import Shares
from firmfit.trainer.scorers import Blend, Network, Parabolas, WideParabolas
from firmfit.trainer.scorers.blend.steps import Bend, Line, Share, SoftmaxStep
from firmfit.trainer.scorers.curves.parabolas import Square
from firmfit.trainer.scorers.network.feeds import Bends
from random_models import random_model
from random_networks import random_network

IMPORTED_SHAPES = ["parabolas-none", "wide", "wide-none", "bends-logistic", "blend", "shares-linear"]
IMPORTED_SHAPES += ["folds", "folds-linear"]
_curves, _trees = random_models.SCORERS["curves"], random_models.SCORERS["trees"]


def _parabolas(random, inputs, outputs):
    """At least one input must be a number."""
    squares = [
        Square(
            input=index,
            output=output,
            centre=random.uniform(*input.bounds),
            curvature=random.normal(0, 5) / np.ptp(input.bounds) ** 2,
        )
        for index, input in enumerate(inputs)
        for output in range(outputs)
        if not input.categories
    ]
    return Parabolas(inner=_curves(random, inputs, outputs), squares=squares)


def _wide(random, inputs, outputs):
    """Of several classes, all lose billions by the first number, and the first class twice as many."""
    inner = _parabolas(random, inputs, outputs)
    first = inner.squares[0]
    steep = first.model_copy(update={"curvature": -1e10 / np.ptp(inputs[first.input].bounds) ** 2})
    losers = [0, *range(outputs)] if outputs > 1 else []
    squares = [steep.model_copy(update={"output": output}) for output in losers]
    return WideParabolas(inner=Parabolas(inner=inner.inner, squares=[*inner.squares, *squares]))


def _bends(random, inputs, outputs):
    """Every other number feeds it along curves."""
    network = random_network(random, inputs, outputs)
    feeds = list(network.feeds)
    for index in [index for index, input in enumerate(inputs) if not input.categories][::2]:
        knots = np.unique(random.uniform(*inputs[index].bounds, random.integers(2, 9)))
        feeds[index] = Bends(
            knots=knots, rows=random.normal(size=(len(knots), 1)).tolist(), missing=[random.normal()]
        )
    return Network(feeds=feeds, layers=network.layers)


def _line(random):
    """It has level parts, as an isotonic calibration does."""
    count = random.integers(1, 12)
    return Line(knots=np.sort(random.normal(0, 4, count)), values=np.sort(random.integers(5, size=count) / 4))


def _blend(random, inputs, outputs):
    steps = [Bend(lines=[_line(random) for _ in range(3 * outputs)])]
    inner = _parabolas(random, inputs, 3 * outputs)
    return Blend(inner=inner, folds=3, steps=steps if outputs == 1 else [*steps, SoftmaxStep()])


def _wide_folds(random, inputs, outputs):
    """A lone sum that lost billions would always be cut off, so only those of several classes do."""
    if outputs == 1:
        sums, step = _parabolas(random, inputs, 3), Bend(lines=[Line(knots=[-50, 50], values=[0, 1])])
    else:
        sums, step = _wide(random, inputs, 3 * outputs).inner, SoftmaxStep()
    return Blend(inner=WideParabolas(inner=sums, models=3), folds=3, steps=[step])


def _shares(random, inputs, outputs):
    steps = [SoftmaxStep(), Bend(lines=[_line(random)]), Share()]
    return Blend(inner=_trees(random, inputs, 2 * outputs), folds=2, steps=steps)


_SCORERS = {"parabolas": _parabolas, "wide": _wide, "bends": _bends, "blend": _blend, "shares": _shares}
_SCORERS["folds"] = _wide_folds
_LINKS = {
    "none": None,
    "logistic": Shares(link="logistic", slope=1.5),
    "linear": Shares(link="linear", slope=0.5, offset=-0.2),
}


def random_import(shape, kinds, seed):
    """The shape is a scorer's. With the name of a link after it, the model has several classes."""
    scorer, _, link = shape.partition("-")

    def head(random, scores):
        return LargestHead(classes=Classes(names=list("abcde"[: scores.shape[1]])), calibration=_LINKS[link])

    with patch.dict(random_models.SCORERS, _SCORERS), patch.dict(random_models.HEADS, classes=head):
        return random_model(f"{scorer}-classes" if link else scorer, kinds, seed)
