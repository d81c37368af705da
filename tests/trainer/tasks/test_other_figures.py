"""The figures of several classes and of a regression, against scikit-learn, scipy or a hand calculation."""

from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax
from sklearn import metrics

from firmfit.trainer.heads.largest import Classes
from firmfit.trainer.heads.value import Quantity
from firmfit.trainer.tasks.binary.intervals import estimates
from firmfit.trainer.tasks.binary.metrics import metrics_of
from firmfit.trainer.tasks.multiclass.task import MulticlassTask
from firmfit.trainer.tasks.regression.task import RegressionTask

CLASSES, VALUE = MulticlassTask(Classes(names=["a", "b", "c"])), RegressionTask(Quantity())
SHARES = [0.7, 0.25, 0.05]


def _classes(rows=400, seed=0):
    """Given equal shares, the true logits are these scores times 1.5."""
    random = np.random.default_rng(seed)
    truth = random.choice(3, rows, p=SHARES)
    return truth, random.normal(size=(rows, 3)) + 1.5 * np.eye(3)[truth]


def _values(rows=400, seed=0):
    random = np.random.default_rng(seed)
    truth = random.normal(50, 10, rows)
    return truth, truth + random.normal(1, 5, rows)


def test_metrics_are_scikit_learns():
    truth, scores = _classes()
    called = scores.argmax(axis=1)
    assert CLASSES.metrics(truth, scores) == pytest.approx(
        {
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, called),
            "macro_f1": metrics.f1_score(truth, called, average="macro"),
            "accuracy": metrics.accuracy_score(truth, called),
            "no_result": 0,
        }
    )
    truth, values = _values()
    assert VALUE.metrics_of_folds(np.split(truth, 4), np.split(values, 4)) == pytest.approx(
        {
            "mae": metrics.mean_absolute_error(truth, values),
            "rmse": metrics.root_mean_squared_error(truth, values),
            "r2": metrics.r2_score(truth, values),
            "bias": values.mean() - truth.mean(),
            "no_result": 0,
        }
    )


def test_no_figure_gains_from_withholding_wrong_labels():
    truth, scores = _classes()
    withheld = np.where((scores.argmax(axis=1) != truth)[:, np.newaxis], np.nan, scores)
    before, after = CLASSES.metrics(truth, scores), CLASSES.metrics(truth, withheld)
    assert all(after[name] <= before[name] for name in ("balanced_accuracy", "macro_f1", "accuracy"))


def test_a_row_without_a_value_by_hand():
    # The mean is 5, and the two answers are off by 1. So the last two count as 1 and 5.
    found = VALUE.metrics(np.array([0, 5, 5, 10.0]), np.array([1, 6, np.nan, np.nan]))
    assert found == pytest.approx({"mae": 2, "rmse": 7**0.5, "r2": 1 - 28 / 50, "bias": 1, "no_result": 0.5})


@pytest.mark.parametrize(("task", "make"), [(CLASSES, _classes), (VALUE, _values)])
def test_intervals_cover_the_truth_and_count_a_subject_once(task, make):
    def intervals(truth, margins, subjects=None):
        return task.estimates(task.metrics(truth, margins), truth, margins, subjects)

    true, trials = task.metrics(*make(100_000)), [intervals(*make(120, seed)) for seed in range(40)]
    for name, value in true.items():
        assert sum(found[name].low <= value <= found[name].high for found in trials) >= 34, name
    truth, margins = make(120)
    copies = np.repeat(np.arange(120), 25)
    once = intervals(truth, margins)[task.merit_name]
    copied = intervals(truth[copies], margins[copies], copies)[task.merit_name]
    assert copied.high - copied.low == pytest.approx(once.high - once.low, rel=0.4)


@pytest.mark.parametrize(("task", "make"), [(CLASSES, _classes), (VALUE, _values)])
def test_intervals_are_as_wide_as_a_plain_resampling_gives(task, make):
    truth, margins = make(1000)
    found = task.estimates(task.metrics(truth, margins), truth, margins, None)
    draws = np.random.default_rng(1).integers(1000, size=(1000, 1000))
    resampled = [task.metrics(truth[rows], margins[rows]) for rows in draws]
    for name in found.keys() - {"no_result"}:
        wanted = np.percentile([each[name] for each in resampled], [2.5, 97.5])
        assert found[name].high - found[name].low == pytest.approx(np.ptp(wanted), rel=0.2), name


def test_the_intervals_of_a_class_are_those_of_it_against_the_rest():
    truth, scores = _classes(60)
    subjects = np.repeat(np.arange(60), 10)
    truth, scores = truth[subjects], scores[subjects]
    for index, figures in enumerate(CLASSES.details(truth, scores, subjects).values()):
        is_own, margins = truth == index, (scores.argmax(axis=1) == index) - 0.5
        wanted = estimates(metrics_of(is_own, margins), is_own, margins, subjects)
        for name in "recall", "specificity", "precision", "f1":
            assert astuple(figures.metrics[name]) == pytest.approx(astuple(wanted[name])), name


def test_calibration_recovers_the_true_probabilities_also_from_a_balanced_sample():
    truth, scores = _classes(20_000)
    wanted = softmax(1.5 * scores + np.log(SHARES), axis=1)
    assert CLASSES.fit_head(scores, truth, None, None).calibration(scores) == pytest.approx(wanted, abs=0.04)
    sized, _ = MulticlassTask.of_array(truth)
    rows = np.concatenate([np.flatnonzero(truth == index)[:900] for index in range(3)])
    of_sample = sized.fit_head(scores[rows], truth[rows], None, None).calibration
    assert np.abs(of_sample(scores) - wanted).mean() < 0.01


def test_calibration_is_finite_for_classes_apart_and_flat_for_reversed_scores():
    truth = np.arange(90) % 3
    apart = CLASSES.fit_head(np.eye(3)[truth], truth, None, None).calibration
    assert 0.99 < apart(np.eye(3))[0, 0] < 0.99999
    assert CLASSES.fit_head(-np.eye(3)[truth], truth, None, None).calibration.slope == 0


def test_paired_tests_are_students():
    truth, first = _values()
    second = truth + np.random.default_rng(1).normal(0, 5.5, len(truth))
    wanted = stats.ttest_rel((first - truth) ** 2, (second - truth) ** 2).pvalue
    assert VALUE.p_value(truth, first, second, None) == pytest.approx(wanted)
    assert VALUE.p_value(truth, first, first, None) == 1
    # Only the second finds the rare class, and only the first the common one: their balanced accuracy is equal.
    truth = np.repeat([0, 1], [90, 10])
    assert CLASSES.p_value(truth, np.eye(3)[truth * 0], np.eye(3)[truth * 0 + 1], None) == pytest.approx(1)


def test_limits_of_agreement_by_hand():
    # The mean squares are 2 within subjects and 32 between them, so the variance is 2 + 30 / 2.
    truth, differences = np.arange(6.0), np.array([-4, -2, 0, 2, 4, 6.0])
    found = VALUE.details(truth, truth + differences, np.array([0, 0, 1, 1, 2, 2]))
    assert (found.bias.value, found.upper.value) == pytest.approx((1, 1 + 1.96 * 17**0.5), abs=0.001)
    assert (found.bias.low, found.bias.high) == pytest.approx(
        stats.ttest_1samp([-3, 1, 5], 0).confidence_interval()
    )
    assert VALUE.details(truth, truth + differences, None).deviation == pytest.approx(14**0.5)


def test_the_interval_of_a_limit_is_bland_and_altmans_for_normal_differences():
    """The variance of a limit is that of the mean, s^2 / n, plus 1.96^2 times that of the deviation, s^2 / 2n."""
    found = VALUE.details(*_values(10_000), None)
    standard_error = 5 * np.sqrt((1 + 1.96**2 / 2) / 10_000)
    for limit in found.lower, found.upper:
        assert limit.high - limit.low == pytest.approx(2 * 1.96 * standard_error, rel=0.05)
