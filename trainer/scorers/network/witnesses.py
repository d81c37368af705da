"""Records at which a network's mistakes show. A record is a row of positions.

A small error in a weight is mostly lost in its unit's shift, and any error is lost while the unit is at rest.
So candidates are drawn around the record that raises a unit most, and those that show something are kept.
This is a search and no proof: it can miss an error that hardly any record shows.
"""

from collections.abc import Sequence

import numpy as np

from ...inputs.input import NO_POSITION, Input
from ...support.arrays import Bools, Ints
from .feeds import IntegerFeed, shifted
from .layers import IntegerLayer, activate, count_weights

_DRAWN = 512  # records among which each unit's favourite is sought
_AT_AN_END = 0.5  # the share of drawn positions that give an extreme activation
_REPEATS = 12  # of each corner of a feed, among different other inputs
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 128, 2048  # for one unit
_ROUNDS = 3  # of candidates for one unit
_WORK = 10**9  # multiplications for one pass over all units' candidates
_MOST_SEARCHED = 8192  # units times inputs; of a larger network, a sample of the units


def _cover(shown: Bools) -> list[int]:
    """A few rows that have every column that any row has."""
    chosen = []
    while (shown := shown[:, shown.any(axis=0)]).size:
        chosen.append(best := int(shown.sum(axis=1).argmax()))
        shown = shown[:, ~shown[best]]
    return chosen


class Witnesses:
    def __init__(
        self, inputs: Sequence[Input], feeds: Sequence[IntegerFeed], layers: Sequence[IntegerLayer]
    ) -> None:
        self._pairs, self._layers = list(zip(feeds, inputs, strict=True)), layers
        self._matrices = [layer.matrix for layer in layers]
        self._random = np.random.default_rng(0)
        self._pool = np.concatenate([self._draw(_DRAWN), self._steepest()])

    def of_feeds(self) -> Ints:
        """Each input at each of its corners, and flagged in each way, among changing other inputs."""
        corners = [feed.corners(input) for feed, input in self._pairs]
        at_corners = self._draw(2 * _REPEATS * max(map(len, corners)))
        records = [at_corners]
        for index, (_, input) in enumerate(self._pairs):
            rows = self._random.permutation(len(at_corners))[: len(at_corners) // 2]
            at_corners[rows, index] = np.resize(corners[index], len(rows))
            places = [NO_POSITION, input.span + 1] if input.categories else [NO_POSITION]
            flagged = self._pool[self._random.integers(_DRAWN, size=_REPEATS * len(places))]
            flagged[:, index] = np.repeat(places, _REPEATS)
            records.append(flagged)
        return np.concatenate(records)

    def of_least_errors(self) -> Ints:
        """Records at which a weight or a bias that is one too high, or one too low, changes a score."""
        units = [
            (depth, unit) for depth, layer in enumerate(self._layers) for unit in range(len(layer.biases))
        ]
        affordable = _WORK // count_weights(self._layers)
        searched = min(_MOST_SEARCHED // len(self._pairs), affordable // _FEWEST_CANDIDATES)
        units = [units[index] for index in np.sort(self._random.permutation(len(units))[:searched])]
        count = min(affordable // len(units), _MOST_CANDIDATES)
        favourites, chosen = self._favourites(), self._pool[:0]
        for depth, unit in units:
            centres = favourites[depth][[unit]]
            unseen = self._errors_shown(chosen[-count:], depth, unit).sum(axis=0) == 0
            for _ in range(_ROUNDS):
                candidates = self._around(centres, count)
                shown = self._errors_shown(candidates, depth, unit)
                chosen = np.concatenate([chosen, candidates[_cover(shown[:, unseen])]])
                unseen &= ~shown.any(axis=0)
                centres = self._likeliest(candidates, depth, unit, unseen)
                if not len(centres):
                    break
        return chosen

    def _likeliest(self, records: Ints, depth: int, unit: int, unseen: Bools) -> Ints:
        """For each weight or bias with an unseen error, the record in which it counts most, if any."""
        taken = self._taken(records)
        own = taken[depth + 1][unit] if depth + 1 < len(taken) else np.ones(len(records))
        too_low, too_high = unseen.reshape(2, -1)
        carried = np.vstack([taken[depth] * (own > 0), own])[too_low | too_high]
        likeliest: Ints = records[carried.argmax(axis=1)[carried.any(axis=1)]]
        return likeliest

    def of_weights_in_use(self) -> Ints:
        """A few records that use as many weights as can be used, the most useful first."""
        candidates = np.concatenate([self._pool[:_DRAWN], *self._favourites()])
        sides = self._sides(candidates)
        unused = [np.ones(matrix.shape, dtype=bool) for matrix in self._matrices]
        chosen: list[int] = []
        while True:
            gains = sum(
                ((left.astype(np.float32) @ fed) * active).sum(axis=0)
                for left, (fed, active) in zip(unused, sides, strict=True)
            )
            if not np.any(gains):
                return candidates[chosen]
            chosen.append(best := int(np.argmax(gains)))
            for left, (fed, active) in zip(unused, sides, strict=True):
                left &= ~np.outer(active[:, best], fed[:, best])

    def count_in_use(self, records: Ints) -> int:
        """The weights that, in some record, carry an activation to a unit that is active."""
        return sum(
            int(np.count_nonzero(active.astype(np.float32) @ fed.T)) for fed, active in self._sides(records)
        )

    def _sides(self, records: Ints) -> list[tuple[Bools, Bools]]:
        """Per layer, which activations come in and which go out. Every score goes out."""
        nonzero = [activations > 0 for activations in self._taken(records)]
        scores = np.ones((len(self._layers[-1].biases), len(records)), dtype=bool)
        return list(zip(nonzero, [*nonzero[1:], scores], strict=True))

    def _draw(self, count: int) -> Ints:
        columns = []
        for feed, input in self._pairs:
            ends = np.unique(feed.ends(input).clip(0, input.span))
            between = self._random.integers(ends[0], ends[-1] + 1, size=count)
            at_an_end = self._random.random(count) < _AT_AN_END
            columns.append(np.where(at_an_end, self._random.choice(ends, count), between))
        return np.column_stack(columns)

    def _steepest(self) -> Ints:
        """For each unit, the record that would raise it most if there were no ReLU before it."""
        slopes = [self._matrices[0]]
        for matrix in self._matrices[1:]:
            slopes.append(matrix @ slopes[-1])
        borders = np.cumsum([feed.width for feed, _ in self._pairs])[:-1]
        by_input = zip(self._pairs, np.hsplit(np.vstack(slopes), borders), strict=True)
        return np.column_stack(
            [feed.ends(input)[(own @ feed.extremes.T).argmax(axis=1)] for (feed, input), own in by_input]
        )

    def _favourites(self) -> list[Ints]:
        """Per layer, the record of the pool that raises each unit most."""
        taken = zip(self._matrices, self._taken(self._pool), strict=True)
        return [self._pool[(matrix @ activations).argmax(axis=1)] for matrix, activations in taken]

    def _around(self, centres: Ints, count: int) -> Ints:
        """Records that range from these, through slight changes of them, to ones that owe them nothing."""
        others = self._draw(count)
        kept = self._random.random(others.shape) < self._random.random((count, 1))
        records = np.where(kept, np.resize(centres, others.shape), others)
        for index, (_, input) in enumerate(self._pairs):
            if not input.categories:
                # Small moves change the low bits of a sum, and so what its shift loses.
                moved = self._random.random(count) ** 4 * (others[:, index] - records[:, index])
                records[:, index] += moved.astype(np.int64)
        return records

    def _sums(self, depth: int, activations: Ints) -> Ints:
        return (self._matrices[depth] @ activations).astype(np.int64)

    def _taken(self, records: Ints) -> list[Ints]:
        """The activations that each layer takes."""
        taken = [np.vstack([feed(at) for (feed, _), at in zip(self._pairs, records.T, strict=True)])]
        for depth, layer in enumerate(self._layers[:-1]):
            taken.append(activate(layer.levels(self._sums(depth, taken[-1]))))
        return taken

    def _scores_from(self, depth: int, activations: Ints) -> Ints:
        for later, layer in enumerate(self._layers[depth:], depth):
            levels = layer.levels(self._sums(later, activations))
            activations = activate(levels)
        return levels

    def _errors_shown(self, records: Ints, depth: int, unit: int) -> Bools:
        """Per record, whether each of a unit's weights and its bias shows if it is one lower, then one higher."""
        layer, taken = self._layers[depth], self._taken(records)
        total, bias = (self._matrices[depth][unit] @ taken[depth]).astype(np.int64), layer.biases[unit]
        level = shifted(total, layer.shift) + bias
        is_hidden, shown = depth + 1 < len(self._layers), []
        for error in -1, 1:
            wrong = np.vstack([shifted(total + error * taken[depth], layer.shift) + bias, level + error])
            if is_hidden:
                right, nudged = taken[depth + 1], taken[depth + 1].copy()
                nudged[unit] += error
                matters = self._scores_from(depth + 1, nudged) != self._scores_from(depth + 1, right)
                shown.append((activate(wrong) != right[unit]) & matters.any(axis=0))
            else:
                shown.append(wrong != level)
        return np.vstack(shown).T
