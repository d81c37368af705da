"""Naive Bayes whose sums need more than 32 bits, inside a calibration or one against the rest."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from firmfit.host_tools import verify
from firmfit.trainer import Model
from firmfit.trainer.errors import CheckError

BAYES = make_pipeline(StandardScaler(), GaussianNB())


def _ward(classes):
    """Synthetic. Each flag is never set in one class, which a row that has it puts a billion behind."""
    random = np.random.default_rng(0)
    y = random.integers(classes, size=300)
    X = pd.DataFrame({f"flag{own}": (random.random(300) < 0.3) * (y != own) * 1 for own in range(classes)})
    return X.assign(pulse=random.normal(70 + 5 * y, 8).round(1)), y


def _shuffled(X):
    return X.apply(np.random.default_rng(1).permutation)


@pytest.mark.parametrize(
    ("method", "ensemble", "classes"),
    [("sigmoid", True, 2), ("sigmoid", True, 3), ("sigmoid", False, 3), ("isotonic", True, 2)],
)
def test_a_calibrated_one_gives_scikit_learns_answers(method, ensemble, classes, tmp_path):
    X, y = _ward(classes)
    source = CalibratedClassifierCV(BAYES, method=method, ensemble=ensemble, cv=3).fit(X, y)
    Model.from_estimator(source, X, y).save(tmp_path / "model.json")
    model, new = Model.load(tmp_path / "model.json"), _shuffled(X)
    results, wanted = model.results(new, integer=True), source.predict_proba(new)
    assert (model.predict(new, integer=True) == source.predict(new)).all()
    assert model.probabilities(results) == pytest.approx(wanted, abs=0.005)
    scores = results.score if classes == 2 else results.class_scores
    totals = len(source.calibrated_classifiers_) * (wanted[:, 1] if classes == 2 else wanted)
    assert np.abs(scores * model.score_step - totals).max() <= model.certificate.error < 0.05
    assert verify(model, new, board="native").passed


def test_one_against_the_rest_gives_scikit_learns_log_odds():
    X, y = _ward(3)
    source = make_pipeline(StandardScaler(), OneVsRestClassifier(GaussianNB())).fit(X, y)
    model, new = Model.from_estimator(source, X, y), _shuffled(X)
    scaled = source[0].transform(new)
    log_odds = np.hstack([np.diff(each.predict_joint_log_proba(scaled)) for each in source[-1].estimators_])
    assert log_odds.min() < -1e8
    scores = model.results(new, integer=True).class_scores * model.score_step
    assert np.abs(scores - log_odds.clip(-1024, 1024)).max() <= model.certificate.error < 0.01
    is_possible = source.predict_proba(new).any(axis=1)
    assert (model.predict(new, integer=True) == source.predict(new))[is_possible].all()
    assert verify(model, new, board="native").passed


def test_of_two_classes_that_are_both_certain_the_larger_score_wins():
    source = OneVsRestClassifier(GaussianNB()).fit([[0.0], [1.0], [2.0]] * 2, [0, 1, 2] * 2)
    for each, middle in zip(source.estimators_, [1.0, 2.0, -30.0], strict=True):
        each.theta_, each.var_ = np.array([[-20.0], [middle]]), np.ones((2, 1))
    X = np.array([[-30.0], [0.0], [2.0]])
    # At 2, the log-odds are (22^2 - 1) / 2 for class 0 and 22^2 / 2 for class 1.
    assert source.predict_proba(X)[2].tolist() == pytest.approx([0.5, 0.5, 0])
    assert source.predict(X).tolist() == [2, 0, 0]
    assert Model.from_estimator(source, X).predict(X, integer=True).tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("method", "cause"),
    [("isotonic", "jump between close scores"), ("temperature", "too small for the device")],
)
def test_a_calibration_that_tells_tiny_probabilities_apart_is_refused(method, cause):
    X, y = load_wine(return_X_y=True, as_frame=True)
    source = CalibratedClassifierCV(GaussianNB(), method=method).fit(X, y)
    with pytest.raises(CheckError, match=f'probabilities would be up to.*{cause}.*method="sigmoid"'):
        Model.from_estimator(source, X, y)
