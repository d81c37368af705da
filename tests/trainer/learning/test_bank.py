"""The features among which a front end is chosen, and their estimated costs."""

import numpy as np
import pytest

from firmfit.trainer.learning.bank import MOST_CANDIDATES, bank, three_axes
from firmfit.trainer.learning.costs import Costs
from firmfit.trainer.signals.features import Feature
from firmfit.trainer.signals.pace import Pace
from firmfit.trainer.signals.streams import Channel, Scaling, Stream


def _channels(*names):
    return [Channel(name=name, type="int16", low=-999, high=999) for name in names]


@pytest.mark.parametrize(
    "names",
    [
        ("acc_x", "acc_y", "acc_z"),
        ("ax", "ay", "az"),
        ("X (g)", "Y (g)", "Z (g)"),
        ("accZ", "accX", "accY"),
        ("accX (g)", "accY (g)", "accZ (g)"),
        ("ax_mg", "ay_mg", "az_mg"),
    ],
)
def test_three_axes_are_found_by_their_names(names):
    assert three_axes(_channels("oxy", *names, "gyro_x", "gyro_y")) == [(1, 2, 3)]


@pytest.mark.parametrize("channels", [1, 8, 64, 128])
def test_the_bank_stays_bounded(channels):
    features = bank(Scaling(_channels(*(f"c{index}" for index in range(channels))), 7680), rate=256)
    assert len(set(features)) == len(features) <= MOST_CANDIDATES


def test_a_stage_that_is_paid_for_is_free():
    band, other = Stream(channels=[0], highpass=2), Stream(channels=[1], highpass=2)
    features = [Feature(pool="size", stream=band), *(Feature(pool="peak", stream=s) for s in (band, other))]
    costs = Costs(features, Pace(50, 128, 64), outputs=1)
    _, on_same_stream, on_another = costs.added([0])
    assert (on_same_stream < on_another).all()
    np.testing.assert_allclose(costs.total([0, 1]), costs.total([0]) + on_same_stream)
