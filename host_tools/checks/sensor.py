"""A table or a recording as a real sensor would give it: paced, noisy, and with gaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ...trainer.errors import InputError
from ...trainer.inputs.input import Input
from ...trainer.model.model import Model
from ...trainer.support.arrays import Floats, Ints, Values
from ...trainer.support.options import check_whole
from ...trainer.tables import Table

if TYPE_CHECKING:
    from ...trainer.alarms.rows import RowOrder

_SMALLEST_SPIKE, _LARGEST_SPIKE = 5, 20  # standard deviations of its column


@dataclass(frozen=True)
class Disturbances:
    noise: float  # its standard deviation, as a share of each column's own
    dropouts: float  # the chance that a value goes missing
    spikes: float  # the chance that a number jumps far
    seed: int

    def __post_init__(self) -> None:
        if not (0 <= self.noise < math.inf and 0 <= self.dropouts <= 1 and 0 <= self.spikes <= 1):
            raise InputError("--noise is at least 0, and --dropouts and --spikes are chances from 0 to 1.")
        check_whole("--seed", self.seed, 0)

    @property
    def any(self) -> bool:
        return bool(self.noise or self.dropouts or self.spikes)

    def apply(self, model: Model, values: Values) -> list[Floats]:
        random = np.random.default_rng(self.seed)
        disturbed = []
        for input, column, usable in zip(model.inputs, values, model.screen(values)[0], strict=True):
            present = ~np.isnan(usable)
            if not input.categories and present.any():
                errors = usable[present].std() * self._errors(random, len(column))
                # A missing code stays as it is: noise must not turn it into a measurement.
                column = np.where(present, column + errors, column)
            drops_out = random.random(len(column)) < self.dropouts
            disturbed.append(np.where(drops_out, np.nan, column))
        return disturbed

    def apply_to_run(
        self, channels: Sequence[Input], run: Ints, random: np.random.Generator
    ) -> list[tuple[int, Ints]]:
        """The unbroken pieces that dropouts leave, each with the index of its first sample."""
        columns = []
        for channel, column in zip(channels, run.T, strict=True):
            limits, errors = np.iinfo(channel.type), column.std() * self._errors(random, len(run))
            columns.append(np.rint(column + errors).clip(limits.min, limits.max).astype(np.int64))
        disturbed = np.column_stack(columns)
        gaps = np.flatnonzero((random.random(run.shape) < self.dropouts).any(axis=1)).tolist()
        return [(gap + 1, disturbed[gap + 1 : stop]) for gap, stop in pairwise([-1, *gaps, len(run)])]

    def _errors(self, random: np.random.Generator, rows: int) -> Floats:
        """In standard deviations."""
        has_spike = random.random(rows) < self.spikes
        spikes = random.uniform(_SMALLEST_SPIKE, _LARGEST_SPIKE, rows) * random.choice([-1, 1], rows)
        return self.noise * random.standard_normal(rows) + np.where(has_spike, spikes, 0)


def check_rate(rate: float | None) -> None:
    if rate is not None and not rate > 0:
        raise InputError("--rate must be above zero.")


def due_times(table: Table, rate: float | None, time_column: str | None) -> Floats:
    """When each row is due, in seconds from the start."""
    if time_column is None:
        if rate is None:
            return np.zeros(len(table))
        check_rate(rate)
        return np.arange(len(table)) / rate
    if rate is not None:
        raise InputError("Give either --rate or --time.")
    due = table.seconds(time_column)
    wrong = ~np.isfinite(due) | (np.diff(due, prepend=due[0]) < 0)
    if wrong.any():
        raise InputError(
            f'{table.source}, row {table.rows[wrong.argmax()]}: "{time_column}" is blank or runs backwards.'
        )
    elapsed: Floats = due - due[0]
    return elapsed


def due_in_order(order: "RowOrder", rate: float | None, is_timed: bool) -> Floats:
    """Likewise for rows in an alarm's order. As between recordings, a gap takes no time, and `rate` sets the speed."""
    check_rate(rate)
    if rate is not None:
        return np.arange(len(order.rows)) / rate
    if not is_timed or order.durations is None:
        return np.zeros(len(order.rows))
    due: Floats = order.durations.cumsum() - order.durations
    return due
