"""Playing a table to a device as a sensor would: one record at a time, paced and disturbed."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...trainer.errors import InputError
from ...trainer.model.model import Model
from ...trainer.support.arrays import Floats, Values
from ...trainer.tables import Table, as_table
from .connecting import DeviceOptions, Setup, open_device


@dataclass(frozen=True)
class Disturbances:
    noise: float = 0  # its standard deviation, as a share of each column's own
    dropouts: float = 0  # the chance that a value goes missing
    spikes: float = 0  # the chance that a number jumps by 5 to 20 of its column's standard deviations
    seed: int = 0

    def __post_init__(self) -> None:
        if not (self.noise >= 0 and 0 <= self.dropouts <= 1 and 0 <= self.spikes <= 1):
            raise InputError("--noise is at least 0, and --dropouts and --spikes are chances from 0 to 1.")

    def apply(self, model: Model, values: Values) -> Iterator[Floats]:
        random = np.random.default_rng(self.seed)
        for input, column, usable in zip(model.inputs, values, model.screen(values)[0], strict=True):
            present, rows = ~np.isnan(usable), len(column)
            if not input.categories and present.any():
                jumps = (
                    (random.random(rows) < self.spikes)
                    * random.uniform(5, 20, rows)
                    * random.choice([-1, 1], rows)
                )
                # A missing code stays as it is: noise must not turn it into a measurement.
                column = column + present * usable[present].std() * (
                    self.noise * random.standard_normal(rows) + jumps
                )
            yield np.where(random.random(rows) < self.dropouts, np.nan, column)


@dataclass(frozen=True)
class Reading:
    row: int
    seconds: float  # since the start
    score: int
    label: int
    flags: int
    agrees: bool  # with the Python reference, on the same disturbed record
    latency_ms: float
    undisturbed_label: int


@dataclass
class StreamSummary:
    setup: Setup = field(default_factory=Setup)
    records: int = 0
    mismatches: int = 0
    label_changes: int = 0  # by the disturbances
    resets: int = 0
    retries: int = 0
    latency_mean_ms: float = 0
    latency_max_ms: float = 0
    interrupted: bool = False

    def add(self, reading: Reading) -> None:
        self.records += 1
        self.mismatches += not reading.agrees
        self.label_changes += reading.label != reading.undisturbed_label
        self.latency_mean_ms += (reading.latency_ms - self.latency_mean_ms) / self.records
        self.latency_max_ms = max(self.latency_max_ms, reading.latency_ms)


def _schedule(table: Table, rate: float | None, time_column: str | None) -> Floats:
    """When each row is due, in seconds from the start."""
    if time_column is None:
        if rate is not None and not rate > 0:
            raise InputError("--rate must be above zero.")
        return np.arange(len(table)) / (rate or np.inf)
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


def stream(
    model: Model,
    data: object,
    *,
    rate: float | None = None,
    time_column: str | None = None,
    disturbances: Disturbances | None = None,
    on_reading: Callable[[Reading], None] = lambda _: None,
    **target: Any,
) -> StreamSummary:
    """Without a `rate` in Hz or a column of times, rows go as fast as the device answers. Ctrl-C ends it early."""
    table, where, summary = as_table(data), DeviceOptions(**target), StreamSummary()
    if not len(table):
        raise InputError(f"{table.source} has no rows.")
    due, values = _schedule(table, rate, time_column), model.read(table)
    records = model.encode(list((disturbances or Disturbances()).apply(model, values)))
    wanted, undisturbed = model.reference(records), model.results_of(values, integer=True).label
    try:
        with open_device(model, where, summary.setup) as device:
            started = time.perf_counter()
            for index, row in enumerate(table.rows.tolist()):
                time.sleep(max(0, started + due[index] - time.perf_counter()))
                sent = time.perf_counter()
                given = device.predict(records[index : index + 1])
                latency = 1000 * (time.perf_counter() - sent)
                answer = int(given.score[0]), int(given.label[0]), int(given.flags[0])
                agrees = answer == (wanted.score[index], wanted.label[index], wanted.flags[index])
                reading = Reading(row, sent - started, *answer, agrees, latency, int(undisturbed[index]))
                summary.add(reading)
                summary.resets, summary.retries = device.counts.resets, device.counts.retries
                on_reading(reading)
    except KeyboardInterrupt:
        summary.interrupted = True
    return summary
