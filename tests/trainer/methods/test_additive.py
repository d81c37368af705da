"""The method `additive` for several classes and for a value. The tables are synthetic."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score

from firmfit.trainer import Schema, load_dataset
from firmfit.trainer.errors import InputError
from firmfit.trainer.methods import additive
from firmfit.trainer.methods.method import Offer, Plan
from firmfit.trainer.methods.per_class import problem

LINES = {"segments": 1, "prior": 2.0}


def _numbers(rows, columns):
    values = np.random.default_rng(0).uniform(-2, 2, (rows, columns)).round(2)
    return pd.DataFrame(values).add_prefix("x")


def _drawn(logits):
    return (logits + np.random.default_rng(1).gumbel(size=logits.shape)).argmax(axis=1)


def _sample(table, truth, task, **rules):
    return load_dataset(table.assign(y=truth), "y", task=task, schema=Schema(columns=rules)).clean()


def _fit(sample, features=None, **options):
    (fit,) = additive.METHOD.fits(sample, [Plan(LINES | options, features or len(sample.features))])
    return fit


def _scores(fit, sample):
    return fit.scorer.score([sample.features[column].values for column in fit.columns])


def _with_categories(rows):
    """Two numbers, a category inside the design, and one with too many levels for that."""
    random = np.random.default_rng(2)
    table = _numbers(rows, 2).assign(few=random.integers(3, size=rows), many=random.integers(25, size=rows))
    return table, {"few": {"kind": "category"}, "many": {"kind": "category"}}


def _unit_prior_design(table, prior):
    """Columns whose coefficients have a standard normal prior: a category's is half as large again."""
    numbers = table[["x0", "x1"]]
    indicators = pd.get_dummies(table[["few", "many"]].astype(str), dtype=float)
    return prior * np.column_stack([numbers / numbers.std(ddof=0), 1.5 * indicators])


@pytest.mark.parametrize("rows", [300, 1500])
def test_classes_under_a_fixed_prior_equal_scikit_learn(monkeypatch, rows):
    monkeypatch.setattr(problem, "_TRUST", 1e12)
    monkeypatch.setattr(problem, "_TOLERANCE", 1e-11)
    table, rules = _with_categories(rows)
    truth = _drawn(np.column_stack([table.x0 + 1.5, table.x1 - table.few, np.sin(table.many), 0 * table.x0]))
    sample, design = _sample(table, truth, "multiclass", **rules), _unit_prior_design(table, 0.4)
    peer = LogisticRegression(class_weight="balanced", tol=1e-10, max_iter=1000).fit(design, truth)
    chances = softmax(_scores(_fit(sample, prior=0.4), sample), axis=1)
    np.testing.assert_allclose(chances, peer.predict_proba(design), atol=1e-4)


def test_sharp_borders_earn_steep_curves_while_noise_stays_shrunk():
    table = _numbers(600, 8)
    truth = np.digitize(table.x0 + table.x1, [-1.5, -0.5, 0.5, 1.5])
    sample = _sample(table, truth, "multiclass")
    fit = _fit(sample, prior=0.5)
    peer = LogisticRegression(C=0.5**2, class_weight="balanced").fit(table / table.std(), truth)
    assert balanced_accuracy_score(truth, peer.predict(table / table.std())) < 0.93
    assert balanced_accuracy_score(truth, _scores(fit, sample).argmax(axis=1)) > 0.98
    slopes = np.abs([term.slopes[0] for term in fit.scorer.sums[-1].terms])
    assert slopes[2:].max() < slopes[:2].min() / 20


def test_selection_finds_what_each_class_needs():
    table, rules = _with_categories(900)
    table = table.join(_numbers(900, 6).add_prefix("other_"))
    logits = np.column_stack([0 * table.x0, 2 * table.other_x3**2 - 3, 4 * (table.many % 2) - 2])
    sample = _sample(table, _drawn(logits), "multiclass", **rules)
    chosen = _fit(sample, 2, segments=3).columns
    assert {sample.features[column].input.name for column in chosen} == {"other_x3", "many"}


def test_the_first_class_is_flat_and_each_term_is_its_own_explanation():
    table, rules = _with_categories(300)
    sample = _sample(table, _drawn(table[["x0", "x1", "few"]].to_numpy()), "multiclass", **rules)
    fit = _fit(sample, segments=3)
    assert not _scores(fit, sample)[:, 0].any()
    for index, column in enumerate(fit.columns):
        at_fill_and_missing = np.array([sample.features[column].fill, np.nan])
        for each in fit.scorer.sums:
            assert each.terms[index](at_fill_and_missing) == pytest.approx([0, 0], abs=1e-12)


def test_a_rare_class_has_knots_where_it_lies():
    table = _numbers(2000, 1)
    truth = np.where(table.x0.between(1.8, 1.9), 2, table.x0 > 0)
    knots = _fit(_sample(table, truth, "multiclass"), segments=6).scorer.sums[0].terms[0].knots
    assert np.count_nonzero((np.array(knots) >= 1.8) & (np.array(knots) <= 1.9)) >= 2


def test_pruning_keeps_the_curves_that_there_truly_are():
    table = _numbers(1200, 6)
    sample = _sample(table, _drawn(2 * table.to_numpy()), "multiclass")
    fit = _fit(sample, curves=1)
    slopes = np.array([[term.slopes[0] for term in each.terms] for each in fit.scorer.sums])
    assert np.count_nonzero(slopes) == 6
    assert slopes[fit.columns, range(6)] == pytest.approx(np.full(6, 2), abs=0.4)


def test_sixty_four_classes_of_which_one_has_no_rows():
    truth = np.arange(1280) % 64
    bits = truth[:, np.newaxis] >> np.arange(6) & 1
    sample = _sample(_numbers(1280, 6) / 10 + bits, truth, "multiclass")
    sample = sample.take(np.flatnonzero(truth != 5))
    np.testing.assert_array_equal(_scores(_fit(sample), sample).argmax(axis=1), sample.truth)


def test_a_large_table_gives_the_true_slopes_of_each_class():
    table, slopes = _numbers(60_000, 3), np.array([[0, 0, 0], [0, 1.5, -0.5], [0, -1, 1]])
    fit = _fit(_sample(table, _drawn(table.to_numpy() @ slopes.T + [2, 0, -1]), "multiclass"), 2)
    found = [[term.slopes[0] for term in each.terms] for each in fit.scorer.sums]
    assert sorted(fit.columns) == [1, 2]
    np.testing.assert_allclose(found, slopes[:, fit.columns], atol=0.05)


def test_a_direction_is_refused_for_several_classes():
    with pytest.raises(InputError, match=r'"x1".*direction.*classes'):
        _fit(_sample(_numbers(90, 2), np.arange(90) % 3, "multiclass", x1={"direction": "rising"}))


@pytest.mark.parametrize(("features", "classes"), [(1, 3), (30, 5), (150, 64)])
def test_named_inputs_are_offered_every_variant(features, classes):
    plans = additive.METHOD.plans(Offer([features], classes, 1000))
    assert {plan.features for plan in plans} == {features}
    assert {plan.options["segments"] for plan in plans} == {1, 2, 3, 6}


@pytest.mark.parametrize("noise", [0.3, 3, 30])
def test_a_value_equals_ridge_at_the_noise_that_is_left(noise):
    table, rules = _with_categories(400)
    errors = np.random.default_rng(3).normal(0, noise, 400)
    truth = (70 + 2 * table.x0 - table.few + np.sin(table.many) + errors).round(3)
    sample = _sample(table, truth, "regression", **rules)
    prior = 0.5 * truth.std(ddof=0) / 5  # a logit of prior stands for a fifth of the target's deviation
    design = _unit_prior_design(table, prior)
    variance = truth.var(ddof=0)
    for _ in range(20):
        wanted = Ridge(alpha=variance).fit(design, truth).predict(design)
        variance = min(((truth - wanted) ** 2).sum() / (400 - 1 - design.shape[1]), truth.var(ddof=0))
    unshrunk = LinearRegression().fit(design, truth).predict(design)
    assert (_scores(_fit(sample, prior=0.5), sample) - wanted).std() < 0.35 * (unshrunk - wanted).std()


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_value_without_noise_is_not_shrunk(unit):
    table = _numbers(40, 3)
    sample = _sample(table, table.x0, "regression")
    truth = unit * (500 + table.to_numpy() @ [3, -1, 0.1])
    sample = replace(sample, truth=truth)
    np.testing.assert_allclose(_scores(_fit(sample), sample), truth, atol=1e-4 * unit, rtol=0)


def test_a_value_keeps_its_direction():
    table = _numbers(500, 2)
    truth = (table.x0 - 2 * np.sin(2 * table.x0) + table.x1).round(2)
    free, rising = (
        _fit(_sample(table, truth, "regression", **rules), segments=5).scorer.terms[0]
        for rules in ({}, {"x0": {"direction": "rising"}})
    )
    assert min(free.slopes) < 0 <= min(rising.slopes)
    assert rising.values[-1] - rising.values[0] > 2


@pytest.mark.parametrize("task", ["multiclass", "regression"])
def test_no_knot_is_among_the_most_extreme_values(task):
    table = _numbers(300, 1)
    ordered = np.sort(table.x0)
    truth = np.digitize(table.x0, ordered[[10, -10]]) if task == "multiclass" else table.x0**3
    scorer = _fit(_sample(table, truth, task), segments=3).scorer
    knots = (scorer.sums[0] if task == "multiclass" else scorer).terms[0].knots
    assert (knots[0], knots[-1]) == pytest.approx((ordered[5], ordered[-6]), abs=0.006)
