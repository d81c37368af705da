"""Results that are made from an alarm's rule alone, and on which a mistake in its C shows."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....trainer.heads.results import Label
from ....trainer.model.model import Model
from ....trainer.signals.alarm import MAX_LAST, Alarm, States
from ....trainer.support.arrays import Ints

Stretch = tuple[int, int]  # a label, and how many results in a row have it

PRIMERS = 4  # kinds of them
_MISSING = Label.NO_RESULT.value
# A longer refractory time is cut to this, which leaves room for any condition to lapse and hold again.
_SHORT_REFRACTORY = 2 * MAX_LAST + 10
_LONGEST_WAITED_OUT = 100_000  # results. Up to this, one sequence goes through the whole refractory time.
_BEYOND_A_BYTE = 260  # results, after which a counter of 8 bits has wrapped
_ROUNDS = 3  # of the history, in a sequence that keeps to an edge
_FEWEST_AT_AN_EDGE = 60  # results
_WAVERING = 0.15  # the chance that a result steps back from the edge


@dataclass(frozen=True)
class Sequence:
    """Results that follow a restart."""

    name: str
    labels: Ints
    skipped: int = 0  # results of the refractory time that are left out, each time that the alarm is raised


def labels_of(stretches: list[Stretch]) -> Ints:
    labels, counts = np.array(stretches, dtype=np.int64).reshape(-1, 2).T
    return np.repeat(labels, counts)


class Sequences:
    def __init__(self, model: Model, alarm: Alarm) -> None:
        self._alarm, self._needed, self._last = alarm, alarm.needed, alarm.last
        # With one that no result has, so that there is a negative label even if every class raises the alarm.
        self._labels = range(1, max(model.head.alarm_labels.values()) + 2)
        self._positive = alarm.labels[0]
        self._negative = next(label for label in self._labels if label not in alarm.labels)
        self._refractory = min(alarm.refractory, _SHORT_REFRACTORY)
        self._skipped = alarm.refractory - self._refractory

    @property
    def waits_it_out(self) -> bool:
        """Whether some sequence goes through the whole refractory time."""
        return self._alarm.refractory <= _LONGEST_WAITED_OUT

    def states(self, labels: Ints, skipped: int = 0) -> States:
        """What the device must give after a restart."""
        alarm = self._alarm.model_copy(update={"refractory": self._alarm.refractory - skipped})
        restarts = np.zeros(len(labels), dtype=np.bool_)
        return alarm.states(np.isin(labels, alarm.labels), labels == _MISSING, restarts)

    def for_self_test(self) -> Sequence:
        parts = [
            self._without_signal(),
            self._held(self._refractory),
            self._calm(),
            self._at_the_oldest(),
            self._each_label(),
        ]
        return self._sequence("the self-test", [stretch for part in parts for stretch in part])

    def for_verify(self) -> Iterator[Sequence]:
        yield self._sequence("no signal", self._without_signal())
        yield self._sequence("just enough positive results, and one too few", self._at_the_oldest())
        yield self._sequence("an alarm at once after a restart", [(self._positive, self._last + 1)])
        yield self._sequence("each label", self._each_label())
        for label in self._positive, _MISSING, self._negative:
            yield self._sequence("long runs of one label", self._long_run(label))
        yield self._sequence("the edge of the condition", self._along_the_edge(self._positive, self._needed))
        too_many = self._last - self._needed + 1
        yield self._sequence("the edge of no signal", self._along_the_edge(_MISSING, too_many))
        yield self._sequence("an alarm that is held back", self._held(self._refractory))
        if self._refractory:
            yield from self._around_the_refractory_time()

    def primer(self, turn: int, coming: int) -> Ints:
        """Results after which the state changes with the last of so many `coming` ones, if those are of one kind."""
        positive, negative, needed, last = self._positive, self._negative, self._needed, self._last
        too_few, within_the_spare = max(needed - coming, 0), max(last - needed + 1 - coming, 0)
        primers = [
            [(negative, last), (positive, too_few)],  # positive ones raise the alarm
            [(negative, last), (_MISSING, within_the_spare)],  # missing ones lose the signal
            [(negative, last), (positive, needed), (negative, within_the_spare)],  # others end the alarm
            [(_MISSING, last), (negative, too_few)],  # answers bring the signal back
        ]
        return labels_of(primers[turn % PRIMERS])

    def _sequence(self, name: str, stretches: list[Stretch]) -> Sequence:
        return Sequence(name, labels_of(stretches), self._skipped)

    def _calm(self) -> list[Stretch]:
        """After it, nothing that came before counts."""
        return [(self._negative, max(self._last, self._refractory))]

    def _without_signal(self) -> list[Stretch]:
        """From the start until the first answer, then for one result too many, and then for all."""
        negative, last = self._negative, self._last
        too_many = last - self._needed + 1
        return [
            (_MISSING, 1),
            (negative, last),
            (_MISSING, too_many),
            (negative, last),
            (_MISSING, last + 1),
            (negative, last),
        ]

    def _at_the_oldest(self) -> list[Stretch]:
        """The last positive result that is needed comes one too late for the first, and then just in time."""
        spare = self._last - self._needed
        too_late = [(self._positive, self._needed - 1), (self._negative, spare + 1), (self._positive, 1)]
        return [*too_late, *self._calm(), *self._raising(), (self._negative, self._last)]

    def _raising(self) -> list[Stretch]:
        """Its last result raises the alarm, and the condition then lapses as soon as it can."""
        if self._needed == 1:
            return [(self._positive, 1)]
        spare = self._last - self._needed
        return [(self._positive, 1), (self._negative, spare), (self._positive, self._needed - 1)]

    def _lapsing(self) -> list[Stretch]:
        return [(self._negative, self._last if self._needed == 1 else 1)]

    def _each_label(self) -> list[Stretch]:
        stretches = []
        for label in self._labels:
            stretches += [(label, self._needed), (self._negative, self._last)]
        return stretches

    def _long_run(self, label: int) -> list[Stretch]:
        """No counter may wrap, and an alarm that stays on is not raised again."""
        length = self._last + self._refractory + _BEYOND_A_BYTE
        return [*self._raising(), (label, length), *self._lapsing(), (self._positive, self._last)]

    def _along_the_edge(self, label: int, edge: int) -> list[Stretch]:
        """The count of that label keeps crossing `edge`, so that each place in the history decides a state."""
        random, stretches = np.random.default_rng(0), []
        others = [other for other in (self._positive, _MISSING, self._negative) if other != label]
        staying: deque[int] = deque(maxlen=self._last - 1)
        for _ in range(max(_ROUNDS * self._last, _FEWEST_AT_AN_EDGE)):
            rises = staying.count(label) < edge and random.random() > _WAVERING
            chosen = label if rises else int(random.choice(others))
            staying.append(chosen)
            stretches.append((chosen, 1))
        return stretches

    def _held(self, refractory: int) -> list[Stretch]:
        """The condition holds again at once, and through the last and first result of the refractory time."""
        return [*self._raising(), *self._lapsing(), (self._positive, max(refractory, self._last) + 1)]

    def _around_the_refractory_time(self) -> Iterator[Sequence]:
        # The time passes whatever the state is, and an alarm that was held back starts it anew.
        for filler in self._negative, _MISSING:
            for early in 1, 0:
                pause = max(self._refractory - self._needed - early, 0)
                again = [(filler, pause), (self._positive, self._needed), (self._negative, self._last)]
                yield self._sequence("the end of the refractory time", [*self._raising(), *again, *again])
        twice = [(self._negative, self._last), (self._positive, self._refractory + 1)]
        yield self._sequence("two alarms that are held back", [*self._held(self._refractory), *twice])
        if self._skipped and self.waits_it_out:
            yield Sequence("the whole refractory time", labels_of(self._held(self._alarm.refractory)))
