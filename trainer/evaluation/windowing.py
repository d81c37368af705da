"""A signal model's view of some recordings. Only signal models import this, since the readers are slow to."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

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
    study = recordings_for(model, _as_one_source(data), progress=progress, **reading)
    assert model.front_end is not None
    windows = study.windows(model.front_end, progress)
    return Windowed(study, windows, model.decode(windows.features.astype(np.int64)))


def _as_one_source(data: object) -> object:
    """A list of paths is a manifest."""
    if isinstance(data, list | tuple) and data and all(isinstance(each, str | os.PathLike) for each in data):
        return pd.DataFrame({"file": list(map(os.fspath, data))})
    return data
