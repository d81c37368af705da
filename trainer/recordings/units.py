"""What folds and intervals keep together. Windows that overlap are near copies, and one subject's are alike."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ..support.arrays import Bools, Ints
from ..tables import category_key
from .samples import Recording

UnitKind = Literal["subject", "recording", "block"]
FEWEST_UNITS = 3
_FEWEST_BLOCKS, _MOST_BLOCKS = 5, 20
_WINDOWS_PER_BLOCK = 8  # end to end, so that the gaps between folds cost little


def find_units(
    recordings: Sequence[Recording], recording: Ints, labelled: Bools, hops: int
) -> tuple[Ints, UnitKind]:
    """Per window, from 0. Only windows with a label count towards having enough, unless none has one."""
    counted = labelled if labelled.any() else np.ones_like(labelled)
    if any(each.subject is not None for each in recordings):
        # A recording of nobody's is a subject of its own.
        keys = [
            index if each.subject is None else category_key(each.subject)
            for index, each in enumerate(recordings)
        ]
        subjects = pd.factorize(np.array(keys, dtype=object))[0][recording]
        if len(np.unique(subjects[counted])) >= FEWEST_UNITS:
            return _renumbered(subjects), "subject"
    if len(np.unique(recording[counted])) >= FEWEST_UNITS:
        return _renumbered(recording), "recording"
    total = int(counted.sum())
    blocks = min(max(total // (hops * _WINDOWS_PER_BLOCK), _FEWEST_BLOCKS), _MOST_BLOCKS)
    return _renumbered((counted.cumsum() - 1).clip(min=0) * blocks // total), "block"


def _renumbered(numbers: Ints) -> Ints:
    return np.unique(numbers, return_inverse=True)[1].astype(np.int64)
