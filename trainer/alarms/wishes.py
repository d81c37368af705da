"""The options of `train` and `tune` that describe an alarm."""

import math
import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ..errors import InputError
from ..heads.labels import Name
from ..heads.results import Label
from ..recordings.lengths import Length, parse_length
from ..signals.alarm import MAX_LAST, Alarm
from ..support.arrays import INT32_MAX
from ..support.options import listed, split_lists
from ..tables import category_key
from ..tables.cells import quoted
from ..tasks.protocol import Task
from .course import Course

Rule = tuple[int, int]  # K and N

_RULE = re.compile(r"(\d{1,9}) *(?:/|of) *(\d{1,9})")
_NO_TIME = re.compile(r"0+([.,]0*)? ?(ms|s|sec|min|h)?")
_ROUNDING = 1e-9  # keeps a whole number of results from being rounded up


@dataclass(frozen=True)
class AlarmWishes:
    labels: tuple[int, ...]
    rule: Rule | None  # None leaves it to `max_false_alarms`
    refractory: Length | int  # as it was given, or an earlier alarm's count of results
    max_false_alarms: float | None
    earlier: Alarm | None

    @classmethod
    def of(
        cls,
        task: Task,
        earlier: Alarm | None,
        *,
        alarm: str | Rule | None,
        alarm_on: Sequence[Name] | Name | None,
        refractory: str | int | None,
        max_false_alarms: float | None,
    ) -> Self | None:
        """None if there is to be no alarm. What is not given stays as in the `earlier` one."""
        names = listed(alarm_on)
        asks_more = bool(names) or refractory is not None or max_false_alarms is not None
        if isinstance(alarm, str) and alarm.strip().lower() == "none":
            if asks_more:
                raise InputError("--alarm none removes the alarm. Leave out its other options.")
            return None
        if alarm is None and earlier is None and not asks_more:
            return None
        if not task.has_classes:
            raise InputError(
                "An alarm counts positive results, and this model estimates a value. "
                "Train one on a column of classes, such as whether the value is too high."
            )
        _check_false_alarms(max_false_alarms)
        return cls(
            labels=earlier.labels if earlier and not names else _labels(task, names),
            rule=None if alarm is None else _rule(alarm),
            refractory=earlier.refractory if earlier and refractory is None else _refractory(refractory),
            max_false_alarms=max_false_alarms,
            earlier=earlier,
        )

    def check_course(self, course: Course) -> None:
        if self.max_false_alarms is not None and course.unit != "s":
            raise InputError(
                f"--max-false-alarms is per hour, and nothing says how long these {course.unit} last. Give --rate or "
                "--time in training. If they come at no fixed rate, as heartbeats do, --interval names the column "
                "that holds the time from each to the next."
            )

    def alarm(self, rate: float | None, hop: int) -> Alarm:
        """For a result after every `hop` of the samples or rows, which come at `rate`."""
        needed, last = self.rule or ((self.earlier.needed, self.earlier.last) if self.earlier else (1, 1))
        results = self.refractory
        if isinstance(results, Length):
            if results.in_seconds and rate is None:
                raise InputError(
                    f"--refractory {results.text}: the device has no clock, and these rows come at no known, fixed "
                    "rate. Give a number of rows, or give their rate with --rate."
                )
            if not results.in_seconds and results.amount < hop:
                raise InputError(
                    f"--refractory {results.text} counts samples, and would have no effect: a result comes only "
                    f"every {hop:,}. For seconds, write {results.text}s."
                )
            results = math.ceil(results.samples(rate) / hop - _ROUNDING)
        if results > INT32_MAX:
            raise InputError(f"--refractory is {results:,} results long, and the limit is {INT32_MAX:,}.")
        return Alarm(needed=needed, last=last, refractory=results, labels=self.labels)


def truths_of(labels: Sequence[int]) -> list[int]:
    """Of the samples or rows that make an event. Labels count from 1, and truths from 0."""
    return [label - 1 for label in labels]


def _check_false_alarms(given: object) -> None:
    if given is not None and not (isinstance(given, numbers.Real) and 0 < float(given) < math.inf):
        raise InputError(f"--max-false-alarms is a number per hour above 0, such as 1 or 0.1, not {given!r}.")


def _rule(given: str | Rule) -> Rule:
    text = "/".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    found = _RULE.fullmatch(text.strip().lower())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(
            f'--alarm is K/N, as in 3/5: it is raised when K of the last N results are positive. "{text}" is not.'
        )
    if int(found[2]) > MAX_LAST:
        raise InputError(
            f"--alarm {text} looks back on more than the limit of {MAX_LAST} results. Use a longer hop instead."
        )
    return int(found[1]), int(found[2])


def _refractory(given: str | int | None) -> Length | int:
    if given is None or _NO_TIME.fullmatch(str(given).strip().lower()):
        return 0
    return parse_length("--refractory", given) or 0


def _labels(task: Task, given: Sequence[Name]) -> tuple[int, ...]:
    known = {category_key(name): label for label, name in enumerate(task.class_names, 1)}
    names = split_lists(given, lambda name: category_key(name) in known)
    labels = {known.get(category_key(name)) for name in names}
    if task.has_two_classes:
        if labels - {Label.POSITIVE.value}:
            raise InputError(
                f"Of two classes, the positive one raises the alarm: {quoted(task.class_names[1])}. "
                "Leave out --alarm-on. In training, --positive chooses it."
            )
        return (Label.POSITIVE.value,)
    classes = ", ".join(map(quoted, task.class_names))
    if not names:
        raise InputError(f"Name the classes that raise the alarm with --alarm-on. They are {classes}.")
    if None in labels:
        unknown = next(name for name in names if category_key(name) not in known)
        raise InputError(f"--alarm-on: there is no class {quoted(str(unknown))}. The classes are {classes}.")
    if len(labels) == len(known):
        raise InputError(
            "--alarm-on names every class, so the alarm would always be on. Leave out the usual one."
        )
    return tuple(sorted(label for label in labels if label))
