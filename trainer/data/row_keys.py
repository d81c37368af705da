"""What says whose the rows of a table are, and when they came. Only an alarm needs that."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from ..errors import InputError
from ..model.model import Model
from ..support.arrays import Bools
from ..support.options import split_lists
from ..tables import Table
from .subjects import find_subjects


@dataclass(frozen=True)
class RowKeys:
    """The options of these names."""

    group: str | None = None
    recording: str | None = None
    time: str | None = None
    interval: str | None = None
    rate: float | None = None

    def __post_init__(self) -> None:
        if self.interval is not None and (self.time is not None or self.rate is not None):
            raise InputError("--interval tells the time by itself. Leave out --time and --rate.")

    @classmethod
    def of(
        cls, group: object, recording: object, time: str | None, interval: str | None, rate: float | None
    ) -> Self:
        """For recordings the first two may be arrays, but in a table they are columns."""
        if not (isinstance(group, str | None) and isinstance(recording, str | None)):
            raise InputError("For a model that takes a table, group and recording are the names of columns.")
        return cls(group, recording, time, interval, rate)

    @property
    def settings(self) -> dict[str, str | float]:
        """As a model remembers them."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def with_subjects(self, table: Table, measurements: Collection[str]) -> Self:
        """Without a `group`, an ID column with repeats is that."""
        if self.group is not None:
            return self
        subjects = find_subjects(table, None, [table.find(name) for name in measurements if table.has(name)])
        return replace(self, group=subjects.column if subjects else None)

    def or_as_in(self, model: Model, table: Table) -> Self:
        """What is not given is as in the model's training, where the table has that column."""
        settings = model.origin.settings

        def column(role: str) -> str | None:
            name = str(settings.get(role, ""))
            return name if name and has_columns(table, name) else None

        keys = replace(
            self, group=self.group or column("group"), recording=self.recording or column("recording")
        )
        if self.interval is not None:
            return keys
        if self.time is None and self.rate is None and column("interval"):
            return replace(keys, interval=column("interval"))
        return replace(keys, time=self.time or column("time"), rate=self.rate or remembered_rate(model))


def has_columns(table: Table, names: str | None) -> bool:
    return names is not None and all(map(table.has, split_lists([names], table.has)))


def remembered_rate(model: Model) -> float | None:
    """Of a table model: rows per second, if they came evenly in training."""
    rate = model.origin.settings.get("rate")
    return float(rate) if isinstance(rate, int | float) else None


@dataclass(frozen=True)
class AllRows:
    """A dataset's whole table. Rows without a label are not fitted, but an alarm sees them."""

    table: Table
    labelled: Bools
    keys: RowKeys
