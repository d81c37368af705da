"""From a dataset to a model, with figures that its own selection does not flatter."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import get_args

import numpy as np
from threadpoolctl import threadpool_limits

from ..data.dataset import Dataset
from ..data.folds import draws, folds, limited
from ..data.suggestions import suggest_schema
from ..errors import CheckError, InputError
from ..model.drift import moved_columns
from ..model.model import Model, Optimize, Origin
from ..model.quantising import assemble
from ..support.options import check_choice, check_min_recall
from ..support.progress import Progress, silent
from ..tasks.binary.intervals import estimates
from ..tasks.binary.leaks import find_leaks, own_auc, too_good
from ..tasks.binary.metrics import has_both_classes, metrics_of, metrics_of_folds
from .selection import Selected, Selection
from .settings import AUTO, Setting, check_settings, families, grid

_FEW_ROWS = 20
_NEAR_CHANCE = 0.6  # AUC

# Given a candidate, the same model in an optimize mode that meets the budget, or None.
Admit = Callable[[Model], Model | None]


class OverBudgetError(CheckError):
    """Not even the smallest candidate is admitted."""


@dataclass(frozen=True)
class Training:
    model: Model
    input_aucs: list[float]  # each input's own, on all rows
    metrics: dict[str, float]  # empty when there are too few rows to cross-validate
    intervals: dict[str, tuple[float, float]]  # 95%, over subjects where there are any
    usual_metrics: dict[str, float]  # at the threshold that `min_recall` replaced
    baseline: dict[str, float]  # of always answering with the larger class
    evaluated_rows: int
    suggestions: list[str]  # lines for the schema


@dataclass(frozen=True)
class _Nested:
    """What repeating the whole choice inside each fold gave."""

    metrics: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    usual_metrics: dict[str, float] = field(default_factory=dict)
    rows: int = 0
    is_pooled: bool = False  # a fold lacks a class


def train(
    data: Dataset,
    *,
    name: str | None = None,
    method: str = AUTO,
    top: int | None = None,
    cutoff: str | None = None,
    min_recall: float | None = None,
    optimize: Optimize | None = None,
    admit: Admit | None = None,
    progress: Progress = silent,
) -> Training:
    """Choose and fit a model. Its metrics come from repeating the whole choice inside each of five folds.

    Without a `name`, it takes that of the model that it is to be like, or else "model".
    """
    check_min_recall(min_recall)
    if optimize is not None:
        check_choice("--optimize", optimize, get_args(Optimize))
    settings = _settings(data, method, top, cutoff)
    model_name = name or (data.like.name if data.like else "model")
    with threadpool_limits(1):  # the matrices are small, and BLAS's threads only wait for each other
        progress("Choosing the model", 0, 1)
        selection = Selection(data, settings, min_recall)
        selected = cache(selection.fit)

        @cache
        def finish(setting: Setting) -> Model | None:
            model = make_model(data, selected(setting), model_name)
            return admit(model) if admit else model

        settings = _admitted(settings, finish, progress) if admit else settings
        while settings and (model := finish(best := selection.best(settings))) is None:
            settings.remove(best)
        if not settings or model is None:
            raise OverBudgetError("No model fits the budget.")
        nested = _cross_validate(limited(data), settings, min_recall, progress)
    features = [selection.sample.features[column] for column in selected(best).columns]
    input_aucs = [own_auc(feature, selection.sample.positive) for feature in features]
    warnings = [
        *(moved_columns(data.like.origin.quantiles, data.like.inputs, data.values) if data.like else []),
        *find_leaks(data),
        *too_good(nested.metrics.get("auc", 0), [input.name for input in model.inputs], max(input_aucs)),
        *model.origin.warnings,
        *_cautions(data, nested, min_recall),
    ]
    origin = model.origin.model_copy(update={"metrics": nested.metrics, "warnings": tuple(warnings)})
    majority = np.full(len(data), 1.0 if data.positive.mean() > 0.5 else -1.0)
    return Training(
        model=model.model_copy(update={"origin": origin, "optimize": optimize or model.optimize}),
        input_aucs=input_aucs,
        metrics=nested.metrics,
        intervals=nested.intervals,
        usual_metrics=nested.usual_metrics if min_recall is not None else {},
        baseline=metrics_of(data.positive, majority),
        evaluated_rows=nested.rows,
        suggestions=suggest_schema(data, selection.sample),
    )


def make_model(data: Dataset, selected: Selected, name: str) -> Model:
    setting = selected.setting
    choices: dict[str, bool | int | float | str] = dict(setting.options)
    choices |= {"features": setting.features, "seed": data.seed, "fill": data.fill, "balance": data.balance}
    if data.group is not None:
        choices["group"] = data.group
    if data.ordered:
        choices["ordered"] = True
    origin = Origin(method=setting.method, settings=choices, data_sha256=data.digest)
    values = [data.values[column] for column in selected.columns]
    return assemble(
        selected.model, values, name=name, labels=data.labels, columns=data.source_columns, origin=origin
    )


def _settings(data: Dataset, method: str, top: int | None, cutoff: str | None) -> list[Setting]:
    if cutoff is not None and method != "owod":
        raise InputError("--cutoff belongs to --method owod.")
    if data.keeps_all:
        if top not in (None, len(data.columns)):
            raise InputError("Give only one of --features, --top and --like.")
        top = len(data.columns)
    settings = grid(method, len(data.columns), top, {"cutoff": cutoff} if cutoff else None)
    check_settings(settings, data.columns)
    return settings


def _admitted(
    settings: Sequence[Setting], finish: Callable[[Setting], Model | None], progress: Progress
) -> list[Setting]:
    """Cost grows with the features, so each family is searched by halving."""
    admitted, groups = [], families(settings)
    for done, family in enumerate(groups):
        progress("Measuring candidates", done, len(groups))
        admitted += family[: bisect_left(family, True, key=lambda setting: finish(setting) is None)]
    return admitted


def _cross_validate(
    data: Dataset, settings: Sequence[Setting], min_recall: float | None, progress: Progress
) -> _Nested:
    splits = folds(data)
    if not splits:
        return _Nested()
    truths, margins, usual_margins = [], [], []
    for done, (fitted, tested) in enumerate(splits):
        progress("Cross-validating", done, len(splits))
        selection = Selection(data.take(fitted), settings, min_recall)
        chosen = selection.fit(selection.best())
        truths.append(data.positive[tested])
        margins.append(chosen.margins(data.take(tested)))
        usual_margins.append(margins[-1] + chosen.model.threshold - chosen.usual_threshold)
    metrics, subjects = metrics_of_folds(truths, margins), draws(data)
    rows = np.concatenate([tested for _, tested in splits])
    found = estimates(
        metrics, data.positive[rows], np.concatenate(margins), None if subjects is None else subjects[rows]
    )
    return _Nested(
        metrics=metrics,
        intervals={name: (estimate.low, estimate.high) for name, estimate in found.items()},
        usual_metrics=metrics_of_folds(truths, usual_margins),
        rows=len(rows),
        is_pooled=not all(map(has_both_classes, truths)),
    )


def _cautions(data: Dataset, nested: _Nested, min_recall: float | None) -> list[str]:
    metrics, cautions = nested.metrics, []
    if not metrics:
        return ["There are too few rows or groups to cross-validate, so its accuracy is unknown."]
    if (fewest := min(data.positive.sum(), (~data.positive).sum())) < _FEW_ROWS:
        cautions.append(f"The smaller class has only {fewest} rows, so every figure here is very uncertain.")
    if nested.is_pooled:
        cautions.append(
            "Some folds hold one class only, so the AUC is pooled over all folds, and is less reliable."
        )
    if metrics["auc"] < _NEAR_CHANCE:
        cautions.append(f"Its cross-validated AUC of {metrics['auc']:.2f} is close to chance, or worse.")
    if min_recall is not None and metrics["recall"] < min_recall:
        cautions.append(
            f"Its cross-validated recall of {metrics['recall']:.3f} is below the {min_recall:g} asked for."
        )
    return cautions
