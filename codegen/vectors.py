"""Test vectors. They come from the model's parameters, never from patients."""

import numpy as np

from ..trainer.frozen import Ints
from ..trainer.inputs import NO_POSITION, TYPES, Input
from ..trainer.model import Model
from ..trainer.scorers import IntegerSumOfTrees
from ..trainer.scorers.curve import IntegerCurve
from ..trainer.scorers.distance import GRID, U_BITS, IntegerDistance
from ..trainer.scorers.trees import leaf_positions

_SELF_TEST_BYTES = 4096


def vectors(model: Model) -> Ints:
    """Each knot, range end and category with its neighbours, flagged values, and both sides of the threshold."""
    clean = clean_vectors(model)
    return np.concatenate([clean, _flagged(model, clean), _near_threshold(model, clean)])


def clean_vectors(model: Model) -> Ints:
    """Records that visit every part of the scorer. Only paths that need a flagged input have one."""
    scorer = model.integer.scorer
    if isinstance(scorer, IntegerSumOfTrees):
        probes = [np.array([0, input.span]) for input in model.inputs]
        paths = [positions for tree in scorer.trees for positions in leaf_positions(model.inputs, tree)]
        return np.concatenate([_sweep(model, probes), np.unique(to_records(model, np.array(paths)), axis=0)])
    return _sweep(
        model, [_probes(input, term) for input, term in zip(model.inputs, scorer.terms, strict=True)]
    )


def flagged_alike(model: Model) -> Ints:
    """Three records: every input missing, every one below its range, and every one above."""
    return np.array([[input.marker, input.low - 1, input.unknown_code] for input in model.inputs]).T


def self_test_vectors(model: Model) -> Ints:
    """The few that the device can afford to store.

    First all inputs flagged alike, then each rule of the schema and the threshold, then as many others as fit.
    """
    clean = clean_vectors(model)
    chosen = [*flagged_alike(model)]
    for index, input in enumerate(model.inputs):
        for code in [*input.device_codes, *[input.marker] * input.required]:
            chosen.append(np.where(np.arange(len(model.inputs)) == index, code, clean[0]))
    if model.scorer.shape == "curves":
        others = clean[: len(clean) // 2]  # one whole sweep, which reaches every weight
    else:
        room = max(16, _SELF_TEST_BYTES // (2 * len(model.inputs) + 8))
        others = np.random.default_rng(0).permutation(clean)[:room]
    return np.concatenate([chosen, _near_threshold(model, clean)[::8], others])


def random_vectors(model: Model, count: int, seed: int = 0) -> Ints:
    """Records spread evenly over the valid ranges."""
    spans = [input.span + 1 for input in model.inputs]
    return to_records(model, np.random.default_rng(seed).integers(spans, size=(count, len(spans))))


def sweep_field(model: Model, index: int) -> Ints:
    """Every bit pattern of one 16-bit field, with the other fields in mid-range."""
    records = np.repeat(
        to_records(model, np.array([[input.span // 2 for input in model.inputs]])), 2**16, axis=0
    )
    records[:, index] = np.arange(2**16) + np.iinfo(model.inputs[index].type).min
    return records


def to_records(model: Model, positions: Ints) -> Ints:
    records = np.empty_like(positions)
    for index, input in enumerate(model.inputs):
        at = positions[:, index]
        present = np.array([*input.codes, input.unknown_code])[at] if input.categories else at + input.low
        records[:, index] = np.where(at == NO_POSITION, input.marker, present)
    return records


def _probes(input: Input, term: object) -> Ints:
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


def _sweep(model: Model, probes: list[Ints]) -> Ints:
    """All inputs go through their probes at once, and then again in another order."""
    random, rows = np.random.default_rng(0), max(map(len, probes))
    columns = [np.resize(points, rows) for points in probes]
    return to_records(model, np.array([[*column, *random.permutation(column)] for column in columns]).T)


def _flagged(model: Model, clean: Ints) -> Ints:
    """One odd value at a time, since flags do not say whose they are. Then ever more inputs missing."""
    markers = np.array([input.marker for input in model.inputs])
    odd = []
    for index, input in enumerate(model.inputs):
        near = [code + step for code in (*input.codes, *input.device_codes) for step in (-1, 0, 1)]
        values = {*TYPES[input.type], 0, input.low - 1, input.high + 1, *near} - set(input.codes)
        odd += [(index, value) for value in sorted(values)]
    records = clean[np.arange(len(odd)) % len(clean)]
    records[np.arange(len(odd)), [index for index, _ in odd]] = [value for _, value in odd]
    order = np.argsort(np.argsort([input.required for input in model.inputs], kind="stable"))
    half = len(markers) // 2
    several = [np.where(order < count, markers, clean[0]) for count in (half, half + 1, len(markers))]
    return np.concatenate([records, several, np.zeros_like(clean[:1])])


def _near_threshold(model: Model, clean: Ints) -> Ints:
    """The closest records on either side that a search finds, by mixing those of the two sides."""
    records, random = random_vectors(model, 512), np.random.default_rng(0)
    records = np.concatenate([records, clean[:512]])
    for _ in range(12):
        margin = model.reference(records).score - model.integer.threshold - 0.5
        order = np.argsort(np.abs(margin), kind="stable")
        above, below = (records[order[side[order]][:8]] for side in (margin > 0, margin < 0))
        best = np.concatenate([above, below])
        if not len(above) or not len(below):
            break
        ends = (side[random.integers(len(side), size=512)] for side in (above, below))
        (first, second), share = ends, random.random((512, len(model.inputs)))
        mixed = np.rint(first + share * (second - first)).astype(np.int64)
        picked = np.where(share < 0.5, first, second)
        categorical = [bool(input.categories) for input in model.inputs]
        records = np.unique(np.concatenate([best, np.where(categorical, picked, mixed)]), axis=0)
    return best
