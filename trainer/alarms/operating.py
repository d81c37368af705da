"""Meeting --max-false-alarms, for `train` and `tune` alike."""

from dataclasses import dataclass

from ..errors import CheckError
from ..signals.alarm import Alarm
from .choosing import Point, Scored, allowed, best, sweep, with_rules
from .wishes import AlarmWishes

_SHOWN_RATES = (0.1, 0.3, 1, 3, 10)  # times the one that was asked for
_FEWEST_TO_SHOW_A_RATE = 3  # expected false alarms: to see none of so many is a chance of 5%
CAUTION = "The alarm: "  # begins each warning that another operating point outdates


@dataclass(frozen=True)
class Choice:
    point: Point
    trade_off: list[Point]  # the best at lower and higher rates, with the chosen one among them
    per_hour: float  # the rate that was asked for
    hours: float
    events: int

    def require_met(self) -> None:
        point = self.point
        if point.false_alarms > self.per_hour * self.hours:
            raise CheckError(
                f"No K of N has at most {self.per_hour:g} false alarms an hour. The nearest is "
                f"{point.alarm.needed}/{point.alarm.last}, with {point.false_alarms / self.hours:.3g}. Allow more, "
                "or give a longer --refractory. A model of two classes (--positive) can also move its threshold."
            )
        if self.events and not point.found:
            raise CheckError(
                f"At {self.per_hour:g} false alarms an hour, the alarm finds none of the {self.events:,} events. "
                "Allow more, or give a smaller K in --alarm."
            )

    @property
    def cautions(self) -> list[str]:
        if self.hours * self.per_hour >= _FEWEST_TO_SHOW_A_RATE:
            return []
        return [
            f"{CAUTION}{self.hours:.3g} hours are too few to support a rate of {self.per_hour:g} false alarms an "
            f"hour, which takes at least {_FEWEST_TO_SHOW_A_RATE / self.per_hour:.3g}. The true rate may be several "
            "times higher."
        ]


def choose(scored: Scored, wishes: AlarmWishes, alarm: Alarm) -> Choice:
    """The point that finds the most events at that rate. If none has so few false alarms, that with the fewest."""
    per_hour = wishes.max_false_alarms
    assert per_hour is not None
    limits = [allowed(scored, per_hour * times) for times in _SHOWN_RATES]
    points = sweep(scored, [alarm] if wishes.rule else with_rules(alarm), max(limits))
    if not points:
        raise CheckError(
            "The alarm would be on for much of the time outside events, whatever its K of N. "
            "Train a model of two classes with --positive, whose threshold can be moved."
        )
    point = best(points, allowed(scored, per_hour)) or min(points, key=lambda each: each.false_alarms)
    others = [best(points, limit) or point for limit in limits]
    shown = {(each.found, each.false_alarms): each for each in (*others, point)}
    trade_off = [shown[counts] for counts in sorted(shown)]
    return Choice(point, trade_off, per_hour, scored.hours or 0.0, len(scored.course.events))
