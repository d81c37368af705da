"""Newton's method with a prior, against scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from firmfit.trainer.tasks.binary.loss import LogLoss
from firmfit.trainer.tasks.newton import newton


def test_newton_equals_scikit_learn_and_keeps_signs():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 3))
    y, design = random.logistic(size=300) < X @ [1, 0.5, -1], np.vstack([np.ones(300), X.T])

    def fit(signed):
        return newton(
            LogLoss(), lambda: [(design, 0, y)], np.diag([1e-9, 1, 1, 1]), np.zeros(4), signed, 1e-10
        )

    free, without_last = (LogisticRegression(tol=1e-10).fit(columns, y) for columns in (X, X[:, :2]))
    assert fit(0) == pytest.approx([*free.intercept_, *free.coef_[0]], abs=1e-5)
    assert fit(3) == pytest.approx([*without_last.intercept_, *without_last.coef_[0], 0], abs=1e-5)
