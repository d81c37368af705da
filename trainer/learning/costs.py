"""What features cost on a Cortex-M0, roughly. They share their parts, and each part is paid for once."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..model.model import Optimize
from ..signals.features import Feature
from ..signals.front_end import FEW_HOPS
from ..signals.pace import Pace
from ..signals.tallies import OF_BEATS, OF_SIGNS, Tally
from ..support.arrays import Bools, Floats

# A cost has three entries: instructions per hop, bytes of flash and bytes of RAM.
INSTRUCTIONS, FLASH, RAM = range(3)
NO_LIMITS: Floats = np.full(3, np.inf)


class _Part(NamedTuple):
    """Fitted to compiled front ends. The instructions are those of a hard hop."""

    per_sample: float = 0  # instructions, for each that is read
    per_hop: float = 0
    flash: float = 0
    ram: float = 0
    combination: Literal["sum", "extreme"] | None = None  # of a tally over the hops of a window


_TALLY_BYTES = 4  # for each hop of a window
_COMBINING = 6  # instructions for each hop of a window but the last

_FOR_SPEED = {
    "fixed": _Part(per_hop=90, flash=555, ram=12),
    "ranking": _Part(),  # of several classes' scores. Unrolled, it is counted among their weights.
    "striding": _Part(per_hop=15, flash=30, ram=4),
    "channel": _Part(5, 45, flash=4, ram=4),  # the search for a change, which on a live channel ends at once
    "source": _Part(6, flash=40),
    "magnitude": _Part(17, flash=155),
    "stage": _Part(4, 2, flash=30, ram=4),
    "sizes": _Part(3, flash=6),
    "signs": _Part(3, 2, flash=18, ram=4),
    "population count": _Part(flash=100),
    "detector": _Part(12, flash=115, ram=12),
    "sum": _Part(2, 8, flash=14, combination="sum"),
    "extreme": _Part(4, 18, flash=30, combination="extreme"),
    "extremes over hops": _Part(flash=30),
    "count": _Part(4, 18, flash=40, combination="sum"),
    "sign tally": _Part(1, 18, flash=27, ram=2, combination="sum"),
    "beat tally": _Part(per_hop=18, flash=20, combination="extreme"),
    "logarithm": _Part(flash=40),
    "logarithmic": _Part(per_hop=35, flash=4),
    "feature": _Part(per_hop=4, ram=2),
    "weight": _Part(per_hop=3, flash=10),  # of a feature in one score
}
_FOR_SIZE = _FOR_SPEED | {
    "fixed": _Part(per_hop=90, flash=360, ram=12),
    "ranking": _Part(flash=115),
    "source": _Part(6, flash=36),
    "magnitude": _Part(16, flash=95),
    "stage": _Part(5.5, flash=18, ram=4),
    "signs": _Part(4, flash=12, ram=4),
    "detector": _Part(14, flash=115, ram=12),
    "sum": _Part(3, 14, flash=12, combination="sum"),
    "extreme": _Part(5, 20, flash=18, combination="extreme"),
    "count": _Part(4, 14, flash=14, combination="sum"),
    "logarithmic": _Part(per_hop=50, flash=4),
    "feature": _Part(per_hop=10, flash=4, ram=2),
    "weight": _Part(per_hop=10, flash=4),
}
_PARTS = {"speed": _FOR_SPEED, "size": _FOR_SIZE}


def _parts_of_tally(tally: Tally) -> Iterable[tuple[str, Hashable]]:
    for stream in tally.streams:
        yield from (("channel", index) for index in stream.channels)
        yield "source" if len(stream.channels) == 1 else "magnitude", stream.channels
        yield from (("stage", stage) for stage in stream.stages)
        if stream.is_signed:
            yield "signs" if tally.kind in OF_SIGNS else "sizes", stream
    if tally.combination != "sum":
        yield "extremes over hops", None
    if tally.kind in OF_BEATS:
        yield "detector", (tally.stream, tally.detector)
        yield "beat tally", tally
    elif tally.kind in OF_SIGNS:
        yield "population count", None
        yield "sign tally", tally
    elif tally.kind == "exceeding":
        yield "count", tally
    else:
        yield "sum" if tally.combination == "sum" else "extreme", tally


def _parts_of(feature: Feature) -> Iterable[tuple[str, Hashable]]:
    for tally in feature.tallies:
        yield from _parts_of_tally(tally)
    if feature.is_logarithm:
        yield "logarithm", None
        yield "logarithmic", feature


class Costs:
    """Of the features of a bank, by their index, and with a straight line from each to each score."""

    def __init__(
        self, bank: Sequence[Feature], pace: Pace, outputs: int, optimize: Optimize = "speed"
    ) -> None:
        read = pace.thinned.hop

        def cost(kind: str) -> Floats:
            part = _PARTS[optimize][kind]
            instructions, ram = part.per_sample * read + part.per_hop, part.ram
            if part.combination:
                hops = min(pace.hops, FEW_HOPS) if part.combination == "sum" else pace.hops
                instructions += _COMBINING * (hops - 1)
                ram += _TALLY_BYTES * pace.hops
            return np.array([instructions, part.flash, ram], dtype=np.float64)

        places: dict[tuple[str, Hashable], int] = {}
        lists = [
            sorted({places.setdefault(part, len(places)) for part in _parts_of(feature)}) for feature in bank
        ]
        # A row of parts for each feature, filled up with one more part, which is free.
        self._parts = np.full((len(bank), max(map(len, lists))), len(places))
        for row, parts in zip(self._parts, lists, strict=True):
            row[: len(parts)] = parts
        self._prices = np.array([*(cost(kind) for kind, _ in places), np.zeros(3)])
        self._each = cost("feature") + max(1, outputs - 1) * cost("weight")
        self._fixed = cost("fixed")
        if pace.stride > 1:
            self._fixed += cost("striding")
        if outputs > 1:
            self._fixed += cost("ranking")
        self.read, self.optimize = read, optimize
        self._sources = [place for (kind, _), place in places.items() if kind in ("source", "magnitude")]

    def total(self, chosen: Sequence[int]) -> Floats:
        parts = np.unique(self._parts[list(chosen)])
        total: Floats = self._fixed + self._prices[parts].sum(axis=0) + len(chosen) * self._each
        return total

    def added(self, chosen: Sequence[int]) -> Floats:
        """A row for each feature of the bank: what it would add to these."""
        unpaid = self._prices.copy()
        unpaid[self._parts[list(chosen)]] = 0
        added: Floats = unpaid[self._parts].sum(axis=1) + self._each
        return added

    def on_sources_of(self, chosen: Sequence[int]) -> list[Bools]:
        """For each source that these features use, which features of the bank do."""
        used = np.intersect1d(self._sources, self._parts[list(chosen)])
        return [(self._parts == source).any(axis=1) for source in used]
