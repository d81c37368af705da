"""Our methods beside scikit-learn's, on the same folds."""

import warnings
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from joblib import Parallel, delayed
from scipy.special import bdtr, chdtrc
from threadpoolctl import threadpool_limits

from ..data.dataset import Dataset
from ..data.folds import draws, folds, hold_out, limited
from ..errors import FirmfitError, InputError
from ..fitting.selection import Selection
from ..fitting.settings import AUTO, grid
from ..fitting.training import make_model
from ..methods import METHODS
from ..model.model import Model
from ..support.frozen import Bools, Floats, Ints
from ..support.progress import Progress, silent
from ..tasks.binary.leaks import find_leaks, own_auc, too_good
from ..tasks.binary.metrics import Confusion, metrics_of, metrics_of_folds
from .baselines import BASELINES, EXPORTABLE, baseline_margins, fit_baseline, frame_of


@dataclass(frozen=True)
class _Fold:
    training_margins: Floats
    margins: Floats
    by_features: dict[int, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Contender:
    name: str
    metrics: dict[str, float]  # over all test folds; AUC is their mean
    spread: dict[str, float]  # standard deviation between folds
    training: dict[str, float]  # on the rows that each fold was fitted to
    confusion: Confusion
    held_out: dict[str, float]
    by_features: dict[int, dict[str, float]]
    margins: Floats  # out of fold; above zero is positive, and NaN no result
    model: Model | None  # fitted on all rows but the held-out ones, if it can be exported


@dataclass(frozen=True)
class Comparison:
    data: Dataset  # the rows that were cross-validated
    positive: Bools  # in the order of each contender's margins
    contenders: list[Contender]
    mcnemar: dict[tuple[str, str], float]
    held_out_rows: int
    warnings: list[str]


def mcnemar(first_right: Bools, second_right: Bools, subjects: Ints | None = None) -> float:
    """The exact two-sided p-value, from the rows that only one of two models gets right.

    With subjects, it is never below that of the same test on each subject's surplus of right answers.
    """
    surplus = first_right.astype(np.int64) - second_right
    counts = np.count_nonzero(surplus > 0), np.count_nonzero(surplus < 0)
    if counts[0] == counts[1]:
        return 1.0
    p = min(1.0, 2 * float(bdtr(min(counts), sum(counts), 0.5)))
    if subjects is None:
        return p
    each = np.bincount(subjects, surplus)
    return max(p, float(chdtrc(1, each.sum() ** 2 / (each**2).sum())))


def _run(name: str, data: Dataset, test: Dataset | None, export: bool) -> tuple[_Fold, Model | None]:
    """Everything that a contender learns, cleaning and selection included, comes from `data` alone."""
    test = test or data
    with threadpool_limits(1):
        if name in BASELINES:
            sample = data.clean()
            pipeline = fit_baseline(name, sample, data.seed)
            fitted, tested = (
                baseline_margins(pipeline, frame_of(sample, rows.values)) for rows in (data, test)
            )
            fold = _Fold(fitted, tested)
            try:
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    return fold, Model.from_estimator(
                        pipeline, frame_of(sample)
                    ) if export and name in EXPORTABLE else None
            except FirmfitError:
                return fold, None  # too large, or constant
        selection = Selection(
            data, grid(name, len(data.columns), len(data.columns) if data.keeps_all else None)
        )
        best = selection.fit(selection.best())
        sizes = (
            sorted({setting.features for setting in selection.settings})
            if name != AUTO and not export
            else []
        )
        each = {
            size: selection.fit(selection.best([s for s in selection.settings if s.features == size]))
            for size in sizes
        }
        fold = _Fold(
            best.margins(data), best.margins(test), {size: fit.margins(test) for size, fit in each.items()}
        )
        try:
            return fold, make_model(data, best, "model") if export else None
        except InputError:
            return fold, None  # it has no faithful integer form, and train would say why


def _contender(
    name: str,
    data: Dataset,
    splits: list[tuple[Ints, Ints]],
    runs: list[tuple[_Fold, Model | None]],
    held: Dataset | None,
) -> Contender:
    (*results, final), model = [fold for fold, _ in runs], runs[-1][1]
    truths, margins = [data.positive[test] for _, test in splits], [fold.margins for fold in results]
    each = list(map(metrics_of, truths, margins))
    metrics = metrics_of_folds(truths, margins)
    return Contender(
        name=name,
        metrics=metrics,
        spread={key: float(np.std([fold[key] for fold in each if key in fold] or [0])) for key in metrics},
        training=metrics_of_folds(
            [data.positive[train] for train, _ in splits], [fold.training_margins for fold in results]
        ),
        confusion=Confusion.of(np.concatenate(truths), np.concatenate(margins)),
        held_out=metrics_of(held.positive, final.margins) if held else {},
        by_features={
            size: metrics_of_folds(truths, [fold.by_features[size] for fold in results])
            for size in results[0].by_features
        },
        margins=np.concatenate(margins),
        model=model,
    )


def compare(whole: Dataset, *, holdout: float = 0, progress: Progress = silent) -> Comparison:
    """Cross-validate every contender. A `holdout` share of the rows is first set aside, and scored once."""
    if not (holdout == 0 or 0.05 <= holdout <= 0.5):
        raise InputError(f"--holdout is a share from 0.05 to 0.5, not {holdout:g}.")
    data, held, found = limited(whole), None, find_leaks(whole)
    if len(data) < len(whole):
        found.append(f"The comparison uses a seeded sample of {len(data):,} of the {len(whole):,} rows.")
    if holdout:
        data, held = (data.take(rows) for rows in hold_out(data, holdout))
    if not (splits := folds(data)):
        raise InputError("There are too few rows or groups in each class to cross-validate.")
    names = [
        AUTO,
        *(name for name, method in METHODS.items() if method.fewest_features <= len(data.columns)),
        *BASELINES,
    ]
    parts = [*((data.take(train), data.take(test), False) for train, test in splits), (data, held, True)]
    runs = []
    progress("Comparing", 0, total := len(names) * len(parts))
    for run in Parallel(n_jobs=-1, return_as="generator")(
        delayed(_run)(name, *part) for name in names for part in parts
    ):
        runs.append(run)
        progress("Comparing", len(runs), total)
    contenders = [
        _contender(name, data, splits, runs[index * len(parts) :][: len(parts)], held)
        for index, name in enumerate(names)
    ]
    tested = np.concatenate([test for _, test in splits])
    positive, subjects = data.positive[tested], draws(data)
    subjects = None if subjects is None else subjects[tested]
    right = {c.name: np.where(positive, c.margins > 0, c.margins <= 0) for c in contenders}
    tests = {pair: mcnemar(right[pair[0]], right[pair[1]], subjects) for pair in combinations(names, 2)}
    best = max(contenders, key=lambda contender: contender.metrics["auc"])
    inputs = [input.name for input in best.model.inputs] if best.model else [c.name for c in data.columns]
    sample = data.clean()
    found += too_good(best.metrics["auc"], inputs, max(own_auc(f, sample.positive) for f in sample.features))
    return Comparison(data, positive, contenders, tests, len(held) if held else 0, found)
