"""Test vectors. They come from the model's parameters, never from patients."""

from functools import partial

import numpy as np

from ..trainer.inputs.input import NO_POSITION, TYPES, Input
from ..trainer.model.model import Model
from ..trainer.scorers.sweeps import range_ends, sweep, unflagged
from ..trainer.support.arrays import Ints
from .interface import interface_of
from .stages import head_of

_WIDTHS = (8, 15, 16)  # the first bit that is lost when a field is read through a narrower type
_RANDOM_RECORDS = 128
_MIXTURES = 4096
_EXTREMES = 8  # at each end


def vectors(model: Model) -> Ints:
    """Records for each part of the scorer, for each rule of screening, and for the head's decision."""
    of_scorer = to_records(model, model.integer.scorer.probes(model.inputs))
    drawn = random_vectors(model, _RANDOM_RECORDS)
    ends = to_records(model, range_ends(model.inputs))
    clean = np.concatenate([drawn[model.reference(drawn).flags == 0], ends])
    parts = np.concatenate([of_scorer, _powers_of_two(model), clean, _flagged(model, clean)])
    of_head = head_of(model).test_records(of_scorer, partial(random_vectors, model))
    return np.concatenate([parts, _extremes(model, parts), of_head])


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
    middle = to_records(model, np.array([[input.span // 2 for input in model.inputs]]))
    limits = np.iinfo(model.inputs[index].type)
    values = np.arange(limits.min, limits.max + 1)
    records = np.repeat(middle, len(values), axis=0)
    records[:, index] = values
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
    optional_first = np.argsort([input.required for input in model.inputs], kind="stable")
    half = len(model.inputs) // 2
    records = []
    for odd in flagged_alike(model):
        for count in half, half + 1, len(model.inputs):
            record, flagged = clean.copy(), optional_first[:count]
            record[flagged] = odd[flagged]
            records.append(record)
    return np.array(records)
