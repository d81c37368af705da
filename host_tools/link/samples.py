"""The data that a signal model's device is fed."""

from typing import TYPE_CHECKING

import numpy as np

from ...trainer.errors import InputError
from ...trainer.evaluation.options import refuse_for_tables
from ...trainer.model.model import Model
from ...trainer.signals.front_end import FrontEnd
from ...trainer.support.arrays import Ints
from ...trainer.support.progress import Progress, silent

if TYPE_CHECKING:
    from ...trainer.recordings.study import Study


def front_end_of(model: Model) -> FrontEnd:
    if model.front_end is None:
        raise InputError(f'"{model.name}" takes rows of a table, so it has no windows of samples.')
    return model.front_end


def study_of(
    model: Model,
    data: object,
    *,
    rate: float | None = None,
    time: str | None = None,
    recording: str | None = None,
    labelled: bool = False,
    progress: Progress = silent,
) -> "Study":
    from ...trainer.recordings.loading import recordings_for  # this imports pandas

    refuse_for_tables(model, rate=rate, time=time, recording=recording)
    front_end_of(model)
    return recordings_for(
        model, data, rate=rate, time=time, recording=recording, labelled=labelled, progress=progress
    )


def samples_from(study: "Study", window: int) -> Ints:
    """From the start of that window to the end of its unbroken run."""
    start = int(study.end[window]) - study.window
    runs = study.runs_of(int(study.recording[window]))
    return next(run[start - first :] for first, run in runs if start < first + len(run)).astype(np.int64)


def runs_of(study: "Study", recording: int) -> list[tuple[int, Ints]]:
    """Each unbroken run of a recording, after the number of samples before it."""
    return [(first, run.astype(np.int64)) for first, run in study.runs_of(recording)]
