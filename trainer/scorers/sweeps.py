"""What the shapes share to make their test vectors."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..inputs.input import Input
from ..support.arrays import Ints
from ..support.frozen import Frozen

SAMPLE_BYTES = 4096  # of flash, for a self-test that cannot be complete
_ANSWER_BYTES = 8
_FEWEST_RECORDS = 16
_SEARCHED = 2**16  # positions of one input or segment; a longer range is sampled


def sweep(probes: Sequence[Ints]) -> Ints:
    """All inputs go through their positions at once, and then again in another order."""
    random, rows = np.random.default_rng(0), max(map(len, probes))
    columns = [np.resize(points, rows) for points in probes]
    return np.array([[*column, *random.permutation(column)] for column in columns]).T


def within(input: Input, positions: Ints | Sequence[int]) -> Ints:
    """Each position once, in order, and moved into range."""
    return np.unique(np.clip(positions, 0, input.span)).astype(np.int64)


def unflagged(input: Input, positions: Ints) -> Ints:
    """A position that is a missing code gives way to its neighbours."""
    holes = [] if input.categories else [code - input.low for code in input.device_codes]
    hit = np.intersect1d(positions, holes).astype(np.int64)
    usable = np.setdiff1d(np.concatenate([positions, hit - 1, hit + 1]).clip(0, input.span), holes)
    return usable if len(usable) else positions


def range_ends(inputs: Sequence[Input]) -> Ints:
    """Two records: every input at the low end of its range, and every one at the high end."""
    return np.array([unflagged(input, np.array([0, input.span]))[[0, -1]] for input in inputs]).T


def room(flash_bytes: int, record_bytes: int) -> int:
    """How many records fit, each with its answer."""
    return max(_FEWEST_RECORDS, flash_bytes // (record_bytes + _ANSWER_BYTES))


def searched(last: int) -> Ints:
    """The positions up to `last` among which to look for one that shows a mistake."""
    if last < _SEARCHED:
        return np.arange(last + 1)
    return np.random.default_rng(0).integers(last + 1, size=_SEARCHED)


def off_by_one(part: Frozen, *parameters: str) -> Iterator[dict[str, int]]:
    for name in parameters:
        for error in -1, 1:
            yield {name: getattr(part, name) + error}
