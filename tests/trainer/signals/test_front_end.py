"""The front end's reference, against cases worked by hand, and its bounds."""

import math

import numpy as np
import pytest

from firmfit.trainer.signals.features import Feature, logarithm
from firmfit.trainer.signals.front_end import NO_FEATURE, FrontEnd
from firmfit.trainer.signals.streams import Channel, Stream
from firmfit.trainer.signals.tallies import Detector
from random_front_ends import hard_samples, random_front_end

RAW, DIFFERENCE = Stream(channels=[0]), Stream(channels=[0], highpass=0)


def _windows(features, *runs, window=4, hop=2, stride=1, may_stick=False):
    channel = Channel(name="x", type="int16", low=-10, high=90, may_stick=may_stick)
    front_end = FrontEnd(
        channels=[channel], rate=None, window=window, hop=hop, stride=stride, features=features
    )
    return front_end.windows([np.array(run)[:, np.newaxis] for run in runs])


def test_the_logarithm_follows_log2_and_never_falls():
    values = np.unique(np.concatenate([np.arange(5000), np.geomspace(128, 2**32 - 1, 5000).astype(np.int64)]))
    found = logarithm(values)
    assert found[:128].tolist() == list(range(128))
    assert (
        max(abs(own - 128 * (math.log2(v) - 6)) for v, own in zip(values[128:], found[128:], strict=True)) < 4
    )
    assert (np.diff(found) >= 0).all()


def test_counts_and_sums_worked_by_hand():
    features = [
        Feature(pool="total", stream=RAW),
        Feature(pool="least", stream=RAW),
        Feature(pool="size", stream=DIFFERENCE),
        Feature(pool="exceeding", stream=DIFFERENCE, threshold=2),
        Feature(pool="below", stream=DIFFERENCE),
        Feature(pool="differing", stream=DIFFERENCE, other=DIFFERENCE, lag=1),
    ]
    # Positions 15 12 13 20 10 100 (clipped), differences 0 -3 1 7 -10 90. The seventh sample ends no hop.
    found = _windows(features, [5, 2, 3, 10, 0, 500, 1])
    assert found.features.tolist() == [[60, 12, 11, 2, 1, 2], [143, 10, 108, 3, 1, 3]]
    assert found.clipped.tolist() == [False, True]


def test_a_stride_counts_back_from_each_hops_last_sample_and_the_others_decide_nothing():
    features = [Feature(pool="total", stream=RAW), Feature(pool="size", stream=DIFFERENCE)]
    # Of each hop of five, the first and the last are read: positions 11 13, 16 12, 12 12 and 12 12.
    hops = [[1, 999, 0, 0, 3], [6, 0, -999, 0, 2], [2, 5, 6, 7, 2], [2, 7, 6, 5, 2]]
    found = _windows(features, np.concatenate(hops), window=10, hop=5, stride=4)
    assert found.features.tolist() == [[52, 9], [52, 7], [NO_FEATURE, NO_FEATURE]]
    assert not found.clipped.any()


@pytest.mark.parametrize(("window", "hop", "stride"), [(12, 6, 3), (12, 3, 4), (4, 4, 4), (4, 2, 0)])
def test_a_stride_must_suit_the_windows(window, hop, stride):
    with pytest.raises(ValueError, match="stride"):
        _windows([Feature(pool="total", stream=RAW)], window=window, hop=hop, stride=stride)


def test_a_stage_worked_by_hand():
    # Positions 10 18 18 18: levels 20 28 32 34, and swings 0 8 4 2.
    features = [
        Feature(pool="size", stream=Stream(channels=[0], highpass=1)),
        Feature(pool="most", stream=Stream(channels=[0], smoothing=[1])),
    ]
    assert _windows(features, [0, 8, 8, 8]).features.tolist() == [[14, 34]]


def test_beats_worked_by_hand():
    samples = np.zeros(40, dtype=int)
    for start in 4, 14, 24, 30:  # steps, whose differences are spikes
        samples[start:] += 20
    detector = Detector(decay=6, rest=3)
    pools = ["beats", "longest", "shortest", "change", "uneven"]
    features = [Feature(pool=pool, stream=DIFFERENCE, detector=detector) for pool in pools]
    *logarithms, uneven = _windows(features, samples, window=40, hop=20).features[0]
    assert np.round(2 ** (np.array(logarithms) / 128)).tolist() == [4, 10, 6, 4]
    assert uneven == 1


@pytest.mark.parametrize(("may_stick", "stuck"), [(False, [False, True, True, False]), (True, [False] * 4)])
def test_a_stuck_channel_leaves_no_features(may_stick, stuck):
    found = _windows([Feature(pool="total", stream=RAW)], [1, 2, 7, 7, 7, 7, 7, 7, 7, 8], may_stick=may_stick)
    assert (found.features[:, 0] == NO_FEATURE).tolist() == stuck


@pytest.mark.parametrize("seed", range(14))
def test_features_stay_within_their_bounds_and_runs_do_not_meet(seed):
    front_end = random_front_end(seed)
    runs = [hard_samples(front_end, each) for each in range(3)]
    together = front_end.windows([runs[0], runs[1][: front_end.window - 1], *runs[1:]]).features
    np.testing.assert_array_equal(
        together, np.concatenate([front_end.windows([run]).features for run in runs])
    )
    answered = together[together[:, 0] != NO_FEATURE]
    assert (answered >= 0).all()
    assert (answered <= [feature.top(front_end.scaling) for feature in front_end.features]).all()
