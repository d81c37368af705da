"""Signs that a table flatters whatever is fitted to it."""

from collections.abc import Sequence

from .dataset import Dataset, Sample
from .features import learn_feature
from .folds import limited
from .ordering import looks_like_a_recording

_ROWS = 100_000


def find_leaks(whole: Dataset) -> list[str]:
    data, task, found = limited(whole, _ROWS), whole.task, []
    for column, values in zip(data.columns, data.values, strict=True):
        feature = learn_feature(column, values)
        merit = task.own_merit(feature.values, feature.categories, data.truth)
        found += task.leaks(column.name, values, feature.categories, merit, data.truth, len(data.columns))
    if copies := len(whole) - int(whole.copies.max()) - 1:
        found.append(f"{copies:,} rows are duplicates of others. Identical rows stay within one fold.")
    if not data.ordered and data.subjects is None and looks_like_a_recording(whole):
        found.append(
            "Neighbouring rows are alike, as in a recording. Shuffled folds flatter it: use --ordered."
        )
    return found


def own_merits(sample: Sample, names: Sequence[str]) -> dict[str, float]:
    """How well each of these columns predicts the target by itself."""
    features = {feature.column.name: feature for feature in sample.features}
    return {
        name: sample.task.own_merit(features[name].values, features[name].categories, sample.truth)
        for name in names
    }
