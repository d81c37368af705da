"""Our methods beside scikit-learn's, on the same folds."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, combinations
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from ..data.dataset import Dataset
from ..data.folds import draws
from ..errors import FirmfitError, InputError
from ..fitting.search import Search
from ..fitting.settings import AUTO, Setting
from ..importing.estimator import from_estimator
from ..model.float_model import FloatModel
from ..model.model import Model
from ..recordings.study import Study
from ..support.arrays import Floats, Ints
from ..support.progress import Progress, silent
from ..tasks.protocol import Truth
from .baselines import EXPORTABLE, baseline_margins, fit_baseline, frame_of
from .contests import Contest, table_contest

_LEAST_HOLDOUT, _MOST_HOLDOUT = 0.05, 0.5


@dataclass(frozen=True)
class Contender:
    name: str
    metrics: dict[str, float]  # over all test folds
    deviation: dict[str, float]  # standard deviation between folds
    training: dict[str, float]  # on the rows that each fold was fitted to
    confusion: Any  # as the task counts it
    held_out: dict[str, float]
    by_features: dict[int, dict[str, float]]
    margins: Floats  # out of fold, as the task's metrics take them
    model: Model | None  # fitted on all rows but the held-out ones, if it can be exported


@dataclass(frozen=True)
class Comparison:
    data: Dataset  # the rows that were cross-validated
    truth: Truth  # in the order of each contender's margins
    contenders: list[Contender]
    p_values: dict[tuple[str, str], float]  # of the task's paired test
    held_out_rows: int
    warnings: list[str]


@dataclass(frozen=True)
class _Run:
    """One contender, fitted once. Everything that it learns, cleaning included, comes from the fitted rows alone."""

    fitted_margins: Floats
    margins: Floats  # of the tested rows
    by_features: dict[int, Floats] = field(default_factory=dict)
    model: Model | None = None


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
    splits = [(trials.fitted_rows(frozenset([fold])), rows) for fold, rows in enumerate(trials.tested)]
    if not splits:
        raise InputError(f"There are too few {data.noun}s or groups to cross-validate.")
    runs = _run_methods(contest, progress) | _run_baselines(contest, splits, progress)
    contenders = [_contender(name, own, data, splits, held) for name, own in runs.items()]

    tested = np.concatenate([rows for _, rows in splits])
    truth, subjects = data.truth[tested], draws(data)
    subjects = None if subjects is None else subjects[tested]
    tests = {
        (first.name, second.name): data.task.p_value(truth, first.margins, second.margins, subjects)
        for first, second in combinations(contenders, 2)
    }
    best = max(contenders, key=lambda contender: contender.metrics[data.task.merit_name])
    found = contest.warnings + contest.too_good(best.metrics, best.model)
    return Comparison(data, truth, contenders, tests, len(held) if held else 0, found)


def _run_baselines(
    contest: Contest, splits: list[tuple[Ints, Ints]], progress: Progress
) -> dict[str, list[_Run]]:
    """Per contender, a run for each fold, and last one on all rows, which gives its model."""
    data = contest.peers_data
    parts = [(data.take(fitted), data.take(tested), False) for fitted, tested in splits]
    parts.append((data, contest.peers_held or data, contest.exports_peers))
    runs: dict[str, list[_Run]] = {name: [] for name in contest.peers}
    names = [name for name in runs for _ in parts]
    jobs = [(peer, *part) for peer in contest.peers.values() for part in parts]
    progress("Fitting scikit-learn's models", 0, len(jobs))
    finished = Parallel(n_jobs=-1, return_as="generator")(delayed(_run_baseline)(*job) for job in jobs)
    for done, run in enumerate(finished):
        runs[names[done]].append(run)
        progress("Fitting scikit-learn's models", done + 1, len(jobs))
    return runs


def _run_baseline(name: str, fitted: Dataset, tested: Dataset, is_exported: bool) -> _Run:
    sample, model = fitted.clean(), None
    with threadpool_limits(1):
        pipeline = fit_baseline(name, sample, fitted.seed)
        own, others = (baseline_margins(pipeline, sample, rows.values) for rows in (fitted, tested))
    if is_exported and name in EXPORTABLE:
        # It may be too large, constant, or of a task that cannot be exported, and then has no cost to show.
        with suppress(FirmfitError), warnings.catch_warnings(action="ignore", category=UserWarning):
            model = from_estimator(pipeline, frame_of(sample), None, "model", None)
    return _Run(own, others, model=model)


def _run_methods(contest: Contest, progress: Progress) -> dict[str, list[_Run]]:
    """The same of ours. They share their trials, so `auto` fits nothing that its methods have not."""
    trials, data = contest.trials, contest.trials.data
    whole = {name: Search(data, settings, trials) for name, settings in contest.settings.items()}
    inner = {name: [own.inside(fold) for fold in range(len(trials.tested))] for name, own in whole.items()}
    searches = [*whole.values(), *chain(*inner.values())]
    runs: dict[str, list[_Run]] = {}
    with threadpool_limits(1):
        trials.run([request for own in searches for request in own.finals(own.settings)], "Cross-validating")
        for done, name in enumerate(whole):
            progress("Fitting the models", done, len(whole))
            in_folds = zip(inner[name], trials.tested, strict=True)
            runs[name] = [_run_method(name, own, data.take(rows)) for own, rows in in_folds]
            runs[name].append(_run_method(name, whole[name], contest.held or data, contest.build))
    return runs


def _run_method(
    name: str, search: Search, tested: Dataset, build: Callable[[Setting, FloatModel], Model] | None = None
) -> _Run:
    """Only the run on all rows is given a way to `build` its model."""
    fitted = search.data
    best, model, by_features = search.best(), None, {}

    def margins(setting: Setting, rows: Dataset) -> Floats:
        chosen = search.fit(setting)
        return chosen.margins(rows.values_of(chosen.inputs))

    if build:
        with suppress(InputError):  # it may have no faithful integer form, and train would say why
            model = build(best, search.fit(best))
    elif name != AUTO:
        for size in sorted({setting.features for setting in search.settings}):
            of_size = [setting for setting in search.settings if setting.features == size]
            by_features[size] = margins(search.best(of_size), tested)
    return _Run(margins(best, fitted), margins(best, tested), by_features, model)


def _contender(
    name: str, runs: list[_Run], data: Dataset, splits: list[tuple[Ints, Ints]], held: Dataset | None
) -> Contender:
    *in_folds, final = runs
    task = data.task
    truths, margins = [data.truth[tested] for _, tested in splits], [run.margins for run in in_folds]
    metrics, each_fold = task.metrics_of_folds(truths, margins), list(map(task.metrics, truths, margins))
    fitted_truths = [data.truth[fitted] for fitted, _ in splits]
    return Contender(
        name=name,
        metrics=metrics,
        deviation={
            key: float(np.std([fold[key] for fold in each_fold if key in fold] or [0])) for key in metrics
        },
        training=task.metrics_of_folds(fitted_truths, [run.fitted_margins for run in in_folds]),
        confusion=task.confusion(np.concatenate(truths), np.concatenate(margins)),
        held_out=task.metrics(held.truth, final.margins) if held else {},
        by_features={
            size: task.metrics_of_folds(truths, [run.by_features[size] for run in in_folds])
            for size in in_folds[0].by_features
        },
        margins=np.concatenate(margins),
        model=final.model,
    )
