"""Whole columns take short cuts, which must not change any one value's position or term."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from firmfit.trainer.inputs.input import NO_POSITION, Flag, Input
from firmfit.trainer.scorers.curves.term import IntegerCurve
from firmfit.trainer.scorers.segment import Segment

ODD = [
    np.nan,
    np.inf,
    -np.inf,
    1e308,
    -1e308,
    2.0**63,
    -(2.0**63),
    2.0**32,
    -0.0,
    -9.99,
    327.67,
    -327.68,
    655.35,
]


def test_by_hand():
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
    input = Input(
        name="x", type=type, low=low, high=300, exponent=-2, missing_codes=codes, out_of_range=out_of_range
    )
    halves = (np.arange(-60, 310) + 0.5) / 100
    near_halves = [halves * (1 + last_bits * 2.0**-53) for last_bits in range(-12, 3)]
    values = np.concatenate([np.arange(-1000, 4000) / 1000, *near_halves])
    for column in values, values[values >= 0], *np.array(ODD)[:, np.newaxis]:
        beside_odd = np.array(input.place(np.append(column, ODD)))
        assert_array_equal(input.place(column), beside_odd[:, : len(column)])


def test_a_curve_gives_many_records_what_it_gives_each():
    """For many, it is first worked out at every position."""
    segments = [Segment(length=2, slope=10), Segment(length=1, slope=0), Segment.fine(3, -2.5)]
    curve = IntegerCurve(start=7, segments=segments, missing=-4)
    positions, by_hand = [NO_POSITION, 0, 1, 2, 3, 4, 5, 6], [-4, 7, 17, 27, 27, 24, 22, 19]
    assert curve(np.array(positions)).tolist() == by_hand
    assert [curve(np.array([position]))[0] for position in positions] == by_hand
