"""The method `network`, on synthetic tables whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

from firmfit.trainer.data.loading import load_dataset
from firmfit.trainer.errors import InputError
from firmfit.trainer.methods import network
from firmfit.trainer.methods.method import Offer, Plan
from firmfit.trainer.methods.perceptron import Perceptron, Problem


def _table(rows=600, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.uniform(-1, 1, (rows, 6)).round(2), columns=list("abcdef"))
    X["ward"] = random.choice(["east", "north", "west"], rows)
    return X


def _sample(X, y, task):
    return load_dataset(X.assign(y=y), "y", task=task).clean()


def _fit(sample, features, units=8):
    (fit,) = network.fits(sample, [Plan({"units": units, "decay": 2.0}, features)])
    return fit


def _scores(fit, sample):
    return fit.scorer.score([sample.features[column].values for column in fit.columns])


def test_it_finds_the_inputs_of_a_product_which_no_curve_can_fit():
    X, fresh = _table(), _table(seed=1)
    fit = _fit(_sample(X, 100 + 30 * X.b * X.e + 5 * (X.ward == "west"), "regression"), 3)
    assert fit.columns == [1, 4, 6]
    truth = 100 + 30 * fresh.b * fresh.e + 5 * (fresh.ward == "west")
    errors = _scores(fit, _sample(fresh, truth, "regression")) - truth
    assert np.mean(errors**2) < 0.05 * truth.var()


def test_two_classes_in_opposite_corners():
    X, fresh = _table(), _table(seed=1)
    fit, truth = _fit(_sample(X, X.a * X.c > 0, "binary"), 2), fresh.a * fresh.c > 0
    assert np.mean((_scores(fit, _sample(fresh, truth, "binary")) > 0) == truth) > 0.9


def test_few_rows_of_many_columns_do_not_shrink_it_to_a_constant():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(1080, 20)).round(2)).add_prefix("x")
    y = X.x0 + X.x1 > random.logistic(scale=0.5, size=len(X))
    fit = _fit(_sample(X[:80], y[:80], "binary"), 20, units=16)
    scores = _scores(fit, _sample(X[80:], y[80:], "binary"))
    assert np.mean((scores > 0) == y[80:]) > 0.7  # the true rule gets about 0.83


def test_a_rare_class_weighs_as_much_as_a_common_one():
    """The rare class has a sixth of the rows where `a` is high, and no others. Unweighted, it would never win."""
    X, random = _table(1200), np.random.default_rng(2)
    y = np.where(X.b > 0, "common", "usual")
    y[(X.a > 0.5) & (random.random(len(X)) < 1 / 6)] = "rare"
    sample = _sample(X, y, "multiclass")
    given = _scores(_fit(sample, 2), sample).argmax(axis=1)
    assert np.mean(given[y == "rare"] == sample.truth[y == "rare"]) > 0.85


def test_a_fit_depends_on_its_plan_and_seed_alone():
    X = _table(150)
    sample = _sample(X, X.a * X.b > 0, "binary")
    plans = network.plans(Offer([1, 2, 3, 5, 7], 1, len(X)))
    together = network.fits(sample, plans)
    assert together[-1] == network.fits(sample, plans[-1:])[0]
    assert together[-1] != network.fits(replace(sample, seed=1), plans[-1:])[0]
    assert [len(fit.columns) for fit in together] == [7, 7, 7, 5]
    assert _fit(replace(sample, keeps_all=True), 2).columns == list(range(7))


def test_flagged_and_extreme_values_have_a_meaning():
    X = _table(200)[["a", "ward"]]
    sample = _sample(X, X.a + (X.ward == "west"), "regression")
    score, (number, category) = _fit(sample, 2).scorer.score, sample.features
    missing = np.array([np.nan])
    assert score([missing, missing]) == score([np.array([number.fill]), np.array([category.fill])])
    beyond = score([np.array([1.1, 2.5]), np.zeros(2)])
    assert beyond[0] == beyond[1]
    east, _, west, unknown = score([np.zeros(4), np.arange(4.0)])
    assert east + 0.15 < unknown < west - 0.15


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_a_fit_ends_where_the_penalised_loss_is_level(task):
    """The loss is written out again here, and its slope is found by differences."""
    X = _table(60)
    sample = _sample(X, X.a > 0 if task == "binary" else np.digitize(X.a, [-0.3, 0.3]), task)
    design, loss = np.vstack([X.a, X.b, np.ones(len(X))]).astype(np.float32), sample.task.loss(sample.truth)
    # With so large a bias both units stay active, so the loss is smooth.
    start = Perceptron(np.array([[0.5, 0.1, 9], [-0.2, 0.4, 9]]), np.zeros((loss.outputs, 3)))
    fitted = Problem(design, sample.truth, loss).improve(start, np.array([1.0, 3.0]), 2.0, 500)

    def penalised(flat):
        hidden, output = flat[:6].reshape(2, 3), flat[6:].reshape(-1, 3)
        scores = (np.maximum(hidden @ design, 0).T @ output[:, :2].T + output[:, 2]).squeeze()
        penalty = (hidden[:, :2] ** 2 * [1, 3]).sum() + 2 * (output[:, :2] ** 2).sum()
        return loss.at(scores, sample.truth)[0] + penalty / 2

    assert np.abs(approx_fprime(np.append(fitted.hidden, fitted.output), penalised)).max() < 0.2


@pytest.mark.parametrize(
    ("options", "says"), [({"units": 0}, "1 to 64 hidden units"), ({"decay": -1}, "0 or more")]
)
def test_bad_options_are_named(options, says):
    X = _table(50)
    with pytest.raises(InputError, match=says):
        network.fits(_sample(X, X.a, "regression"), [Plan({"units": 4, "decay": 1.0} | options, 2)])
