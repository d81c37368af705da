"""Models fitted elsewhere: the same forest, network or XGBoost, through firmfit and through a peer."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from firmfit.trainer import Model
from firmfit.trainer.data.dataset import Dataset

from . import peers, table_peers
from .harness import CPUS, Cost, Predictor, mean_cost, measure, ours, ratios, sample
from .tables import accuracy_set, dataset, filled, markdown, task_dataset

_BOOSTED = [(20, 3), (100, 6)]  # trees and depth. The second are XGBoost's defaults.
_OUR_COLUMNS = ["firmfit `speed`", "faster", "smaller", "firmfit `size`", "faster", "smaller"]


@dataclass(frozen=True)
class _Targets:
    """For how many times faster and smaller each kernel is on a Cortex-M0. 0 is none."""

    speed: tuple[float, float] = (0, 0)
    size: tuple[float, float] = (0, 0)


@dataclass(frozen=True)
class _Import:
    """One fitted model, as each side runs it."""

    peer: Callable[[str], Predictor]  # by the board
    speed: Predictor
    size: Predictor
    agreement: float  # the share of all rows to which firmfit's integer form gives the source's label


def _import(source: Any, X: Any, peer: Callable[[str], Predictor]) -> _Import:
    """Our C is held to the source's own labels, not to our Python's."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of outliers in the public tables
        model = Model.from_estimator(source, X)
    values, labels = model.read(X), source.predict(X) + 1  # 0 is no result
    speed, size = ours(model, values, "speed"), ours(model, values, "size")
    answers = labels[sample(len(labels))]
    agreement = float(np.mean(model.results_of(values, integer=True).label == labels))
    return _Import(peer, replace(speed, answers=answers), replace(size, answers=answers), agreement)


def _cells(theirs: Cost | None, own: Cost | None, targets: tuple[float, float]) -> list[object]:
    return [own or "does not fit", *ratios(theirs, own, *targets)]


def _table(head: Sequence[str], cases: Mapping[str, Sequence[_Import]], targets: _Targets) -> str:
    """A row for each CPU and case, with the means over that case's models."""
    rows = []
    for board, cpu in CPUS.items():
        own_targets = targets if board == "microbit" else _Targets()
        for name, models in cases.items():
            theirs = mean_cost([measure(each.peer(board), board) for each in models])
            speed = mean_cost([measure(each.speed, board) for each in models])
            size = mean_cost([measure(each.size, board) for each in models])
            cells = [*_cells(theirs, speed, own_targets.speed), *_cells(theirs, size, own_targets.size)]
            rows.append((cpu, name, theirs or "does not fit", *cells))
    return markdown(["CPU", *head, *_OUR_COLUMNS], rows)


def _forest(size: tuple[int, int], data: Dataset) -> tuple[_Import, float]:
    """With the share of rows to which emlearn's hard votes give scikit-learn's label."""
    X = peers.as_int16(filled(data))
    fitted = peers.forest(*size).fit(X, data.truth)
    peer = peers.emlearn_forest(fitted, X)
    agreement = float(np.mean(peers.hard_votes(fitted, X + 0.5) == fitted.predict(X)))
    return _import(fitted, X, lambda board: peer), agreement


def _forests() -> dict[str, str]:
    cases, labels = {}, []
    for size in peers.FORESTS:
        name = peers.forest_name(size)
        models, theirs = zip(*(_forest(size, dataset(table)) for table in accuracy_set()), strict=True)
        cases[name] = models
        labels.append((name, f"{np.mean(theirs):.1%}", f"{np.mean([each.agreement for each in models]):.1%}"))
    return {
        "imported_forests": _table(["forest", "emlearn"], cases, _Targets(speed=(1, 0), size=(0, 2))),
        "imported_labels": markdown(["rows with scikit-learn's label", "emlearn", "firmfit"], labels),
    }


def _network(data: Dataset, hidden: tuple[int, ...]) -> _Import:
    X = filled(data)
    network = MLPClassifier(hidden, learning_rate_init=0.01, alpha=0.1, max_iter=1000, random_state=0)
    pipeline = make_pipeline(StandardScaler(), network).fit(X, data.truth)
    peer = table_peers.emlearn_network(network, pipeline[0].transform(X))
    return _import(pipeline, X, lambda board: peer)


def _networks() -> str:
    cases = {
        "heart_failure, 11-16-1": [_network(dataset("heart_failure"), (16,))],
        "ctg, 21-16-8-3": [_network(task_dataset("ctg"), (16, 8))],
        "wdbc, 30-32-1": [_network(dataset("wdbc"), (32,))],
    }
    return _table(["network", "emlearn"], cases, _Targets(speed=(10, 2), size=(0, 2)))


def _boosted() -> str:
    data, cases = dataset("heart_failure"), {}
    X = filled(data)
    for trees, depth in _BOOSTED:
        # m2cgen reads the base score from the parameters, and so fails on one that XGBoost has fitted.
        fitted = XGBClassifier(n_estimators=trees, max_depth=depth, base_score=0.5, n_jobs=1)
        fitted.fit(X, data.truth)
        peer = partial(table_peers.m2cgen_boosted, fitted, X)
        cases[peers.forest_name((trees, depth))] = [_import(fitted, X, peer)]
    return _table(["XGBoost", "m2cgen"], cases, _Targets())


def imports() -> dict[str, str]:
    return _forests() | {"imported_networks": _networks(), "imported_boosted": _boosted()}
