"""From a dataset to a model, with figures that its own selection does not flatter."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from threadpoolctl import threadpool_limits

from ..data.dataset import Dataset
from ..data.folds import draws, folds, limited
from ..data.leaks import find_leaks, own_merits
from ..data.suggestions import suggest_schema
from ..errors import CheckError, InputError
from ..model.drift import moved_columns
from ..model.float_model import FloatModel
from ..model.model import Model, Optimize
from ..model.origin import Origin
from ..model.quantising import quantise
from ..support.options import check_choice, check_min_recall
from ..support.progress import Progress, silent
from .search import Search
from .settings import AUTO, Setting, check_settings, families, grid

# Given a candidate: the same model in an optimize mode that meets the budget, or else why none has so far.
Admit = Callable[[Model], Model | str]


@dataclass(frozen=True)
class Training:
    """A model, and what `train` reports of it."""

    model: Model
    input_merits: dict[str, float]  # how well each input predicts by itself, on all rows
    metrics: dict[str, float]  # empty when there are too few rows to cross-validate
    intervals: dict[str, tuple[float, float]]  # 95%, over subjects where there are any
    usual_metrics: dict[str, float]  # at the threshold that `min_recall` replaced
    baseline: dict[str, float]  # of always giving the same answer
    evaluated_rows: int
    suggestions: list[str]  # lines for the schema


@dataclass(frozen=True)
class _Nested:
    """What repeating the whole choice inside each fold gave."""

    cautions: list[str]
    metrics: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    usual_metrics: dict[str, float] = field(default_factory=dict)
    rows: int = 0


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
    search = Search(data, settings)

    def build(setting: Setting) -> Model:
        return make_model(data, setting, search.fit(setting, min_recall), model_name)

    with threadpool_limits(1):  # the matrices are small, and BLAS's threads only wait for each other
        progress("Choosing the model", 0, 1)
        if admit:
            model, settings = _best_admitted(search, lambda setting: admit(build(setting)), progress)
        else:
            model = build(search.best())
        nested = _cross_validate(data, settings, min_recall, progress)
    merits = own_merits(search.sample, [input.name for input in model.inputs])
    warnings = moved_columns(data.like.origin.quantiles, data.like.inputs, data.values) if data.like else []
    warnings += find_leaks(data)
    if nested.metrics:
        warnings += data.task.too_good(nested.metrics, merits)
    warnings += [*model.origin.warnings, *nested.cautions]
    origin = model.origin.model_copy(update={"metrics": nested.metrics, "warnings": tuple(warnings)})
    return Training(
        model=model.model_copy(update={"origin": origin, "optimize": optimize or model.optimize}),
        input_merits=merits,
        metrics=nested.metrics,
        intervals=nested.intervals,
        usual_metrics=nested.usual_metrics,
        baseline=data.task.baseline(data.truth),
        evaluated_rows=nested.rows,
        suggestions=suggest_schema(data, search.sample),
    )


def make_model(data: Dataset, setting: Setting, fitted: FloatModel, name: str) -> Model:
    choices: dict[str, bool | int | float | str] = dict(setting.options)
    choices |= {"features": setting.features, "seed": data.seed, "fill": data.fill, "balance": data.balance}
    if data.group is not None:
        choices["group"] = data.group
    if data.ordered:
        choices["ordered"] = True
    origin = Origin(method=setting.method, settings=choices, data_sha256=data.digest)
    return quantise(
        fitted, data.values_of(fitted.inputs), name=name, columns=data.source_columns, origin=origin
    )


def _settings(data: Dataset, method: str, top: int | None, cutoff: str | None) -> list[Setting]:
    if cutoff is not None and method != "owod":
        raise InputError("--cutoff belongs to --method owod.")
    if data.keeps_all:
        if top not in (None, len(data.columns)):
            raise InputError("Give only one of --features, --top and --like.")
        top = len(data.columns)
    settings = grid(method, data, top, {"cutoff": cutoff} if cutoff else None)
    check_settings(settings, data.columns)
    return settings


def _best_admitted(
    search: Search, try_setting: Callable[[Setting], Model | str], progress: Progress
) -> tuple[Model, list[Setting]]:
    """The most accurate model within the budget, and the settings that are not known to break it."""
    verdicts: dict[Setting, Model | str] = {}

    def verdict(setting: Setting) -> Model | str:
        if setting not in verdicts:
            verdicts[setting] = try_setting(setting)
        return verdicts[setting]

    # Cost grows with the features, so each family is searched by halving.
    admitted, groups = [], families(search.settings)
    for done, family in enumerate(groups):
        progress("Measuring candidates", done, len(groups))
        admitted += family[: bisect_left(family, True, key=lambda setting: isinstance(verdict(setting), str))]
    while admitted:
        best = search.best(admitted)
        if isinstance(model := verdict(best), Model):
            return model, admitted
        admitted.remove(best)
    refusals = [refusal for refusal in verdicts.values() if isinstance(refusal, str)]
    raise CheckError(refusals[-1])


def _cross_validate(
    whole: Dataset, settings: Sequence[Setting], min_recall: float | None, progress: Progress
) -> _Nested:
    data, task = limited(whole), whole.task
    splits = folds(data)
    if not splits:
        return _Nested(["There are too few rows or groups to cross-validate, so its accuracy is unknown."])
    truths, margins, usual_margins = [], [], []
    for done, (fitted, tested) in enumerate(splits):
        progress("Cross-validating", done, len(splits))
        search, test = Search(data.take(fitted), settings), data.take(tested)
        model = search.fit(search.best(), min_recall)
        truths.append(test.truth)
        margins.append(model.margins(test.values_of(model.inputs)))
        if min_recall is not None:
            usual_margins.append(search.fit(search.best()).margins(test.values_of(model.inputs)))
    metrics, subjects = task.metrics_of_folds(truths, margins), draws(data)
    rows = np.concatenate([tested for _, tested in splits])
    estimates = task.estimates(
        metrics, data.truth[rows], np.concatenate(margins), None if subjects is None else subjects[rows]
    )
    cautions = task.cautions(whole.truth, metrics, truths)
    if min_recall is not None and metrics["recall"] < min_recall:
        cautions.append(
            f"Its cross-validated recall of {metrics['recall']:.3f} is below the {min_recall:g} asked for."
        )
    return _Nested(
        cautions=cautions,
        metrics=metrics,
        intervals={name: (estimate.low, estimate.high) for name, estimate in estimates.items()},
        usual_metrics=task.metrics_of_folds(truths, usual_margins) if usual_margins else {},
        rows=len(rows),
    )
