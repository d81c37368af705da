"""A model's alarm, as its templates print it."""

from functools import cached_property
from itertools import takewhile

import numpy as np

from ....trainer.model.model import Model
from ....trainer.signals.alarm import Alarm, AlarmState
from ...c.identifiers import model_prefix, name_alarm
from ...c.literals import narrowest_unsigned, signed
from ...interface import channels_of
from .. import head_of
from .history import Member, history_of
from .probe import Probe, probe_of
from .words import AlarmWords

# The condition lapses between two alarms, so they are this many results apart without any counter.
_CLOSEST_ALARMS = 2


class AlarmStage:
    def __init__(self, model: Model, alarm: Alarm) -> None:
        self._model, self._alarm, self._prefix = model, alarm, model_prefix(model.name)
        upper = self._prefix.upper()
        self.stem = f"{upper}_{name_alarm(model.inputs, channels_of(model))}"  # of its constants
        self.follower = f"{self._prefix}_alarm_follow"  # the function that does the work
        self.numbers = {
            f"{self.stem}_NEEDED": f"{alarm.needed}u",
            f"{self.stem}_LAST": f"{alarm.last}u",
            f"{self.stem}_REFRACTORY": f"{alarm.refractory}u",
            **{f"{self.stem}_{state.name}": signed(state.value) for state in AlarmState},
        }
        names = head_of(model).label_constants
        constants = {label: f"{upper}_{names[label]}" for label in alarm.labels}
        self.words = AlarmWords(model, alarm, constants)
        self.is_positive = _any_of([f"label == (uint8_t){constant}" for constant in constants.values()])
        self.history = history_of(alarm)
        self.wait_type = narrowest_unsigned(alarm.refractory) if alarm.refractory > _CLOSEST_ALARMS else None

    @property
    def members(self) -> list[Member]:
        members = [*self.history.members, Member("uint8_t", "state", "after the last result")]
        if self.wait_type:
            members.append(Member(self.wait_type, "wait", "results until the refractory time has passed"))
        if self._model.front_end:
            members.append(Member("unsigned", "raised", "alarms that have not been taken"))
        return sorted(members, key=lambda member: member.place)

    @property
    def ring_places(self) -> list[dict[int, int]]:
        """Of a table model: for each place in the ring, the byte of the struct that holds it, by its offset."""
        if not self.history.ring_bytes:
            return [{}]
        before = takewhile(lambda member: member.name != "at", self.members)
        offset = sum(np.dtype(member.type.removesuffix("_t")).itemsize for member in before)
        return [{offset: place} for place in range(self._alarm.last)]

    @cached_property
    def probe(self) -> Probe:
        return probe_of(self._model, self._alarm, self._prefix)


def alarm_of(model: Model) -> AlarmStage | None:
    return AlarmStage(model, model.alarm) if model.alarm else None


def _any_of(conditions: list[str]) -> str:
    return conditions[0] if len(conditions) == 1 else " || ".join(f"({each})" for each in conditions)
