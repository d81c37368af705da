"""What a comparison is run on: a table as it is, or the windows of recordings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..data.dataset import Dataset
from ..data.folds import folds, hold_out, limited
from ..data.leaks import find_leaks, own_merits
from ..fitting.settings import AUTO, Setting, grid
from ..fitting.training import make_model
from ..fitting.trials import Trials
from ..methods import METHODS
from ..model.float_model import FloatModel
from ..model.model import Model
from ..support.progress import Progress


@dataclass(frozen=True)
class Contest:
    trials: Trials
    held: Dataset | None
    settings: Mapping[str, list[Setting]]  # of each of our methods
    build: Callable[[Setting, FloatModel], Model]
    # scikit-learn's models get the same rows, with columns of their own.
    peers: Mapping[str, str]  # what the report calls each of the task's
    peers_data: Dataset
    peers_held: Dataset | None
    exports_peers: bool
    warnings: list[str]
    # Given the best contender's metrics and model.
    too_good: Callable[[Mapping[str, float], Model | None], list[str]] = lambda metrics, model: []


def table_contest(whole: Dataset, holdout: float, progress: Progress) -> Contest:
    data, held, found = limited(whole), None, find_leaks(whole)
    if len(data) < len(whole):
        found.append(f"The comparison uses a seeded sample of {len(data):,} of the {len(whole):,} rows.")
    if holdout:
        data, held = (data.take(rows) for rows in hold_out(data, holdout))
    top = len(data.columns) if data.keeps_all else None

    def too_good(metrics: Mapping[str, float], model: Model | None) -> list[str]:
        names = [used.name for used in (model.inputs if model else data.columns)]
        return data.task.too_good(metrics, own_merits(data.clean(), names))

    return Contest(
        trials=Trials(data, [tested for _, tested in folds(data)], progress, may_spawn=True),
        held=held,
        settings={name: grid(name, data, top) for name in (AUTO, *_methods(data))},
        build=lambda setting, fitted: make_model(data, setting, fitted, "model"),
        peers={name: name for name in data.task.peers().estimators},
        peers_data=data,
        peers_held=held,
        exports_peers=True,
        warnings=found,
        too_good=too_good,
    )


def _methods(data: Dataset) -> list[str]:
    """Those that can do the task with these columns."""
    return [
        name
        for name, method in METHODS.items()
        if method.fewest_features <= len(data.columns)
        and (data.task.has_two_classes or not method.two_classes_only)
    ]
