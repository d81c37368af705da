"""The alarm: K of the last N results, raised once. It counts results and has no clock, so it needs no float form."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ..support.arrays import INT32_MAX, Bools, Ints, covered
from ..support.frozen import Frozen, require

MAX_LAST = 255  # so that the device counts them in a byte


class AlarmState(IntEnum):
    """After a result. Before the first, it is NO_SIGNAL."""

    NO_SIGNAL = 0  # too few of the last results are answers for the alarm to be raised
    QUIET = 1
    HELD = 2  # enough results are positive again, but the refractory time has not passed
    ON = 3  # raised by an earlier result, and enough have been positive ever since
    RAISED = 4  # by this result


States = NDArray[np.uint8]


@dataclass(frozen=True)
class Alarms:
    """Each is on from the result that raised it, up to the one before its end."""

    raised: Ints
    ends: Ints


class Alarm(Frozen):
    """Its condition holds while `needed` of the `last` results are positive. A missing result is not positive.

    It is raised when the condition holds, unless it has held ever since the alarm was last raised, or that was
    fewer than `refractory` results ago. A restart forgets everything.
    """

    needed: int = Field(ge=1)  # K
    last: int = Field(le=MAX_LAST)  # N
    refractory: int = Field(default=0, ge=0, le=INT32_MAX)  # in results
    labels: tuple[int, ...] = Field(min_length=1)  # the device's labels that are positive

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.needed <= self.last, "an alarm cannot need more results than it looks back on")
        return self

    def states(self, is_positive: Bools, is_lacking: Bools, restarts: Bools) -> States:
        """After each result. `restarts` marks the first result of each unbroken run."""
        count = len(restarts)
        begins, ends, runs = self._holding(np.flatnonzero(is_positive), run_ends_of(restarts))
        alarms = self._raise(begins, ends, runs)
        states = np.full(count, AlarmState.QUIET, dtype=np.uint8)
        states[self._has_no_signal(is_lacking, restarts)] = AlarmState.NO_SIGNAL
        states[covered(begins, ends, count)] = AlarmState.HELD
        states[covered(alarms.raised, alarms.ends, count)] = AlarmState.ON
        states[alarms.raised] = AlarmState.RAISED
        return states

    def alarms(self, positives: Ints, run_ends: Ints) -> Alarms:
        """Given which results are positive. Its time grows only with those, so many settings can be tried."""
        return self._raise(*self._holding(positives, run_ends))

    def _holding(self, positives: Ints, run_ends: Ints) -> tuple[Ints, Ints, Ints]:
        """The begin and end of each stretch in which the condition holds, and the end of its run."""
        # Any K positives in a row hold it from the newest on, until the oldest is forgotten or its run ends.
        newest = positives[self.needed - 1 :]
        oldest = positives[: len(newest)]
        until = np.minimum(oldest + self.last, run_ends[oldest])
        begins, ends = newest[newest < until], until[newest < until]
        runs = run_ends[begins]
        is_joined = np.zeros(len(begins) + 1, dtype=np.bool_)  # to the one before
        is_joined[1:-1] = (begins[1:] <= ends[:-1]) & (runs[1:] == runs[:-1])
        is_first, is_last = ~is_joined[:-1], ~is_joined[1:]
        return begins[is_first], ends[is_last], runs[is_first]

    def _raise(self, begins: Ints, ends: Ints, runs: Ints) -> Alarms:
        """A stretch raises the alarm once the refractory time has passed, unless it is over by then."""
        raised = begins.copy()
        if self.refractory:
            last_run, free_from = -1, 0
            stretches = zip(begins.tolist(), ends.tolist(), runs.tolist(), strict=True)
            for index, (begin, end, run) in enumerate(stretches):
                raised[index] = at = max(begin, free_from) if run == last_run else begin
                if at < end:
                    last_run, free_from = run, at + self.refractory
        return Alarms(raised[raised < ends], ends[raised < ends])

    def _has_no_signal(self, is_lacking: Bools, restarts: Bools) -> Bools:
        """Too many of the last results are missing, or all of them since the restart."""
        places = np.arange(len(restarts))
        first = np.maximum.accumulate(np.where(restarts, places, 0))
        totals = np.append(0, is_lacking.cumsum())
        missing = totals[1:] - totals[np.maximum(places + 1 - self.last, first)]
        no_signal: Bools = (missing > self.last - self.needed) | (missing == places + 1 - first)
        return no_signal


def run_ends_of(restarts: Bools) -> Ints:
    """For each result, where its run has ended."""
    borders = np.append(np.flatnonzero(restarts), len(restarts))
    ends: Ints = borders[restarts.cumsum()]
    return ends


def alarm_columns(states: States) -> dict[str, NDArray[Any]]:
    """As `predict` and `stream` write them."""
    names = np.array([state.name.lower() for state in AlarmState], dtype=object)
    return {"alarm": (states == AlarmState.RAISED).astype(np.uint8), "alarm_state": names[states]}
