"""The results that the self-test gives an alarm, and a checksum of the states that must follow."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ....trainer.model.model import Model
from ....trainer.signals.alarm import Alarm, AlarmState
from ...c.rom import Column, Rom
from ..protocol import checksum
from .sequences import Sequences


@dataclass(frozen=True)
class Probe:
    results: Rom
    count: int
    skipped: int  # results of the refractory time that are left out after each alarm
    checksum: int


def probe_of(model: Model, alarm: Alarm, prefix: str) -> Probe:
    sequences = Sequences(model, alarm)
    sequence = sequences.for_self_test()
    stretches = [(label, len(list(same))) for label, same in groupby(sequence.labels.tolist())]
    columns = {
        "label": Column([label for label, _ in stretches]),
        "repeats": Column([count for _, count in stretches], "how many results in a row have it"),
    }
    states = sequences.states(sequence.labels, sequence.skipped).astype(np.int64)
    folded = int(checksum(states[np.newaxis])[0])
    if model.front_end:  # which also counts its alarms
        folded = (folded + int(np.count_nonzero(states == AlarmState.RAISED))) % 2**32
    return Probe(Rom(prefix, "alarm_results", columns), len(states), sequence.skipped, folded)
