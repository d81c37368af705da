"""A feature's gain counts as far as the subjects agree on it."""

import numpy as np
import pytest

from firmfit.trainer import load_recordings, train
from firmfit.trainer.learning.agreement import Agreement, trust


def _gradients(units, strata, values):
    """With a pull of 1 on each row, so that a gradient is the sum of the values."""
    agreement = Agreement(np.array(units), np.array(strata))
    column = np.array(values, dtype=float)[agreement.order, np.newaxis]
    (total,), (deviations,) = agreement.gradients(np.ones_like(column), column)
    return total, deviations


def test_a_unit_deviates_from_its_share_of_each_stratum():
    """Stratum 0 sums to 9, of which unit 3 has two rows in three. Stratum 1 sums to 30, and each has half."""
    total, deviations = _gradients([7, 3, 3, 7, 3], [0, 0, 1, 1, 0], [6, 1, 10, 20, 2])
    assert total == pytest.approx([39])
    assert deviations[:, 0] == pytest.approx([13 - (6 + 15), 26 - (3 + 15)])


def test_a_class_that_one_unit_has_alone_is_no_disagreement():
    assert trust(*_gradients([0, 1, 2, 2], [0, 0, 0, 1], [1, 1, 1, 50])) == pytest.approx([1])


def test_trust_is_a_half_at_five_standard_errors_and_none_without_a_gradient():
    deviations = np.array([[3.0, 0.0, 0.0], [-4.0, 0.0, 0.0]])
    assert trust(np.array([25.0, 2.0, 0.0]), deviations) == pytest.approx([0.5, 1, 0])


def test_a_channel_that_helps_everyone_beats_one_that_helps_half_of_them_more():
    """Synthetic. Pooled, `some` separates the labels better, but it says nothing about every other subject."""
    random, count = np.random.default_rng(0), 6 * 400
    label, subject = np.arange(count) % 2, np.arange(count) // 400
    levels = random.normal(0, 100, (count, 1, 2))
    levels[:, 0, 0] += 100 * label
    levels[:, 0, 1] += 400 * (label - 0.5) * (subject % 2)
    recordings = (levels + random.normal(0, 5, (count, 16, 2))).round()
    study = load_recordings(recordings, label, group=subject, channels=["everyone", "some"], window=16)
    assert train(study, method="additive", top=1).unneeded_channels == ["some"]
