"""Which part of long recordings `verify` sends, so that it ends within about a minute.

The choice follows from the seed and the kind of device. No clock takes part, so a run can be repeated.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...codegen.interface import interface_of
from ...trainer.heads.results import Results
from ...trainer.model.model import Model
from ...trainer.signals.alarm import AlarmState
from ...trainer.support.arrays import INT32_MAX, Ints
from ...trainer.support.plurals import counted
from ..emulators.launches import choose_emulator
from ..link.frames import ANSWER_BYTES
from ..link.samples import front_end_of
from ..toolchain.boards import find_board
from .alarm_stretch import raising_stretch
from .connecting import DeviceOptions

if TYPE_CHECKING:
    from ...trainer.recordings.study import Study

_SECONDS = 30  # on the link. The rest of the minute is for reading, building and a busy computer.
_LEAST_SHARE = 1 / 3  # of those, for the recordings, however much the test vectors and signals need
_LONG_CALLS_SHARE, _FEWEST_LONG_WINDOWS = 1 / 8, 6
# What passes in a second, by emulator: roughly that of its slowest board, on two cores that have other work too.
_BYTES_PER_SECOND = {None: 500_000, "unicorn": 100_000, "qemu": 20_000, "simavr": 15_000, "renode": 3_000}
_BAUDS_PER_BYTE = 13  # ten bits, and the framing
_WINDOW_BYTES = 150  # asking for a window's result takes about as long as so many bytes
_FEWEST_RECORDINGS = 8  # long ones are cut, so that so many get a share


@dataclass(frozen=True)
class Part:
    """Some windows in a row of one recording."""

    index: int
    recording: str
    windows_before: int
    windows: int
    of_windows: int
    samples: range  # that they cover, counted since the recording began


@dataclass(frozen=True)
class Choice:
    parts: list[Part]  # in the data's order
    recordings: int  # this and the next count all of the data
    windows: int
    seed: int

    @property
    def chosen_windows(self) -> int:
        return sum(part.windows for part in self.parts)

    def __str__(self) -> str:
        recordings = counted(self.recordings, "recording")
        if self.chosen_windows == self.windows:
            return f"all {self.windows:,} windows of {recordings}"
        sent = f"{self.chosen_windows:,} of {self.windows:,} windows"
        if len(self.parts) < self.recordings:
            sent += f", from {len(self.parts):,} of {recordings} that --seed {self.seed} chose"
        return f"{sent} (--exhaustive sends all)"


def allowed_bytes(options: DeviceOptions) -> float:
    if options.port is not None:
        return _SECONDS * options.baud / _BAUDS_PER_BYTE
    return _SECONDS * _BYTES_PER_SECOND[choose_emulator(find_board(options.board), options.emulator)]


class Allowance:
    """How the bytes that a run may send are shared out."""

    def __init__(self, model: Model, bytes: float) -> None:
        interface = interface_of(model)
        assert interface.samples
        self._model, self._bytes, self._window = model, bytes, front_end_of(model).window
        self._record_bytes, self._sample_bytes = interface.record_bytes, interface.samples.record_bytes

    @property
    def long_samples(self) -> int:
        """The most for the check of several windows in one call."""
        samples = min(_LONG_CALLS_SHARE * self._bytes / self._sample_bytes, INT32_MAX)
        return max(int(samples), _FEWEST_LONG_WINDOWS * self._window)

    def cost(self, vectors: int, samples: int, windows: int) -> int:
        """A test vector is sent up to three times: to predict, to explain and for the head's functions."""
        of_vectors = 3 * vectors * (self._record_bytes + ANSWER_BYTES)
        return of_vectors + samples * self._sample_bytes + windows * (self._record_bytes + _WINDOW_BYTES)

    def choose(self, study: "Study", spent: int, seed: int, results: Results | None) -> Choice:
        """With an alarm, `results` are the integer ones of all windows, and a stretch that raises it is sent."""
        allowed = max(self._bytes - spent, _LEAST_SHARE * self._bytes)
        sent = self._windows_to_send(study, allowed, seed, None)
        if results is not None:
            is_raised = self._model.alarm_states(results, study.restarts) == AlarmState.RAISED
            if not any(is_raised[windows].any() for windows in sent.values()):
                stretch = raising_stretch(self._model, study, results, seed)
                sent = self._windows_to_send(study, allowed, seed, stretch)
        parts = [_part(study, index, windows) for index, windows in sorted(sent.items()) if windows]
        return Choice(parts, len(study.recordings), len(study.end), seed)

    def _windows_to_send(
        self, study: "Study", allowed: float, seed: int, stretch: range | None
    ) -> dict[int, range]:
        """By recording, from its start, in a seeded order while the allowance lasts. There is at least one.

        The recording with the `stretch` starts there instead, and gets all of that whatever it costs.
        """
        offered = {index: own for index in range(len(study.recordings)) if (own := _windows_of(study, index))}
        costs = {index: self._running_costs(study.end[own]) for index, own in offered.items()}
        if stretch:
            index = int(study.recording[stretch.start])
            offered[index] = range(stretch.start, offered[index].stop)
            running = self._running_costs(study.end[offered[index]])
            paid = running[len(stretch)]
            costs[index], allowed = (running - paid).clip(min=0), max(allowed - paid, 0)
        order = np.random.default_rng(seed).permutation(list(costs)).tolist()
        return {index: offered[index][:count] for index, count in _share_out(costs, order, allowed).items()}

    def _running_costs(self, ends: Ints) -> Ints:
        """Of sending none of a recording's windows, the first, the first two, and so on."""
        samples = np.diff(ends, prepend=0).clip(max=self._window)
        each = samples * self._sample_bytes + self.cost(vectors=0, samples=0, windows=1)
        return np.concatenate([[0], each.cumsum()])


def _windows_of(study: "Study", recording: int) -> range:
    return range(*np.searchsorted(study.recording, [recording, recording + 1]))


def _part(study: "Study", index: int, windows: range) -> Part:
    own = _windows_of(study, index)
    samples = range(study.end[windows.start] - study.window, study.end[windows[-1]])
    return Part(
        index, study.recordings[index].name, windows.start - own.start, len(windows), len(own), samples
    )


def _share_out(costs: Mapping[int, Ints], order: Sequence[int], allowed: float) -> dict[int, int]:
    """How many windows each recording gets. What short ones leave of their shares goes to the long ones."""
    counts, left = dict.fromkeys(order, 0), allowed
    for most in allowed / min(len(order), _FEWEST_RECORDINGS), allowed:
        for index in order:
            left += costs[index][counts[index]]
            counts[index] = int(np.searchsorted(costs[index], min(most, left), side="right")) - 1
            left -= costs[index][counts[index]]
    if not any(counts.values()):
        counts[order[0]] = 1
    return counts
