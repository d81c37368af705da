"""Several classes and regression: accuracy, cost beside emlearn's forest, and the time that `train` takes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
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
from firmfit.trainer.inputs.screening import screen_all
from firmfit.trainer.support.arrays import Floats
from firmfit.trainer.support.progress import silent

from . import peers
from .harness import Cost, measure, ours
from .tables import against, filled, markdown, task_dataset, task_folds, task_set
from .train_times import train_times

_METHODS = ("additive", "trees", "network")
_AUTO, _SMALL, _FOREST = "**firmfit `auto`**", "firmfit `auto --max-flash 4096`", "forest of 10, depth 6"
_SMALL_FLASH = 4096
_FASTER, _SMALLER = 2, 3  # than emlearn's forest: the targets
_MEASURED = 2  # of each method's settings that are as accurate as that forest
_TARGETS = {"multiclass": {_AUTO: 0.905, _SMALL: 0.895}, "regression": {_AUTO: 0.755, _SMALL: 0.725}}
_TITLES = {"multiclass": "balanced accuracy", "regression": "R²"}
_PEERS = {
    "multiclass": {
        "logistic regression": make_pipeline(
            StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)
        ),
        _FOREST: RandomForestClassifier(10, max_depth=6, class_weight="balanced", random_state=0),
        "forest of 100": RandomForestClassifier(class_weight="balanced", random_state=0),
        "histogram boosting": HistGradientBoostingClassifier(class_weight="balanced", random_state=0),
    },
    "regression": {
        "ridge": make_pipeline(StandardScaler(), Ridge()),
        _FOREST: RandomForestRegressor(10, max_depth=6, random_state=0),
        "forest of 100": RandomForestRegressor(random_state=0),
        "histogram boosting": HistGradientBoostingRegressor(random_state=0),
    },
}


@dataclass(frozen=True)
class _Match:
    """Our cheapest model that is as accurate as the forest."""

    model: Model
    merit: float
    cost: Cost


@dataclass(frozen=True)
class _Result:
    merits: dict[str, float]  # by contender
    forest_cost: Cost
    match: _Match | None


class _Table:
    """Each fold's choice is made inside the other folds, as for the figures that `train` prints."""

    def __init__(self, data: Dataset) -> None:
        self.data, tested = data, task_folds(data)
        self.tests = [data.take(rows) for rows in tested]
        self.settings = grid("auto", data, has_budget=True)
        self.trials = Trials(data, tested)
        self.whole = Search(data, self.settings, self.trials)
        self.searches = [self.whole.inside(fold) for fold in range(len(tested))]
        self.trials.run([request for search in self.searches for request in search.finals(self.settings)], "")
        self.trials.run(self.whole.finals(self.settings), "")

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

    def setting(self, setting: Setting) -> float:
        def margins(fold: int, test: Dataset) -> Floats:
            candidate = self.trials.get(frozenset([fold]), setting).candidate
            return candidate.scores(*screen_all(candidate.inputs, test.values_of(candidate.inputs)))

        return self.merit(margins)

    def peer(self, estimator: Any) -> float:
        metric, merits = balanced_accuracy_score if self.data.task.has_classes else r2_score, []
        for search, test in zip(self.searches, self.tests, strict=True):
            fitted = clone(estimator).fit(filled(search.data), search.data.truth)
            merits.append(metric(test.truth, fitted.predict(filled(test, search.data))))
        return float(np.mean(merits))

    def cheapest(self, merit: float, theirs: Cost) -> _Match | None:
        """Of those that are so accurate, the one that comes nearest to both targets, or is furthest past them."""
        accurate = [setting for setting in self.settings if self.setting(setting) >= merit]
        accurate.sort(key=lambda setting: setting.flash(self.data.outputs))
        matches = []
        for method in _METHODS:
            for setting in [setting for setting in accurate if setting.method == method][:_MEASURED]:
                model = _build(self.whole, setting)
                if cost := measure(ours(model, self.data.values_of(model.inputs))):
                    matches.append(_Match(model, self.setting(setting), cost))

        def shortfall(match: _Match) -> float:
            return max(_FASTER * match.cost.mean / theirs.mean, _SMALLER * match.cost.flash / theirs.flash)

        return min(matches, key=shortfall, default=None)


def _build(search: Search, setting: Setting) -> Model:
    return make_model(search.data, setting, search.fit(setting), "model")


def _measure_table(name: str) -> _Result:
    data = task_dataset(name)
    estimators, X = _PEERS[data.task.name], peers.as_int16(filled(data))
    with threadpool_limits(1):
        table = _Table(data)
        merits = {_AUTO: table.method("auto"), _SMALL: table.within(_SMALL_FLASH)}
        merits |= {f"firmfit `{method}`": table.method(method) for method in _METHODS}
        merits |= {peer: table.peer(estimator) for peer, estimator in estimators.items()}
        theirs = measure(peers.emlearn_forest(clone(estimators[_FOREST]).fit(X, data.truth), X))
        assert theirs is not None
        return _Result(merits, theirs, table.cheapest(merits[_FOREST], theirs))


def _accuracy(task: str, results: dict[str, _Result]) -> str:
    names, rows = task_set(task), []
    for contender in results[names[0]].merits:
        merits = [results[name].merits[contender] for name in names]
        mean, target = float(np.mean(merits)), _TARGETS[task].get(contender, -math.inf)
        verdict = "" if mean >= target else f" (**short of {target}**)"
        rows.append((contender, f"{mean:.3f}{verdict}", *(f"{merit:.3f}" for merit in merits)))
    return markdown([_TITLES[task], "mean", *names], rows)


def _describe(model: Model) -> str:
    hidden = ("features", "seed", "fill", "balance", "prior")
    options = [f"{name} {value}" for name, value in model.origin.settings.items() if name not in hidden]
    return ", ".join([f"`{model.origin.method}`", f"inputs {len(model.inputs)}", *options])


def _costs(results: dict[str, _Result]) -> str:
    rows = []
    for name, result in results.items():
        theirs, match = result.forest_cost, result.match
        own: list[object] = ["**none**", "-", "-", "-", "-"]
        if match:
            faster = against(theirs.mean / match.cost.mean, _FASTER)
            smaller = against(theirs.flash / match.cost.flash, _SMALLER)
            own = [_describe(match.model), f"{match.merit:.3f}", match.cost, faster, smaller]
        rows.append((name, f"{result.merits[_FOREST]:.3f}", theirs, *own))
    head = ["table", "forest's accuracy", "emlearn", "our cheapest model that is as accurate", "its accuracy"]
    return markdown([*head, "firmfit", "faster", "smaller"], rows)


def tasks() -> dict[str, str]:
    names = [name for task in _TITLES for name in task_set(task)]
    results = dict(zip(names, Parallel(n_jobs=-1)(map(delayed(_measure_table), names)), strict=True))
    return {task: _accuracy(task, results) for task in _TITLES} | {
        "task_costs": _costs(results),
        "train_times": train_times(),
    }
