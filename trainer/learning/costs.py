"""What features cost on a Cortex-M0, roughly. They share their parts, and each part is paid for once."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ..model.model import Optimize
from ..signals.features import Feature
from ..signals.pace import Pace
from ..signals.tallies import OF_BEATS, OF_SIGNS, Tally
from ..support.arrays import Bools, Floats

# A cost has three entries: instructions per hop, bytes of flash and bytes of RAM.
INSTRUCTIONS, FLASH, RAM = range(3)
NO_LIMITS: Floats = np.full(3, np.inf)

# Per kind of part: instructions per sample that is read and per hop, flash, and RAM of its own and for each hop of
# a window. They were measured on compiled front ends, and the instructions are those of a hard hop.
_Entries = tuple[float, float, float, float, float]
_FOR_SPEED: dict[str, _Entries] = {
    "fixed": (0, 200, 555, 12, 0),
    "striding": (0, 15, 30, 4, 0),
    "channel": (5, 40, 4, 4, 0),  # the search for a change, which on a live channel ends at once
    "source": (8.5, 0, 40, 0, 0),
    "magnitude": (17, 0, 155, 0, 0),
    "stage": (4, 0, 30, 4, 0),
    "sizes": (3, 0, 6, 0, 0),
    "signs": (2, 0, 18, 4, 0),
    "population count": (0, 0, 100, 0, 0),
    "detector": (5, 0, 115, 12, 0),  # beyond that search, since a still channel has no beats
    "sum": (2, 15, 14, 0, 4),
    "extreme": (3, 15, 30, 0, 4),
    "extremes over hops": (0, 0, 30, 0, 0),
    "count": (4, 15, 40, 0, 4),
    "sign tally": (0.8, 15, 27, 2, 4),
    "beat tally": (0, 15, 20, 0, 4),
    "logarithm": (0, 0, 40, 0, 0),
    "logarithmic": (0, 70, 4, 0, 0),
    "feature": (0, 4, 0, 2, 0),
    "weight": (0, 3, 10, 0, 0),  # of a feature in one score
}
_FOR_SIZE = _FOR_SPEED | {
    "fixed": (0, 250, 590, 12, 0),
    "source": (7.5, 0, 36, 0, 0),
    "magnitude": (16, 0, 95, 0, 0),
    "stage": (5.5, 0, 18, 4, 0),
    "signs": (3, 0, 12, 4, 0),
    "detector": (11, 0, 115, 12, 0),
    "sum": (3, 15, 12, 0, 4),
    "extreme": (4, 15, 18, 0, 4),
    "count": (5, 15, 14, 0, 4),
    "feature": (0, 40, 6, 2, 0),
    "weight": (0, 7, 4, 0, 0),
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
            per_sample, per_hop, flash, ram, ram_per_hop = _PARTS[optimize][kind]
            return np.array([per_sample * read + per_hop, flash, ram + ram_per_hop * pace.hops])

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
        self._fixed = cost("fixed") if pace.stride == 1 else cost("fixed") + cost("striding")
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
