"""The positions of one input at which a mistake in its term would show."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import numpy as np

from ..trainer.inputs import Input
from ..trainer.scorers.curves.term import IntegerCurve
from ..trainer.scorers.owod.term import GRID, U_BITS, IntegerDistance
from ..trainer.support.frozen import Frozen, Ints

_SEARCHED = 2**16  # positions of one input or segment; a longer range is sampled


def corners(input: Input, term: object) -> Ints:
    """Each knot, table entry or category, with its neighbours."""
    if isinstance(term, IntegerCurve):
        knots = np.array(term.knots)
        points = np.concatenate([knots - 1, knots, knots + 1, (knots[1:] + knots[:-1]) // 2])
    elif isinstance(term, IntegerDistance):
        reach = np.ldexp(GRID, U_BITS + term.u_shift)
        places = np.concatenate([term.centre - reach, term.centre + reach]) / max(term.step, 1)
        points = np.concatenate([np.floor(places), np.ceil(places), [0, input.span]])
    else:
        points = np.arange(input.span + 1)
    return np.unique(points.clip(0, input.span)).astype(np.int64)


def past_rounding(input: Input, term: object, table: Ints) -> Ints:
    """For each parameter, a position where an error of one in it is not rounded away. `table` is OWOD's g."""
    if isinstance(term, IntegerCurve):
        found = list(_in_fractions(term))
    elif isinstance(term, IntegerDistance):
        found = list(_in_distance(input, term, table))
    else:
        found = []
    return np.unique(np.array(found, dtype=np.int64))


def _searched(last: int) -> Ints:
    if last < _SEARCHED:
        return np.arange(last + 1)
    return np.random.default_rng(0).integers(last + 1, size=_SEARCHED)


def _off_by_one(part: Frozen, *parameters: str) -> Iterator[dict[str, int]]:
    for name in parameters:
        for error in -1, 1:
            yield {name: getattr(part, name) + error}


def _in_fractions(curve: IntegerCurve) -> Iterator[int]:
    for knot, segment in zip(curve.knots, curve.segments, strict=False):
        if segment.fraction:
            steps = _searched(segment.length)
            for change in _off_by_one(segment, "fraction"):
                differs = segment.model_copy(update=change).rise(steps) != segment.rise(steps)
                yield from knot + steps[differs][:1]


def _in_distance(input: Input, term: IntegerDistance, table: Ints) -> Iterator[int]:
    positions = _searched(input.span)
    right = term(positions, table)
    padded = np.append(table, table[-1])  # a wrong step or centre may reach one entry further
    for change in _off_by_one(term, "step", "centre", "mantissa"):
        with suppress(IndexError):  # it reaches further still, which any of the corners shows
            yield from positions[term.model_copy(update=change)(positions, padded) != right][:1]
    # A position reads two neighbouring entries, so all even entries can be tried at once, and then all odd ones.
    u = np.abs(positions * term.step - term.centre) >> term.u_shift
    cells = np.searchsorted(np.ldexp(GRID, U_BITS), u, side="right")
    for parity, error in product((0, 1), (-1, 1)):
        wrong = table.copy()
        wrong[parity::2] += error
        differs = term(positions, wrong) != right
        _, first_in_cell = np.unique(cells[differs], return_index=True)
        yield from positions[differs][first_in_cell]
