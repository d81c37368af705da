"""A study's labelled windows as a table, with a column for each of some features of the bank."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.columns import Column
from ..data.dataset import Dataset
from ..data.schema import ColumnSchema
from ..recordings.study import Study
from ..signals.features import Feature
from ..signals.front_end import feature_input
from ..signals.pace import Pace
from ..signals.reference import Reference
from ..signals.streams import Channel, Scaling
from ..support.arrays import Bools, Floats, Ints
from ..support.progress import Progress
from .strides import pace_of


class Candidate(NamedTuple):
    stride: int
    feature: Feature


@dataclass(frozen=True)
class Candidates:
    """With a row per window."""

    columns: Sequence[Candidate]
    rows: Ints  # the windows, counted among the study's labelled ones
    values: NDArray[np.int16]
    stuck: Mapping[
        int, Bools
    ]  # by stride, with a column per channel: whether it is stuck, although it may not be

    def column(self, index: int) -> Floats:
        """A feature of a stuck channel is missing."""
        stride, feature = self.columns[index]
        is_stuck = self.stuck[stride][:, sorted(feature.channels)].any(axis=1)
        return np.where(is_stuck, np.nan, self.values[:, index])


def compute(study: Study, columns: Sequence[Candidate], rows: Ints, progress: Progress) -> Candidates:
    """Only these `rows` are kept, so memory does not grow with the study."""
    return replace(compute_windows(study, columns, np.flatnonzero(study.labelled)[rows], progress), rows=rows)


def compute_windows(
    study: Study, columns: Sequence[Candidate], wanted: Ints, progress: Progress
) -> Candidates:
    """Here the rows are counted among all windows, with a label or without."""
    values, stuck = [], {}
    for stride, own in groupby(columns, key=lambda candidate: candidate.stride):
        features = [candidate.feature for candidate in own]
        work = partial(_of_batch, study.channels, pace_of(study, stride), features, wanted)
        own_values, stuck[stride] = map(np.concatenate, zip(*study.map(work, progress), strict=True))
        values.append(own_values)
    return Candidates(columns, wanted, np.hstack(values), stuck)


def _of_batch(
    channels: Sequence[Channel],
    pace: Pace,
    features: Sequence[Feature],
    wanted: Ints,
    runs: list[NDArray[Any]],
    windows: slice,
) -> tuple[NDArray[np.int16], Bools]:
    own = wanted[(wanted >= windows.start) & (wanted < windows.stop)] - windows.start
    stuck = np.zeros((len(own), len(channels)), dtype=np.bool_)
    if not len(own):
        return np.empty((0, len(features)), dtype=np.int16), stuck
    reference = Reference(channels, pace, runs)
    for index, channel in enumerate(channels):
        if not channel.may_stick:
            stuck[:, index] = reference.stuck(index)[own]
    return reference.features(features)[own], stuck


def as_dataset(study: Study, candidates: Candidates, chosen: Sequence[int]) -> Dataset:
    """A column for each of the `chosen` features, named by its place among them.

    Each is required, so that a window with a stuck channel gets no result, as on the device.
    """
    assert study.task is not None
    columns, values = [], []
    for place, index in enumerate(chosen):
        stride, feature = candidates.columns[index]
        scaling = Scaling(study.channels, pace_of(study, stride).thinned.window)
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
