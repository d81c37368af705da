"""The time and the stack that a signal model's push takes for one hop.

Its worst case is the worst seen. The bound of `worst_case` follows one call from known inputs, whereas a hop's paths
depend on the state that all earlier samples have left.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...trainer.support.arrays import Bools, Ints
from ..link.device import Device
from ..link.feeding import Block, Pushed
from ..link.frames import Operation
from ..link.samples import front_end_of
from ..toolchain.boards import Counter
from ..worst_case import NoBoundError, WorstCase
from .made_signals import flagged_run, hard_runs
from .timing import Timing, empty_function_excess

WHY_NO_BOUND = "a hop's paths depend on all the samples before"


@dataclass(frozen=True)
class _Hops:
    costs: Ints
    ends_window: Bools
    is_flagged: Bools  # its window is


def _hop_by_hop(device: Device, run: Ints, operation: Operation, depth: int = 0) -> list[Pushed]:
    hop = front_end_of(device.model).hop
    blocks = [Block(stop) for stop in range(hop, len(run) + 1, hop)]
    return list(device.feed.run(run, blocks, operation=operation, depth=depth))


def counts_hops(device: Device, run: Ints) -> bool:
    """Whether the device's counter moves."""
    first_hop = run[: front_end_of(device.model).hop]
    return any(_hop_by_hop(device, first_hop, Operation.COUNT)[0].measures)


def deepest_stack(device: Device, run: Ints, depth: int) -> int:
    """Up to `depth`, or -1 if the firmware cannot tell."""
    front_end = front_end_of(device.model)
    runs = run[: front_end.window + front_end.hop], flagged_run(front_end)[-2 * front_end.window :]
    return max(
        max(hop.measures) for each in runs for hop in _hop_by_hop(device, each, Operation.STACK, depth)
    )


class HopTimer:
    """`elf` is the firmware that the device runs, if that is known."""

    def __init__(self, device: Device, counter: Counter, elf: Path | None) -> None:
        self._device, self._counter, self._front_end = device, counter, front_end_of(device.model)
        self._excess = 0
        if elf is not None:
            with suppress(NoBoundError):
                self._excess = empty_function_excess(counter, WorstCase(device.model, elf))

    def worst_in_range(self) -> int:
        """On hard signals, which follow from the model alone."""
        return int(self._hops(hard_runs(self._front_end)).costs.max())

    def timing(self, runs: Sequence[Ints]) -> Timing:
        """The mean is over the hops of `runs` that end a window."""
        usual = self._hops(runs)
        in_range = int(usual.costs[usual.ends_window & ~usual.is_flagged].max(initial=self.worst_in_range()))
        flagged = max(
            in_range, int(usual.costs.max()), int(self._hops([flagged_run(self._front_end)]).costs.max())
        )
        return Timing(
            self._counter, float(usual.costs[usual.ends_window].mean()), in_range, flagged, WHY_NO_BOUND
        )

    def _hops(self, runs: Sequence[Ints]) -> _Hops:
        hops = [hop for run in runs for hop in _hop_by_hop(self._device, run, Operation.COUNT)]
        return _Hops(
            costs=np.array(
                [(self._counter.count(np.array(hop.measures)) + self._excess).sum() for hop in hops]
            ),
            ends_window=np.array([hop.result is not None for hop in hops]),
            is_flagged=np.array([bool(hop.result and hop.result[-1]) for hop in hops]),
        )
