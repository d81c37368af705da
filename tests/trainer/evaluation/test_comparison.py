"""`compare` for two classes, against scikit-learn and `train`. The table is synthetic."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, confusion_matrix, recall_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from firmfit.host_tools.reports import compare_report
from firmfit.trainer import compare, load_dataset, train
from firmfit.trainer.data.folds import folds, hold_out
from firmfit.trainer.evaluation import baselines, comparing

FEATURES = ["a", "b", "c"]


@pytest.fixture(scope="module")
def table():
    """Synthetic, with four rows a patient."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(0, 4, (200, 3)).round(2), columns=FEATURES)
    return table.assign(y=(random.logistic(size=200) < table.a - table.b) * 1, patient_id=table.index // 4)


@pytest.fixture(scope="module")
def whole(table):
    return load_dataset(table, "y", features=FEATURES)


@pytest.fixture(scope="module")
def found(whole):
    return compare(whole, holdout=0.25)


def _contender(found, name):
    return next(contender for contender in found.contenders if contender.name == name)


def _logistic(fitted, tested):
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(fitted[FEATURES], fitted.y)
    return pipeline.decision_function(tested[FEATURES])


def test_a_peers_figures_are_those_of_scikit_learn_on_the_same_folds(table, whole, found):
    rest = table.iloc[hold_out(whole, 0.25)[0]]
    parts = [(rest.iloc[fitted], rest.iloc[tested]) for fitted, tested in folds(found.data)]
    truths, scores = [tested.y for _, tested in parts], [_logistic(*part) for part in parts]
    areas = list(map(roc_auc_score, truths, scores))
    truth, called = np.concatenate(truths), np.concatenate(scores) > 0
    ours = _contender(found, "logistic regression")
    assert [ours.metrics[name] for name in ("auc", "accuracy", "recall")] == pytest.approx(
        [np.mean(areas), accuracy_score(truth, called), recall_score(truth, called)]
    )
    assert ours.deviation["auc"] == pytest.approx(np.std(areas))
    assert ours.confusion.false_positives == confusion_matrix(truth, called)[0, 1]
    assert ours.training["auc"] == pytest.approx(
        np.mean([roc_auc_score(fitted.y, _logistic(fitted, fitted)) for fitted, _ in parts])
    )


@pytest.mark.parametrize("method", ["auto", "rank"])
def test_our_figures_are_those_that_train_prints(found, method):
    assert _contender(found, method).metrics == pytest.approx(train(found.data, method=method).metrics)


def test_the_holdout_is_whole_patients_whom_no_model_has_seen(table, whole, found):
    rest, held = (table.iloc[rows] for rows in hold_out(whole, 0.25))
    assert found.held_out_rows == len(held) == pytest.approx(50, abs=12)
    assert len(found.data) == len(rest) == 200 - len(held)
    assert not set(rest.patient_id) & set(held.patient_id)
    assert _contender(found, "logistic regression").held_out["auc"] == pytest.approx(
        roc_auc_score(held.y, _logistic(rest, held))
    )
    auto, tree = _contender(found, "auto"), _contender(found, "decision tree")
    assert auto.model.origin.rows == len(rest)
    assert auto.held_out["accuracy"] == pytest.approx((auto.model.predict(held) == held.y).mean())
    assert tree.held_out["accuracy"] < 0.9 < tree.training["accuracy"] == 1  # it learns its rows by heart


def test_a_forest_with_too_many_splits_is_scored_but_not_exported(whole, monkeypatch):
    monkeypatch.setattr(baselines, "MOST_SPLITS", 1000)
    fitted, held = (whole.take(rows) for rows in hold_out(whole, 0.25))
    forest = comparing._finish_baseline("random forest", fitted, held, may_export=True)
    assert (forest.model, forest.has_too_many_splits, len(forest.held_margins)) == (None, True, len(held))


def test_the_report_says_why_such_a_forest_has_no_cost(found):
    forest = replace(_contender(found, "random forest"), model=None, has_too_many_splits=True)
    _, grid, _ = compare_report._cost_blocks(replace(found, contenders=[forest]), {}, "microbit")
    assert [(row[0], row[4]) for row in grid.rows] == [("random forest", "over 30,000 splits")]
