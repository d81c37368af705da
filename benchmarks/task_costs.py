"""Several classes and regression: emlearn's forest beside our cheapest model that is as accurate."""

import math
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from firmfit.trainer import Model
from firmfit.trainer.data.dataset import Dataset
from firmfit.trainer.fitting.search import Search
from firmfit.trainer.fitting.settings import Setting, grid
from firmfit.trainer.fitting.training import make_model
from firmfit.trainer.fitting.trials import Trials
from firmfit.trainer.inputs.screening import screen_all

from . import peers
from .harness import CPUS, Cost, Predictor, measure, ours, ratios
from .tables import filled, markdown, task_dataset, task_folds, task_set
from .tasks import FOREST, METHODS, PEERS, peer_merit

_FASTER, _SMALLER = 3, 3  # than emlearn's forest: the targets
_MEASURED = 2  # of each method's settings that are as accurate as that forest
# Of estimated flash. Larger settings are fitted only while no curves or trees will do, since networks are slow.
_FLASH_LIMITS = (2048, 4096, math.inf)


@dataclass(frozen=True)
class _Contender:
    name: str
    merit: float
    costs: dict[str, Cost | None]  # by board


@dataclass(frozen=True)
class _Match:
    forest: _Contender
    own: _Contender


def _merit(trials: Trials, setting: Setting) -> float:
    """The mean over the folds."""
    merits = []
    for fold, rows in enumerate(trials.tested):
        candidate, test = trials.get(frozenset([fold]), setting).candidate, trials.data.take(rows)
        margins = candidate.scores(*screen_all(candidate.inputs, test.values_of(candidate.inputs)))
        merits.append(trials.data.task.merit([test.truth], [margins]))
    return float(np.mean(merits))


def _accurate(search: Search, merit: float) -> list[Setting]:
    """The smallest settings of each method that reach it."""
    outputs = search.data.outputs
    by_flash = sorted(search.settings, key=lambda setting: setting.flash(outputs))
    for limit in _FLASH_LIMITS:
        small = [setting for setting in by_flash if setting.flash(outputs) <= limit]
        if small:
            search.trials.run(search.finals(small), "")
        accurate = [setting for setting in small if _merit(search.trials, setting) >= merit]
        if any(setting.method != "network" for setting in accurate):
            break
    by_method = [[each for each in accurate if each.method == method] for method in METHODS]
    return [setting for own in by_method for setting in own[:_MEASURED]]


def _describe(model: Model) -> str:
    hidden = ("features", "seed", "fill", "balance", "prior")
    options = [f"{name} {value}" for name, value in model.origin.settings.items() if name not in hidden]
    return ", ".join([f"`{model.origin.method}`", f"inputs {len(model.inputs)}", *options])


def _candidates(data: Dataset, merit: float) -> list[tuple[Model, float]]:
    search = Search(data, grid("auto", data, has_budget=True), Trials(data, task_folds(data)))
    return [
        (make_model(data, setting, search.fit(setting), "model"), _merit(search.trials, setting))
        for setting in _accurate(search, merit)
    ]


def _contender(name: str, merit: float, predictor: Predictor) -> _Contender:
    return _Contender(name, merit, {board: measure(predictor, board) for board in CPUS})


def _forest(data: Dataset) -> _Contender:
    estimator, X = PEERS[data.task.name][FOREST], peers.as_int16(filled(data))
    predictor = peers.emlearn_forest(clone(estimator).fit(X, data.truth), X)
    return _contender(FOREST, peer_merit(estimator, data), predictor)


def _shortfall(theirs: Cost | None, own: Cost | None) -> float:
    """Above 1 if it misses a target."""
    if own is None:
        return math.inf
    return max(_FASTER * own.mean / theirs.mean, _SMALLER * own.flash / theirs.flash) if theirs else 1


def _match(name: str) -> _Match:
    """Ours is the model that comes nearest to the targets on all CPUs, or else is furthest past them."""
    data = task_dataset(name)
    with threadpool_limits(1):
        forest = _forest(data)
        contenders = [
            _contender(_describe(model), merit, ours(model, data.values_of(model.inputs)))
            for model, merit in _candidates(data, forest.merit)
        ]

    def distance(own: _Contender) -> tuple[float, float]:
        shortfalls = [_shortfall(forest.costs[board], own.costs[board]) for board in CPUS]
        return math.prod(max(each, 1) for each in shortfalls), math.prod(shortfalls)

    return _Match(forest, min(contenders, key=distance))


def _costs(match: _Match, board: str) -> list[object]:
    theirs, own = match.forest.costs[board], match.own.costs[board]
    return [theirs or "does not fit", own or "does not fit", *ratios(theirs, own, _FASTER, _SMALLER)]


def task_costs() -> dict[str, str]:
    names = [name for task in PEERS for name in task_set(task)]
    matches = dict(zip(names, Parallel(n_jobs=-1)(map(delayed(_match), names)), strict=True))
    models = [
        (name, f"{match.forest.merit:.3f}", match.own.name, f"{match.own.merit:.3f}")
        for name, match in matches.items()
    ]
    costs = [
        (cpu, name, *_costs(match, board)) for board, cpu in CPUS.items() for name, match in matches.items()
    ]
    head = ["table", "forest's accuracy", "our cheapest model that is as accurate", "its accuracy"]
    return {
        "task_matches": markdown(head, models),
        "task_costs": markdown(["CPU", "table", "emlearn", "firmfit", "faster", "smaller"], costs),
    }
