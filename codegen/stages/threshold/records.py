"""Searches for records whose score is at or beside the threshold."""

import numpy as np

from ....trainer.heads.threshold import IntegerThresholdHead
from ....trainer.model.model import Model
from ....trainer.support.arrays import Ints
from ..protocol import Draw

KEPT_PER_SIDE = 8
_ROUNDS = 12
_RECORDS_PER_ROUND = 512
# In each half of the search for a score that equals the threshold:
_MOST_RECORDS = 2**14
_MOST_VALUES = 2**18


def _threshold(model: Model) -> int:
    return model.head_as(IntegerThresholdHead).threshold


def near_threshold(model: Model, seeds: Ints, draw: Draw) -> Ints:
    """The closest records above it and then below it, found by mixing those of the two sides."""
    random = np.random.default_rng(0)
    records = np.concatenate([draw(_RECORDS_PER_ROUND), seeds[:_RECORDS_PER_ROUND]])
    is_category = [bool(input.categories) for input in model.inputs]
    border = _threshold(model) + 0.5  # between the highest negative score and the lowest positive
    for _ in range(_ROUNDS):
        margin = model.reference(records).score - border
        closest_first = np.argsort(np.abs(margin), kind="stable")
        records, margin = records[closest_first], margin[closest_first]
        above = records[margin > 0][:KEPT_PER_SIDE]
        below = records[margin < 0][:KEPT_PER_SIDE]
        best = np.concatenate([above, below])
        if not len(above) or not len(below):
            break
        first = above[random.integers(len(above), size=_RECORDS_PER_ROUND)]
        second = below[random.integers(len(below), size=_RECORDS_PER_ROUND)]
        share = random.random(first.shape)
        between = np.rint(first + share * (second - first)).astype(np.int64)
        either = np.where(share < 0.5, first, second)
        records = np.unique(np.concatenate([best, np.where(is_category, either, between)]), axis=0)
    return best


def at_threshold(model: Model, near: Ints, draw: Draw) -> Ints:
    """Records whose score is the threshold itself, or one above it, if a search from `near` finds any.

    It varies each half of the inputs alone, and pairs the changes that would add up to the right amount.
    """
    in_first = np.arange(len(near)) % 2 == 0
    varied = draw(min(_MOST_RECORDS, _MOST_VALUES // len(near)))
    start = model.reference(near[np.newaxis]).score[0]
    by_first = model.reference(np.where(in_first, varied, near)).score - start
    by_second = model.reference(np.where(in_first, near, varied)).score - start
    threshold, found = _threshold(model), []
    for score in threshold, threshold + 1:
        _, of_first, of_second = np.intersect1d(by_first, score - start - by_second, return_indices=True)
        paired = np.concatenate([[near], np.where(in_first, varied[of_first], varied[of_second])])
        results = model.reference(paired)
        found.append(paired[(results.score == score) & (results.flags == 0)][:1])
    return np.concatenate(found)
