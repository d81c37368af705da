"""A signal model's view of some recordings. Only signal models import this, since the readers are slow to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model.model import Model
from ..recordings.loading import recordings_for
from ..recordings.study import Study
from ..signals.front_end import Windows
from ..support.arrays import Floats
from ..support.progress import Progress, silent


@dataclass(frozen=True)
class Windowed:
    study: Study
    windows: Windows
    values: list[Floats]  # per feature, with NaN where a channel is stuck


def windowed(model: Model, data: object, progress: Progress = silent, **reading: Any) -> Windowed:
    """`reading` has the keywords of `recordings_for`."""
    study = recordings_for(model, data, progress=progress, **reading)
    assert model.front_end is not None
    windows = study.windows(model.front_end, progress)
    return Windowed(study, windows, model.decode(windows.features.astype(np.int64)))
