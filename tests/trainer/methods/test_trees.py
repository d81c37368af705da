"""The method trees, on synthetic tables whose rule is known."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer.data.loading import load_dataset
from firmfit.trainer.methods import boosting
from firmfit.trainer.methods.method import Plan
from firmfit.trainer.methods.trees import METHOD

NAN = np.nan


def _table(rows=400, decimals=2):
    values = np.random.default_rng(0).uniform(10, 20, (rows, 4)).round(decimals)
    return pd.DataFrame(values, columns=["noise", "a", "b", "more_noise"])


def _sample(table, y, task, **options):
    return load_dataset(table.assign(y=y), "y", task=task, **options).clean()


def _plan(rounds=12, leaves=6, rate=0.5, features=4):
    return Plan({"leaves": leaves, "rate": rate, "rounds": rounds}, features)


def _fit(sample, **plan):
    (fit,) = METHOD.fits(sample, [_plan(**plan)])
    return fit


def _names(sample, fit):
    return [sample.features[column].input.name for column in fit.columns]


def _score(sample, fit, **values):
    return fit.scorer.score([np.array(values[name], dtype=float) for name in _names(sample, fit)])


CORNERS = {"a": [11, 11, 19, 19], "b": [11, 19, 11, 19]}


def test_it_finds_two_inputs_that_only_count_together():
    table = _table()
    sample = _sample(table, (table.a > 14) != (table.b > 16), "binary")
    fit = _fit(sample, features=2)
    assert sorted(_names(sample, fit)) == ["a", "b"]
    assert (_score(sample, fit, **CORNERS) > 0).tolist() == [False, True, True, False]


def test_it_estimates_a_value_in_the_targets_unit():
    table = _table()
    sample = _sample(table, 500 + 80 * ((table.a > 14) & (table.b > 16)), "regression")
    assert _score(sample, _fit(sample, features=2), **CORNERS) == pytest.approx([500, 500, 500, 580], abs=1)


def test_one_tree_serves_all_classes_and_leaves_out_what_it_does_not_test():
    table = _table(decimals=0)
    sample = _sample(table, np.select([table.a < 14, table.b < 16], ["p", "q"], "r"), "multiclass")
    fit = _fit(sample, rounds=1, leaves=3)
    assert sorted(_names(sample, fit)) == ["a", "b"]
    assert len(fit.scorer.trees) == 1
    assert _score(sample, fit, **CORNERS).argmax(axis=1).tolist() == [0, 0, 1, 2]


def test_a_leaf_is_a_newton_step():
    """The target is its mean plus or minus 10, in 20 rows each. A leaf is 10 * 20 / (20 + 3) at a rate of 1."""
    table = pd.DataFrame({"a": np.arange(40.0) % 20 + 100})
    sample = _sample(table, np.where(table.a < 110, 30.0, 50.0), "regression")
    fit = _fit(sample, rounds=1, leaves=2, rate=1.0)
    assert _score(sample, fit, a=[109, 110]) == pytest.approx([40 - 8.7, 40 + 8.7])


def test_named_inputs_are_all_kept():
    table = _table()
    sample = _sample(table, table.a > 14, "binary", features=list(table))
    assert sorted(_names(sample, _fit(sample, rounds=1, leaves=2))) == sorted(table)


def test_a_plan_gives_the_same_fit_alone_as_among_others():
    table = _table(1200)
    sample = _sample(table, table.a * table.b, "regression")
    plans = [_plan(5, features=2), _plan(2), _plan(2, features=2), _plan(3, leaves=9)]
    assert METHOD.fits(sample, plans) == [METHOD.fits(sample, [plan])[0] for plan in plans]


def test_categories_split_as_a_set_and_what_is_unknown_follows_the_commonest():
    wards = np.resize(list("abcdefe"), 280)
    sample = _sample(pd.DataFrame({"ward": wards}), np.isin(wards, list("bde")), "binary")
    fit = _fit(sample, rounds=1, leaves=2)
    positive = _score(sample, fit, ward=[0, 1, 2, 3, 4, 5, 6, NAN]) > 0
    assert positive.tolist() == [False, True, False, True, True, False, True, True]


def test_a_missing_value_scores_as_the_median():
    table = _table()
    sample = _sample(table, table.a * table.b, "regression")
    missing, median = _score(sample, fit := _fit(sample, features=2), a=[NAN, table.a.median()], b=[12, 12])
    assert missing == median != _score(sample, fit, a=[19], b=[12])


def test_no_threshold_or_leaf_gives_a_patient_away():
    table = _table(60, decimals=3)
    y = table.a.where(table.index != 7, 25)  # one odd patient, who would gain most from a leaf of their own
    sample = _sample(table, y, "regression")
    fit = _fit(sample, leaves=32)
    values = np.array([sample.features[column].values for column in fit.columns])
    for tree in fit.scorer.trees:
        assert np.bincount(tree.descend(values)).min() >= 5
        for split in tree.splits:
            assert split.threshold * 1000 % 1 == pytest.approx(0.5, abs=1e-4)


def test_a_value_between_two_steps_goes_where_the_device_rounds_it():
    a = np.resize(np.arange(-4.0, 5), 180)
    sample = _sample(pd.DataFrame({"a": a}), a**3, "regression")
    fit = _fit(sample, leaves=9)
    halves, rounded = [-2.5, -0.5, -0.49, 0.49, 0.5, 2.5], [-3, -1, 0, 0, 1, 3]
    assert _score(sample, fit, a=halves).tolist() == _score(sample, fit, a=rounded).tolist()
    assert len(set(_score(sample, fit, a=rounded))) == 5


@pytest.mark.parametrize("column", [[1.0, 2.0, 3.0], ["a", "b", "c"]])
@pytest.mark.parametrize(("task", "score"), [("binary", np.log(1 / 2)), ("multiclass", 0), ("regression", 1)])
def test_rows_that_cannot_be_split_get_the_best_constant(column, task, score):
    y = np.repeat([0, 1, 2], 30)
    sample = _sample(pd.DataFrame({"a": np.resize(column, 90)}), y == 2 if task == "binary" else y, task)
    sample = sample.take(np.arange(0, 90, 3))  # in which the input is constant
    assert _score(sample, _fit(sample), a=[0, 1, NAN]) == pytest.approx(score)


def test_a_large_table_is_sampled_without_losing_a_rare_class(monkeypatch):
    monkeypatch.setattr(boosting, "_MOST_ROWS", 100)
    table = _table(4000)
    table.loc[:9, "b"] = 22
    sample = _sample(table, np.select([table.b > 21, table.a < 14], ["r", "p"], "q"), "multiclass")
    fit = _fit(sample, features=2)
    assert _score(sample, fit, a=[11, 19, 19], b=[15, 15, 22]).argmax(axis=1).tolist() == [0, 1, 2]
