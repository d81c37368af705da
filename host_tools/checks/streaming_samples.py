"""Playing recordings to a device a hop at a time, and checking each window."""

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...trainer.heads.results import Results
from ...trainer.model.model import Model
from ...trainer.signals.alarm import States
from ...trainer.signals.front_end import Windows
from ...trainer.support.arrays import Bools, Floats, Ints
from ..link.feeding import Block, Pushed
from ..link.samples import front_end_of, runs_of
from .connecting import DeviceOptions, open_device
from .sensor import Disturbances
from .streaming import StreamedWindow, StreamSummary, effects
from .verdict import Answer

if TYPE_CHECKING:
    from ...trainer.recordings.study import Study

_NO_ANSWER = Answer(score=0, label=0, flags=0)  # stands in where a faulty push ends no window


@dataclass(frozen=True)
class _Piece:
    """Unbroken samples as the device gets them, and per window what it should make of them."""

    recording: str
    first: int  # samples of its recording before it
    played: int  # samples of all recordings before it
    windows_before: int  # that those would have given without dropouts
    samples: Ints
    features: Ints
    wanted: Results
    alarm_states: States | None
    changed: Bools
    shifts: Floats

    def agrees_with(self, pushed: Pushed, window: int) -> bool:
        if (
            pushed.ended != 1
            or pushed.result is None
            or Answer(*pushed.result) != Answer.of(self.wanted, window)
        ):
            return False
        if pushed.alarm and self.alarm_states is not None:
            has_state = pushed.alarm.state == self.alarm_states[window]
            if not (has_state and pushed.alarm.is_of_one_window):
                return False
        return np.array_equal(pushed.features, self.features[window])


def _pieces(model: Model, study: "Study", disturbances: Disturbances) -> Iterator[_Piece]:
    """A gap in a recording takes no time, but a dropout does."""
    front_end, random = front_end_of(model), np.random.default_rng(disturbances.seed)
    played = windows_before = 0
    for index, recording in enumerate(study.recordings):
        for first, run in runs_of(study, index):
            clean = front_end.windows([run])
            if not len(clean.features):
                continue
            for start, samples in disturbances.apply_to_run(front_end.channels, run, random):
                if len(samples) < front_end.window:
                    continue
                windows = front_end.windows([samples]) if disturbances.any else clean
                # After a dropout the windows have moved, so each is held against the nearest undisturbed one.
                nearest = round(start / front_end.hop) + np.arange(len(windows.features))
                nearest = nearest.clip(max=len(clean.features) - 1)
                undisturbed = Windows(clean.features[nearest], clean.clipped[nearest])
                wanted = model.window_results(windows, integer=True)
                changed, shifts = effects(model, model.window_results(undisturbed, integer=True), wanted)
                yield _Piece(
                    recording=recording.name,
                    first=first + start,
                    played=played + start,
                    windows_before=windows_before + int(nearest[0]),
                    samples=samples,
                    features=windows.features.astype(np.int64),
                    wanted=wanted,
                    alarm_states=model.alarm_states(wanted) if model.alarm else None,
                    changed=changed,
                    shifts=shifts,
                )
            played, windows_before = played + len(run), windows_before + len(clean.features)


def play_samples(
    model: Model,
    study: "Study",
    rate: float | None,
    disturbances: Disturbances,
    options: DeviceOptions,
    summary: StreamSummary,
) -> Generator[StreamedWindow, None, None]:
    """Send each hop when its last sample is due, at `rate` a second. Closing this lets the device go."""
    front_end, started = front_end_of(model), None
    with open_device(model, options, summary.setup) as device:
        for piece in _pieces(model, study, disturbances):
            summary.windows_lost = piece.windows_before - summary.records
            started = started or time.perf_counter()
            stops = range(front_end.hop, len(piece.samples) + 1, front_end.hop)
            answers = device.feed.run(piece.samples, [Block(stop) for stop in stops], ahead=False)
            ended_early = False
            for stop in stops:
                if rate:
                    time.sleep(max(0, started + (piece.played + stop) / rate - time.perf_counter()))
                sent = time.perf_counter()
                pushed = next(answers)
                latency = time.perf_counter() - sent
                if stop < front_end.window:
                    ended_early |= pushed.ended > 0
                    continue
                index = (stop - front_end.window) // front_end.hop
                answer = Answer(*pushed.result) if pushed.result else _NO_ANSWER
                window = StreamedWindow(
                    row=summary.records + 1,
                    seconds=sent - started,
                    answer=answer,
                    agrees=piece.agrees_with(pushed, index) and not (ended_early and index == 0),
                    latency_ms=1000 * latency,
                    changed=bool(piece.changed[index]),
                    shift=float(piece.shifts[index]),
                    alarm_state=pushed.alarm.state if pushed.alarm else None,
                    recording=piece.recording,
                    end=piece.first + stop,
                )
                summary.add(window, device.counts)
                yield window
    summary.windows_lost = len(study.end) - summary.records
