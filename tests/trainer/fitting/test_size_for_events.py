"""How many features an alarm's model gets: on made-up counts of missed events, and on synthetic signals."""

import numpy as np
import pytest

from firmfit.trainer import load_recordings, train
from firmfit.trainer.fitting import standings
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


def test_training_takes_the_channel_that_alone_shows_some_events(monkeypatch):
    """Here the ranking of windows calls all sizes equal, and so takes one feature."""
    monkeypatch.setattr(standings, "_EQUAL", 1)
    monkeypatch.setattr(standings, "_FINEST", 1)
    random, time = np.random.default_rng(0), np.arange(2000)
    in_event, is_rare_kind = time % 200 < 12, time // 200 % 5 == 0
    loudness = 1 + 20 * np.column_stack([in_event & ~is_rare_kind, in_event & is_rare_kind])
    recordings = [(random.normal(0, 10, loudness.shape) * loudness).round() for _ in range(6)]
    labels = [in_event.astype(int)] * 6
    study = load_recordings(recordings, labels, group=np.arange(6), rate=2, window=16, hop=8)
    assert len(train(study, method="additive", alarm="1/1").model.front_end.channels) == 1
    trained = train(study, method="additive", max_false_alarms=2)
    assert len(trained.model.front_end.channels) == 2
    assert trained.alarm.figures.found > 48  # of 60, of which 12 are of the rare kind
