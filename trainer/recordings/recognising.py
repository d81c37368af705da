"""Noticing raw samples that are about to be taken for a table of records."""

import numpy as np

from ..data.dataset import Dataset
from ..data.ordering import looks_like_a_recording
from ..errors import InputError
from ..tables import Table
from .sources import listed_files

_FEWEST_SAMPLES = 1_000
_SHORTEST_STRETCH = 100  # samples from one change of label to the next, on average


def is_manifest(table: Table) -> bool:
    """Its files must exist, since a table of features may also say where each row came from."""
    try:
        return bool(listed_files(table))
    except InputError:
        return False


def looks_like_samples(data: Dataset) -> bool:
    """Several columns that move smoothly from row to row, or a lone one under long stretches of one label."""
    if len(data) < _FEWEST_SAMPLES:
        return False
    if len(data.columns) > 1:
        return looks_like_a_recording(data)
    changes = int(np.count_nonzero(data.truth[1:] != data.truth[:-1]))
    is_sorted_by_label = changes < len(np.unique(data.truth))
    return not is_sorted_by_label and changes * _SHORTEST_STRETCH < len(data)
