"""Finding a short stretch of long recordings that raises the alarm, for `verify` to send."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ...trainer.heads.results import Results
from ...trainer.model.model import Model
from ...trainer.signals.alarm import Alarm, AlarmState
from ...trainer.support.arrays import Bools
from ..link.samples import front_end_of, samples_from

if TYPE_CHECKING:
    from ...trainer.recordings.study import Study

_CANDIDATES = 8
# Samples that are sent before the first positive window. The last is several times what the slowest filter remembers.
_LEAD_INS = 0, 512, 4096


def raising_stretch(model: Model, study: "Study", results: Results, seed: int) -> range | None:
    """Some of the study's windows, in one unbroken run. `results` are the integer ones of all its windows.

    Sent alone, a stretch starts the filters anew, which can change its results. So each is tried in that way first.
    """
    assert model.alarm
    restarts = study.restarts
    candidates = list(islice(_shortest_first(model.alarm, results, restarts, seed), _CANDIDATES))
    for lead_in in _LEAD_INS:
        for positives in candidates:
            run_start = int(np.flatnonzero(restarts[: positives.start + 1])[-1])
            stretch = range(max(positives.start - math.ceil(lead_in / study.hop), run_start), positives.stop)
            if _raises_alone(model, study, stretch):
                return stretch
    return None


def _shortest_first(alarm: Alarm, results: Results, restarts: Bools, seed: int) -> Iterator[range]:
    """The windows from a positive one to the K-th, wherever those meet the alarm's condition."""
    positives, runs = np.flatnonzero(np.isin(results.label, alarm.labels)), restarts.cumsum()
    newest = positives[alarm.needed - 1 :]
    oldest = positives[: len(newest)]
    meeting = np.flatnonzero((newest - oldest < alarm.last) & (runs[oldest] == runs[newest]))
    shuffled = np.random.default_rng(seed).permutation(meeting)
    for index in shuffled[np.argsort((newest - oldest)[shuffled], kind="stable")]:
        yield range(int(oldest[index]), int(newest[index]) + 1)


def _raises_alone(model: Model, study: "Study", stretch: range) -> bool:
    samples = samples_from(study, stretch.start)[: study.window + (len(stretch) - 1) * study.hop]
    windows = front_end_of(model).windows([samples])
    return AlarmState.RAISED in model.alarm_states(model.window_results(windows, integer=True))
