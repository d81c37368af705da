"""Seeded random models that mix every kind of input, for property tests."""

import numpy as np
from hypothesis import strategies as st

from firmfit.trainer.heads.calibration import Calibration
from firmfit.trainer.heads.labels import labels_of_classes
from firmfit.trainer.heads.threshold import ThresholdHead
from firmfit.trainer.inputs.input import TYPES, Input, narrowest_type
from firmfit.trainer.model.float_model import FloatModel
from firmfit.trainer.model.origin import Origin
from firmfit.trainer.model.quantising import quantise
from firmfit.trainer.scorers import Owod, SumOfCurves, SumOfTrees
from firmfit.trainer.scorers.curves.term import Curve
from firmfit.trainer.scorers.lookup import Lookup
from firmfit.trainer.scorers.owod.term import Distance
from firmfit.trainer.scorers.trees.tree import FloatSplit, FloatTree

RANGES = [(0, 9), (1, 300), (70, 190), (-500, 2000), (-32000, 32000), (1, 60000), (0, 900_000), (-70_000, -3)]
CODES = [[0, 1], [1, 2, 3, 4], [3, 6, 7], [-1, 1], [5, 100_000], [0]]
SHAPES = ["curves", "spread", "trees"]


def _input(random, name, kind):
    rules = {"name": name, "required": bool(random.random() < 0.15)}
    if kind >= len(RANGES):
        codes = CODES[kind - len(RANGES)]
        missing = (9,) if random.random() < 0.3 else ()
        shape = {"low": codes[0], "high": codes[-1], "categories": {str(code): code for code in codes}}
    else:
        low, high = RANGES[kind]
        missing = (
            tuple(random.choice([low - 5, low, (low + high) // 2], 1).tolist())
            if random.random() < 0.3
            else ()
        )
        rules |= {
            "exponent": int(random.integers(-3, 2)),
            "out_of_range": str(random.choice(["clamp", "clamp", "missing"])),
        }
        shape = {"low": low, "high": high}
    return Input(
        type=narrowest_type(shape["low"], shape["high"], missing), missing_codes=missing, **shape, **rules
    )


def _lookup(random, input):
    *values, unknown, missing = random.random(input.span + 3)
    return Lookup(values=values, unknown=unknown, missing=missing)


def _curve(random, input):
    knots = np.unique(random.uniform(*input.bounds, random.integers(2, 6)))
    knots = input.bounds if random.random() < 0.4 else knots
    return Curve(knots=knots, values=random.normal(0, 2, len(knots)), missing=random.normal())


def _distance(random, input):
    target, acceptable, fill = random.uniform(*input.bounds, 3)
    return Distance(target=target, acceptable=acceptable, fill=fill)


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


def random_model(shape, kinds, seed):
    random = np.random.default_rng(seed)
    inputs = [_input(random, f"x{index}", kind) for index, kind in enumerate(kinds)]
    if shape == "trees":
        sizes = random.integers(1, 12, 3)
        trees = [
            FloatTree(splits=_splits(random, inputs, n), leaves=random.normal(size=n + 1)) for n in sizes
        ]
        scorer = SumOfTrees(bias=random.normal(), trees=trees)
    else:
        numeric = _curve if shape == "curves" else _distance
        terms = [(_lookup if input.categories else numeric)(random, input) for input in inputs]
        scorer = (
            SumOfCurves(bias=random.normal(), terms=terms)
            if shape == "curves"
            else Owod(terms=terms, cutoff=random.random())
        )
    values = [input.decode(random.integers(input.span + 1, size=200)) for input in inputs]
    threshold = float(np.median(scorer.score(values))) + 1e-4
    calibration = Calibration(slope=random.random() * 3, offset=0.2)
    head = ThresholdHead(labels=labels_of_classes([0, 1]), threshold=threshold, calibration=calibration)
    fitted = FloatModel(inputs, scorer, head, [input.name for input in inputs])
    return quantise(fitted, values, name="random", columns=[], origin=Origin(method="random"))


def any_model(shape):
    kinds = st.lists(st.integers(0, len(RANGES) + len(CODES) - 1), min_size=1, max_size=7)
    return st.builds(random_model, st.just(shape), kinds, st.integers(0, 2**32))


def any_bits(model, count):
    """Records in which each field is in range, near it, missing, or any bit pattern at all."""
    random, columns = np.random.default_rng(0), []
    for input in model.inputs:
        info = np.iinfo(input.type)
        choices = [
            np.array(input.codes)[random.integers(len(input.codes), size=count)]
            if input.categories
            else random.integers(input.low, input.high + 1, count),
            (
                random.choice([input.low, input.high, *input.missing_codes], count)
                + random.integers(-2, 3, count)
            ).clip(info.min, info.max),
            random.choice(TYPES[input.type], count),
            random.integers(info.min, info.max + 1, count),
        ]
        columns.append(np.choose(random.choice(4, count, p=[0.8, 0.1, 0.05, 0.05]), choices))
    return np.array(columns).T
