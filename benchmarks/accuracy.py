"""Mean AUC over the accuracy set, on folds that no model has seen."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from firmfit.host_tools import Budget
from firmfit.trainer import train
from firmfit.trainer.data.dataset import Dataset
from firmfit.trainer.fitting.search import Search
from firmfit.trainer.fitting.settings import Setting, grid
from firmfit.trainer.support.arrays import Floats

from . import peers
from .tables import accuracy_set, filled, markdown, splits

Scorer = Callable[[Dataset, Dataset], Floats]


def _aucs(score: Scorer) -> list[float]:
    def mean(name: str) -> float:
        return float(
            np.mean([roc_auc_score(test.truth, score(training, test)) for training, test in splits(name)])
        )

    return list(Parallel(n_jobs=-1)(delayed(mean)(name) for name in accuracy_set()))


def _peer(estimator: Any) -> Scorer:
    def score(training: Dataset, test: Dataset) -> Floats:
        fitted = clone(estimator).fit(filled(training), training.truth)
        return np.asarray(fitted.predict_proba(filled(test, training))[:, 1])

    return score


def _method(method: str) -> Scorer:
    def score(training: Dataset, test: Dataset) -> Floats:
        search = Search(training, grid(method, training))
        model = search.fit(search.best())
        return model.score(test.values_of(model.inputs))

    return score


def _within(max_flash: int) -> Scorer:
    """The integer scores of what `train --max-flash` returns."""

    def score(training: Dataset, test: Dataset) -> Floats:
        model = train(training, admit=Budget(max_flash).admit).model
        return model.results_of(test.values_of(model.inputs), integer=True).score

    return score


@cache
def setting_auc(setting: Setting) -> float:
    def score(training: Dataset, test: Dataset) -> Floats:
        fit = setting.fit(training.clean())
        return fit.scorer.score([test.values[column] for column in fit.columns])

    return float(np.mean(_aucs(score)))


@cache
def forest_auc(trees: int, depth: int) -> float:
    """scikit-learn's own probabilities, which rank at least as finely as emlearn's votes."""
    return float(np.mean(_aucs(_peer(peers.forest(trees, depth)))))


def accuracy() -> dict[str, str]:
    contenders = {
        "**firmfit `auto`**": _method("auto"),
        "firmfit `auto --max-flash 512`": _within(512),
        **{f"firmfit `{method}`": _method(method) for method in ("additive", "owod-fitted", "rank", "owod")},
        "InterpretML EBM, main effects": _peer(ExplainableBoostingClassifier(interactions=0, n_jobs=1)),
        "random forest": _peer(RandomForestClassifier(random_state=0)),
        "gradient boosting": _peer(GradientBoostingClassifier(random_state=0)),
        "logistic regression": _peer(make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))),
    }
    results = {name: _aucs(score) for name, score in contenders.items()}
    rows = [(name, *(f"{auc:.3f}" for auc in (np.mean(aucs), *aucs))) for name, aucs in results.items()]
    return {"accuracy": markdown(["model", "mean", *accuracy_set()], rows)}
