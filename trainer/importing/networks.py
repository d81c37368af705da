"""Dense layers over a member's features, as a network over raw inputs.

The steps before it are folded into each input's feed and into the first layer's weights.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import ValidationError
from scipy.linalg import qr

from ..errors import InputError
from ..scorers import Network
from ..scorers.network.feeds import Bends, Feed, Ramp, Table
from ..scorers.network.layers import Layer, steepness
from ..support.arrays import Floats, Ints
from ..support.frozen import first_problem
from .probing import Prober
from .reading import Reading
from .sampling import Samples, lines_through, sample_columns
from .structures import Dense, Layers
from .tolerances import Tolerance

# A network's steepness takes every unit to go the same way, so the errors that are seen are several times smaller.
_LOOSENESS = 3
_DOUBLE_NOISE, _SINGLE_NOISE = 1e-10, 1e-5  # of a column's largest effect: what is not worth an activation


@dataclass(frozen=True)
class _Fed:
    """A raw column moves its features from the typical row's by `start + activations @ mix`."""

    feed: Feed
    start: Floats
    mix: Floats
    error: float  # on the scale of the scores


def folded(structure: Layers) -> list[Dense]:
    """The same function, with a ReLU after every layer but the last."""
    layers: list[Dense] = []
    for layer in structure.layers:
        if layers and not layers[-1].has_relu:
            before = layers.pop()
            biases = layer.weights @ before.biases + layer.biases
            layer = Dense(layer.weights @ before.weights, biases, layer.has_relu)
        layers.append(layer)
    if layers[-1].has_relu:
        units = len(layers[-1].biases)
        layers.append(Dense(np.eye(units), np.zeros(units)))
    return layers


def read_network(prober: Prober, layers: list[Dense], tolerance: Tolerance) -> Reading | None:
    first, *later = layers
    slopes = steepness([layer.weights for layer in layers]).max(axis=0)

    def effects(index: int, features: Floats) -> Floats:
        """The most that each of a column's features can move a score from the typical row's."""
        own = prober.features_of(index)
        moves: Floats = (features - prober.typical_features[own]) * slopes[own]
        return moves

    fed, each_curve = {}, _LOOSENESS * tolerance.of_each(prober.curve_count)
    for samples in sample_columns(prober, effects, each_curve):
        moves = effects(samples.index, np.concatenate([samples.at_gap, samples.features]))
        if moves.any():
            fed[samples.index] = _feed(prober, samples, moves, each_curve)
    if not fed:
        return None
    used = sorted(fed)
    per_effect = first.weights / np.where(slopes > 0, slopes, 1)
    weights, biases = [], first.weights @ prober.typical_features + first.biases
    for index in used:
        own = per_effect[:, prober.features_of(index)]
        weights.append(own @ fed[index].mix.T)
        biases = biases + own @ fed[index].start
    dense = [Dense(np.hstack(weights), biases), *later]
    try:
        network = Network(
            feeds=[fed[index].feed for index in used],
            layers=[Layer(weights=each.weights.tolist(), biases=each.biases.tolist()) for each in dense],
        )
    except ValidationError as problem:
        raise InputError(f"{prober.source.name} cannot be exported: {first_problem(problem)}.") from problem
    return Reading(used, network, sum(each.error for each in fed.values()))


def _independent(moves: Floats, noise: float) -> Ints:
    """The fewest columns of which all the others are weighted sums."""
    triangle, order = qr(moves, mode="r", pivoting=True)
    sizes = np.abs(np.diag(triangle))
    return np.sort(order[: np.count_nonzero(sizes > noise * sizes[0])])


def _feed(prober: Prober, samples: Samples, moves: Floats, tolerance: float) -> _Fed:
    """`moves` has a row for a gap, and then one per sample."""
    basis = moves[:, _independent(moves, _SINGLE_NOISE if prober.is_single else _DOUBLE_NOISE)]
    mix = np.linalg.lstsq(basis, moves)[0].astype(np.float64)
    missing, heights, start = basis[0], basis[1:], np.zeros(moves.shape[1])
    if prober.columns[samples.index].input.categories:
        return _Fed(Table(rows=[*heights.tolist(), missing.tolist()]), start, mix, 0.0)
    if not prober.is_curved(samples.index) and heights.shape == (2, 1) and np.ptp(heights):
        return _ramp(samples.values, heights[:, 0], missing[0], mix)
    reach = np.abs(mix).sum(axis=1)  # the most that 1 of an activation moves a score
    lines = lines_through(prober, samples, heights * reach, tolerance)
    feed = Bends(knots=lines.knots.tolist(), rows=(lines.heights / reach).tolist(), missing=missing.tolist())
    left_out = np.abs(basis @ mix - moves).sum(axis=1).max() if prober.is_curved(samples.index) else 0
    return _Fed(feed, start, mix, float(lines.errors.sum() + left_out))


def _ramp(ends: Floats, heights: Floats, missing: float, mix: Floats) -> _Fed:
    """The line through two points, long enough to reach the height of a gap."""
    slope = (heights[1] - heights[0]) / (ends[1] - ends[0])
    fill = ends[0] + (missing - heights[0]) / slope
    low, high = min(ends[0], fill), max(ends[1], fill)
    at_low = heights[0] + slope * (low - ends[0])
    return _Fed(Ramp(low=low, high=high, fill=fill), at_low * mix[0], slope * (high - low) * mix, 0.0)
