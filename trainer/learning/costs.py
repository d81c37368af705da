"""What features cost on a Cortex-M0, roughly. They share their parts, and each part is paid for once."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ..signals.features import Feature
from ..signals.tallies import OF_BEATS, OF_SIGNS, Tally
from ..support.arrays import Bools, Floats

# A cost has three entries: instructions per hop, bytes of flash and bytes of RAM.
INSTRUCTIONS, FLASH, RAM = range(3)
NO_LIMITS: Floats = np.full(3, np.inf)

# Per kind of part: instructions per sample and per hop, flash, and RAM of its own and for each hop of a window.
_PARTS = {
    "channel": (0.5, 10, 40, 4, 0),
    "source": (9, 20, 70, 0, 0),
    "magnitude": (24, 20, 130, 0, 0),
    "stage": (4, 10, 28, 4, 0),
    "sizes": (3, 0, 6, 0, 0),
    "signs": (4, 10, 24, 8, 0),
    "detector": (7, 20, 110, 12, 0),
    "tally": (3, 20, 36, 0, 4),
    "sign tally": (1, 20, 40, 0, 2),
    "beat tally": (0, 25, 36, 0, 2),
    "feature": (0, 40, 16, 2, 0),
}
_FIXED = (0, 150, 400, 12, 0)
_WEIGHT = (0, 5, 5, 0, 0)  # of a feature in one score


def _parts_of_tally(tally: Tally) -> Iterable[tuple[str, Hashable]]:
    for stream in tally.streams:
        yield from (("channel", index) for index in stream.channels)
        yield "source" if len(stream.channels) == 1 else "magnitude", stream.channels
        yield from (("stage", stage) for stage in stream.stages)
        if stream.is_signed:
            yield "signs" if tally.kind in OF_SIGNS else "sizes", stream
    if tally.kind in OF_BEATS:
        yield "detector", (tally.stream, tally.detector)
        yield "beat tally", tally
    else:
        yield "sign tally" if tally.kind in OF_SIGNS else "tally", tally


class Costs:
    """Of the features of a bank, by their index, and with a straight line from each to each score."""

    def __init__(self, bank: Sequence[Feature], window: int, hop: int, outputs: int) -> None:
        def cost(entries: Sequence[float]) -> Floats:
            per_sample, per_hop, flash, ram, ram_per_hop = entries
            return np.array([per_sample * hop + per_hop, flash, ram + ram_per_hop * (window // hop)])

        places: dict[tuple[str, Hashable], int] = {}
        lists = []
        for feature in bank:
            own = [part for tally in feature.tallies for part in _parts_of_tally(tally)]
            lists.append(sorted({places.setdefault(part, len(places)) for part in own}))
        # A row of parts for each feature, filled up with one more part, which is free.
        self._parts = np.full((len(bank), max(map(len, lists))), len(places))
        for row, parts in zip(self._parts, lists, strict=True):
            row[: len(parts)] = parts
        self._prices = np.array([*(cost(_PARTS[kind]) for kind, _ in places), np.zeros(3)])
        self._each = cost(_PARTS["feature"]) + max(1, outputs - 1) * cost(_WEIGHT)
        self._fixed, self.hop = cost(_FIXED), hop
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
