"""The steps of the front end that depend on the sample before, compiled by numba, which is slow to import.

Arrays have a row per hop and a column per sample. A hop is `fresh` if the front end starts anew with it.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..support.arrays import Bools, Ints
from .tallies import ENVELOPE_BITS, UNEVEN_SHIFT

Samples = NDArray[np.int32]
compiled = njit(cache=True, nogil=True)


@compiled
def stage(inputs: Samples, fresh: Bools, shift: int, drop: int) -> tuple[Samples, Samples]:
    """Its level less `drop` low bits, and its swing."""
    levels, swings, level = np.empty_like(inputs), np.empty_like(inputs), np.int64(0)
    for hop in range(len(inputs)):
        if fresh[hop]:
            level = np.int64(inputs[hop, 0]) << shift
        for sample in range(inputs.shape[1]):
            swing = inputs[hop, sample] - (level >> shift)
            level += swing
            levels[hop, sample], swings[hop, sample] = level >> drop, swing
    return levels, swings


@compiled
def differing(signs: Bools, others: Bools, fresh: Bools, lag: int) -> Ints:
    length, counts, start = signs.shape[1], np.zeros(len(signs), np.int64), 0
    flat = others.ravel()
    for hop in range(len(signs)):
        if fresh[hop]:
            start = hop * length
        first = hop * length - lag  # where the other signs begin
        early = min(length, max(0, start - first))  # how many of them lie before the start
        own, earlier, count = signs[hop, early:], flat[first + early :], 0
        for sample in range(early):
            count += signs[hop, sample]
        for sample in range(length - early):
            count += own[sample] != earlier[sample]
        counts[hop] = count
    return counts


@compiled
def beats(swings: Samples, fresh: Bools, decay: int, rest: int, window: int) -> Ints:
    """A row for each of `tallies.OF_BEATS`, and a column per hop."""
    tallies = np.zeros((5, len(swings)), np.int64)
    envelope = since = seen = before = 0
    for hop in range(len(swings)):
        if fresh[hop]:
            envelope = since = seen = 0
        count = longest = change = uneven = 0
        shortest = window
        for swing in swings[hop]:
            size = abs(int(swing)) << ENVELOPE_BITS
            envelope -= envelope >> decay
            since = min(since + 1, window)
            if 2 * size <= envelope:
                continue
            envelope = max(envelope, size)
            if since < rest:
                continue
            count += 1
            longest = max(longest, since)
            if seen >= 1:
                shortest = min(shortest, since)
            if seen >= 2:
                change += abs(since - before)
                uneven += abs(since - before) > since >> UNEVEN_SHIFT
            seen, before, since = seen + 1, since, 0
        for row, tally in enumerate((count, max(longest, since), shortest, change, uneven)):
            tallies[row, hop] = tally
    return tallies


@compiled
def stillness(samples: Samples, fresh: Bools) -> Ints:
    """At each hop's end, how many samples in a row have been the same."""
    counts, count, last = np.zeros(len(samples), np.int64), 0, samples[0, 0]
    for hop in range(len(samples)):
        if fresh[hop]:
            count = 0
        for sample in samples[hop]:
            count = count + 1 if sample == last else 1
            last = sample
        counts[hop] = count
    return counts
