"""Searches for records that each class wins, and for those at which two classes tie or nearly do."""

import numpy as np

from ....trainer.model.model import Model
from ....trainer.support.arrays import Ints
from ..protocol import Draw

_RECORDS = 1024
_ROUNDS = 8
_HALVINGS = 32  # enough to bring any two values of a field side by side


def _shortfalls(model: Model, records: Ints) -> Ints:
    """Per record and class, how far it trails the winner. A record without a result trails furthest."""
    results = model.reference(records)
    assert results.class_scores is not None
    trailing = results.class_scores.max(axis=1, keepdims=True) - results.class_scores
    return np.where(results.lacking[:, np.newaxis], 2**32, trailing)


def one_per_class(model: Model, seeds: Ints, draw: Draw) -> Ints:
    """For each class a record that it wins, or else the closest that a search finds."""
    random, drawn = np.random.default_rng(0), draw(_RECORDS)
    records = np.concatenate([drawn, seeds[:_RECORDS]])
    for _ in range(_ROUNDS):
        shortfalls = _shortfalls(model, records)
        best: Ints = records[shortfalls.argmin(axis=0)]
        losing = best[shortfalls.min(axis=0) > 0]
        if not len(losing):
            break
        is_redrawn = random.random(drawn.shape) < 2 / (1 + len(model.inputs))
        varied = np.where(is_redrawn, random.permuted(drawn, axis=0), np.resize(losing, drawn.shape))
        records = np.concatenate([best, varied])
    return best


def near_ties(model: Model, winners: Ints) -> Ints:
    """The `winners`, and on the way from each to the next two, the records on both sides of a change of label."""
    near = np.concatenate([winners, winners])
    far = np.concatenate([np.roll(winners, 1, axis=0), np.roll(winners, 2, axis=0)])
    label = model.reference(near).label
    is_category = [bool(input.categories) for input in model.inputs]
    for _ in range(_HALVINGS):
        middle = np.where(is_category, near, (near + far) // 2)
        is_alike = (model.reference(middle).label == label)[:, np.newaxis]
        near, far = np.where(is_alike, middle, near), np.where(is_alike, far, middle)
    return np.unique(np.concatenate([winners, near, far]), axis=0)
