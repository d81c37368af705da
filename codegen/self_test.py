"""The few records that a device can afford to store, and what they cover."""

from dataclasses import dataclass

import numpy as np

from ..trainer.model.model import Model
from ..trainer.scorers import IntegerSumOfCurves, IntegerSumOfTrees
from ..trainer.scorers.trees.witnesses import Witnesses
from ..trainer.support.frozen import Ints
from .interface import interface_of
from .vectors import clean_vectors, flagged_alike, near_threshold, range_ends, to_records

_SAMPLE_BYTES = 4096
_COMPLETE_BYTES = 8192  # a test that misses nothing is worth twice the room
_ANSWER_BYTES = 8
_FEWEST_RECORDS = 16


@dataclass(frozen=True)
class SelfTest:
    records: Ints
    coverage: str  # a sentence for the header


def self_test(model: Model) -> SelfTest:
    """First all inputs flagged alike, then each rule of the schema and the threshold, then the scorer."""
    of_scorer = _of_scorer(model)
    chosen, lowest = [*flagged_alike(model)], range_ends(model)[0]
    for index, input in enumerate(model.inputs):
        for code in [*input.device_codes, input.marker] if input.required else input.device_codes:
            record = lowest.copy()
            record[index] = code
            chosen.append(record)
    closest = near_threshold(model, of_scorer.records)[::8]
    return SelfTest(np.concatenate([chosen, closest, of_scorer.records]), of_scorer.coverage)


def _room(model: Model, size: int) -> int:
    return max(_FEWEST_RECORDS, size // (interface_of(model).record_bytes + _ANSWER_BYTES))


def _of_scorer(model: Model) -> SelfTest:
    scorer, room = model.integer.scorer, _room(model, _SAMPLE_BYTES)
    if isinstance(scorer, IntegerSumOfTrees):
        limit = _room(model, _COMPLETE_BYTES)
        witnesses = to_records(model, Witnesses(model.inputs, scorer.trees).merged(limit))
        if len(witnesses) <= limit:
            coverage = "They show any one wrong split or leaf that can change a score."
        else:
            witnesses = witnesses[:room]
            coverage = "They are a sample: most wrong splits and leaves go unseen, so checksum the flash too."
        return SelfTest(np.concatenate([range_ends(model), witnesses]), coverage)
    clean = clean_vectors(model)
    if isinstance(scorer, IntegerSumOfCurves):
        one_sweep = clean[: len(clean) // 2]
        return SelfTest(one_sweep, "They reach every segment and category of every input.")
    return SelfTest(
        np.random.default_rng(0).permutation(clean)[:room],
        "They reach every input's weight, but a wrong table entry may go unseen, so checksum the flash too.",
    )
