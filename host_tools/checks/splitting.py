"""How `verify` cuts a run of samples into calls of push. No result may depend on that."""

import zlib

import numpy as np

from ...trainer.signals.front_end import FrontEnd, window_ends
from ...trainer.support.arrays import Ints
from ..link.feeding import WHOLE, Block

_SHARE_WITHOUT_WINDOW = 0.1  # the chance, at each window, of each kind of block that ends none
_MOST_HOPS = 5  # in a long block, other than those that fill the FIFO


def window_by_window(front_end: FrontEnd, run: Ints) -> list[Block]:
    """At most one window ends in each block, so that every window is seen.

    The choices follow from the run's first window, so a saved start of a run is cut as the whole was.
    """
    hop, blocks, start = front_end.hop, [], 0
    random = np.random.default_rng(zlib.crc32(run[: front_end.window].astype("<i4").tobytes()))

    def step() -> int:
        return int(random.choice([WHOLE, WHOLE, 1, 1 + int(random.integers(hop))]))

    for end in window_ends(len(run), front_end.window, hop).tolist():
        # Blocks that end no window: one that stops just short, one that stops anywhere, and an empty one.
        for stop in sorted([end - 1, int(random.integers(start, end)), start]):
            if random.random() < _SHARE_WITHOUT_WINDOW:
                blocks.append(Block(stop, step()))
        start = min(end + int(random.choice([0, hop - 1, int(random.integers(hop))])), len(run))
        blocks.append(Block(start, step()))
    return blocks if start == len(run) else [*blocks, Block(len(run))]


def several_at_once(front_end: FrontEnd, samples: int, fifo_samples: int) -> list[Block]:
    """Each block is one call, of a few hops. The first is as long as the device's FIFO allows."""
    random, blocks = np.random.default_rng(0), [Block(min(fifo_samples, samples // 2))]
    while (start := blocks[-1].stop) < samples:
        length = int(random.integers(front_end.hop + 1, _MOST_HOPS * front_end.hop + 1))
        blocks.append(Block(min(start + min(length, fifo_samples), samples)))
    return blocks
