"""From a dataset to a model, with figures that its own selection does not flatter."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from threadpoolctl import threadpool_limits

from ..data.dataset import Dataset
from ..data.leaks import find_leaks, own_merits
from ..data.suggestions import suggest_schema
from ..errors import InputError
from ..model.drift import moved_columns
from ..model.float_model import FloatModel
from ..model.model import Model, Optimize
from ..model.origin import Origin
from ..model.quantising import quantise
from ..support.options import check_choice, check_min_recall
from ..support.progress import Progress, silent
from .admission import Admission, Admit
from .search import Search
from .settings import AUTO, Setting, check_settings, grid
from .trials import Trials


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
    if min_recall is not None:
        data.task.require_two_classes("--min-recall")
    settings = _settings(data, method, top, cutoff, has_budget=admit is not None)
    model_name = name or (data.like.name if data.like else "model")
    search = Search(data, settings, Trials.of(data, progress, may_spawn=True))
    inner = [search.inside(fold) for fold in range(len(search.trials.tested))]

    def build(setting: Setting) -> Model:
        return make_model(data, setting, search.fit(setting, min_recall), model_name)

    admission = Admission(build, admit, data.outputs, progress)
    with threadpool_limits(1):  # the matrices are small, and BLAS's threads only wait for each other
        _run_trials([search, *inner], every_setting=admit is not None)
        progress("Fitting the model", 0, 1)
        model = admission.models[admission.choose(search)]
        # Without a budget, the folds' choices are not built: that would take long, and seldom fail.
        chosen = [admission.choose(own) if admit else admission.favourite(own) for own in inner]
        nested = _cross_validate(search, list(zip(inner, chosen, strict=True)), min_recall)
    merits = own_merits(search.sample, [input.name for input in model.inputs])
    warnings = moved_columns(data.like.origin.quantiles, data.like.inputs, data.values) if data.like else []
    warnings += find_leaks(data)
    if nested.metrics:
        warnings += data.task.too_good(nested.metrics, merits)
    warnings += [*model.origin.warnings, *nested.cautions]
    if admission.failures:
        failed, problem = next(iter(admission.failures.items()))
        warnings.append(
            f"A model of the method {failed.method} was passed over, and may be better. {problem}"
        )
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


def choices_of(setting: Setting, fitted: FloatModel) -> dict[str, bool | int | float | str]:
    """For the model's origin. A fit may use fewer features than its setting allows."""
    return {**dict(setting.options), "features": len(fitted.inputs)}


def make_model(data: Dataset, setting: Setting, fitted: FloatModel, name: str) -> Model:
    choices = choices_of(setting, fitted) | {"seed": data.seed, "fill": data.fill, "balance": data.balance}
    if data.group is not None:
        choices["group"] = data.group
    if data.ordered:
        choices["ordered"] = True
    origin = Origin(method=setting.method, settings=choices, data_sha256=data.digest)
    return quantise(
        fitted, data.values_of(fitted.inputs), name=name, columns=data.source_columns, origin=origin
    )


def _settings(
    data: Dataset, method: str, top: int | None, cutoff: str | None, has_budget: bool
) -> list[Setting]:
    if cutoff is not None:
        data.task.require_two_classes("--cutoff")
    if cutoff is not None and method != "owod":
        raise InputError("--cutoff belongs to --method owod.")
    if data.keeps_all:
        if top not in (None, len(data.columns)):
            raise InputError("Give only one of --features, --top and --like.")
        top = len(data.columns)
    settings = grid(method, data, top, {"cutoff": cutoff} if cutoff else None, has_budget)
    check_settings(settings, data.columns)
    return settings


def _run_trials(searches: Sequence[Search], every_setting: bool) -> None:
    """All searches' at once, so that each fit is made once. A budget may rule out whatever leads in the heats."""
    trials = searches[0].trials
    if not every_setting:
        trials.run([request for search in searches for request in search.heats()], "Trying the methods")
    finals = [search.finals(search.settings if every_setting else None) for search in searches]
    trials.run([request for requests in finals for request in requests], "Cross-validating")


def _cross_validate(
    whole: Search, choices: Sequence[tuple[Search, Setting]], min_recall: float | None
) -> _Nested:
    """Given the search inside each fold, and what it chose."""
    if not choices:
        return _Nested(["There are too few rows or groups to cross-validate, so its accuracy is unknown."])
    trials, task = whole.trials, whole.data.task
    truths, margins, usual_margins = [], [], []
    for (search, setting), tested in zip(choices, trials.tested, strict=True):
        model, test = search.fit(setting, min_recall), trials.data.take(tested)
        truths.append(test.truth)
        margins.append(model.margins(test.values_of(model.inputs)))
        if min_recall is not None:
            usual_margins.append(search.fit(setting).margins(test.values_of(model.inputs)))
    metrics, subjects = task.metrics_of_folds(truths, margins), trials.draws
    rows = np.concatenate(trials.tested)
    estimates = task.estimates(
        metrics, np.concatenate(truths), np.concatenate(margins), None if subjects is None else subjects[rows]
    )
    cautions = task.cautions(whole.data.truth, metrics, truths)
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
