"""Choosing features one after another, by their gain for what they add to the cost."""

from collections.abc import Iterator

import numpy as np

from ..support.arrays import Bools, Floats
from .costs import INSTRUCTIONS, Costs
from .lines import Line, Lines

MOST_FEATURES = 32
# A feature's price is 1, plus 1 for so many instructions per sample, plus so much for a whole limit.
_INSTRUCTIONS_PER_PRICE, _PRICE_OF_A_LIMIT = 10, 15
# The promised gains of the first features are rough, so a few candidates for each of them are fitted.
_FIRST_FEATURES, _TRIED = 6, 4
# A small budget goes to a few sources, and the first that is taken may not be the best to keep.
_MOST_REVISED, _REVISIONS = 10, 2


class Selection:
    """`limits` has an entry for each kind of cost, which is infinite where there is none."""

    def __init__(self, lines: Lines, usable: Bools, costs: Costs, limits: Floats, most: int) -> None:
        self._usable = usable & lines.varies
        self._lines, self._costs, self._limits, self._most = lines, costs, limits, most

    def best(self) -> Line:
        """Its features are in the order in which they were taken, so that its first ones are a good choice too."""
        line = self._grown(self._lines.empty(), self._usable)
        if len(line.chosen) == self._most or len(line.chosen) > _MOST_REVISED:
            return line
        for _ in range(_REVISIONS):
            before = line
            for banned in self._bans(before):
                kept = [index for index in line.chosen if not banned[index]]
                if len(kept) < len(line.chosen):
                    revised = self._grown(self._lines.keeping(kept), self._usable & ~banned)
                    line = min(line, revised, key=lambda each: each.loss)
            if line is before:
                break
        return line

    def _bans(self, line: Line) -> Iterator[Bools]:
        """What to do without: each source that the line uses, and then each of its features."""
        yield from self._costs.on_sources_of(line.chosen)
        for index in line.chosen:
            yield np.arange(len(self._usable)) == index

    def _grown(self, line: Line, allowed: Bools) -> Line:
        """Until nothing more fits."""
        while len(line.chosen) < self._most:
            added = self._costs.added(line.chosen)
            fits = allowed & (self._costs.total(line.chosen) + added <= self._limits).all(axis=1)
            fits[line.chosen] = False
            if not fits.any():
                break
            among = np.flatnonzero(fits)
            prices = self._prices(added[among])
            promising = np.argsort(-self._lines.gains(line, among) / prices, kind="stable")
            tried = promising[: _TRIED if len(line.chosen) < _FIRST_FEATURES else 1]
            longer = [self._lines.with_feature(line, int(index)) for index in among[tried]]
            line = longer[np.argmax([line.loss - each.loss for each in longer] / prices[tried])]
        return line

    def _prices(self, added: Floats) -> Floats:
        per_sample = added[:, INSTRUCTIONS] / self._costs.read
        prices: Floats = (
            1 + per_sample / _INSTRUCTIONS_PER_PRICE + _PRICE_OF_A_LIMIT * (added / self._limits).sum(axis=1)
        )
        return prices
