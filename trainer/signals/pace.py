"""How samples come, and which of them a front end reads."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

STRIDES = (1, 2, 4, 8, 16)  # powers of two, so that the device counts samples without dividing


@dataclass(frozen=True)
class Pace:
    """Of each hop, the last sample is read, and every `stride`th before it. The others decide nothing."""

    rate: float | None
    window: int
    hop: int
    stride: int = 1

    @property
    def hops(self) -> int:
        """In a window."""
        return self.window // self.hop

    @property
    def is_possible(self) -> bool:
        """A window needs two samples, to show that a channel is not stuck."""
        return self.stride in STRIDES and self.stride <= self.hop and self.thinned.window >= 2

    @property
    def overhang(self) -> int:
        """By how many samples a hop falls short of a whole number of strides."""
        return -self.hop % self.stride

    @property
    def first_read(self) -> int:
        """Its index in a hop."""
        return self.stride - 1 - self.overhang

    @property
    def thinned(self) -> "Pace":
        """That of the samples which are read, as the filters and tallies see them."""
        if self.stride == 1:
            return self
        hop = math.ceil(self.hop / self.stride)
        return Pace(self.rate * hop / self.hop if self.rate else None, hop * self.hops, hop)

    @property
    def spacing(self) -> float:
        """The mean step from one sample that is read to the next."""
        return self.hop / self.thinned.hop

    def spread(self, read: NDArray[Any], unread: NDArray[Any] | None = None) -> NDArray[Any]:
        """A run of which these rows are read. Between them is the row `unread`, or else the next that is read."""
        hops, within = np.divmod(np.arange(len(read)), self.thinned.hop)
        places = hops * self.hop + self.first_read + within * self.stride
        if unread is None:
            return np.repeat(read, np.diff(places, prepend=-1), axis=0)
        run = np.tile(unread, (places[-1] + 1, 1))
        run[places] = read
        return run

    def by_hop(self, run: NDArray[Any]) -> NDArray[Any]:
        """The samples that are read, along a new first axis for the run's whole hops."""
        hops = len(run) // self.hop
        whole = run[: hops * self.hop].reshape(hops, self.hop, *run.shape[1:])
        return whole[:, self.first_read :: self.stride]
