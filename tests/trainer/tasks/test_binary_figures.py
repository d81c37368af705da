"""The figures of two classes, against hand calculations, scikit-learn, scipy and plain resampling."""

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score, roc_auc_score

from firmfit.trainer.tasks.binary.intervals import estimates
from firmfit.trainer.tasks.binary.mcnemar import mcnemar
from firmfit.trainer.tasks.binary.metrics import auc, metrics_of
from firmfit.trainer.tasks.intervals import wilson


def test_metrics_are_scikit_learns_also_where_scores_tie():
    random = np.random.default_rng(0)
    truth, margins = random.random(500) < 0.3, random.integers(-3, 5, 500)
    called = margins > 0
    assert metrics_of(truth, margins) == pytest.approx(
        {
            "accuracy": accuracy_score(truth, called),
            "precision": precision_score(truth, called),
            "recall": recall_score(truth, called),
            "specificity": recall_score(~truth, ~called),
            "f1": f1_score(truth, called),
            "no_result": 0,
            "auc": roc_auc_score(truth, margins),
        }
    )


def test_rows_without_a_result_by_hand():
    truth = np.array([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], dtype=bool)
    margins = np.array([3, 1, -2, np.nan, 2, -1, -3, -4, np.nan, np.nan])
    # Of the 24 pairs, 9 are in the right order, 3 in the wrong one, and 12 hold a row without a result.
    assert metrics_of(truth, margins) == pytest.approx(
        {
            "accuracy": 5 / 10,
            "precision": 2 / 5,
            "recall": 2 / 4,
            "specificity": 3 / 6,
            "f1": 4 / 9,
            "no_result": 3 / 10,
            "auc": (9 + 12 / 2) / 24,
        }
    )


@pytest.mark.parametrize("seed", range(5))
def test_no_figure_gains_from_not_answering(seed):
    random = np.random.default_rng(seed)
    truth = random.random(400) < 0.3
    margins = random.normal(truth - 0.5)
    whole = metrics_of(truth, margins)
    for lacking in (margins > 0) != truth, np.abs(margins) < 0.5, ~truth, random.random(400) < 0.3:
        partial = metrics_of(truth, np.where(lacking, np.nan, margins))
        assert [name for name in whole if partial[name] > whole[name]] == ["no_result"]


def test_not_answering_does_not_lift_a_model_that_is_worse_than_chance():
    assert auc(np.array([True, False, True, False]), np.array([0, 1, np.nan, np.nan])) == 0


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (81, 263), (29, 29)])
def test_wilson_equals_scipys(hits, trials):
    wanted, ours = binomtest(hits, trials).proportion_ci(method="wilson"), wilson(hits / trials, trials)
    assert (ours.low, ours.high) == pytest.approx((wanted.low, wanted.high), abs=1e-6)


def _assert_like_a_bootstrap(found, truth, margins, draws):
    """Each end lies within a twentieth of the width from its percentile. The metrics are checked above."""
    resampled = [metrics_of(truth[rows], margins[rows]) for rows in draws]
    for name in "auc", "accuracy", "precision", "recall", "specificity", "f1":
        wanted = np.percentile([each[name] for each in resampled], [2.5, 97.5])
        assert (found[name].low, found[name].high) == pytest.approx(wanted, abs=np.ptp(wanted) / 20), name


def test_intervals_over_rows_equal_a_plain_resampling_of_them():
    random = np.random.default_rng(0)
    truth = random.random(1000) < 0.3
    margins = np.rint(10 * random.normal(truth - 0.5))
    found = estimates(metrics_of(truth, margins), truth, margins)
    _assert_like_a_bootstrap(found, truth, margins, random.integers(1000, size=(3000, 1000)))


def test_intervals_over_subjects_equal_a_plain_resampling_of_them():
    random = np.random.default_rng(0)
    rows_of = np.arange(2000).reshape(200, 10)  # by subject
    subjects = np.arange(2000) // 10
    prevalences, offsets = random.beta(0.3, 0.6, 200), random.normal(size=200)
    truth = random.random(2000) < prevalences[subjects]
    margins = truth - 0.5 + offsets[subjects] + random.normal(0, 0.3, 2000)
    found = estimates(metrics_of(truth, margins), truth, margins, subjects)
    draws = (rows_of[chosen].ravel() for chosen in random.integers(200, size=(3000, 200)))
    _assert_like_a_bootstrap(found, truth, margins, draws)


def test_an_interval_over_few_subjects_is_as_wide_as_students():
    """Plain resampling of these ten would give one that is a fifth narrower."""
    right_of_each = np.array([35, 45, 50, 55, 58, 62, 65, 70, 75, 85])  # of 100 rows
    is_right = (np.arange(100) < right_of_each[:, np.newaxis]).ravel()
    truth, subjects = np.arange(1000) % 2 == 0, np.arange(1000) // 100
    margins = (truth == is_right) - 0.5
    found = estimates(metrics_of(truth, margins), truth, margins, subjects)["accuracy"]
    wanted = ttest_1samp(right_of_each / 100, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(wanted, abs=0.008)


def test_a_perfect_score_on_few_subjects_is_not_certain():
    truth, subjects = np.arange(8000) % 2 == 0, np.arange(8000) // 1000
    found = estimates(metrics_of(truth, truth - 0.5), truth, truth - 0.5, subjects)
    assert found["accuracy"].low == pytest.approx(binomtest(8, 8).proportion_ci(method="wilson").low)


def test_mcnemar_by_hand():
    first = np.array([1] * 9 + [0] + [1] * 5, dtype=bool)
    second = np.array([0] * 9 + [1] + [1] * 5, dtype=bool)
    assert mcnemar(first, second) == pytest.approx(2 * 11 / 1024)
    assert mcnemar(first, first) == 1
    # One subject holds all nine: chi-squared is (9 - 1)^2 / (81 + 1), which is a z of 0.8835.
    assert mcnemar(first, second, np.array([0] * 9 + [1] * 6)) == pytest.approx(0.377, abs=0.001)
