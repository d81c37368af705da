"""Seeded random models that mix every kind of input, for property tests."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from firmfit.trainer import from_coefficients
from firmfit.trainer.heads.calibration import Calibration
from firmfit.trainer.heads.labels import labels_of_classes
from firmfit.trainer.heads.largest import Classes, LargestHead
from firmfit.trainer.heads.softmax import Softmax
from firmfit.trainer.heads.threshold import ThresholdHead
from firmfit.trainer.heads.value import Quantity, ValueHead
from firmfit.trainer.inputs.input import TYPES, Input, narrowest_type
from firmfit.trainer.model.float_model import FloatModel
from firmfit.trainer.model.origin import Origin
from firmfit.trainer.model.quantising import quantise
from firmfit.trainer.scorers import CurvesPerClass, Owod, SumOfCurves
from firmfit.trainer.scorers.curves.term import Curve
from firmfit.trainer.scorers.lookup import Lookup
from firmfit.trainer.scorers.owod.term import Distance
from random_networks import random_network
from random_trees import random_trees

# A kind of input is an index: 0 to 7 are numbers with these ranges, and 8 to 13 are categories with these codes.
RANGES = [(0, 9), (1, 300), (70, 190), (-500, 2000), (-32000, 32000), (1, 60000), (0, 900_000), (-70_000, -3)]
CODES = [[0, 1], [1, 2, 3, 4], [3, 6, 7], [-1, 1], [5, 100_000], [0]]
KIND_COUNT = len(RANGES) + len(CODES)
# A shape of scorer, and its head unless that is the threshold.
SHAPES = [
    "curves",
    "owod",
    "trees",
    "curves-classes",
    "curves-value",
    "network",
    "network-classes",
    "trees-classes",
]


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


def _sum_of_curves(random, inputs):
    terms = [(_lookup if input.categories else _curve)(random, input) for input in inputs]
    return SumOfCurves(bias=random.normal(), terms=terms)


def _on_same_knots(random, inputs, model):
    terms = [
        _lookup(random, input)
        if input.categories
        else Curve(knots=term.knots, values=random.normal(0, 2, len(term.knots)), missing=random.normal())
        for input, term in zip(inputs, model.terms, strict=True)
    ]
    return SumOfCurves(bias=random.normal(), terms=terms)


def _curves(random, inputs, outputs):
    if outputs == 1:
        return _sum_of_curves(random, inputs)
    # All classes but the last share their knots, as fitted ones do.
    first, last = _sum_of_curves(random, inputs), _sum_of_curves(random, inputs)
    sums = [first, *(_on_same_knots(random, inputs, first) for _ in range(outputs - 2)), last]
    if random.random() < 0.5:
        sums[0] = sums[0].scaled(0, 1)  # a class that stays level
    return CurvesPerClass(sums=sums)


def _owod(random, inputs, outputs):
    terms = [(_lookup if input.categories else _distance)(random, input) for input in inputs]
    return Owod(terms=terms, cutoff=random.random())


def _threshold_head(random, scores):
    calibration = Calibration(slope=random.random() * 3, offset=0.2)
    threshold = float(np.median(scores)) + 1e-4
    return ThresholdHead(labels=labels_of_classes([0, 1]), threshold=threshold, calibration=calibration)


def _largest_head(random, scores):
    calibration = Softmax(slope=random.random() * 3, offsets=random.normal(size=scores.shape[1]))
    return LargestHead(classes=Classes(names=list("abcdefgh"[: scores.shape[1]])), calibration=calibration)


def _value_head(random, scores):
    return ValueHead(quantity=Quantity(target="level", unit="mg", exponent=int(random.integers(-3, 0))))


SCORERS = {"curves": _curves, "owod": _owod, "trees": random_trees, "network": random_network}
HEADS = {"": _threshold_head, "classes": _largest_head, "value": _value_head}


def with_random_head(random, inputs, scorer, head, score_bits=None):
    """The whole model, with one of `HEADS`."""
    values = [input.decode(random.integers(input.span + 1, size=200)) for input in inputs]
    names = [input.name for input in inputs]
    fitted = FloatModel(inputs, scorer, HEADS[head](random, scorer.score(values)), names, score_bits)
    return quantise(fitted, values, name="random", columns=[], origin=Origin(method="random"))


def random_model(shape, kinds, seed):
    """It has an input of each of the kinds."""
    random, (shape, _, head) = np.random.default_rng(seed), shape.partition("-")
    inputs = [_input(random, f"x{index}", kind) for index, kind in enumerate(kinds)]
    scorer = SCORERS[shape](random, inputs, int(random.integers(3, 6)) if head == "classes" else 1)
    return with_random_head(random, inputs, scorer, head)


def two_lines():
    """A Cortex-M4 takes both in one instruction, and an AVR multiplies them byte by byte."""
    return from_coefficients(pd.DataFrame({"a": [-900, 700], "b": [1, 9000]}), {"a": 1.3, "b": -0.7}, 0.5)


def assert_same_answers(given, wanted):
    """In all that a device's result holds."""
    for member in "score", "label", "flags":
        np.testing.assert_array_equal(getattr(given, member), getattr(wanted, member))


def any_model(shape):
    kinds = st.lists(st.integers(0, KIND_COUNT - 1), min_size=1, max_size=7)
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
