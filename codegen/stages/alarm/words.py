"""An alarm's rule in words, so that a reviewer needs nothing but the header."""

from ....trainer.model.model import Model
from ....trainer.signals.alarm import Alarm, AlarmState


class AlarmWords:
    def __init__(self, model: Model, alarm: Alarm, constants: dict[int, str]) -> None:
        """`constants` has the header's name for each label that raises the alarm."""
        self._alarm, self._period = alarm, _seconds_per_result(model)
        names = {label: name for name, label in model.head.alarm_labels.items()}
        positives = [f'{constant} ("{names[label]}")' for label, constant in constants.items()]
        self.rule = [
            f"The alarm. Its condition holds while {self._condition()} {' or '.join(positives)}. "
            "A missing result is not positive, and is never taken for a negative one.",
            f"It is raised once, when the condition begins to hold. {self._again()}",
            self._pace(),
        ]
        self.states = {
            AlarmState.NO_SIGNAL: self._no_signal(),
            AlarmState.QUIET: "there is a signal, and the condition does not hold",
            AlarmState.HELD: "it holds again, but the refractory time has not passed",
            AlarmState.ON: "raised by an earlier result, and the condition has held ever since",
            AlarmState.RAISED: "by this result",
        }

    def _condition(self) -> str:
        needed, last = self._alarm.needed, self._alarm.last
        if last == 1:
            return "the last result is"
        if needed == last:
            return f"all of the last {self._results(last)} are"
        return f"at least {needed} of the last {self._results(last)} {'is' if needed == 1 else 'are'}"

    def _again(self) -> str:
        lapse = "It is not raised again until the condition has lapsed"
        if not self._alarm.refractory:
            return f"{lapse}. There is no refractory time."
        return (
            f"{lapse}, and the refractory time of {self._results(self._alarm.refractory)} since the last "
            "alarm has passed. If the condition holds at that time, it is raised then."
        )

    def _pace(self) -> str:
        if self._period is None:
            return "It counts results and has no clock. They must come at the pace of the training data."
        return f"It counts results and has no clock. Those times are for a result every {self._period:.6g} s."

    def _no_signal(self) -> str:
        too_many = self._alarm.last - self._alarm.needed + 1
        if self._alarm.last == 1:
            return "the last result is missing, or there has been none"
        return f"no answer yet, or at least {too_many} of the last {self._alarm.last} results missing"

    def _results(self, count: int) -> str:
        """30 results (38.4 s)."""
        text = "1 result" if count == 1 else f"{count:,} results"
        return text if self._period is None else f"{text} ({count * self._period:,.7g} s)"


def _seconds_per_result(model: Model) -> float | None:
    if model.front_end:
        return model.front_end.hop / model.front_end.rate if model.front_end.rate else None
    rate = model.origin.settings.get("rate")  # rows per second, if they came evenly in training
    return 1 / rate if isinstance(rate, int | float) and rate > 0 else None
