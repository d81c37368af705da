"""The signal that the self-test generates, and a checksum of what the front end must make of it."""

from dataclasses import dataclass

import numpy as np

from ....trainer.model.model import Model
from ....trainer.signals.alarm import AlarmState
from ....trainer.signals.front_end import FrontEnd
from ...interface import Field, Interface
from ..protocol import checksum

BLOCK = 2  # samples per call, unless a hop is shorter
_HOPS_AFTER_A_WINDOW = 2
_LEAST_SAMPLES = 100
# The generator of Numerical Recipes, modulo 2^32.
_FACTOR, _INCREMENT = 1664525, 1013904223
_QUIETER = 7  # a mask for the bits by which a sample is made smaller
_QUIETER_AT = 4  # where they lie in the generator's word


@dataclass(frozen=True)
class Noise:
    """One channel's. At its loudest it reaches beyond the range, where the field has room for that."""

    field: Field
    shift: int  # of the generator's word


@dataclass(frozen=True)
class Probe:
    noises: list[Noise]
    block: int
    blocks: int
    checksum: int
    factor = _FACTOR
    increment = _INCREMENT
    quieter = _QUIETER
    quieter_at = _QUIETER_AT

    @property
    def samples(self) -> int:
        return self.block * self.blocks


def probe_of(model: Model, front_end: FrontEnd, samples: Interface) -> Probe:
    noises = [Noise(field, _shift(field)) for field in samples.fields]
    block = min(BLOCK, front_end.hop)
    blocks = max(front_end.window + _HOPS_AFTER_A_WINDOW * front_end.hop, _LEAST_SAMPLES) // block
    word, values = 0, []
    for _ in range(block * blocks):
        for noise in noises:
            word = (word * _FACTOR + _INCREMENT) % 2**32
            values.append(noise.field.input.low + (word >> noise.shift >> (word >> _QUIETER_AT & _QUIETER)))
    windows = front_end.windows([np.array(values).reshape(-1, len(noises))])
    results = model.window_results(windows, integer=True)
    shown = np.column_stack([windows.features.view(np.uint16), results.score, results.label, results.flags])
    if model.alarm:
        states = model.alarm_states(results)
        shown = np.column_stack([shown, states, states == AlarmState.RAISED])
    return Probe(noises, block, blocks, int(checksum(shown.astype(np.int64).reshape(1, -1))[0]))


def _shift(field: Field) -> int:
    room = int(np.iinfo(field.input.type).max) - field.input.low
    return 32 - min(max(field.input.span.bit_length(), 1), (room + 1).bit_length() - 1)
