"""A study's labelled windows as a table, with a column for each of some features of the bank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.columns import Column
from ..data.dataset import Dataset
from ..data.schema import ColumnSchema
from ..recordings.study import Study
from ..signals.features import Feature
from ..signals.front_end import feature_input
from ..signals.reference import Reference
from ..signals.streams import Scaling
from ..support.arrays import Bools, Floats, Ints
from ..support.progress import Progress


@dataclass(frozen=True)
class Candidates:
    """With a row per window."""

    features: Sequence[Feature]
    rows: Ints  # the windows, counted among the study's labelled ones
    values: NDArray[np.int16]  # a column per feature
    stuck: Bools  # a column per channel: whether it is stuck, although it may not be

    def column(self, index: int) -> Floats:
        """A feature of a stuck channel is missing."""
        is_stuck = self.stuck[:, sorted(self.features[index].channels)].any(axis=1)
        return np.where(is_stuck, np.nan, self.values[:, index])


def compute(study: Study, features: Sequence[Feature], rows: Ints, progress: Progress) -> Candidates:
    """Only these `rows` are kept, so memory does not grow with the study."""
    return replace(
        compute_windows(study, features, np.flatnonzero(study.labelled)[rows], progress), rows=rows
    )


def compute_windows(
    study: Study, features: Sequence[Feature], wanted: Ints, progress: Progress
) -> Candidates:
    """Here the rows are counted among all windows, with a label or without."""
    work = partial(_of_batch, Scaling(study.channels, study.window), study.hop, features, wanted)
    values, stuck = zip(*study.map(work, progress), strict=True)
    return Candidates(features, wanted, np.concatenate(values), np.concatenate(stuck))


def _of_batch(
    scaling: Scaling,
    hop: int,
    features: Sequence[Feature],
    wanted: Ints,
    runs: list[NDArray[Any]],
    windows: slice,
) -> tuple[NDArray[np.int16], Bools]:
    own = wanted[(wanted >= windows.start) & (wanted < windows.stop)] - windows.start
    stuck = np.zeros((len(own), len(scaling.channels)), dtype=np.bool_)
    if not len(own):
        return np.empty((0, len(features)), dtype=np.int16), stuck
    reference = Reference(scaling, hop, runs)
    for index, channel in enumerate(scaling.channels):
        if not channel.may_stick:
            stuck[:, index] = reference.stuck(index)[own]
    return reference.features(features)[own], stuck


def as_dataset(study: Study, candidates: Candidates, chosen: Sequence[int]) -> Dataset:
    """A column for each of the `chosen` features, named by its place among them.

    Each is required, so that a window with a stuck channel gets no result, as on the device.
    """
    assert study.task is not None
    scaling, columns, values = Scaling(study.channels, study.window), [], []
    for place, index in enumerate(chosen):
        feature = candidates.features[index]
        input = feature_input(str(place), feature.top(scaling)).model_copy(update={"required": True})
        columns.append(Column(input.name, ColumnSchema(range=(0, max(1, input.high))), like=input))
        values.append(candidates.column(index))
    return Dataset(
        columns,
        values,
        study.truth[candidates.rows],
        study.task,
        subjects=study.units[study.labelled][candidates.rows],
        like=study.like,
        seed=study.seed,
        noun="window",
    )
