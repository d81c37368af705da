"""Our methods beside scikit-learn's, on the same folds."""

import operator
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, combinations
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..data.dataset import Dataset
from ..data.folds import draws, limit_rows
from ..errors import FirmfitError, InputError
from ..fitting.search import Search
from ..fitting.settings import AUTO
from ..fitting.workers import in_processes
from ..importing.estimator import from_estimator
from ..model.float_model import FloatModel
from ..model.model import Model
from ..recordings.study import Study
from ..support.arrays import Floats, Ints
from ..support.progress import Progress, collect, silent
from ..tasks.protocol import Truth
from .baselines import EXPORTABLE, baseline_margins, fit_baseline, frame_of, has_too_many_splits
from .contests import Contest, table_contest

_LEAST_HOLDOUT, _MOST_HOLDOUT = 0.05, 0.5
_RECALLED_ROWS = 2_000  # as many as the largest fold tests
_FINAL = -1  # in place of a fold's number


@dataclass(frozen=True)
class Contender:
    name: str
    metrics: dict[str, float]  # over all test folds
    deviation: dict[str, float]  # standard deviation between folds
    training: dict[str, float]  # on the rows that each fold was fitted to, or on a sample of many
    confusion: Any  # as the task counts it
    held_out: dict[str, float]
    by_features: dict[int, dict[str, float]]
    margins: Floats  # out of fold, as the task's metrics take them
    model: Model | None  # fitted on all rows but the held-out ones, if it can be exported
    has_too_many_splits: bool  # to be exported here


@dataclass(frozen=True)
class Comparison:
    data: Dataset  # the rows that were cross-validated
    truth: Truth  # in the order of each contender's margins
    contenders: list[Contender]
    p_values: dict[tuple[str, str], float]  # of the task's paired test
    held_out_rows: int
    warnings: list[str]


@dataclass(frozen=True)
class _Fold:
    fitted: Ints
    recalled: Ints  # those of the fitted rows that give the training figures
    tested: Ints


@dataclass(frozen=True)
class _Run:
    """One contender in one fold. Everything that it learns, cleaning included, comes from the fitted rows alone."""

    recalled_margins: Floats
    margins: Floats  # of the tested rows
    by_features: dict[int, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class _Final:
    """One contender, fitted to all rows but the held-out ones."""

    held_margins: Floats | None = None
    model: Model | None = None
    has_too_many_splits: bool = False


_Runs = tuple[list[_Run], _Final]


def compare(whole: Dataset | Study, *, holdout: float = 0, progress: Progress = silent) -> Comparison:
    """Cross-validate every contender. A `holdout` share of the rows is first set aside, and scored once."""
    if not (holdout == 0 or _LEAST_HOLDOUT <= holdout <= _MOST_HOLDOUT):
        raise InputError(f"--holdout is a share from {_LEAST_HOLDOUT} to {_MOST_HOLDOUT}, not {holdout:g}.")
    if isinstance(whole, Dataset):
        contest = table_contest(whole, holdout, progress)
    else:
        from .window_contests import window_contest  # numba is slow to import

        contest = window_contest(whole, holdout, progress)
    trials, data, held = contest.trials, contest.trials.data, contest.held
    folds = []
    for fold, rows in enumerate(trials.tested):
        fitted = trials.fitted_rows(frozenset([fold]))
        folds.append(_Fold(fitted, fitted[limit_rows(data.strata[fitted], data.seed, _RECALLED_ROWS)], rows))
    if not folds:
        raise InputError(f"There are too few {data.noun}s or groups to cross-validate.")
    jobs = _baseline_jobs(contest, folds)
    with in_processes(operator.call, list(jobs.values())) as under_way:  # beside our methods
        trials.workers.use_processes()
        runs = _run_methods(contest, folds, progress)
        finished = collect(under_way, len(jobs), "Fitting scikit-learn's models", progress)
    done = dict(zip(jobs, finished, strict=True))
    for name in contest.peers:
        runs[name] = [done[name, fold] for fold in range(len(folds))], done[name, _FINAL]
    contenders = [_contender(name, *own, data, folds, held) for name, own in runs.items()]

    tested = np.concatenate(trials.tested)
    truth, subjects = data.truth[tested], draws(data)
    subjects = None if subjects is None else subjects[tested]
    tests = {
        (first.name, second.name): data.task.p_value(truth, first.margins, second.margins, subjects)
        for first, second in combinations(contenders, 2)
    }
    best = max(contenders, key=lambda contender: contender.metrics[data.task.merit_name])
    found = contest.warnings + contest.too_good(best.metrics, best.model)
    return Comparison(data, truth, contenders, tests, len(held) if held else 0, found)


def _baseline_jobs(contest: Contest, folds: list[_Fold]) -> dict[tuple[str, int], tuple[Any, ...]]:
    """By peer and fold, a function and its arguments. The slowest are first, so that the cores finish together."""
    data, held = contest.peers_data, contest.peers_held
    parts = [(data.take(fold.fitted), data.take(fold.recalled), data.take(fold.tested)) for fold in folds]
    jobs: dict[tuple[str, int], tuple[Any, ...]] = {}
    for name, peer in reversed(list(contest.peers.items())):  # they are listed from the simplest
        jobs[name, _FINAL] = _finish_baseline, peer, data, held, contest.exports_peers
        for fold, part in enumerate(parts):
            jobs[name, fold] = _run_baseline, peer, *part
    return jobs


def _run_baseline(name: str, fitted: Dataset, recalled: Dataset, tested: Dataset) -> _Run:
    sample = fitted.clean()
    pipeline = fit_baseline(name, sample, fitted.seed)
    return _Run(
        baseline_margins(pipeline, sample, recalled.values), baseline_margins(pipeline, sample, tested.values)
    )


def _finish_baseline(name: str, fitted: Dataset, held: Dataset | None, may_export: bool) -> _Final:
    is_exported = may_export and name in EXPORTABLE
    if not (held or is_exported):
        return _Final()
    sample, model = fitted.clean(), None
    pipeline = fit_baseline(name, sample, fitted.seed)
    margins = baseline_margins(pipeline, sample, held.values) if held else None
    if is_exported and has_too_many_splits(pipeline):
        return _Final(margins, has_too_many_splits=True)
    if is_exported:
        # It may be too large, constant, or of a task that cannot be exported, and then has no cost to show.
        with suppress(FirmfitError), warnings.catch_warnings(action="ignore", category=UserWarning):
            model = from_estimator(pipeline, frame_of(sample), None, "model", None)
    return _Final(margins, model)


def _run_methods(contest: Contest, folds: list[_Fold], progress: Progress) -> dict[str, _Runs]:
    """Ours share their trials, so `auto` fits nothing that its methods have not."""
    trials, data = contest.trials, contest.trials.data
    whole = {name: Search(data, settings, trials) for name, settings in contest.settings.items()}
    inner = {name: [own.inside(fold) for fold in range(len(folds))] for name, own in whole.items()}
    searches = [*whole.values(), *chain(*inner.values())]
    runs: dict[str, _Runs] = {}
    with threadpool_limits(1):
        trials.run([request for own in searches for request in own.finals(own.settings)], "Cross-validating")
        for done, name in enumerate(whole):
            progress("Fitting the models", done, len(whole))
            in_folds = [
                _run_method(name, own, data.take(fold.recalled), data.take(fold.tested))
                for own, fold in zip(inner[name], folds, strict=True)
            ]
            runs[name] = in_folds, _finish_method(whole[name], contest)
    return runs


def _margins(fitted: FloatModel, rows: Dataset) -> Floats:
    return fitted.margins(rows.values_of(fitted.inputs))


def _run_method(name: str, search: Search, recalled: Dataset, tested: Dataset) -> _Run:
    by_features = {}
    if name != AUTO:
        for size in sorted({setting.features for setting in search.settings}):
            of_size = [setting for setting in search.settings if setting.features == size]
            by_features[size] = _margins(search.fit(search.best(of_size)), tested)
    best = search.fit(search.best())
    return _Run(_margins(best, recalled), _margins(best, tested), by_features)


def _finish_method(search: Search, contest: Contest) -> _Final:
    best, model = search.best(), None
    fitted = search.fit(best)
    with suppress(InputError):  # it may have no faithful integer form, and train would say why
        model = contest.build(best, fitted)
    return _Final(_margins(fitted, contest.held) if contest.held else None, model)


def _contender(
    name: str, in_folds: list[_Run], final: _Final, data: Dataset, folds: list[_Fold], held: Dataset | None
) -> Contender:
    task = data.task
    truths, margins = [data.truth[fold.tested] for fold in folds], [run.margins for run in in_folds]
    metrics, each_fold = task.metrics_of_folds(truths, margins), list(map(task.metrics, truths, margins))
    recalled_truths = [data.truth[fold.recalled] for fold in folds]
    held_out = {}
    if held and final.held_margins is not None:
        held_out = task.metrics(held.truth, final.held_margins)
    return Contender(
        name=name,
        metrics=metrics,
        deviation={
            key: float(np.std([fold[key] for fold in each_fold if key in fold] or [0])) for key in metrics
        },
        training=task.metrics_of_folds(recalled_truths, [run.recalled_margins for run in in_folds]),
        confusion=task.confusion(np.concatenate(truths), np.concatenate(margins)),
        held_out=held_out,
        by_features={
            size: task.metrics_of_folds(truths, [run.by_features[size] for run in in_folds])
            for size in in_folds[0].by_features
        },
        margins=np.concatenate(margins),
        model=final.model,
        has_too_many_splits=final.has_too_many_splits,
    )
