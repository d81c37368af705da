"""Recordings that Python users hold in arrays, put together as one long table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..model.model import Model
from ..tables import Table


@dataclass(frozen=True)
class Given:
    """The data, and the names of its columns."""

    data: object
    target: str | None
    group: str | None
    recording: str | None
    channels: Sequence[str]


def as_columns(
    data: Any, target: Any, group: Any, recording: Any, channels: Sequence[str], model: Model | None
) -> Given:
    """`target`, `group` and `recording` are each a column's name, or else an array of its values.

    An array's columns are the `channels`, in order, and by default x0, x1 and so on. For a `model`, they may
    also be all that it was trained on.
    """
    data = as_manifest(data)
    arrays = {
        name: given
        for name, given in (("target", target), ("subject", group), ("recording", recording))
        if given is not None and not isinstance(given, str)
    }
    if isinstance(data, str | os.PathLike | Table) or (isinstance(data, pd.DataFrame) and not arrays):
        if arrays:
            raise InputError(
                f"With a file or a Table, give the {next(iter(arrays))} as the name of a column."
            )
        return Given(data, target, group, recording, channels)

    if not (isinstance(data, Sequence) or hasattr(data, "__array__")):
        raise InputError(
            f"The data is a {type(data).__name__}. Give the samples themselves: a file, a DataFrame, an array of "
            "(samples, channels), or a list of those."
        )
    recordings = _recordings(data)
    if all(isinstance(each, pd.DataFrame) for each in recordings):
        frame = pd.concat(recordings, ignore_index=True)
    else:
        frame = _frame(recordings, channels, model)
        channels = channels or list(frame.columns)
    lengths = np.array([len(each) for each in recordings])
    if len(recordings) > 1 and recording is None:
        arrays["recording"] = np.arange(len(recordings))
    for name, values in arrays.items():
        frame[name] = _per_sample(name, values, lengths)
    return Given(
        frame,
        "target" if "target" in arrays else target,
        "subject" if "subject" in arrays else group,
        "recording" if "recording" in arrays else recording,
        channels,
    )


def as_manifest(data: object) -> object:
    """A list of paths is a manifest. Anything else stays as it is."""
    if isinstance(data, list | tuple) and data and all(isinstance(each, str | os.PathLike) for each in data):
        return pd.DataFrame({"file": list(map(os.fspath, data))})
    return data


def _recordings(data: Any) -> list[Any]:
    """A list of lists of numbers is one recording's rows."""
    if isinstance(data, list | tuple) and data:
        first = data[0]
        has_several = bool(getattr(first, "shape", ())) or np.ndim(first) == 2
    else:
        has_several = getattr(data, "ndim", None) == 3
    return list(data) if has_several else [data]


def _frame(recordings: Sequence[Any], channels: Sequence[str], model: Model | None) -> pd.DataFrame:
    advice = "Give an array of (samples, channels), or a list or a 3-D array of such recordings."
    try:
        arrays = [
            np.ma.filled(each.astype(float), np.nan) if np.ma.is_masked(each) else np.asarray(each)
            for each in recordings
        ]
        samples = np.concatenate([each[:, np.newaxis] if each.ndim == 1 else each for each in arrays])
    except ValueError as error:
        raise InputError(
            f"The recordings are not arrays with the same number of channels. {advice}"
        ) from error
    if samples.ndim != 2:
        raise InputError(f"A recording has {samples.ndim} dimensions. {advice}")
    if model and samples.shape[1] == len(model.source_columns):
        return pd.DataFrame(samples, columns=list(model.source_columns), copy=False)
    numbered = [f"x{index}" for index in range(samples.shape[1])]
    if not channels or set(channels) <= set(numbered):
        return pd.DataFrame(samples, columns=numbered, copy=False)
    if len(channels) != len(numbered):
        whose = "the model takes" if model else "`channels` names"
        raise InputError(
            f"The array has {len(numbered):,} channels, and {whose} {len(channels)}: {', '.join(channels)}. "
            "Give those in that order, with a row per sample, or give a DataFrame."
        )
    return pd.DataFrame(samples, columns=list(channels), copy=False)


def _per_sample(name: str, values: Any, lengths: Any) -> Any:
    if not hasattr(values, "__len__"):
        raise InputError(
            f"The {name} is the name of a column, or an array with an entry per sample or recording."
        )
    if len(values) == len(lengths) and all(np.ndim(each) == 1 for each in values):
        if [len(each) for each in values] != lengths.tolist():
            raise InputError(
                f"The {name}'s arrays are not as long as the recordings. Give an entry per sample."
            )
        return np.concatenate(list(values))
    if np.ndim(values) != 1 or len(values) not in (len(lengths), lengths.sum()):
        raise InputError(
            f"The {name} has the shape {np.shape(values)}. Give an entry per sample ({lengths.sum():,}) "
            f"or per recording ({len(lengths):,})."
        )
    column = pd.Series(values).array
    return column.repeat(lengths) if len(values) == len(lengths) else column
