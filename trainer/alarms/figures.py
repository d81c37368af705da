"""An alarm's figures, with 95% intervals over subjects, and those of each subject."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

from ..recordings.units import FEWEST_UNITS, UnitKind
from ..support.arrays import Bools, Floats, Ints
from ..tasks.intervals import (
    UPPER,
    Estimate,
    Resampling,
    blocks_of_time,
    half_width,
    over_subjects,
    percentiles,
    wilson,
)
from .counting import HOUR, Outcome, watched_hours
from .course import Course, OwnerKind, TimeUnit

ALARM_METRICS = ("events_found", "false_alarms_per_hour", "delay")


@dataclass(frozen=True)
class OwnFigures:
    """Of one subject or recording."""

    events: int
    found: int
    false_alarms: int
    hours: float | None
    false_alarms_per_hour: float | None
    delay: float | None  # the mean
    no_result: float  # a share of the time


@dataclass(frozen=True)
class AlarmFigures:
    events: int
    found: int
    false_alarms: int
    hours: float | None  # with a result; None if nothing tells the time
    no_result: float  # a share of the time
    on_outside_events: float  # a share of the results that overlap no event
    metrics: dict[str, Estimate]  # those of ALARM_METRICS for which there is anything to count
    longest_delay: float | None
    delay_unit: TimeUnit
    intervals_over: UnitKind
    by: OwnerKind
    each: dict[str, OwnFigures]  # worst first


def alarm_figures(course: Course, outcome: Outcome, is_lacking: Bools) -> AlarmFigures:
    is_found, hours = outcome.is_found, watched_hours(course, is_lacking)
    kind: UnitKind = course.owners.kind
    draws, event_draws = course.owner, course.events.owner
    if len(np.unique(course.owner)) < FEWEST_UNITS:
        kind, draws = "block", blocks_of_time(len(course))
        event_draws = draws[course.anchors]

    metrics = {}
    if len(is_found):
        metrics["events_found"] = _share_found(is_found, event_draws)
    if hours:
        watched = np.where(is_lacking, 0, course.spans) / HOUR
        metrics["false_alarms_per_hour"] = _rate(outcome.false_alarms, watched, draws)
    delays = outcome.delays[is_found]
    if outcome.mean_delay is not None:
        mean, half = outcome.mean_delay, half_width(delays, event_draws[is_found])
        metrics["delay"] = Estimate(mean, max(0.0, mean - half), mean + half)
    return AlarmFigures(
        events=len(is_found),
        found=len(delays),
        false_alarms=len(outcome.false_alarms),
        hours=hours,
        no_result=float(course.spans[is_lacking].sum() / course.spans.sum()),
        on_outside_events=outcome.needless / max(1, int(np.count_nonzero(~course.in_event))),
        metrics=metrics,
        longest_delay=float(delays.max()) if len(delays) else None,
        delay_unit=course.unit,
        intervals_over=kind,
        by=course.owners.kind,
        each=_of_each(course, outcome, is_lacking),
    )


def _share_found(is_found: Bools, draws: Ints) -> Estimate:
    resampling = Resampling(draws)
    resampled = resampling.ratio(
        resampling.per_subject(is_found), resampling.per_subject(np.ones(len(draws)))
    )
    return over_subjects(wilson(float(is_found.mean()), len(is_found)), *resampled)


def poisson(alarms: int, hours: float) -> Estimate:
    """Garwood's exact interval, for alarms that come independently."""
    low = float(gammaincinv(alarms, 1 - UPPER)) if alarms else 0.0
    return Estimate(alarms / hours, low / hours, float(gammaincinv(alarms + 1, UPPER)) / hours)


def _rate(false_alarms: Ints, hours: Floats, draws: Ints) -> Estimate:
    """False alarms gather in a few subjects, so resampling those widens the interval."""
    exact, resampling = poisson(len(false_alarms), float(hours.sum())), Resampling(draws)
    raised = np.bincount(false_alarms, minlength=len(hours)).astype(np.float64)
    rates, subjects = resampling.ratio(resampling.per_subject(raised), resampling.per_subject(hours))
    low, high = percentiles(rates, subjects) if subjects > 1 else (math.inf, 0.0)
    return Estimate(exact.value, min(exact.low, low), max(exact.high, high))


def _of_each(course: Course, outcome: Outcome, is_lacking: Bools) -> dict[str, OwnFigures]:
    names, is_found = course.owners.names, outcome.is_found

    def totals(owners: Ints, weights: Floats | None = None) -> list[float]:
        return np.bincount(owners, weights, len(names)).astype(np.float64).tolist()  # type: ignore[no-any-return]

    events, found = totals(course.events.owner), totals(course.events.owner[is_found])
    delays = totals(course.events.owner[is_found], outcome.delays[is_found])
    false_alarms = totals(course.owner[outcome.false_alarms])
    times, unanswered = totals(course.owner, course.spans), totals(course.owner, course.spans * is_lacking)
    each = {}
    for owner, name in enumerate(names):
        if times[owner] or events[owner]:
            hours = (times[owner] - unanswered[owner]) / HOUR if course.unit == "s" else None
            each[name] = OwnFigures(
                events=int(events[owner]),
                found=int(found[owner]),
                false_alarms=int(false_alarms[owner]),
                hours=hours,
                false_alarms_per_hour=false_alarms[owner] / hours if hours else None,
                delay=delays[owner] / found[owner] if found[owner] else None,
                no_result=unanswered[owner] / times[owner] if times[owner] else 1.0,
            )
    return dict(sorted(each.items(), key=lambda named: _badness(named[1]), reverse=True))


def _badness(own: OwnFigures) -> tuple[float, float, float]:
    """A missed event is worse than any number of false alarms."""
    missed = 1 - own.found / own.events if own.events else 0.0
    return missed, own.false_alarms_per_hour or own.false_alarms, own.no_result
