"""From a dataset to a model, with figures that its own selection does not flatter."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

from .assembly import assemble
from .dataset import Dataset
from .errors import CheckError, InputError
from .folds import folds, limited
from .frozen import Bools, Floats, Ints
from .leaks import find_leaks, own_auc, suggest_schema
from .methods import METHODS
from .metrics import measure, measure_folds
from .model import Model, Origin
from .progress import Progress, silent
from .search import AUTO, Setting, families, grid
from .selection import Selected, Selection

_FEW_ROWS = 20

# Given a candidate, the same model in an optimize mode that meets the budget, or None.
Admit = Callable[[Model], Model | None]


class OverBudgetError(CheckError):
    """Not even the smallest candidate is admitted."""


@dataclass(frozen=True)
class Training:
    model: Model
    input_aucs: list[float]  # each input's own, on all rows
    metrics: dict[str, float]  # empty when there are too few rows to cross-validate
    usual_metrics: dict[str, float]  # at the threshold that `min_recall` replaced
    baseline: dict[str, float]  # of always answering with the larger class
    evaluated_rows: int
    suggestions: list[str]  # lines for the schema


def train(
    data: Dataset,
    *,
    name: str = "model",
    method: str = AUTO,
    top: int | None = None,
    cutoff: str | None = None,
    min_recall: float | None = None,
    admit: Admit | None = None,
    progress: Progress = silent,
) -> Training:
    """Choose and fit a model. Its metrics come from repeating the whole choice inside each of five folds."""
    settings = _settings(data, method, top, cutoff, min_recall)
    with threadpool_limits(1):  # the matrices are small, and BLAS's threads only wait for each other
        progress("Choosing the model", 0, 1)
        selection = Selection(data, settings, min_recall)
        selected = cache(selection.fit)

        @cache
        def finish(setting: Setting) -> Model | None:
            model = make_model(data, selected(setting), name)
            return admit(model) if admit else model

        settings = _admitted(settings, finish, progress) if admit else settings
        while settings and (model := finish(best := selection.best(settings))) is None:
            settings.remove(best)
        if not settings or model is None:
            raise OverBudgetError("No model fits the budget.")
        metrics, usual, rows = _nested_metrics(limited(data), settings, min_recall, progress)
    features = [selection.sample.features[column] for column in selected(best).columns]
    warnings = [*find_leaks(data), *model.origin.warnings, *_cautions(data, metrics, min_recall)]
    origin = model.origin.model_copy(update={"metrics": metrics, "warnings": tuple(warnings)})
    majority = np.full(len(data), data.positive.mean() > 0.5)
    return Training(
        model=model.model_copy(update={"origin": origin}),
        input_aucs=[own_auc(feature, selection.sample.positive) for feature in features],
        metrics=metrics,
        usual_metrics=usual if min_recall is not None else {},
        baseline=measure(data.positive, majority, majority),
        evaluated_rows=rows,
        suggestions=suggest_schema(data, selection.sample),
    )


def make_model(data: Dataset, selected: Selected, name: str) -> Model:
    setting = selected.setting
    choices = {"features": setting.features, "seed": data.seed, "fill": data.fill, "balance": data.balance}
    origin = Origin(method=setting.method, settings=dict(setting.options) | choices, data_sha256=data.digest)
    values = [data.values[column] for column in selected.columns]
    return assemble(
        selected.model, values, name=name, labels=data.labels, columns=data.source_columns, origin=origin
    )


def _settings(
    data: Dataset, method: str, top: int | None, cutoff: str | None, min_recall: float | None
) -> list[Setting]:
    if min_recall is not None and not 0 < min_recall <= 1:
        raise InputError(f"--min-recall is a share above 0 and up to 1, such as 0.9, not {min_recall:g}.")
    if cutoff is not None and method != "owod":
        raise InputError("--cutoff belongs to --method owod.")
    if top is not None and top > len(data.columns):
        raise InputError(f"--top is {top}, and the table has only {len(data.columns)} usable inputs.")
    if any(column.like for column in data.columns):
        top = len(data.columns)
    settings = grid(method, len(data.columns), top, {"cutoff": cutoff} if cutoff else None)
    if any(setting.features < METHODS[setting.method].fewest_features for setting in settings):
        raise InputError(
            "The published OWOD needs three features: with fewer, it is the same for every record."
        )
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


def _nested_metrics(
    data: Dataset, settings: Sequence[Setting], min_recall: float | None, progress: Progress
) -> tuple[dict[str, float], dict[str, float], int]:
    splits, finished = folds(data), count(1)

    def evaluate(split: tuple[Ints, Ints]) -> tuple[Bools, Floats, Floats]:
        selection, test = Selection(data.take(split[0]), settings, min_recall), data.take(split[1])
        chosen = selection.fit(selection.best())
        margins = chosen.margins(test)
        progress("Cross-validating", next(finished), len(splits))
        return (
            test.positive,
            margins,
            (margins != 0) * (margins + chosen.model.threshold - chosen.usual_threshold),
        )

    if not splits:
        return {}, {}, 0
    progress("Cross-validating", 0, len(splits))
    truths, margins, usual = zip(*map(evaluate, splits), strict=True)
    return measure_folds(truths, margins), measure_folds(truths, usual), sum(map(len, truths))


def _cautions(data: Dataset, metrics: dict[str, float], min_recall: float | None) -> list[str]:
    if not metrics:
        return ["There are too few rows or groups to cross-validate, so its accuracy is unknown."]
    cautions, part = [], limited(data)
    if (fewest := min(data.positive.sum(), (~data.positive).sum())) < _FEW_ROWS:
        cautions.append(f"The smaller class has only {fewest} rows, so every figure here is very uncertain.")
    if any(len(np.unique(part.positive[test])) < 2 for _, test in folds(part)):
        cautions.append(
            "Some folds hold one class only, so the AUC is pooled over all folds, and is less reliable."
        )
    if metrics["auc"] < 0.6:
        cautions.append(f"Its cross-validated AUC of {metrics['auc']:.2f} is close to chance, or worse.")
    if min_recall is not None and metrics["recall"] < min_recall:
        cautions.append(
            f"Its cross-validated recall of {metrics['recall']:.3f} is below the {min_recall:g} asked for."
        )
    return cautions
