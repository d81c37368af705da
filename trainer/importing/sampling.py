"""What a raw column does along its whole grid, and a polyline that stays close to that."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..support.arrays import Bools, Floats, Ints
from .knots import choose_knots, polyline
from .probing import Prober, RawColumn

_FIRST_SAMPLES = 2**16  # a grid with no more steps is tried at every position
_MOST_SAMPLES = 2**18  # roughly, of a finer one
_MOST_PIECES = 32  # into which one round cuts the way between two samples
_ROUNDS = 4
_UNSEEN = 0.25  # of the tolerance: how far the curve may move between two samples
_MOST_KNOTS = 2048  # enough for a QuantileTransformer's 1,000
_LOOSEST_TAIL = 4**5  # times the tolerance, before the part among the rows is loosened too

# Given a raw column's index and rows of its features: some curves, on the scale of the score.
Measure = Callable[[int, Floats], Floats]


@dataclass(frozen=True)
class Samples:
    """A raw column's features at a gap, and at rising values or at each category and an unknown one."""

    index: int
    at_gap: Floats  # one row
    values: Floats
    features: Floats
    # Of a curved number: each sample's position, and whether it is that itself, or a row that is rounded to it.
    positions: Ints | None = None
    is_on_grid: Bools | None = None


@dataclass(frozen=True)
class Lines:
    knots: Floats
    heights: Floats  # a row per knot, and a column per curve
    errors: Floats  # by curve, the most that it differs from these lines at any position


def first_positions(column: RawColumn) -> Ints:
    """All of them, or else even steps and those of the rows given."""
    input = column.input
    if input.span <= _FIRST_SAMPLES:
        return np.arange(input.span + 1)
    given = input.locate(input.encode(column.values[:_FIRST_SAMPLES]))[0].clip(min=0)
    return np.union1d(np.linspace(0, input.span, _FIRST_SAMPLES).round().astype(np.int64), given)


def sample_columns(prober: Prober, measure: Measure, tolerance: float) -> Iterator[Samples]:
    """A few columns at a time, since the samples of all might not fit in memory."""
    curved = [index for index in prober.columns if prober.is_curved(index)]
    for indices in prober.groups([index for index in prober.columns if index not in curved]):
        values = {index: _corners(prober, index) for index in indices}
        seen = prober.features_along({index: np.append(np.nan, own) for index, own in values.items()})
        for index, own in values.items():
            yield Samples(index, seen[index][:1], own, seen[index][1:])
    for indices in prober.groups(curved):
        yield from _sample_curved(prober, indices, measure, tolerance)


def _corners(prober: Prober, index: int) -> Floats:
    input = prober.columns[index].input
    if input.categories:
        return np.arange(input.span + 2.0)
    low, high = input.bounds
    return np.unique(np.clip([low, high, *prober.found.corners.get(index, [])], low, high))


def _sample_curved(
    prober: Prober, indices: list[int], measure: Measure, tolerance: float
) -> Iterator[Samples]:
    """On a fine grid, more and more positions are tried wherever the curves move far between two."""
    inputs = {index: prober.columns[index].input for index in indices}
    at_gap = prober.features_along({index: np.array([np.nan]) for index in indices})
    positions = {index: np.empty(0, dtype=np.int64) for index in indices}
    features = {index: at_gap[index][:0] for index in indices}
    wanted = {index: first_positions(prober.columns[index]) for index in indices}
    for _ in range(_ROUNDS + 1):
        seen = prober.features_along({index: inputs[index].value_at(own) for index, own in wanted.items()})
        for index, more in seen.items():
            positions[index], order = np.unique(np.append(positions[index], wanted[index]), return_index=True)
            features[index] = np.concatenate([features[index], more])[order]
            wanted[index] = _between(positions[index], measure(index, features[index]), _UNSEEN * tolerance)
        wanted = {index: own for index, own in wanted.items() if len(own)}
        if not wanted:
            break
    for index, own in positions.items():
        on_grid = Samples(index, at_gap[index], inputs[index].value_at(own), features[index])
        yield _with_rows(prober, on_grid)


def _with_rows(prober: Prober, samples: Samples) -> Samples:
    """And the values of the rows given that lie between two steps."""
    column = prober.columns[samples.index]
    between = column.off_grid
    more = samples.features[:0]
    if len(between):
        more = prober.features_along({samples.index: between})[samples.index]
    values, order = np.unique(np.append(samples.values, between), return_index=True)
    return replace(
        samples,
        values=values,
        features=np.concatenate([samples.features, more])[order],
        positions=column.input.encode(values) - column.input.low,
        is_on_grid=order < len(samples.values),
    )


def _between(positions: Ints, curves: Floats, allowed: float) -> Ints:
    """More positions, where the curves move by more than is allowed."""
    moves, lengths = np.abs(np.diff(curves, axis=0)).max(axis=1), np.diff(positions)
    allowed = max(allowed, moves[lengths > 1].sum() / _MOST_SAMPLES)
    pieces = np.minimum(np.ceil(moves / allowed).clip(1, _MOST_PIECES).astype(np.int64), lengths)
    cut = np.repeat(np.arange(len(pieces)), pieces - 1)
    number = np.arange(len(cut)) - np.searchsorted(cut, cut) + 1
    more: Ints = positions[cut] + lengths[cut] * number // pieces[cut]
    return more


def lines_through(prober: Prober, samples: Samples, curves: Floats, tolerance: float) -> Lines:
    """Few straight lines that are within `tolerance` of the curves, which have a row per sample.

    If that takes too many, they are first allowed to stray beyond the values of the rows given.
    """
    values = samples.values
    if samples.positions is None or samples.is_on_grid is None:
        return Lines(values, curves, np.zeros(curves.shape[1]))
    column = prober.columns[samples.index]
    given = np.append(column.values[np.isfinite(column.values)], column.typical)
    is_beyond = (values < given.min()) | (values > given.max())
    # A row's own value becomes a knot only where it has to, at a jump.
    along_grid = polyline(values[samples.is_on_grid], curves[samples.is_on_grid], values)
    usable = np.flatnonzero(samples.is_on_grid | (np.abs(along_grid - curves).max(axis=1) > tolerance))
    looser = 1
    while True:
        allowed = tolerance * np.where(is_beyond[usable], looser, max(1, looser / _LOOSEST_TAIL))
        if (chosen := choose_knots(values[usable], curves[usable], allowed, _MOST_KNOTS)) is not None:
            break
        looser *= 4
    knots = usable[chosen]
    errors = polyline(values[knots], curves[knots], values) - curves
    # Chords lie on one side of a bend, so they are moved to be right on average.
    usual = errors[np.searchsorted(values, given).clip(max=len(values) - 1)].mean(axis=0)
    # Between two samples, a curve that does not turn there stays between its heights at them.
    unseen = np.abs(np.diff(curves, axis=0)[np.diff(samples.positions) > 1]).max(axis=0, initial=0)
    return Lines(values[knots], curves[knots] - usual, np.abs(errors - usual).max(axis=0) + unseen)
