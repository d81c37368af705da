"""Several classes and regression: accuracy, and the time that `train` takes."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from firmfit.host_tools import Budget
from firmfit.trainer import Model
from firmfit.trainer.data.dataset import Dataset
from firmfit.trainer.fitting.admission import Admission
from firmfit.trainer.fitting.search import Search
from firmfit.trainer.fitting.settings import Setting, grid
from firmfit.trainer.fitting.training import make_model
from firmfit.trainer.fitting.trials import Trials
from firmfit.trainer.support.arrays import Floats
from firmfit.trainer.support.progress import silent

from .tables import filled, markdown, task_dataset, task_folds, task_set
from .train_times import train_times

METHODS = ("additive", "trees", "network")
_AUTO, _SMALL, FOREST = "**firmfit `auto`**", "firmfit `auto --max-flash 4096`", "forest of 10, depth 6"
_SMALL_FLASH = 4096
_TARGETS = {"multiclass": {_AUTO: 0.905, _SMALL: 0.895}, "regression": {_AUTO: 0.755, _SMALL: 0.725}}
_TITLES = {"multiclass": "balanced accuracy", "regression": "R²"}
PEERS = {
    "multiclass": {
        "logistic regression": make_pipeline(
            StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)
        ),
        FOREST: RandomForestClassifier(10, max_depth=6, class_weight="balanced", random_state=0),
        "forest of 100": RandomForestClassifier(class_weight="balanced", random_state=0),
        "histogram boosting": HistGradientBoostingClassifier(class_weight="balanced", random_state=0),
    },
    "regression": {
        "ridge": make_pipeline(StandardScaler(), Ridge()),
        FOREST: RandomForestRegressor(10, max_depth=6, random_state=0),
        "forest of 100": RandomForestRegressor(random_state=0),
        "histogram boosting": HistGradientBoostingRegressor(random_state=0),
    },
}


def peer_merit(estimator: Any, data: Dataset) -> float:
    """The mean over the folds."""
    metric, merits = balanced_accuracy_score if data.task.has_classes else r2_score, []
    for rows in task_folds(data):
        training, test = data.take(np.delete(np.arange(len(data)), rows)), data.take(rows)
        fitted = clone(estimator).fit(filled(training), training.truth)
        merits.append(metric(test.truth, fitted.predict(filled(test, training))))
    return float(np.mean(merits))


class _Table:
    """Each fold's choice is made inside the other folds, as for the figures that `train` prints."""

    def __init__(self, data: Dataset) -> None:
        self.data, tested = data, task_folds(data)
        self.tests = [data.take(rows) for rows in tested]
        self.settings = grid("auto", data, has_budget=True)
        self.trials = Trials(data, tested)
        whole = Search(data, self.settings, self.trials)
        self.searches = [whole.inside(fold) for fold in range(len(tested))]
        self.trials.run([request for search in self.searches for request in search.finals(self.settings)], "")
        self.trials.run(whole.finals(self.settings), "")

    def merit(self, margins_of: Callable[[int, Dataset], Floats]) -> float:
        """The mean over the folds."""
        merits = [
            self.data.task.merit([test.truth], [margins_of(fold, test)])
            for fold, test in enumerate(self.tests)
        ]
        return float(np.mean(merits))

    def method(self, method: str) -> float:
        def margins(fold: int, test: Dataset) -> Floats:
            search = Search(self.data, grid(method, self.data), self.trials).inside(fold)
            model = search.fit(search.best())
            return model.margins(test.values_of(model.inputs))

        return self.merit(margins)

    def within(self, max_flash: int) -> float:
        """Each fold's own model is compiled, and gives its integer results."""

        def margins(fold: int, test: Dataset) -> Floats:
            search = self.searches[fold]
            admission = Admission(partial(_build, search), Budget(max_flash).admit, self.data.outputs, silent)
            model = admission.models[admission.choose(search)]
            return model.integer.head.margins(model.results_of(test.values_of(model.inputs), integer=True))

        return self.merit(margins)


def _build(search: Search, setting: Setting) -> Model:
    return make_model(search.data, setting, search.fit(setting), "model")


def _merits(name: str) -> dict[str, float]:
    """By contender."""
    data = task_dataset(name)
    with threadpool_limits(1):
        table = _Table(data)
        merits = {_AUTO: table.method("auto"), _SMALL: table.within(_SMALL_FLASH)}
        merits |= {f"firmfit `{method}`": table.method(method) for method in METHODS}
        return merits | {
            peer: peer_merit(estimator, data) for peer, estimator in PEERS[data.task.name].items()
        }


def _accuracy(task: str, results: dict[str, dict[str, float]]) -> str:
    names, rows = task_set(task), []
    for contender in results[names[0]]:
        merits = [results[name][contender] for name in names]
        mean, target = float(np.mean(merits)), _TARGETS[task].get(contender, -math.inf)
        verdict = "" if mean >= target else f" (**short of {target}**)"
        rows.append((contender, f"{mean:.3f}{verdict}", *(f"{merit:.3f}" for merit in merits)))
    return markdown([_TITLES[task], "mean", *names], rows)


def tasks() -> dict[str, str]:
    names = [name for task in _TITLES for name in task_set(task)]
    results = dict(zip(names, Parallel(n_jobs=-1)(map(delayed(_merits), names)), strict=True))
    return {task: _accuracy(task, results) for task in _TITLES} | {"train_times": train_times()}
