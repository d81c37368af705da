"""Driving a device's alarm with results: each step exactly once and in order, or else again from a restart."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...trainer.signals.alarm import AlarmState, States
from ...trainer.support.arrays import Ints
from . import frames
from .frames import Operation
from .resets import ResetWatch
from .session import OtherProtocolError, RefusedError, Request, ResetError, Session

_STEP = struct.Struct("<BBI")
_OUTCOME = struct.Struct("<iBB")
MOST_RESULTS = 256  # in one step


class Action(IntEnum):
    RESTART = 0  # with an amount of 1, the state is first filled with the label's byte
    RESULTS = 1  # so many of that label
    SKIP = 2  # so many results of the refractory time
    TAKE = 3  # the alarms that a signal model has raised
    COUNT = 4  # the time of one result, of a table model
    STACK = 5  # likewise its stack; the amount is the depth to paint


class Step(NamedTuple):
    action: Action
    label: int = 0
    amount: int = 0


class Outcome(NamedTuple):
    value: int  # of RESULTS, how many left the first one's state before any left another
    state: int  # after the first of them
    other_state: int  # the first that was another, if there was one


RESTART = Step(Action.RESTART)
TAKE = Step(Action.TAKE)


def result_steps(labels: Ints, states: States | None = None, skipped: int = 0) -> list[Step]:
    """Few steps for these results. Given their `states`, each step has only one, and a SKIP follows each alarm."""
    kinds = labels[np.newaxis] if states is None else np.array([labels, states])
    firsts = np.flatnonzero(np.diff(kinds, prepend=-1).any(axis=0))
    steps = []
    for first, length in zip(firsts.tolist(), np.diff(firsts, append=len(labels)).tolist(), strict=True):
        for left in range(length, 0, -MOST_RESULTS):
            steps.append(Step(Action.RESULTS, int(labels[first]), min(left, MOST_RESULTS)))
        if skipped and states is not None and states[first] == AlarmState.RAISED:
            steps.append(Step(Action.SKIP, amount=skipped))
    return steps


def take_next_steps(session: Session, steps: Sequence[Step], first: int) -> list[Outcome]:
    """As many from `first` on as one frame holds."""

    def compose(frame_bytes: int) -> Request:
        count = (frame_bytes - frames.REQUEST_OVERHEAD) // _STEP.size
        chosen = steps[first : first + count]
        return Request(b"".join(_STEP.pack(*step) for step in chosen), len(chosen) * _OUTCOME.size)

    _, answer = session.ask(Operation.ALARM_STEPS, session.next_number, compose)
    outcomes = [Outcome(*fields) for fields in _OUTCOME.iter_unpack(answer)]
    session.use_numbers(len(outcomes))
    return outcomes


class AlarmFeed:
    def __init__(self, session: Session) -> None:
        self._session, self._is_understood = session, False
        self._steps: list[Step] = []  # that a reset would make it take again

    def take(self, steps: Sequence[Step]) -> list[Outcome]:
        """Steps that begin with a restart, or else go on from those of the last call."""
        if steps and steps[0].action == Action.RESTART:
            self._steps = []
        at = answered = len(self._steps)
        self._steps += steps
        outcomes: list[Outcome] = []
        watch = ResetWatch(self._session, "results")
        while at < len(self._steps):
            try:
                given = take_next_steps(self._session, self._steps, at)
            except (RefusedError, ResetError) as error:
                self._check_understood(error)
                watch.note_loss(error, at)
                at = self._last_restart(answered)
                continue
            self._is_understood, at = True, at + len(given)
            if at > answered:
                outcomes += given[answered - at :]
                answered = at
                watch.note_progress()
        return outcomes

    def _check_understood(self, error: Exception) -> None:
        if isinstance(error, RefusedError) and not self._is_understood:
            raise OtherProtocolError(
                "The firmware's link knows no alarm. Generate the link again with this release, and rebuild."
            ) from None

    def _last_restart(self, step: int) -> int:
        return next(at for at in range(step, -1, -1) if self._steps[at].action == Action.RESTART)
