"""Seeded random networks of one to three layers."""

from itertools import pairwise

import numpy as np

from firmfit.trainer.scorers.network.feeds import Ramp, Table
from firmfit.trainer.scorers.network.layers import Layer
from firmfit.trainer.scorers.network.scorer import Network


def _feed(random, input):
    if input.categories:
        return Table(rows=random.normal(size=(input.span + 3, random.integers(1, 4))).tolist())
    low, high = input.bounds
    if random.random() < 0.3:
        # As an import may have it: no clamp, and a fill that is no valid value.
        return Ramp(
            low=2 * low - high, high=2 * high - low, fill=random.uniform(2 * low - high, 2 * high - low)
        )
    ends = np.sort(random.choice(input.span + 1, 2, replace=False))
    first, last = input.value_at(np.where(random.random(2) < 0.3, [0, input.span], ends))
    return Ramp(low=first, high=last, fill=random.uniform(low, high))


def random_network(random, inputs, outputs, hidden=None):
    feeds = [_feed(random, input) for input in inputs]
    if hidden is None:
        hidden = random.integers(2, 8, size=random.choice(3, p=[0.2, 0.4, 0.4]))
    layers = [
        Layer(weights=random.normal(size=(units, taken)).tolist(), biases=random.normal(0.3, 0.5, units))
        for taken, units in pairwise([sum(feed.width for feed in feeds), *hidden, outputs])
    ]
    return Network(feeds=feeds, layers=layers)
