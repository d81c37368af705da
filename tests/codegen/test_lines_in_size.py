"""The table-driven kernels of a model that has one straight line per input, and so needs no lengths of segments."""

import numpy as np
import pytest

from firmfit.codegen.header import header
from firmfit.host_tools import connect, verify
from firmfit.trainer.inputs.input import Input
from firmfit.trainer.model.float_model import FloatModel
from firmfit.trainer.model.origin import Origin
from firmfit.trainer.model.quantising import quantise
from firmfit.trainer.scorers import CurvesPerClass, SumOfCurves
from firmfit.trainer.scorers.curves.term import Curve
from random_models import HEADS, any_bits
from same_bits import assert_same_records

INPUTS = [
    Input(name="small", type="int16", low=-500, high=2000),
    Input(name="coded", type="uint16", low=1, high=300, missing_codes=(99,), out_of_range="missing"),
    Input(name="wide", type="int32", low=0, high=900_000_000),  # so wide that its slope needs a fraction
]


def _lines(random, inputs):
    terms = [
        Curve(knots=input.bounds, values=random.normal(0, 2, 2), missing=random.normal()) for input in inputs
    ]
    return SumOfCurves(bias=random.normal(), terms=terms)


def _model(head, inputs):
    random = np.random.default_rng(0)
    scorer = _lines(random, inputs)
    if head == "classes":
        scorer = CurvesPerClass(sums=[scorer, _lines(random, inputs), _lines(random, inputs)])
    values = [input.decode(random.integers(input.span + 1, size=200)) for input in inputs]
    names = [input.name for input in inputs]
    fitted = FloatModel(inputs, scorer, HEADS[head](random, scorer.score(values)), names)
    return quantise(fitted, values, name="lines", columns=[], origin=Origin(method="random"))


@pytest.mark.parametrize("has_fraction", [False, True])
@pytest.mark.parametrize("head", ["", "classes"])
def test_a_device_gives_the_same_bits_without_lengths(head, has_fraction):
    model = _model(head, INPUTS if has_fraction else INPUTS[:2])
    code, records = header(model, "size"), any_bits(model, 200)
    assert "lines_lengths" not in code
    assert ("lines_fractions" in code) == has_fraction
    assert verify(model, optimize="size").passed
    with connect(model, optimize="size") as device:
        assert_same_records(device, records)
