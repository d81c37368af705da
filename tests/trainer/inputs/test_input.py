"""An input's range, its step, and what becomes of each value that it is given."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from firmfit.trainer import Flag, Label, Schema, from_coefficients
from firmfit.trainer.errors import InputError
from firmfit.trainer.inputs.input import NO_POSITION, Input

# Gaps, values that overflow a field or an int64, and those that round to a missing code or to an end of a field.
ODD = [
    np.nan, np.inf, -np.inf, 1e308, -1e308, 2.0**63, -(2.0**63), 2.0**32, -0.0, -9.99, 327.67, -327.68, 655.35,
]  # fmt: skip


def test_positions_and_flags_by_hand():
    input = Input(name="x", type="int16", low=100, high=300, exponent=-2, missing_codes=(-100, 250))
    position, status = input.place(np.array([0.995, 1.005, 3.004, 3.005, 0.5, -1, 2.5, np.nan]))
    assert position.tolist() == [0, 1, 200, 200, 0, NO_POSITION, NO_POSITION, NO_POSITION]
    assert status.tolist() == [0, 0, 0, *[Flag.OUT_OF_RANGE] * 2, *[Flag.MISSING] * 3]


@pytest.mark.parametrize("out_of_range", ["clamp", "missing"])
@pytest.mark.parametrize(
    ("type", "low", "codes"),
    [
        ("int16", 1, ()),
        ("int16", 0, (-999,)),
        ("int16", -50, (0,)),
        ("uint16", 7, (65535, 20)),
        ("int32", 1, (-999,)),
        ("int32", -(10**6), ()),
    ],
)
def test_a_value_is_placed_alike_beside_gaps_and_extremes(type, low, codes, out_of_range):
    """A column without those takes short cuts, which must not change any value's position or flag."""
    input = Input(
        name="x", type=type, low=low, high=300, exponent=-2, missing_codes=codes, out_of_range=out_of_range
    )
    halves = (np.arange(-60, 310) + 0.5) / 100
    near_halves = [halves * (1 + last_bits * 2.0**-53) for last_bits in range(-12, 3)]
    values = np.concatenate([np.arange(-1000, 4000) / 1000, *near_halves])
    for column in values, values[values >= 0], *np.array(ODD)[:, np.newaxis]:
        beside_odd = np.array(input.place(np.append(column, ODD)))
        assert_array_equal(input.place(column), beside_odd[:, : len(column)])


def test_halves_round_away_from_zero():
    input = Input(name="x", type="int16", low=-999, high=999, exponent=-2)
    values = np.array([0.005, -0.005, 0.025, -0.025, 1.005, 0.0049])
    assert list(input.encode(values)) == [1, -1, 3, -3, 101, 0]


def _line(values, **schema):
    """A model whose score is its one input, with the range and step that these values and rules give."""
    X = pd.DataFrame({"x": values})
    return from_coefficients(X, {"x": 1.0}, 0, schema=Schema(columns={"x": schema}))


@pytest.mark.parametrize(
    ("values", "bounds", "exponent"),
    [
        ([113, 148], (70, 190), 0),
        ([0.5, 9.4], (0.1, 19), -1),
        ([0, 2.25], (0, 5), -2),
        ([-3, 4], (-10, 11), 0),
    ],
)
def test_the_valid_range_and_the_resolution(values, bounds, exponent):
    (input,) = _line(values).inputs
    assert (input.bounds, input.exponent) == (bounds, exponent)


def test_values_beyond_the_type_saturate_and_are_flagged():
    model = _line([100, 20_000])
    asked = pd.DataFrame({"x": [32_767, 32_768, 40_000, -40_000, 65_535, 1e300, np.inf, -np.inf, np.nan]})
    results = model.results(asked, integer=True)
    assert model.inputs[0].bounds == (1, 40_000)
    scores = np.ldexp(results.score, -model.integer.scorer.bits)
    assert scores[:8] == pytest.approx(
        [32_767, 32_768, 40_000, 1, 40_000, 40_000, 40_000, 1], abs=model.certificate.error
    )
    flags = [0] * 3 + [Flag.OUT_OF_RANGE] * 5 + [Flag.MISSING]
    assert list(results.flags) == list(model.results(asked).flags) == flags


def test_a_negative_reading_of_a_column_that_starts_at_zero_is_flagged():
    results = _line([0, 30_000], resolution=1).results(pd.DataFrame({"x": [-1, 0]}), integer=True)
    assert list(results.flags) == [Flag.OUT_OF_RANGE, 0]


def test_a_real_value_equal_to_the_marker_is_not_missing():
    results = _line([-5, 5]).results(pd.DataFrame({"x": [-32768]}), integer=True)
    assert list(results.flags) == [Flag.OUT_OF_RANGE]


def test_missing_codes_and_out_of_range_as_missing():
    model = _line([10, 20, 60], missing=[0, -1], range=[-5, 100], out_of_range="missing")
    for integer in False, True:
        results = model.results(pd.DataFrame({"x": [0, -1, 101, 20]}), integer=integer)
        assert list(results.flags) == [Flag.MISSING, Flag.MISSING, Flag.OUT_OF_RANGE, 0]
        assert results.score[:3] == pytest.approx([results.score[3]] * 3, rel=1e-3)  # the median, 20


def test_a_range_of_more_steps_than_32_bits_hold_is_refused():
    with pytest.raises(InputError, match="do not fit 32 bits"):
        _line([0, 1e9], resolution=0.001)


def test_no_result_when_more_than_half_are_flagged_or_a_required_one():
    X = pd.DataFrame({name: [10, 20] for name in "abcd"})
    model = from_coefficients(
        X, dict.fromkeys("abcd", 1.0), 0, schema=Schema(columns={"d": {"required": True}})
    )
    asked = pd.DataFrame([[None, 0, 15, 15], [None, 0, 99, 15], [15, 15, 15, None]], columns=list("abcd"))
    for integer in False, True:
        results = model.results(asked, integer=integer)
        assert list(results.label) == [Label.POSITIVE, Label.NO_RESULT, Label.NO_RESULT]
        assert np.isnan(model.probability(results)[1:]).all()
