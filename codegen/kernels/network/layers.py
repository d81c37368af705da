"""Each layer's tables, and the shape of its loops."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....trainer.model.model import Optimize
from ....trainer.scorers.network.layers import IntegerLayer
from ....trainer.scorers.network.reach import ActivationReach
from ....trainer.scorers.network.scorer import IntegerNetwork
from ...c.comments import comment
from ...c.literals import initialiser, wrap
from ...c.rom import filled
from .pairs import SUM_LIFT, Paired, paired

# Thumb-1 loads an unsigned 16-bit number at a fixed offset in one instruction, but a signed one in two.
WEIGHT_LIFT = 2**15
_WEIGHTS_IN_REACH = 32  # of such an offset
_GROUPS = 2, 3, 1  # how many units may share each load of an activation, by preference
_ARRAYS = "even", "odd"  # layers take their activations from these in turn


@dataclass(frozen=True)
class Dense:
    number: int  # from 1
    taken: int  # activations
    units: int
    is_hidden: bool
    source: str
    target: str
    shift: int
    weights: list[str]  # the lines of each table
    biases: list[str]
    # For speed: units go a `group` at a time, through `rounds` of a loop with `run` activations, and then the rest.
    group: int
    rounds: int
    run: int
    rest: int
    paired: Paired | None  # for speed with the DSP instructions, where they pay

    @property
    def shifting(self) -> str:
        """C that follows a sum."""
        return f">> {self.shift}" if self.shift >= 0 else f"<< {-self.shift}"


def dense_layers(
    prefix: str, scorer: IntegerNetwork, score_names: Sequence[str], optimize: Optimize
) -> list[Dense]:
    layers, reach = [], ActivationReach.of_feeds(scorer.feeds)
    for depth, layer in enumerate(scorer.layers):
        units, taken = len(layer.biases), len(layer.weights[0])
        is_hidden = depth + 1 < len(scorer.layers)
        names = [f"unit {unit}" for unit in range(units)] if is_hidden else _titles(score_names)
        group = next(size for size in _GROUPS if units % size == 0) if optimize == "speed" else 1
        rounds = math.ceil(taken / (_WEIGHTS_IN_REACH // group))
        run, rest = divmod(taken, rounds)
        layers.append(
            Dense(
                number=depth + 1,
                taken=taken,
                units=units,
                is_hidden=is_hidden,
                source=_ARRAYS[depth % 2],
                target=_ARRAYS[(depth + 1) % 2] if is_hidden else "sums",
                shift=layer.shift,
                weights=_weight_lines(layer, names, group, is_lifted=optimize == "speed"),
                biases=_bias_lines(layer),
                group=group,
                rounds=rounds,
                run=run,
                rest=rest,
                paired=paired(prefix, layer, names, int(reach.tops.max())) if optimize == "speed" else None,
            )
        )
        if is_hidden:
            reach = layer.passed_on(reach)
    return layers


def _titles(score_names: Sequence[str]) -> list[str]:
    return ["the score"] if len(score_names) == 1 else [f'"{name}"' for name in score_names]


def _weight_lines(layer: IntegerLayer, names: Sequence[str], group: int, is_lifted: bool) -> list[str]:
    """Group after group, and within one, activation after activation."""
    lines = []
    for first in range(0, len(names), group):
        weights = np.array(layer.weights[first : first + group]).T.ravel().tolist()
        cells = [f"{weight + WEIGHT_LIFT}u" if is_lifted else str(weight) for weight in weights]
        lines += [comment(" and ".join(names[first : first + group])), *filled(cells)]
    return lines


def _bias_lines(layer: IntegerLayer) -> list[str]:
    """Each also takes back what is left of the sum's lift after the shift."""
    lift = int(math.ldexp(SUM_LIFT, -layer.shift))
    return filled(initialiser(wrap(bias - lift), "int32_t") for bias in layer.biases)
