"""Which events some alarms find, and which alarms are false."""

from dataclasses import dataclass

import numpy as np

from ..signals.alarm import Alarms
from ..support.arrays import Bools, Floats, Ints
from .course import Course

HOUR = 3600  # seconds


@dataclass(frozen=True)
class Outcome:
    delays: Floats  # per event, and NaN if it is missed
    false_alarms: Ints  # the results that raised them
    needless: int  # results outside all events for which the alarm is on

    @property
    def is_found(self) -> Bools:
        found: Bools = ~np.isnan(self.delays)
        return found

    @property
    def mean_delay(self) -> float | None:
        return float(self.delays[self.is_found].mean()) if self.is_found.any() else None


def count(course: Course, alarms: Alarms) -> Outcome:
    """An event is found if the alarm is on for a result that overlaps it. An alarm that overlaps none is false.

    The delay runs from the event's onset until the alarm is raised, and is 0 if it was on already.
    """
    events = course.events
    next_on = alarms.ends.searchsorted(events.first, "right")
    raised = np.append(alarms.raised, len(course))[next_on]
    is_found = (raised < events.stop) & (events.first < events.stop)
    delays = np.full(len(events), np.nan)
    delays[is_found] = (course.times[raised[is_found]] - events.onset[is_found]).clip(min=0)
    in_events = course.in_event_before[alarms.ends] - course.in_event_before[alarms.raised]
    needless = int((alarms.ends - alarms.raised - in_events).sum())
    return Outcome(delays, alarms.raised[in_events == 0], needless)


def watched_hours(course: Course, is_lacking: Bools) -> float | None:
    """Time without a result is no time without a false alarm. None if nothing tells the time."""
    return float(course.spans[~is_lacking].sum()) / HOUR if course.unit == "s" else None
