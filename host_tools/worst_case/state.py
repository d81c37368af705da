"""A set of records on their way through the code: what they hold, and the most that they have cost."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...trainer.support.arrays import Bools
from .intervals import MAX_BITS, Interval
from .memory import Memory
from .values import Known, Value, Varying, evaluate, inputs_of, interval_of, postpone, simplest

Savings = NDArray[np.float32]
Comparison = tuple[str, Value, Value]  # whether the one value is less than the other, with or without a sign
_EXCLUDED = np.float32(np.inf)


@dataclass
class State:
    """No record here has cost more than `cost`, less the savings of the cells that its inputs are in.

    The savings let a dear branch and a later one count together only if one value can take both.
    A cell that cannot be here saves infinitely much, and each input has a cell that saves nothing.
    """

    memory: Memory
    savings: list[Savings]  # per input, per cell
    cost: int = 0
    # The comparison that these records were last split by, and its answer, for code that asks it again.
    answered: tuple[Comparison, bool] | None = None

    def copy(self) -> Self:
        return type(self)(self.memory.copy(), self.savings.copy(), self.cost, self.answered)

    def possible(self, value: Varying) -> Interval:
        """The intervals of a value in the cells that can be here."""
        if value.input is None:
            return value.interval
        here = self.savings[value.input] < _EXCLUDED
        return Interval(value.interval.low[here], value.interval.high[here])

    def resolve(self, value: Value) -> Known:
        """A value, as an integer if it is the same for every record here."""
        known = evaluate(value)
        if isinstance(known, Varying):
            low, high = self.possible(known)
            if (least := int(low.min())) == high.max():
                return least
        return known

    def is_undecided(self, condition: Known) -> bool:
        """Whether a condition can go both ways even within one cell."""
        if not isinstance(condition, Varying):
            return condition is None
        low, high = self.possible(condition)
        return bool((low != high).any())

    def undecided_cells(self, condition: Varying, input: int) -> list[int]:
        low, high = condition.interval
        return np.flatnonzero((low != high) & (self.savings[input] < _EXCLUDED)).tolist()

    def where(self, value: Known, wanted: int) -> Self:
        """A copy with the records in which a value can be `wanted`. There must be some."""
        narrowed = self.copy()
        if isinstance(value, Varying) and value.input is not None:
            kept = (value.interval.low <= wanted) & (wanted <= value.interval.high)
            narrowed._set_savings(value.input, np.where(kept, self.savings[value.input], _EXCLUDED))
        return narrowed

    def merge(self, other: Self) -> None:
        """Take in the records of another state at the same place."""
        pairs = list(zip(self.savings, other.savings, strict=True))
        differing = {index: pair for index, pair in enumerate(pairs) if pair[0] is not pair[1]}
        self.memory.merge(other.memory, partial(_either, differing=differing))
        if self.answered != other.answered:
            self.answered = None
        cost = max(self.cost, other.cost)
        our_gap, their_gap = cost - self.cost, cost - other.cost
        self.cost = cost
        for index, (ours, theirs) in differing.items():
            # What the cheaper state is short of the new cost counts as a saving, of one input only.
            if our_gap or their_gap:
                ours, theirs = ours + our_gap, theirs + their_gap
                our_gap = their_gap = 0
            self.savings[index] = np.minimum(ours, theirs)

    def _set_savings(self, input: int, savings: Savings) -> None:
        least = savings.min()
        self.savings[input] = savings - least
        self.cost -= int(least)


def _either(ours: Value, theirs: Value, size: int, differing: dict[int, tuple[Savings, Savings]]) -> Value:
    if ours is None or theirs is None or 8 * size > MAX_BITS:
        return None
    return postpone(_choose_by_cell, ours, theirs, size, differing)


def _choose_by_cell(
    ours: Known, theirs: Known, size: int, differing: dict[int, tuple[Savings, Savings]]
) -> Known:
    """A cell that only one of two states holds keeps that state's value. Any other covers both values."""
    input = min(inputs_of(ours, theirs) or differing, default=None)
    a, b = interval_of(ours, size, input), interval_of(theirs, size, input)
    low, high = np.minimum(a.low, b.low), np.maximum(a.high, b.high)
    if input is not None and input in differing:
        only_theirs: Bools = differing[input][0] == _EXCLUDED
        only_ours: Bools = differing[input][1] == _EXCLUDED
        low = np.where(only_ours, a.low, np.where(only_theirs, b.low, low))
        high = np.where(only_ours, a.high, np.where(only_theirs, b.high, high))
    return simplest(input, Interval(low, high), size)
