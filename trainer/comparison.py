"""Our methods beside scikit-learn's, on the same folds."""

import warnings
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from joblib import Parallel, delayed
from scipy.special import bdtr
from threadpoolctl import threadpool_limits

from .baselines import BASELINES, EXPORTABLE, baseline_margins, fit_baseline, frame_of
from .dataset import Dataset
from .errors import FirmfitError, InputError
from .folds import folds, hold_out, limited
from .frozen import Bools, Floats, Ints
from .leaks import find_leaks
from .methods import METHODS
from .metrics import Confusion, measure, measure_folds
from .model import Model
from .progress import Progress, silent
from .search import AUTO, grid
from .selection import Selection
from .training import make_model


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
    margins: Floats  # out of fold; above zero is positive
    model: Model | None  # fitted on all rows but the held-out ones, if it can be exported


@dataclass(frozen=True)
class Comparison:
    data: Dataset  # the rows that were cross-validated
    positive: Bools  # in the order of each contender's margins
    contenders: list[Contender]
    mcnemar: dict[tuple[str, str], float]
    held_out_rows: int
    warnings: list[str]


def mcnemar(first_right: Bools, second_right: Bools) -> float:
    """The exact two-sided p-value, from the rows that only one of two models gets right."""
    counts = int((first_right & ~second_right).sum()), int((second_right & ~first_right).sum())
    return min(1.0, 2 * float(bdtr(min(counts), sum(counts), 0.5))) if sum(counts) else 1.0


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
        selection = Selection(data, grid(name, len(data.columns)))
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
        return fold, make_model(data, best, "model") if export else None


def _contender(
    name: str,
    data: Dataset,
    splits: list[tuple[Ints, Ints]],
    runs: list[tuple[_Fold, Model | None]],
    held: Dataset | None,
) -> Contender:
    (*results, final), model = [fold for fold, _ in runs], runs[-1][1]
    truths, margins = [data.positive[test] for _, test in splits], [fold.margins for fold in results]
    each = [measure(truth, margin, margin > 0) for truth, margin in zip(truths, margins, strict=True)]
    metrics = measure_folds(truths, margins)
    return Contender(
        name=name,
        metrics=metrics,
        spread={key: float(np.std([fold[key] for fold in each if key in fold] or [0])) for key in metrics},
        training=measure_folds(
            [data.positive[train] for train, _ in splits], [fold.training_margins for fold in results]
        ),
        confusion=Confusion.of(np.concatenate(truths), np.concatenate(margins) > 0),
        held_out=measure(held.positive, final.margins, final.margins > 0) if held else {},
        by_features={
            size: measure_folds(truths, [fold.by_features[size] for fold in results])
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
    positive = np.concatenate([data.positive[test] for _, test in splits])
    right = {contender.name: (contender.margins > 0) == positive for contender in contenders}
    tests = {
        (first, second): mcnemar(right[first], right[second]) for first, second in combinations(names, 2)
    }
    return Comparison(data, positive, contenders, tests, len(held) if held else 0, found)
