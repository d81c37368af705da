"""Choosing a model, with figures that its own selection does not flatter."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from threadpoolctl import threadpool_limits

from ..model.model import Model, Optimize
from ..support.options import check_choice, check_min_recall
from ..support.progress import Progress
from ..tasks.protocol import Task
from .admission import Admission, Admit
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

    def check(self, task: Task) -> None:
        check_min_recall(self.min_recall)
        if self.optimize is not None:
            check_choice("--optimize", self.optimize, get_args(Optimize))
        if self.min_recall is not None:
            task.require_two_classes("--min-recall")


@dataclass(frozen=True)
class Training:
    """A model, and what `train` reports of it."""

    model: Model
    metrics: dict[str, float]  # empty when there are too few rows to cross-validate
    intervals: dict[str, tuple[float, float]]  # 95%, over subjects where there are any
    usual_metrics: dict[str, float]  # at the threshold that `min_recall` replaced
    baseline: dict[str, float]  # of always giving the same answer
    evaluated_rows: int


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
    build: Callable[[Setting], Model],
    wishes: Wishes,
    warn: Callable[[Model, Mapping[str, float]], list[str]],
) -> Training:
    """The metrics come from repeating the whole choice inside each fold. `warn` is given them, and the model."""
    data, admit, progress = search.data, wishes.admit, wishes.progress
    inner = [search.inside(fold) for fold in range(len(search.trials.tested))]
    admission = Admission(build, admit, data.outputs, progress)
    with threadpool_limits(1):  # the matrices are small, and BLAS's threads only wait for each other
        _run_trials([search, *inner], every_setting=admit is not None)
        progress("Fitting the model", 0, 1)
        model = admission.models[admission.choose(search)]
        # Without a budget, the folds' choices are not built: that would take long, and seldom fail.
        chosen = [admission.choose(own) if admit else admission.favourite(own) for own in inner]
        nested = _cross_validate(search, list(zip(inner, chosen, strict=True)), wishes.min_recall)
    warnings = [*warn(model, nested.metrics), *model.origin.warnings, *nested.cautions]
    if admission.failures:
        failed, problem = next(iter(admission.failures.items()))
        warnings.append(
            f"A model of the method {failed.method} was passed over, and may be better. {problem}"
        )
    origin = model.origin.model_copy(update={"metrics": nested.metrics, "warnings": tuple(warnings)})
    return Training(
        model=model.model_copy(update={"origin": origin, "optimize": wishes.optimize or model.optimize}),
        metrics=nested.metrics,
        intervals=nested.intervals,
        usual_metrics=nested.usual_metrics,
        baseline=data.task.baseline(data.truth),
        evaluated_rows=nested.rows,
    )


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
        return _Nested(
            [f"There are too few {whole.data.noun}s or groups to cross-validate, so its accuracy is unknown."]
        )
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
    cautions = task.cautions(whole.data.truth, metrics, truths, whole.data.noun)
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
