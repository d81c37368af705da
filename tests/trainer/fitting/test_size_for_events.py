"""How many features an alarm's model gets, on made-up counts of missed events."""

import pytest

from firmfit.trainer.fitting.alarming import size_for_events
from firmfit.trainer.fitting.settings import Setting


def _lines(features):
    return Setting("additive", (("segments", 1),), features)


@pytest.mark.parametrize(
    ("missed", "chosen"),
    [
        ({8: 0}, 8),  # nothing else is tried, or there would be a KeyError
        ({8: 1, 16: 0, 24: 0}, 8),  # one event is no clear lead
        ({8: 11, 16: 9, 24: 8}, 8),  # 8 + sqrt(9) = 11
        ({8: 12, 16: 9, 24: 8}, 16),
        ({8: 26, 16: 20, 24: 3}, 24),
        ({8: 5, 16: 9, 24: 30}, 8),
    ],
)
def test_more_features_must_miss_clearly_fewer_events(missed, chosen):
    among = [*map(_lines, (24, 4, 8, 12, 16, 20)), Setting("trees", (), 32)]
    assert size_for_events(_lines(8), among, lambda setting: missed[setting.features]) == _lines(chosen)
