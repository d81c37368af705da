"""The few records that a device can afford to store, and what they cover."""

import numpy as np

from ..trainer.model.model import Model
from ..trainer.scorers.sweeps import range_ends
from ..trainer.support.arrays import Ints
from .interface import interface_of
from .vectors import flagged_alike, near_threshold, to_records

_EVERY_EIGHTH = slice(None, None, 8)  # of the records near the threshold: the closest on each side


def self_test(model: Model) -> tuple[Ints, str]:
    """The records, and a sentence on their coverage.

    First come all inputs flagged alike, then each rule of the schema and the threshold, then the scorer.
    """
    own = model.integer.scorer.self_test(model.inputs, interface_of(model).record_bytes)
    of_scorer, lowest = to_records(model, own.positions), to_records(model, range_ends(model.inputs))[0]
    chosen = [*flagged_alike(model)]
    for index, input in enumerate(model.inputs):
        for code in [*input.device_codes, input.marker] if input.required else input.device_codes:
            record = lowest.copy()
            record[index] = code
            chosen.append(record)
    return np.concatenate([chosen, near_threshold(model, of_scorer)[_EVERY_EIGHTH], of_scorer]), own.coverage
