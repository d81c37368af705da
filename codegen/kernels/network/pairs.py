"""A layer for the DSP instructions of a Cortex-M4, which multiply two pairs of signed 16-bit numbers at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....trainer.scorers.network.layers import IntegerLayer
from ...c.comments import comment
from ...c.literals import hexadecimal
from ...c.rom import filled

_HALF = 2**15  # the least activation that a signed lane cannot hold
SUM_LIFT = 2**31  # as NAME_SUM_LIFT in shared.h.j2
_FEWEST_UNITS = 3  # that repay the pairing of the activations
_GROUPS = 4, 3, 2, 1  # how many units may share each load of a pair, by preference
_MOST_UNROLLED = 16  # instructions that multiply, in one round of a loop


@dataclass(frozen=True)
class Paired:
    count: int  # of pairs. The last of an odd number of activations has a zero beside it.
    # Whether activations are lowered by half their range, to fit. Each unit then has its own start in the table.
    is_centred: bool
    words: list[str]  # the lines of the table
    # Units go a `group` at a time, through `rounds` of a loop with `run` pairs, and then the rest.
    group: int
    rounds: int
    run: int
    rest: int


def paired(prefix: str, layer: IntegerLayer, names: Sequence[str], top: int) -> Paired | None:
    """None where it would not pay. `top` is the highest activation that the layer can be given."""
    units, taken = len(layer.biases), len(layer.weights[0])
    if units < _FEWEST_UNITS or taken < 2:
        return None
    count, is_centred = math.ceil(taken / 2), top >= _HALF
    group = next(size for size in _GROUPS if units % size == 0)
    rounds = math.ceil(count / (_MOST_UNROLLED // group))
    run, rest = divmod(count, rounds)
    weights = np.pad(layer.weights, [(0, 0), (0, taken % 2)]).reshape(units, count, 2)
    words = []
    for first in range(0, units, group):
        own = weights[first : first + group]
        words.append(comment(" and ".join(names[first : first + group])))
        if is_centred:
            starts = (SUM_LIFT + _HALF * own.sum(axis=(1, 2))) % 2**32
            words += filled(map(hexadecimal, starts.tolist()))
        pairs = own.transpose(1, 0, 2).reshape(-1, 2).tolist()
        words += filled(f"{prefix.upper()}_LANES({low}, {high})" for low, high in pairs)
    return Paired(count, is_centred, words, group, rounds, run, rest)
