"""The heads of several classes and of a value, on models small enough to work by hand."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from firmfit.codegen import generate
from firmfit.trainer import Model, predict
from firmfit.trainer.errors import InputError
from firmfit.trainer.heads.largest import Classes, LargestHead
from firmfit.trainer.heads.softmax import Softmax
from firmfit.trainer.heads.value import Quantity, ValueHead
from firmfit.trainer.inputs.input import Input
from firmfit.trainer.model.float_model import FloatModel
from firmfit.trainer.model.origin import Origin
from firmfit.trainer.model.quantising import quantise
from firmfit.trainer.scorers import CurvesPerClass, SumOfCurves
from firmfit.trainer.scorers.curves.term import Curve
from support import need

X = Input(name="x", type="int16", low=0, high=100)
ROWS = pd.DataFrame({"x": [0, 20, 40, 100, np.nan]})


def _line(at_0, at_100):
    return SumOfCurves(bias=at_0, terms=[Curve(knots=[0, 100], values=[0, at_100 - at_0], missing=0)])


def _model(scorer, head):
    fitted = FloatModel([X], scorer, head)
    return quantise(fitted, [np.arange(101.0)], name="m", columns=["x"], origin=Origin(method="by hand"))


def _classes(names=("low", "mid", "high")):
    """Scores 5 - x/4, 0 and x/8 - 5: the first two tie at 20, and the last two at 40."""
    scorer = CurvesPerClass(sums=[_line(5, -20), _line(0, 0), _line(-5, 7.5)])
    return _model(
        scorer, LargestHead(classes=Classes(names=names), calibration=Softmax(slope=1, offsets=[0, 0, 0]))
    )


def _value():
    """x/8 - 3.125, in steps of 0.1."""
    return _model(_line(-3.125, 9.375), ValueHead(quantity=Quantity(target="fat", unit="%", exponent=-1)))


def _printed(model, folder, body):
    need("gcc")
    generate(model, folder)
    (folder / "main.c").write_text(
        f'#include <stdio.h>\n#include "m.h"\nint main(void) {{ {body} return 0; }}\n'
    )
    subprocess.run(["gcc", "-std=c99", "-Wall", "-Werror", "main.c", "-o", "main"], cwd=folder, check=True)
    return subprocess.run([folder / "main"], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("integer", [False, True])
def test_the_largest_score_wins_and_of_equal_ones_the_first(integer):
    model = _classes()
    columns = predict(model, ROWS, integer=integer, explain=True).columns
    step = model.score_step if integer else 1
    assert list(columns["label"]) == ["low", "low", "mid", "high", None]
    assert list(columns["runner_up"]) == ["mid", "mid", "high", "mid", None]
    assert list(columns["score"][:4] * step) == [5, 0, 0, 7.5]
    assert list(columns["term_x"] + columns["bias"]) == list(columns["score"])
    assert columns["probability"][:2] == pytest.approx([0.99326, 0.48029], abs=5e-4)
    assert np.isnan(columns["probability_low"][-1])


@pytest.mark.parametrize("classes", [2, 7, 64])
@pytest.mark.parametrize(("bits", "slope"), [(-3, 0.001), (10, 1.0), (26, 0.3), (20, 900.0), (12, 0.0)])
def test_the_devices_probabilities_follow_the_softmax(classes, bits, slope):
    random = np.random.default_rng(classes)
    calibration = Softmax(slope=slope, offsets=random.normal(0, 2, classes))
    scores = (
        np.ldexp(random.normal(0, 2 / (slope or 1), (2000, classes)), bits).clip(-(2**29), 2**29).astype(int)
    )
    wanted = softmax(slope * np.ldexp(scores, -bits) + calibration.offsets, axis=1)
    assert np.abs(calibration.quantise(bits)(scores) / 10_000 - wanted).max() < 0.001


def test_classes_in_c_whatever_they_are_called(tmp_path):
    body = """
        m_input_t in = M_INPUT_MISSING;
        int16_t each[M_CLASS_COUNT];
        const m_result_t none = m_probabilities(&in, each);
        printf("%d %d|", none.label == M_NO_RESULT, each[0] == M_NO_PROBABILITY);
        in.x = 20; printf("%d %s|", m_predict(&in).label == M_CLASS_COUNT_2, M_CLASS_COUNT_2_NAME);
        in.x = 40; printf("%d %s|", m_predict(&in).label == M_CLASS_A_PLUS, M_CLASS_A_PLUS_NAME);
        in.x = 41; printf("%d %s", m_predict(&in).label == M_CLASS_UNNAMED, M_CLASS_UNNAMED_NAME);"""
    assert _printed(_classes(["count", "A+", '*/"']), tmp_path, body) == '1 1|1 count|1 A+|1 */"'


def test_a_value_is_rounded_to_its_step(tmp_path):
    model = _value()
    np.testing.assert_equal(model.predict(ROWS), [-3.125, -0.625, 1.875, 9.375, np.nan])
    np.testing.assert_equal(model.predict(ROWS, integer=True), [-3.1, -0.6, 1.9, 9.4, np.nan])
    assert list(predict(model, ROWS).columns) == ["value", "flags"]
    assert 0.05 <= model.certificate.error < 0.06
    body = """
        m_input_t in = M_INPUT_MISSING;
        printf("%d", m_predict(&in).label == M_NO_RESULT && m_predict(&in).value_x10 == M_NO_VALUE);
        for (in.x = 23; in.x < 28; in.x++) { printf(" %d", (int)m_predict(&in).value_x10); }"""
    assert _printed(model, tmp_path, body) == "1 -2 -1 0 1 3"  # -2.5 and 2.5 both round up


def test_a_value_has_no_probability():
    with pytest.raises(InputError, match="no probability"):
        _value().probability(_value().results(ROWS))


@pytest.mark.parametrize("make", [_classes, _value])
def test_a_head_is_saved_whole(make, tmp_path):
    make().save(tmp_path / "m.json")
    assert Model.load(tmp_path / "m.json") == make()
