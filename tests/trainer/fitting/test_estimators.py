"""The scikit-learn estimators, on synthetic tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from firmfit import trainer
from firmfit.trainer.errors import InputError
from support import clinic

FITTED = [trainer.AutoClassifier, trainer.AdditiveClassifier, trainer.FittedOWODClassifier]
PUBLISHED = [trainer.RankLinearClassifier, trainer.OWODClassifier]
FOR_SEVERAL_CLASSES = [
    trainer.AutoClassifier,
    trainer.AdditiveClassifier,
    trainer.TreesClassifier,
    trainer.NetworkClassifier,
]
REGRESSORS = [
    trainer.AutoRegressor,
    trainer.AdditiveRegressor,
    trainer.TreesRegressor,
    trainer.NetworkRegressor,
]
# The checks fit each estimator about a hundred times, so these have little left to search. In their regression,
# one input decides.
CHECKED = [
    trainer.AutoClassifier(),
    trainer.AutoRegressor(1),
    trainer.AdditiveClassifier(segments=1),
    trainer.AdditiveRegressor(1, segments=1),
    trainer.TreesClassifier(rounds=3, leaves=4, rate=0.6),
    trainer.TreesRegressor(rounds=3, leaves=8, rate=0.6),
    trainer.NetworkClassifier(units=2, decay=12),
    trainer.NetworkRegressor(1, units=2, decay=12),
    trainer.FittedOWODClassifier(),
    trainer.RankLinearClassifier(),
    trainer.OWODClassifier(bins=5, k=1),
]


@parametrize_with_checks(CHECKED)
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    # Trees and networks are checked by themselves, and would take most of auto's time.
    monkeypatch.setattr("firmfit.trainer.fitting.settings._SKIPPED_BY_AUTO", ("owod", "trees", "network"))
    check(estimator)


@pytest.mark.parametrize("rows", [6, 10, 21])
@pytest.mark.parametrize(
    ("kind", "values"), [(trainer.AutoClassifier, 2), (trainer.AutoClassifier, 3), (trainer.AutoRegressor, 3)]
)
def test_auto_with_all_its_methods_fits_the_smallest_tables(kind, values, rows):
    y = np.arange(rows) % values
    X = y[:, np.newaxis] + np.random.default_rng(0).normal(0, 0.01, (rows, 2))
    assert kind().fit(X, y).predict(X).round().tolist() == y.tolist()


@pytest.mark.parametrize("kind", FITTED + PUBLISHED)
def test_text_and_gaps_and_the_model_agrees(kind):
    X = clinic()
    y = X.pop("died").map({0: "alive", 1: "dead"})
    classifier = kind().fit(X, y)
    model = trainer.Model.from_estimator(classifier, X)
    shuffled = X[X.columns[::-1]].rename(columns=str.upper).assign(extra=1)
    assert classifier.decision_function(shuffled) == pytest.approx(
        model.results(X).score - model.head.threshold
    )
    assert list(model.predict(X, integer=True)) == list(classifier.predict(X))


@pytest.mark.parametrize("kind", FOR_SEVERAL_CLASSES)
def test_several_classes_are_learnt_and_exported(kind):
    X = clinic().drop(columns="died")
    y = pd.cut(X.age + 10 * X.creatinine, [0, 70, 90, 200], labels=["low", "middle", "high"]).astype(str)
    classifier = kind(2).fit(X[:200], y[:200])
    assert list(classifier.classes_) == ["high", "low", "middle"]
    assert classifier.decision_function(X).shape == (300, 3)
    assert classifier.score(X[200:], y[200:]) > 0.85
    model = trainer.Model.from_estimator(classifier, X)
    assert list(model.predict(X, integer=True)) == list(classifier.predict(X))


@pytest.mark.parametrize("kind", REGRESSORS)
def test_values_are_learnt_and_exported_in_the_schemas_unit(kind):
    X = clinic().drop(columns="died")
    y = (X.age + 10 * (X.ward == "west")).rename("pressure")
    schema = trainer.Schema(columns={"pressure": {"unit": "mmHg", "resolution": 0.1}})
    regressor = kind(2, schema=schema).fit(X[:200], y[:200])
    assert regressor.score(X[200:], y[200:]) > 0.95
    model = trainer.Model.from_estimator(regressor, X)
    assert (model.head.quantity.unit, model.head.quantity.step) == ("mmHg", 0.1)
    assert model.predict(X, integer=True) == pytest.approx(regressor.predict(X), abs=0.1)


@pytest.mark.parametrize(
    ("estimator", "y", "cause"),
    [
        (trainer.AutoClassifier(min_recall=0.9), [0, 1, 2], "min_recall is for two classes"),
        (trainer.RankLinearClassifier(), [0, 1, 2], "Only binary classification"),
        (trainer.AutoClassifier(), range(100), "2 to 64"),
        (trainer.AutoRegressor(), ["low", "high"], "takes numbers"),
        (trainer.AutoRegressor(), [1.5], "the same in every row"),
    ],
)
def test_a_target_that_does_not_suit_is_refused(estimator, y, cause):
    with pytest.raises(InputError, match=cause):
        estimator.fit(clinic(), np.resize(y, 300))


@pytest.mark.parametrize("kind", FITTED)
def test_fitted_methods_generalise(kind):
    X, new = clinic(1000), clinic(2000, seed=1)
    y, truth = X.pop("died"), new.pop("died")
    assert roc_auc_score(truth, kind().fit(X, y).decision_function(new)) > 0.82


@pytest.mark.parametrize("labels", [(2, 5), (-1, 1), (False, True), ("benign", "malignant")])
def test_the_users_labels_come_back(labels):
    X, y = np.array([[0.1], [0.2], [0.8], [0.9]]), [labels[0]] * 2 + [labels[1]] * 2
    model = trainer.Model.from_estimator(trainer.RankLinearClassifier().fit(X, y), X)
    model = trainer.Model.model_validate_json(model.model_dump_json())
    assert [(label, type(label)) for label in model.predict(X)] == [(label, type(label)) for label in y]


def test_a_row_number_is_left_out_by_name():
    X = clinic().sort_values("died").assign(row=range(300))
    y = X.pop("died")
    with pytest.warns(UserWarning, match=r'"row" \(row numbers\)'):
        assert "row" not in trainer.RankLinearClassifier().fit(X, y).features_


def test_auto_takes_the_small_model_when_one_feature_decides():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(400, 6)).round(2), columns=list("abcdef"))
    assert trainer.AutoClassifier().fit(X, X.c > 0.3).features_ == ["c"]


def test_a_large_table_gives_the_true_slopes():
    random = np.random.default_rng(0)
    X = random.normal(size=(60_000, 2)).round(3)
    y = random.logistic(size=len(X)) < X @ [1.5, -0.5]
    score = trainer.AdditiveClassifier(2, segments=1).fit(X, y).decision_function([[0, 0], [1, 0], [0, 1]])
    assert score[1:] - score[0] == pytest.approx([1.5, -0.5], abs=0.04)


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (trainer.AutoClassifier(min_recall=90), "such as 0.9"),
        (trainer.RankLinearClassifier(min_recall=0), "such as 0.9"),
        (trainer.RankLinearClassifier(min_recall=float("nan")), "such as 0.9"),
        (trainer.RankLinearClassifier(0), "at least 1"),
        (trainer.RankLinearClassifier(2.5), "whole number"),
        (trainer.RankLinearClassifier(9), "only 6 usable inputs"),
        (trainer.RankLinearClassifier(seed=-1), "at least 0"),
        (trainer.AdditiveClassifier(segments=0), "1 to 64 segments"),
        (trainer.TreesClassifier(rounds=0), "rounds is a whole number"),
        (trainer.TreesClassifier(leaves=1), "at least 2"),
        (trainer.TreesClassifier(rate=0), "above 0"),
        (trainer.NetworkClassifier(units=0), "hidden units"),
        (trainer.OWODClassifier(2), "three features"),
        (trainer.OWODClassifier(bins=0), "at least 1"),
        (trainer.OWODClassifier(cutoff="half"), "fitted or five-percent"),
    ],
)
def test_parameters_are_checked_as_the_commands_options_are(estimator, cause):
    X = clinic()
    with pytest.raises(InputError, match=cause):
        estimator.fit(X, X.pop("died"))


def test_an_estimator_makes_the_model_that_train_does():
    table = clinic().assign(patient_id=np.arange(300) // 5)
    trained = trainer.train(trainer.load_dataset(table, "died"), method="additive").model
    X, y = table.drop(columns="died"), table.died
    with pytest.warns(UserWarning, match="an ID"):
        fitted = trainer.AdditiveClassifier().fit(X, y)
    assert trainer.Model.from_estimator(fitted, X).fingerprint == trained.fingerprint


def test_many_categories_get_the_values_of_a_full_logistic_fit():
    random = np.random.default_rng(0)
    codes, x = random.integers(40, size=(2, 3000)), random.normal(size=3000).round(2)
    y = random.logistic(size=3000) < x + random.normal(size=40)[codes[0]] + random.normal(size=40)[codes[1]]
    X = pd.DataFrame({"x": x, "a": [f"a{code}" for code in codes[0]], "b": [f"b{code}" for code in codes[1]]})
    classifier = trainer.AdditiveClassifier(3, segments=1).fit(X, y)
    prior = 1.5 * dict(classifier.setting_.options)["prior"]  # a category's standard deviation, in logits
    design = pd.get_dummies(X).to_numpy(float)
    theirs = LogisticRegression(C=prior**2, tol=1e-8, max_iter=1000).fit(design, y).decision_function(design)
    ours = classifier.decision_function(X)
    assert np.std(ours - theirs) < 0.03
