"""Test vectors. They come from the model's parameters, never from patients."""

import numpy as np

from ..trainer.inputs.input import NO_POSITION, TYPES, Input
from ..trainer.model.model import Model
from ..trainer.scorers.sweeps import range_ends, sweep, unflagged
from ..trainer.support.arrays import Ints
from .interface import interface_of

_WIDTHS = (8, 15, 16)  # the first bit that is lost when a field is read through a narrower type
_RANDOM_RECORDS = 128
_MIXTURES = 4096
_EXTREMES = 8  # at each end
_SEARCHED_VALUES = 2**18  # in each half of the search for a score that equals the threshold


def vectors(model: Model) -> Ints:
    """Records for each part of the scorer, for each rule of screening, and on both sides of the threshold."""
    of_scorer = to_records(model, model.integer.scorer.probes(model.inputs))
    clean, ends = random_vectors(model, _RANDOM_RECORDS), to_records(model, range_ends(model.inputs))
    clean = np.concatenate([clean[model.reference(clean).flags == 0], ends])
    closest = near_threshold(model, of_scorer)
    on_threshold = _at_threshold(model, closest[0])
    parts = np.concatenate([of_scorer, _powers_of_two(model), clean, _flagged(model, clean)])
    return np.concatenate([parts, _extremes(model, parts), closest, on_threshold])


def _extremes(model: Model, records: Ints) -> Ints:
    """Each label's lowest and highest scores among mixtures of these records, where a narrow sum overflows."""
    random = np.random.default_rng(0)
    mixed = np.array([random.choice(column, _MIXTURES) for column in records.T]).T
    results, found = model.reference(mixed), []
    for label in np.unique(results.label):
        _, by_score = np.unique(results.score[results.label == label], return_index=True)
        found.append(mixed[results.label == label][np.union1d(by_score[:_EXTREMES], by_score[-_EXTREMES:])])
    return np.concatenate(found)


def _powers_of_two(model: Model) -> Ints:
    """Positions at and just below each power of two, where a type or a mask that is too narrow gives out."""
    probes = []
    for input in model.inputs:
        powers = 2 ** np.arange(input.span.bit_length() + 1)
        probes.append(unflagged(input, np.concatenate([powers - 1, powers]).clip(0, input.span)))
    return to_records(model, sweep(probes))


def flagged_alike(model: Model) -> Ints:
    """Three records: every input missing, every one below its range, and every one above."""
    return np.array([[input.marker, input.low - 1, input.unknown_code] for input in model.inputs]).T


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


def _codes_next_door(model: Model) -> list[set[int]]:
    """Per input, codes of the nearest others that have any. A table holds them just before and after its own."""
    own = [{*input.device_codes, *input.codes[:1], *input.codes[-1:]} for input in model.inputs]
    listed = [field.index for field in interface_of(model).fields if field.sparse or field.input.device_codes]
    found = []
    for index in range(len(own)):
        before = [other for other in listed if other < index][-1:]
        after = [other for other in listed if other > index][:1]
        found.append({code for other in before + after for code in own[other]})
    return found


def _odd_values(input: Input, others_codes: set[int]) -> list[int]:
    """Values at and beside every edge of a field, and those that a narrower type would take for a valid one."""
    limits = np.iinfo(input.type)
    edges = {input.low, input.high, input.marker, *input.device_codes}
    values = {*TYPES[input.type], 0, *others_codes}
    values |= {value + step for value in (*edges, *input.codes) for step in (-1, 0, 1)}
    values |= {edge ^ 2**width for edge in edges for width in _WIDTHS}
    values |= {input.low ^ 2**bit for bit in range(input.span.bit_length(), limits.bits)}
    # What does not fit the field wraps, as it would in C.
    return sorted({(value - limits.min) % 2**limits.bits + limits.min for value in values})


def _flagged(model: Model, clean: Ints) -> Ints:
    """One odd value at a time, since flags do not say whose they are. Then several at once."""
    odd = list(map(_odd_values, model.inputs, _codes_next_door(model)))
    singly = []
    for index, values in enumerate(odd):
        records = np.resize(np.roll(clean, index, axis=0), (len(values), len(odd)))
        records[:, index] = values
        singly.append(records)
    # Each record has a chance of its own, so every number of flagged inputs occurs.
    random, count = np.random.default_rng(0), _RANDOM_RECORDS
    chosen = random.random((count, len(odd))) < random.random((count, 1))
    all_odd = np.array([random.choice(values, count) for values in odd]).T
    several = np.where(chosen, all_odd, np.resize(clean, all_odd.shape))
    return np.concatenate([*singly, several, _around_half_flagged(model, clean[0]), np.zeros_like(clean[:1])])


def _around_half_flagged(model: Model, clean: Ints) -> Ints:
    """Both sides of the no-result rule, for each way of being flagged. Required inputs are flagged last."""
    order = np.argsort(np.argsort([input.required for input in model.inputs], kind="stable"))
    half = len(order) // 2
    counts = half, half + 1, len(order)
    return np.array([np.where(order < count, odd, clean) for odd in flagged_alike(model) for count in counts])


def _at_threshold(model: Model, near: Ints) -> Ints:
    """Records whose score is the threshold itself, or one above it, if a search from `near` finds any.

    It varies each half of the inputs alone, and pairs the changes that would add up to the right amount.
    """
    in_first = np.arange(len(near)) % 2 == 0
    varied = random_vectors(model, min(2**14, _SEARCHED_VALUES // len(near)))
    start = model.reference(near[np.newaxis]).score[0]
    first, second = (
        model.reference(np.where(half, varied, near)).score - start for half in (in_first, ~in_first)
    )
    found = []
    for score in model.integer.head.threshold, model.integer.head.threshold + 1:
        _, of_first, of_second = np.intersect1d(first, score - start - second, return_indices=True)
        paired = np.concatenate([[near], np.where(in_first, varied[of_first], varied[of_second])])
        results = model.reference(paired)
        found.append(paired[(results.score == score) & (results.flags == 0)][:1])
    return np.concatenate(found)


def near_threshold(model: Model, seeds: Ints) -> Ints:
    """The closest records on either side that a search finds, by mixing those of the two sides."""
    records, random = random_vectors(model, 512), np.random.default_rng(0)
    records = np.concatenate([records, seeds[:512]])
    for _ in range(12):
        margin = model.reference(records).score - model.integer.head.threshold - 0.5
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
