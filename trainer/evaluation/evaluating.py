"""Scoring a frozen model's integer form on new labelled data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.row_keys import RowKeys
from ..heads.labels import Name
from ..inputs.input import Flag
from ..model.drift import input_warnings
from ..model.model import Model, as_model
from ..support.arrays import Floats
from ..support.files import PathLike
from ..support.options import listed
from ..support.progress import Progress, silent
from ..tables import as_table
from ..tasks.intervals import Estimate
from ..tasks.protocol import Truth
from ..tasks.registry import task_of_head
from ..tasks.reliability import CalibrationBin
from .cases import Cases, Part, table_cases
from .known_rows import given_rows_warnings
from .options import refuse_for_tables
from .sides import check_positive

if TYPE_CHECKING:  # a table model without an alarm needs neither, and they are slow to import
    from .following import AlarmEvaluation
    from .window_cases import SignalFacts


@dataclass(frozen=True)
class Figures:
    """With 95% confidence intervals."""

    rows: int
    no_result: int
    confusion: Any  # as the task counts it
    metrics: dict[str, Estimate]


@dataclass(frozen=True)
class Evaluation:
    """Of a signal model, each row is a labelled window."""

    overall: Figures
    subgroups: dict[str, Figures]
    positive: list[Name]  # what the data calls the positive label, if that was given
    group: str | None  # the column whose subjects the intervals resample
    subjects: int | None
    calibration: list[CalibrationBin]  # this and the next are of the rows that get a probability
    brier: float | None
    details: Any  # of several classes, the figures of each; of a regression, the limits of agreement
    flagged: dict[str, dict[str, int]]  # per input: rows missing, unknown and out of range
    unlabelled: int
    warnings: list[str]
    data_sha256: str
    # Per row, for plots.
    truth: Truth
    margins: Floats
    values: list[Floats]
    signals: SignalFacts | None
    alarms: AlarmEvaluation | None

    @property
    def noun(self) -> str:
        """What a report calls a row."""
        return "window" if self.signals else "row"


def evaluate(
    model: Model | PathLike,
    data: object,
    *,
    target: object = None,
    positive: Sequence[Name] | Name | None = None,
    negative: Sequence[Name] | Name | None = None,
    by: str | None = None,
    group: object = None,
    rate: float | None = None,
    time: str | None = None,
    recording: object = None,
    interval: str | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """`target`, `positive` and `negative` are for data that names or spells its labels in another way.

    `group` names the column of subjects. By default it is that of training, or else an ID column with repeats.
    `rate`, `time` and `recording` say how to read the recordings of a signal model. Where those are arrays,
    `target`, `group` and `recording` are too, with an entry per sample or per recording. With `interval`,
    they also say when the rows of a table came, if the model has an alarm.
    """
    model = as_model(model)
    reading = {"rate": rate, "time": time, "recording": recording}
    options: dict[str, Any] = {"target": target, "group": group}
    options |= {"positive": listed(positive), "negative": listed(negative)}
    refuse_for_tables(model, **reading, interval=interval)
    alarms = None
    if model.front_end is None:
        table = as_table(data)
        cases = table_cases(model, table, by=by, **options)
        if model.alarm:
            from .following import alarm_on_rows

            keys = RowKeys.of(group, recording, time, interval, rate)
            alarms = alarm_on_rows(model, table, keys, cases.labelled, cases.truth)
        return _score(model, cases, alarms, listed(positive))
    from .following import alarm_on_windows
    from .window_cases import window_cases
    from .windowing import windowed

    found = windowed(model, data, progress, labelled=True, keep=listed(by), **options, **reading)
    if model.alarm:
        alarms = alarm_on_windows(model, found, interval, progress)
    return _score(model, window_cases(model, found, by), alarms, listed(positive))


def _score(model: Model, cases: Cases, alarms: AlarmEvaluation | None, positive: list[Name]) -> Evaluation:
    task, truth, results = task_of_head(model.head), cases.truth, cases.results
    check_positive(model, positive, truth, results)
    margins = model.margins(results)

    def figures(part: Part) -> Figures:
        own = truth[part.rows], margins[part.rows]
        metrics = task.estimates(task.metrics(*own), *own, part.draws)
        return Figures(len(part.rows), int(results.lacking[part.rows].sum()), task.confusion(*own), metrics)

    calibration, brier = task.calibration(model, results, truth)
    warnings = [*cases.warnings, *input_warnings(model, cases.values)]
    warnings += given_rows_warnings(model, cases.digest, cases.values)
    if cases.digest == model.origin.data_sha256 and not model.origin.is_imported:
        data = "recordings" if cases.signals else "rows"
        warnings.append(f"These are the {data} that the model was trained on, so they flatter it.")
    return Evaluation(
        overall=figures(Part(np.arange(len(truth)), cases.draws)),
        subgroups={name: figures(part) for name, part in cases.parts.items()},
        positive=positive,
        group=cases.group,
        subjects=cases.subjects,
        calibration=calibration,
        brier=brier,
        details=task.details(truth, margins, cases.draws),
        flagged={
            input.name: {str(flag.name).lower(): int(np.count_nonzero(status == flag)) for flag in Flag}
            for input, status in zip(model.inputs, model.screen(cases.values)[1], strict=True)
        },
        unlabelled=int(np.count_nonzero(~cases.labelled)),
        warnings=warnings,
        data_sha256=cases.digest,
        truth=truth,
        margins=margins,
        values=cases.values,
        signals=cases.signals,
        alarms=alarms,
    )
