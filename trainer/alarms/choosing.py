"""The operating point that finds the most events at a rate of false alarms, and the trade-off around it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..heads.results import Label, Results
from ..signals.alarm import Alarm, Alarms
from ..support.arrays import Bools, Floats, Ints
from .counting import count, watched_hours
from .course import Course
from .wishes import Rule

# At least half are positive in each, so that none merges false alarms by merely staying on.
RULES: Sequence[Rule] = (
    (1, 1), (2, 2), (2, 3), (3, 3), (3, 4), (4, 4), (3, 5), (4, 6), (6, 6), (6, 8), (8, 8), (8, 12), (12, 12),
    (12, 16), (16, 16), (16, 32), (24, 32), (32, 32), (48, 64), (64, 64),
)  # fmt: skip
# An alarm that stays on finds every event and is seldom raised. So it may be on for this share of other results.
_MOST_NEEDLESS = 0.1
_GROWTH = 1.1  # of the count of results above one threshold that is tried, over that above the one before
_ROUNDING = 1e-9  # keeps a whole number of false alarms from being rounded down


@dataclass(frozen=True)
class Scored:
    """A model's answers over a course. Only two classes have `scores`, which a threshold can be moved through."""

    course: Course
    labels: Ints
    scores: Floats | None

    @classmethod
    def of(cls, course: Course, results: Results, step: float = 1.0) -> Self:
        """`step` is what 1 of their scores stands for."""
        return cls(course, results.label, results.score * step if results.class_scores is None else None)

    @cached_property
    def is_lacking(self) -> Bools:
        lacking: Bools = self.labels == Label.NO_RESULT
        return lacking

    @cached_property
    def hours(self) -> float | None:
        return watched_hours(self.course, self.is_lacking)

    def positives(self, alarm: Alarm, threshold: float | None) -> Ints:
        """Without a `threshold`, the labels stand."""
        if self.scores is None or threshold is None:
            return np.flatnonzero(np.isin(self.labels, alarm.labels))
        return np.flatnonzero((self.scores > threshold) & ~self.is_lacking)

    def alarms(self, alarm: Alarm, threshold: float | None = None) -> Alarms:
        return alarm.alarms(self.positives(alarm, threshold), self.course.run_ends)


@dataclass(frozen=True)
class Point:
    alarm: Alarm
    threshold: float | None
    found: int
    false_alarms: int
    delay: float | None  # the mean


def with_rules(alarm: Alarm, rules: Sequence[Rule] = RULES) -> list[Alarm]:
    return [alarm.model_copy(update={"needed": needed, "last": last}) for needed, last in rules]


def sweep(scored: Scored, alarms: Sequence[Alarm], most_false: float = math.inf) -> list[Point]:
    """Each alarm at ever lower thresholds, until it has had more false alarms than that, or is on too much."""
    course, points = scored.course, []
    most_needless = _MOST_NEEDLESS * np.count_nonzero(~course.in_event & ~scored.is_lacking)
    for threshold in _thresholds(scored):
        positives, still = scored.positives(alarms[0], threshold), []
        for alarm in alarms:
            outcome = count(course, alarm.alarms(positives, course.run_ends))
            if outcome.needless <= most_needless:
                found, false_alarms = int(outcome.is_found.sum()), len(outcome.false_alarms)
                points.append(Point(alarm, threshold, found, false_alarms, outcome.mean_delay))
                if false_alarms <= most_false:
                    still.append(alarm)
        if not (alarms := still):
            break
    return points


def _thresholds(scored: Scored) -> Iterator[float | None]:
    """Falling, and closest where it matters: among the highest scores outside events, and the faintest events."""
    if scored.scores is None or scored.is_lacking.all():
        yield None
        return
    scores, course = np.where(scored.is_lacking, -np.inf, scored.scores), scored.course
    outside = np.sort(scores[~course.in_event & ~scored.is_lacking])[::-1]
    events = zip(course.events.first.tolist(), course.events.stop.tolist(), strict=True)
    peaks = np.sort([scores[first:stop].max(initial=-np.inf) for first, stop in events])
    levels = np.append(outside[_ever_sparser(len(outside))], peaks[_ever_sparser(len(peaks))])

    # Each lies midway between a level and the next lower score, so that rounding moves no result across it.
    distinct = np.unique(scores[~scored.is_lacking])
    margin = max(float(np.ptp(distinct)), 1.0) / len(distinct)
    between = np.concatenate(
        [distinct[:1] - margin, (distinct[1:] + distinct[:-1]) / 2, distinct[-1:] + margin]
    )
    places = distinct.searchsorted(levels[np.isfinite(levels)])
    highest_outside = distinct.searchsorted(outside[:1]) + 1
    yield from between[np.unique([*places, *highest_outside, len(distinct)])][::-1].tolist()


def _ever_sparser(count: int) -> Ints:
    steps = math.ceil(math.log(count + 1, _GROWTH)) + 1
    return np.unique(np.geomspace(1, count, steps).astype(np.int64)) - 1 if count else np.empty(0, np.int64)


def allowed(scored: Scored, per_hour: float) -> int:
    """So many false alarms, because the lowest threshold that has m of them here will bring m + 1 in as many hours."""
    assert scored.hours is not None
    return max(0, math.floor(per_hour * scored.hours + _ROUNDING) - 1)


def best(points: Sequence[Point], most_false: int) -> Point | None:
    """The one that finds the most events, with the fewest false alarms and then the shortest delay.

    Where a range of thresholds does that, the middle one leaves room on both sides.
    """
    within = [point for point in points if point.false_alarms <= most_false]
    if not within:
        return None
    winner = max(within, key=lambda point: (point.found, -point.false_alarms, -(point.delay or 0)))
    if winner.threshold is None:
        return winner
    equals = [point for point in within if point.alarm == winner.alarm and point.found == winner.found]
    thresholds = np.array([point.threshold for point in equals], dtype=np.float64)
    return equals[int(np.abs(thresholds - (thresholds.min() + thresholds.max()) / 2).argmin())]


def lowest(points: Sequence[Point], most_false: int) -> Point:
    """Of one alarm's sweep: the last before there are more false alarms than that."""
    over = (index for index, point in enumerate(points) if point.false_alarms > most_false)
    return points[max(0, next(over, len(points)) - 1)]


def front(points: Sequence[Point]) -> list[Point]:
    """Those that find more events than any with as few false alarms, from the fewest on."""
    kept: list[Point] = []
    for point in sorted(points, key=lambda each: (each.false_alarms, -each.found)):
        if not kept or point.found > kept[-1].found:
            kept.append(point)
    return kept
