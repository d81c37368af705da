"""A comparison on recordings: our learnt front end beside the usual statistics of each window."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..data.columns import Column
from ..data.dataset import Dataset
from ..data.schema import ColumnSchema
from ..errors import InputError
from ..fitting.settings import AUTO
from ..learning.assembling import signal_model
from ..learning.candidates import as_dataset, compute
from ..learning.shortlisting import shortlist
from ..methods import METHODS
from ..recordings.folds import folds
from ..recordings.study import Study, task_of
from ..support.arrays import Floats, Ints
from ..support.progress import Progress
from .contests import Contest

_STATISTICS = ("mean", "deviation", "lowest", "highest", "RMS")
_PEERS = ("random forest", "logistic regression", "ridge regression")
_HOLD_OUT_PARTS = 20


def window_contest(whole: Study, holdout: float, progress: Progress) -> Contest:
    task, study, held_rows = task_of(whole), whole, None
    if holdout:
        study, held_rows = _hold_out(whole, holdout)
    found = shortlist(study, progress)
    data, held, peers_held = found.trials.data, None, None
    if held_rows is not None:
        held = as_dataset(
            whole, compute(whole, found.columns, held_rows, progress), range(len(found.columns))
        )
        peers_held = _statistics(whole, held_rows, held, progress)
    warnings = list(found.cautions)
    if len(data) < len(study.truth):
        warnings.append(
            f"The comparison uses a seeded sample of {len(data):,} of the {len(study.truth):,} windows."
        )

    # Each method's row shows what `auto` tries of it, so that the features are not fitted all over again.
    tried = found.settings(AUTO)
    by_method = {name: [setting for setting in tried if setting.method == name] for name in METHODS}
    return Contest(
        trials=found.trials,
        held=held,
        settings={AUTO: tried} | {name: own for name, own in by_method.items() if own},
        build=lambda setting, fitted: signal_model(study, data, found.columns, setting, fitted, "model"),
        peers={f"statistics, {name}": name for name in _PEERS if name in task.peers().estimators},
        peers_data=_statistics(study, found.tested_rows, data, progress),
        peers_held=peers_held,
        exports_peers=False,
        warnings=warnings,
    )


def _hold_out(study: Study, share: float) -> tuple[Study, Ints]:
    """The study without the labels of some units, and their windows among the labelled ones."""
    parts = folds(study, _HOLD_OUT_PARTS)
    held = range(parts.count - max(1, round(parts.count * share)), parts.count)
    kept = parts.training(held)
    if not (len(kept) and task_of(study).can_fit(study.truth[kept])):
        raise InputError("There are too few subjects or recordings to hold some out.")
    labelled = np.zeros(len(study), dtype=np.bool_)
    labelled[np.flatnonzero(study.labelled)[kept]] = True
    return replace(study, labelled=labelled, truth=study.truth[kept]), parts.tested(held)


def _statistics(study: Study, rows: Ints, ours: Dataset, progress: Progress) -> Dataset:
    """The same labelled windows as `ours`, with five statistics of each channel."""
    work = partial(_of_batch, study.window, study.hop, np.flatnonzero(study.labelled)[rows])
    table = np.concatenate(study.map(work, progress))
    names = [f"{statistic} of {channel.name}" for statistic in _STATISTICS for channel in study.channels]
    # A declared range keeps them as they are, where training would take a rare large one for an error.
    ranges = zip(table.min(axis=0) - 1, table.max(axis=0) + 1, strict=True)
    columns = [
        Column(name, ColumnSchema(range=ends), exponent=-2) for name, ends in zip(names, ranges, strict=True)
    ]
    return replace(ours, columns=columns, values=list(table.T), shortlist=None)


def _of_batch(window: int, hop: int, wanted: Ints, runs: list[NDArray[Any]], windows: slice) -> Floats:
    found, first = [], windows.start
    for run in runs:
        views = sliding_window_view(run, window, axis=0)[::hop]
        own = wanted[wanted.searchsorted(first) : wanted.searchsorted(first + len(views))] - first
        samples = views[own].astype(np.float64)  # by window, channel and sample
        mean, deviation = samples.mean(axis=2), samples.std(axis=2)
        found.append(
            np.hstack([mean, deviation, samples.min(axis=2), samples.max(axis=2), np.hypot(mean, deviation)])
        )
        first += len(views)
    return np.concatenate(found)
