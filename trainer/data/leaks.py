"""Signs that a table flatters whatever is fitted to it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..support.arrays import Floats, Ints
from .dataset import Dataset, Sample, count_copies
from .features import learn_feature
from .folds import limited
from .ordering import looks_like_a_recording

_ROWS = 100_000
_FEWEST_SUBJECTS = 20
_FEWEST_TURNS = 0.3  # of the changes of label that a random order has


def find_leaks(whole: Dataset) -> list[str]:
    data, task, found = limited(whole, _ROWS), whole.task, []
    for column, values in zip(data.columns, data.values, strict=True):
        feature = learn_feature(column, values, is_telling=data.is_telling)
        merit = task.own_merit(feature.values, feature.categories, data.truth)
        found += task.leaks(column.name, values, feature.categories, merit, data.truth, len(data.columns))
        if data.subjects is None and not data.ordered and _looks_like_a_subject(values, data.strata):
            found.append(
                f'Rows with the same "{column.name}" always have the same label. If they come from one subject, '
                f'the figures are too good: give --group "{column.name}".'
            )
    if copies := count_copies(whole.copies):
        found.append(f"{copies:,} rows are duplicates of others. Identical rows stay within one fold.")
    if not data.ordered and data.subjects is None and looks_like_a_recording(whole):
        found.append(
            "Neighbouring rows are alike, as in a recording. Shuffled folds flatter it: use --ordered."
        )
    return found


def _looks_like_a_subject(values: Floats, strata: Ints) -> bool:
    """Many values that repeat, each with one label, and in no order as a threshold on a measurement would be."""
    labels = pd.Series(strata).groupby(values).agg(["min", "max"])
    if not _FEWEST_SUBJECTS <= len(labels) <= np.count_nonzero(~np.isnan(values)) / 2:
        return False
    if (labels["min"] != labels["max"]).any():
        return False
    turns = np.mean(np.diff(labels["min"]) != 0)
    by_chance = 1 - (labels["min"].value_counts(normalize=True) ** 2).sum()
    return bool(turns > _FEWEST_TURNS * by_chance > 0)


def own_merits(sample: Sample, names: Sequence[str]) -> dict[str, float]:
    """How well each of these columns predicts the target by itself."""
    features = {feature.column.name: feature for feature in sample.features}
    return {
        name: sample.task.own_merit(features[name].values, features[name].categories, sample.truth)
        for name in names
    }
