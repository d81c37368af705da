"""Which raw values a tree's node sends left. That is found by running the real steps, whatever they round."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ..support.arrays import Floats, Ints
from .probing import Prober
from .sampling import first_positions
from .structures import Nodes, Trees

_DOUBLE_BITS = 64  # halvings that bring any two doubles next to each other


@dataclass(frozen=True)
class CategorySides:
    column: int
    gap_is_left: bool
    left: list[int]  # positions


@dataclass(frozen=True)
class NumberSides:
    column: int
    gap_is_left: bool
    starts_left: bool  # at the low end of the valid range
    edges: list[float]  # in rising order. Each is the last value before the side changes.
    highest: float  # of the valid range


Sides = CategorySides | NumberSides


@dataclass(frozen=True)
class _Course:
    """A feature at a gap, and at rising raw values between which it only rises or only falls."""

    at_gap: Floats
    values: Floats
    features: Floats


@dataclass(frozen=True)
class _Crossing:
    """Between two raw values, a feature passes a level once."""

    sides: NumberSides
    feature: int
    level: float
    starts_below: bool  # or at it
    low: float
    high: float


def sides_of(prober: Prober, structure: Trees) -> list[dict[int, Sides]]:
    """For each tree, by node."""
    on_sets = {int(nodes.feature[node]) for nodes in structure.trees for node in nodes.sets}
    tested = {int(nodes.feature[node]) for nodes in structure.trees for node in nodes.splits}
    courses = _courses(prober, tested, on_sets)
    known: dict[Hashable, Sides] = {}
    crossings: list[_Crossing] = []

    def sides(nodes: Nodes, node: int) -> Sides:
        feature = int(nodes.feature[node])
        test = nodes.sets[node].tobytes() if node in nodes.sets else float(nodes.threshold[node])
        key = feature, test, nodes.is_strict, bool(nodes.missing_left[node])
        if key not in known:
            known[key] = _sides(prober, nodes, node, courses[feature], crossings)
        return known[key]

    found = [{node: sides(nodes, node) for node in nodes.splits} for nodes in structure.trees]
    _add_edges(prober, crossings)
    return found


def _courses(prober: Prober, features: set[int], on_sets: set[int]) -> dict[int, _Course]:
    courses = {}
    for indices in prober.groups(sorted({prober.lineage[feature].source for feature in features})):
        values = {index: _trial_values(prober, index) for index in indices}
        seen = prober.features_along({index: np.append(np.nan, own) for index, own in values.items()})
        for index in indices:
            for feature, along in zip(prober.features_of(index), seen[index].T, strict=True):
                is_number = not prober.columns[index].input.categories
                kept = _turns(along[1:], feature in on_sets) if is_number else slice(None)
                courses[feature] = _Course(along[:1], values[index][kept], along[1:][kept])
    return courses


def _trial_values(prober: Prober, index: int) -> Floats:
    column = prober.columns[index]
    if column.input.categories:
        return np.arange(column.input.span + 2.0)
    if index in prober.found.curved:
        return column.input.value_at(first_positions(column))
    return np.array(column.input.bounds)


def _turns(features: Floats, keeps_every_step: bool) -> Ints:
    """The places between which the features do not turn. Those are the two ends, if they never do."""
    signs = np.sign(np.diff(features))
    if keeps_every_step:
        inner = np.flatnonzero((signs[1:] != 0) | (signs[:-1] != 0)) + 1
    else:
        moves = np.flatnonzero(signs)
        inner = moves[1:][np.diff(signs[moves]) != 0]
    return np.concatenate([[0], inner, [len(signs)]])


def _sides(prober: Prober, nodes: Nodes, node: int, course: _Course, crossings: list[_Crossing]) -> Sides:
    """A number's sides still lack their edges, which lie within the `crossings` that this adds."""
    feature = int(nodes.feature[node])
    index = prober.lineage[feature].source
    input = prober.columns[index].input
    gap_is_left = bool(nodes.goes_left(node, course.at_gap)[0])
    is_left = nodes.goes_left(node, course.features)
    if input.categories:
        return CategorySides(index, gap_is_left, np.flatnonzero(is_left).tolist())
    sides = NumberSides(index, gap_is_left, bool(is_left[0]), [], input.bounds[1])
    for place in np.flatnonzero(is_left[1:] != is_left[:-1]):
        before, after = course.features[place : place + 2]
        if node in nodes.sets:
            level = (before + after) / 2
        else:
            level = float(nodes.threshold[node])
            level = np.nextafter(level, -np.inf) if nodes.is_strict else level
        crossings.append(_Crossing(sides, feature, level, before <= level, *course.values[place : place + 2]))
    return sides


def _ordinal(values: Floats) -> Ints:
    """Doubles as integers in the same order, so that halving ends at two neighbours."""
    bits = np.abs(values).view(np.int64)
    return np.where(values < 0, -bits, bits)


def _double(ordinals: Ints) -> Floats:
    return np.copysign(np.abs(ordinals).view(np.float64), ordinals)


def _add_edges(prober: Prober, crossings: list[_Crossing]) -> None:
    """All raw columns are searched at once, each repeating its crossings to fill the rows."""
    by_column: dict[int, list[_Crossing]] = defaultdict(list)
    for crossing in crossings:
        by_column[crossing.sides.column].append(crossing)
    if not by_column:
        return
    rows = max(map(len, by_column.values()))

    def grid(name: str) -> Floats:
        return np.array(
            [np.resize([getattr(each, name) for each in own], rows) for own in by_column.values()]
        )

    features, levels, starts_below = grid("feature").astype(np.int64), grid("level"), grid("starts_below")
    low, high = _ordinal(grid("low")), _ordinal(grid("high"))
    for _ in range(_DOUBLE_BITS):
        middle = (low >> 1) + (high >> 1) + (low & high & 1)  # their sum could overflow
        seen = prober.source.features(prober.rows(dict(zip(by_column, _double(middle), strict=True))))
        is_before = (seen[np.arange(rows), features] <= levels) == starts_below
        low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
    for own, edges in zip(by_column.values(), _double(low).tolist(), strict=True):
        for crossing, edge in zip(own, edges, strict=False):
            crossing.sides.edges.append(edge)
