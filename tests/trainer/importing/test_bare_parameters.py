"""Models made from coefficients or OWOD's parameters alone, worked by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn import svm

from firmfit.trainer import Model, from_coefficients, from_owod, from_owod_weights
from firmfit.trainer.errors import InputError


def test_bare_parameters_by_hand():
    X = pd.DataFrame({"a": [0, 10, 4], "b": [0, 10, 10], "c": [0, 10, 6], "sex": ["f", "m", "m"]})
    linear = from_coefficients(X, {"a": 0.5, "sex": {"m": 2, "F": -1}}, -3, labels=("well", "ill"))
    assert linear.results(X).score == pytest.approx([-4, 4, 1])
    assert list(linear.predict(X, integer=True)) == ["well", "ill", "ill"]
    weighted = from_owod_weights(X, {"a": 6, "b": 5}, {"a": 10, "b": 15}, {"a": (1, 3), "b": 2}, bias=2)
    assert weighted.results(X).score == pytest.approx([2 - 1 - 1, 2 - 3 - 1, 2 - 0.5 - 1])
    # The terms of the last record are 0, 0 and g(1/2) / 2 = H(1/3) / 4, so the score is (0.5 * 3 - 1) times that.
    published = from_owod(X, dict.fromkeys("abc", 4) | {"b": 10}, dict.fromkeys("abc", 8), cutoff=0.5)
    assert published.results(X).score[2] == pytest.approx(0.5 * 0.918296 / 4, abs=1e-6)


def test_bare_parameters_as_other_libraries_hold_them():
    X = pd.DataFrame({"a": [0, 4], "b": [1, 3]})
    linear = from_coefficients(X, pd.Series({"b": 2.0, "a": 0.5}), np.array([-3.0]))
    assert linear.results(X).score == pytest.approx([2 - 3, 6 + 2 - 3])
    weighted = from_owod_weights(X, pd.Series({"a": 4}), pd.Series({"a": 8}), pd.Series({"a": 3}), bias=1)
    assert weighted.results(X).score == pytest.approx([1 - 3, 1])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda X: from_coefficients(X, np.array([1.0]), 0), "by the names of their columns"),
        (lambda X: from_coefficients(X, {}, 0), "by the names of their columns"),
        (lambda X: from_coefficients(X, {"a": np.nan}, 0), '"a" must be a finite number, not nan'),
        (lambda X: from_coefficients(X, {"a": 1}, 0, labels=(1, 1)), "negative one and then the positive"),
        (lambda X: from_owod(X, {"a": 1}, {"a": 2}, 56), "from 0 to 1"),
        (lambda X: from_owod_weights(X, {"a": 1}, {"a": 2}, {"a": (1, 2, 3)}, 0), 'weight of "a"'),
        (lambda X: Model.from_estimator(svm.LinearSVC().fit(X, [0, 1]), "rows.csv"), "not a file"),
    ],
)
def test_unusable_parameters_are_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make(pd.DataFrame({"a": [0, 4]}))
