"""What a feature is called."""

import numpy as np
import pytest

from firmfit.trainer.signals.features import Feature
from firmfit.trainer.signals.front_end import FrontEnd
from firmfit.trainer.signals.streams import Channel, Stream
from firmfit.trainer.signals.words import describe_feature


@pytest.mark.parametrize(("rate", "stride"), [(50, 1), (200, 4)])
def test_a_band_is_named_by_the_frequency_that_it_passes_best(rate, stride):
    feature = Feature(pool="size", stream=Stream(channels=[0], smoothing=[2], highpass=2))
    channel, window = Channel(name="gyro_x", type="int16", low=-999, high=999), 20 * rate
    front_end = FrontEnd(
        channels=[channel], rate=rate, window=window, hop=window, stride=stride, features=[feature]
    )
    hertz = np.arange(0.5, 8, 0.1)
    runs = [
        np.rint(900 * np.sin(2 * np.pi * each * np.arange(window) / rate))[:, np.newaxis] for each in hertz
    ]
    energies = front_end.windows(runs).features[:, 0]
    assert hertz[energies == energies.max()].mean() == pytest.approx(2.3, abs=0.2)
    assert describe_feature(feature, front_end) == "energy of gyro_x near 2.3 Hz"
