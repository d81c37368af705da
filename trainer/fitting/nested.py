"""Choosing a model, with figures that its own selection does not flatter."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import get_args

import numpy as np
from threadpoolctl import threadpool_limits

from ..alarms.wishes import AlarmWishes
from ..errors import InputError
from ..model.float_model import FloatModel
from ..model.model import Model, Optimize
from ..support.arrays import Floats
from ..support.options import check_choice, check_min_recall
from ..support.progress import Progress
from ..tasks.protocol import Task
from .admission import Admission, Admit
from .alarming import Alarming, AlarmTraining, Armed, Watched, size_for_events
from .search import Search
from .settings import Setting


@dataclass(frozen=True)
class Wishes:
    """What the user asks of any training."""

    name: str
    min_recall: float | None
    optimize: Optimize | None
    admit: Admit | None
    progress: Progress
    alarm: AlarmWishes | None = None
    interval: str | None = None

    def check(self, task: Task) -> None:
        check_min_recall(self.min_recall)
        if self.optimize is not None:
            check_choice("--optimize", self.optimize, get_args(Optimize))
        if self.min_recall is not None:
            task.require_two_classes("--min-recall")
        if self.min_recall is not None and self.alarm and self.alarm.max_false_alarms is not None:
            raise InputError("--min-recall and --max-false-alarms both set the threshold. Give only one.")
        if self.interval is not None and self.alarm is None:
            raise InputError("--interval tells an alarm the time. Give --alarm or --max-false-alarms too.")


@dataclass(frozen=True)
class Training:
    """A model, and what `train` reports of it."""

    model: Model
    setting: Setting  # that it was fitted with
    metrics: dict[str, float]  # empty when there are too few rows to cross-validate
    intervals: dict[str, tuple[float, float]]  # 95%, over subjects where there are any
    usual_metrics: dict[str, float]  # at the threshold that `min_recall` replaced
    baseline: dict[str, float]  # of always giving the same answer
    evaluated_rows: int
    alarm: AlarmTraining | None


@dataclass(frozen=True)
class _Nested:
    """What repeating the whole choice inside each fold gave."""

    cautions: list[str]
    metrics: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    usual_metrics: dict[str, float] = field(default_factory=dict)
    rows: int = 0


def choose_and_test(
    search: Search,
    make: Callable[[Setting, FloatModel], Model],
    wishes: Wishes,
    warn: Callable[[Model, Mapping[str, float]], list[str]],
    watched: Watched | None,
) -> Training:
    """The metrics come from repeating the whole choice inside each fold. `warn` is given them, and the model."""
    data, admit, progress = search.data, wishes.admit, wishes.progress
    inner = [search.inside(fold) for fold in range(len(search.trials.tested))]
    alarming = Alarming(watched, search.trials.tested) if watched else None

    @cache
    def fit(own: Search, setting: Setting) -> Armed:
        fitted = own.fit(setting, wishes.min_recall)
        return alarming.arm(own, setting, fitted) if alarming else Armed(fitted)

    def build(setting: Setting) -> Model:
        armed = fit(search, setting)
        return make(setting, armed.fitted).model_copy(update={"alarm": armed.alarm})

    def best(own: Search, among: Sequence[Setting] | None) -> Setting:
        winner = own.best(among)
        if not (watched and watched.chooses_size):
            return winner
        return size_for_events(winner, among or own.settings, lambda setting: fit(own, setting).missed)

    admission = Admission(build, admit, data.outputs, progress, best)
    with threadpool_limits(1):  # the matrices are small, and BLAS's threads only wait for each other
        _run_trials([search, *inner], every_setting=admit is not None)
        progress("Fitting the model", 0, 1)
        winner = admission.choose(search)
        model, choice = admission.models[winner], fit(search, winner).choice
        if choice:
            choice.require_met()
        # Without a budget, the folds' choices are not built: that would take long, and seldom fail.
        chosen = [admission.choose(own) if admit else admission.favourite(own) for own in inner]
        choices = list(zip(inner, chosen, strict=True))
        folds = [fit(own, setting) for own, setting in choices]
        usual = [own.fit(setting) for own, setting in choices if wishes.min_recall is not None]
        nested = _cross_validate(search, [armed.fitted for armed in folds], usual, wishes.min_recall)
        alarm = AlarmTraining(alarming.test(folds), choice) if alarming else None
    warnings = [*warn(model, nested.metrics), *model.origin.warnings, *nested.cautions]
    metrics, settings = nested.metrics, model.origin.settings
    if alarm:
        warnings += alarm.cautions
        metrics, settings = metrics | alarm.metrics, settings | alarm.settings
    if admission.failures:
        failed, problem = next(iter(admission.failures.items()))
        warnings.append(
            f"A model of the method {failed.method} was passed over, and may be better. {problem}"
        )
    origin = model.origin.model_copy(
        update={"metrics": metrics, "settings": settings, "warnings": tuple(warnings)}
    )
    return Training(
        model=model.model_copy(update={"origin": origin, "optimize": wishes.optimize or model.optimize}),
        setting=winner,
        metrics=nested.metrics,
        intervals=nested.intervals,
        usual_metrics=nested.usual_metrics,
        baseline=data.task.baseline(data.truth),
        evaluated_rows=nested.rows,
        alarm=alarm,
    )


def _run_trials(searches: Sequence[Search], every_setting: bool) -> None:
    """All searches' at once, so that each fit is made once. A budget may rule out whatever leads in the heats."""
    trials = searches[0].trials
    if not every_setting:
        trials.run([request for search in searches for request in search.heats()], "Trying the methods")
    finals = [search.finals(search.settings if every_setting else None) for search in searches]
    trials.run([request for requests in finals for request in requests], "Cross-validating")


def _cross_validate(
    whole: Search, models: Sequence[FloatModel], usual: Sequence[FloatModel], min_recall: float | None
) -> _Nested:
    """Given what the search inside each fold gave, and if there is a `min_recall`, what it gave without."""
    if not models:
        return _Nested(
            [f"There are too few {whole.data.noun}s or groups to cross-validate, so its accuracy is unknown."]
        )
    trials, task = whole.trials, whole.data.task
    tests = [trials.data.take(tested) for tested in trials.tested]

    def margins_of(fitted: Sequence[FloatModel]) -> list[Floats]:
        return [
            model.margins(test.values_of(model.inputs)) for model, test in zip(fitted, tests, strict=True)
        ]

    truths, margins = [test.truth for test in tests], margins_of(models)
    metrics, subjects = task.metrics_of_folds(truths, margins), trials.draws
    rows = np.concatenate(trials.tested)
    estimates = task.estimates(
        metrics, np.concatenate(truths), np.concatenate(margins), None if subjects is None else subjects[rows]
    )
    cautions = task.cautions(whole.data.truth, metrics, truths, whole.data.noun)
    if min_recall is not None and metrics["recall"] < min_recall:
        cautions.append(
            f"Its cross-validated recall of {metrics['recall']:.3f} is below the {min_recall:g} asked for."
        )
    return _Nested(
        cautions=cautions,
        metrics=metrics,
        intervals={name: (estimate.low, estimate.high) for name, estimate in estimates.items()},
        usual_metrics=task.metrics_of_folds(truths, margins_of(usual)) if usual else {},
        rows=len(rows),
    )
