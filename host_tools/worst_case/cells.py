"""Dividing the values of an input into cells, which the analysis follows one by one."""

from collections.abc import Collection

import numpy as np

from ...trainer.inputs.input import Input
from ...trainer.support.arrays import Ints
from .intervals import Interval

_GRID_BITS = 11  # a range of up to 2^11 values has a cell for each, and a wider one about that many cells
_DIVIDING_BITS = 8  # a cell is divided in up to 2^8
_MAX_CELLS = 2**14
_NEAR = np.arange(-4, 5)


def _cuts_around(value: int, bits: int) -> Ints:
    """Cells that shrink towards a value, down to single ones, so that a comparison with it has one answer.

    They start at multiples of their width, for the sake of a CPU that compares byte by byte.
    """
    return np.concatenate([((value >> shift) + _NEAR) << shift for shift in range(bits)])


def cells_of(input: Input, flagged_too: bool) -> Interval:
    """Cells for every value that raises no flag, or else for every bit pattern. Their ends have a sign."""
    limits = np.iinfo(input.type)
    shift = max(input.span.bit_length() - _GRID_BITS, 0)
    grid = input.codes or np.arange(input.low >> shift, (input.high >> shift) + 1) << shift
    landmarks = {limits.min, limits.max, 0, input.low, input.high, *input.missing_codes, *input.codes}
    cuts = np.unique(np.concatenate([grid, *(_cuts_around(value, limits.bits) for value in landmarks)]))
    starts = cuts[(limits.min <= cuts) & (cuts <= limits.max)]
    ends = np.append(starts[1:] - 1, limits.max)
    if flagged_too:
        return Interval(starts, ends)
    _, flags = input.locate(starts)
    return Interval(starts[flags == 0], ends[flags == 0])


def divided(cells: Interval, chosen: Collection[int]) -> Interval:
    """The same values, with the chosen cells in smaller ones, unless that makes too many."""
    if len(cells.low) + (len(chosen) << _DIVIDING_BITS) > _MAX_CELLS:
        return cells
    starts, ends = [cells.low], [cells.high]
    for index in chosen:
        low, high = int(cells.low[index]), int(cells.high[index])
        shift = max((high - low).bit_length() - _DIVIDING_BITS, 0)
        cuts = np.arange((low >> shift) + 1, (high >> shift) + 1) << shift
        starts.append(cuts)
        ends.append(cuts - 1)
    return Interval(np.sort(np.concatenate(starts)), np.sort(np.concatenate(ends)))
