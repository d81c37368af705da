"""A saved model's alarm over new data: the device's results in time order, and what the alarm makes of them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..alarms.choosing import Point, Scored, front, sweep, with_rules
from ..alarms.counting import count
from ..alarms.figures import AlarmFigures, alarm_figures
from ..alarms.rows import RowOrder
from ..alarms.windows import remembered_interval, window_course
from ..alarms.wishes import truths_of
from ..data.row_keys import RowKeys
from ..model.model import Model
from ..signals.alarm import Alarm
from ..support.arrays import Bools
from ..support.progress import Progress
from ..tables import Table
from ..tasks.protocol import Truth

if TYPE_CHECKING:
    from .windowing import Windowed


@dataclass(frozen=True)
class AlarmEvaluation:
    figures: AlarmFigures
    trade_off: list[Point]  # at other thresholds, or of several classes with other K of N


def follow_rows(
    model: Model, table: Table, order: RowOrder, labelled: Bools, truth: Truth, truths: Collection[int]
) -> Scored:
    """`truth` is that of the `labelled` rows, and `truths` are those that make an event."""
    results = model.results_of([column[order.rows] for column in model.read(table)], integer=True)
    return Scored.of(order.course(labelled, truth, truths), results, model.score_step)


def follow_windows(
    model: Model, found: Windowed, truths: Collection[int], interval: str | None, progress: Progress
) -> Scored:
    course = window_course(found.study, truths, interval or remembered_interval(model, found.study), progress)
    return Scored.of(course, model.window_results(found.windows, integer=True), model.score_step)


def alarm_on_rows(
    model: Model, table: Table, keys: RowKeys, labelled: Bools, truth: Truth
) -> AlarmEvaluation:
    assert model.alarm is not None
    order, truths = RowOrder.for_model(model, table, keys), truths_of(model.alarm.labels)
    return _evaluate(model.alarm, follow_rows(model, table, order, labelled, truth, truths))


def alarm_on_windows(
    model: Model, found: Windowed, interval: str | None, progress: Progress
) -> AlarmEvaluation:
    assert model.alarm is not None
    truths = truths_of(model.alarm.labels)
    return _evaluate(model.alarm, follow_windows(model, found, truths, interval, progress))


def _evaluate(alarm: Alarm, scored: Scored) -> AlarmEvaluation:
    figures = alarm_figures(scored.course, count(scored.course, scored.alarms(alarm)), scored.is_lacking)
    others = sweep(scored, with_rules(alarm) if scored.scores is None else [alarm])
    return AlarmEvaluation(figures, front(others))
