"""The data that `tune` is given, as the device would answer it. It need not have labels."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..alarms.choosing import Scored
from ..alarms.rows import RowOrder
from ..data.row_keys import RowKeys
from ..errors import InputError
from ..evaluation.following import follow_rows, follow_windows
from ..evaluation.known_rows import given_rows_warnings
from ..evaluation.sides import check_positive
from ..heads.labels import Name
from ..heads.results import Results
from ..model.drift import input_warnings
from ..model.model import Model
from ..recordings.arrays import as_columns
from ..recordings.unlabelled import has_labels
from ..support.progress import Progress
from ..tables import as_table
from ..tasks.protocol import Truth
from ..tasks.registry import task_of_head


@dataclass(frozen=True)
class DataOptions:
    """How to read the data: the keywords that `tune` shares with `evaluate`."""

    target: object
    positive: Sequence[Name]
    negative: Sequence[Name]
    group: object
    recording: object
    rate: float | None
    time: str | None
    interval: str | None

    def row_keys(self) -> RowKeys:
        return RowKeys.of(self.group, self.recording, self.time, self.interval, self.rate)


@dataclass(frozen=True)
class Evidence:
    """The functions take the model with any threshold."""

    truth: Truth  # of the labelled rows or windows, which may be none
    labelled_results: Callable[[Model], Results]
    follow: Callable[[Model, Collection[int]], Scored]  # given the truths that make an event
    row_order: Callable[[], RowOrder] | None  # only of a table
    digest: str
    warnings: list[str]


def read_evidence(model: Model, data: object, options: DataOptions, progress: Progress) -> Evidence:
    evidence = (
        _of_recordings(model, data, options, progress) if model.front_end else _of_table(model, data, options)
    )
    if (options.positive or options.negative) and not len(evidence.truth):
        option = "--positive" if options.positive else "--negative"
        raise InputError(
            f"{option} says how to read the labels of DATA, and none are found. Name their column with --target."
        )
    if options.positive:
        check_positive(model, options.positive, evidence.truth, evidence.labelled_results(model))
    return evidence


def _of_table(model: Model, data: object, options: DataOptions) -> Evidence:
    table = as_table(data)
    target = model.head.target if options.target is None else table.find(str(options.target))
    labelled, truth = np.zeros(len(table), dtype=np.bool_), np.empty(0, dtype=np.bool_)
    if target is not None and table.has(target) and table.categories(target)[1]:
        labelled, truth = task_of_head(model.head).read_all(table, target, options.positive, options.negative)
    values = model.read(table)

    @cache
    def order() -> RowOrder:
        return RowOrder.for_model(model, table, options.row_keys())

    return Evidence(
        truth=truth,
        labelled_results=lambda tuned: tuned.results_of(values, integer=True).take(labelled),
        follow=lambda tuned, truths: follow_rows(tuned, table, order(), labelled, truth, truths),
        row_order=order,
        digest=table.digest,
        warnings=[*input_warnings(model, values), *given_rows_warnings(model, table.digest, values)],
    )


def _of_recordings(model: Model, data: object, options: DataOptions, progress: Progress) -> Evidence:
    from ..evaluation.windowing import windowed

    keywords = vars(options).copy()
    interval = keywords.pop("interval")
    is_labelled = False
    if options.target is None and model.head.target is not None:
        assert model.front_end is not None
        channels = [channel.name for channel in model.front_end.channels]
        is_labelled = has_labels(as_columns(data, None, None, None, channels, model).data, model.head.target)
    found = windowed(model, data, progress, labelled=is_labelled, **keywords)
    study = found.study
    return Evidence(
        truth=study.truth,
        labelled_results=lambda tuned: tuned.window_results(found.windows, integer=True).take(study.labelled),
        follow=lambda tuned, truths: follow_windows(tuned, found, truths, interval, progress),
        row_order=None,
        digest=study.digest,
        warnings=[*study.warnings, *input_warnings(model, found.values)],
    )
