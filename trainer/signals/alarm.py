"""The alarm: K of the last N results, raised once. It counts results and has no clock, so it needs no float form."""

from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ..support.arrays import INT32_MAX, Bools, Ints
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
        first = _run_firsts(restarts)
        holds = _count_back(is_positive, self.last, first) >= self.needed
        states = np.full(len(holds), AlarmState.QUIET, dtype=np.uint8)
        if is_lacking.any():
            states[self._has_no_signal(is_lacking, first)] = AlarmState.NO_SIGNAL
        states[holds] = AlarmState.ON
        begins, ends = stretches_where(holds, restarts)
        raised = self._raised(begins, ends, first[begins])
        for begin, at in zip(begins[raised > begins].tolist(), raised[raised > begins].tolist(), strict=True):
            states[begin:at] = AlarmState.HELD
        states[raised[raised < ends]] = AlarmState.RAISED
        return states

    def _has_no_signal(self, is_lacking: Bools, first: Ints) -> Bools:
        """Too many of the last results are missing, or all of them since the restart."""
        missing = _count_back(is_lacking, self.last, first)
        so_far = np.arange(len(first)) - first + 1
        no_signal: Bools = (missing > self.last - self.needed) | (missing == so_far)
        return no_signal

    def _raised(self, begins: Ints, ends: Ints, runs: Ints) -> Ints:
        """For each stretch in which the condition holds: the result that raises the alarm, or else its end."""
        if not self.refractory:
            return begins
        raised = []
        last_run, free_from = -1, 0
        for begin, end, run in zip(begins.tolist(), ends.tolist(), runs.tolist(), strict=True):
            at = begin if run != last_run else min(max(begin, free_from), end)
            if at < end:
                last_run, free_from = run, at + self.refractory
            raised.append(at)
        return np.array(raised, dtype=np.int64)


def stretches_where(chosen: Bools, restarts: Bools) -> tuple[Ints, Ints]:
    """Where each stretch of chosen results begins, and where it has ended. None crosses a restart."""
    continues = np.zeros(len(chosen) + 1, dtype=np.bool_)
    continues[1:-1] = chosen[1:] & chosen[:-1] & ~restarts[1:]
    return np.flatnonzero(chosen & ~continues[:-1]), np.flatnonzero(chosen & ~continues[1:]) + 1


def _run_firsts(restarts: Bools) -> Ints:
    """For each result, the first of its run."""
    return np.maximum.accumulate(np.where(restarts, np.arange(len(restarts)), 0))


def _count_back(chosen: Bools, last: int, first: Ints) -> Ints:
    """How many of the last results are chosen, back to the first of the run."""
    totals = np.append(0, chosen.cumsum())
    counts: Ints = totals[1:] - totals[np.maximum(np.arange(1, len(chosen) + 1) - last, first)]
    return counts
