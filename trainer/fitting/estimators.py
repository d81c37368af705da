"""The methods as scikit-learn classifiers. They take DataFrames with text and gaps."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)
from threadpoolctl import threadpool_limits

from ..data.dataset import Dataset
from ..data.loading import declared_inputs, read_columns
from ..data.schema import ColumnSchema, Schema, as_schema
from ..data.subjects import find_subjects
from ..errors import InputError
from ..heads.labels import labels_of_classes
from ..heads.threshold import ThresholdHead
from ..inputs.reading import read_inputs
from ..inputs.screening import screen_all
from ..scorers import Owod
from ..support.arrays import Floats
from ..support.files import PathLike
from ..support.options import check_min_recall, check_whole
from ..support.threads import map_blocks
from ..tables import Table, as_table
from ..tasks.binary.task import BinaryTask
from .search import Search
from .settings import AUTO, Setting, check_directions, check_settings, grid

Levels = Mapping[str, float] | Sequence[float] | None


class FirmfitClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`classes_[1]` is positive. After `fit`, `features_` names the inputs and `setting_` holds the choices."""

    _method: ClassVar[str]
    _searched: ClassVar[tuple[str, ...]] = ()  # parameters that cross-validation picks when they are None

    def __init__(
        self,
        top: int | None = None,
        *,
        min_recall: float | None = None,
        schema: Schema | PathLike | None = None,
        seed: int = 0,
    ) -> None:
        self.top = top
        self.min_recall = min_recall
        self.schema = schema
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _rules(self, table: Table) -> dict[str, ColumnSchema]:
        return as_schema(self.schema).rules_for(table)

    def _keeps_all(self) -> bool:
        return False

    def _settings(self, data: Dataset) -> list[Setting]:
        columns = data.columns
        fixed = {name: getattr(self, name) for name in self._searched if getattr(self, name) is not None}
        top = len(columns) if self.top is None and self._keeps_all() else self.top
        settings = grid(self._method, data, top, fixed)
        if self.top is None:  # scikit-learn's own checks fit every estimator to two columns
            check_directions(settings[0].method, columns)
        else:
            check_settings(settings, columns)
        return settings

    def _checked(self, X: Any, reset: bool) -> Any:
        if not isinstance(X, pd.DataFrame):
            # Left to itself, numpy would turn a list's numbers beside text into text.
            if not hasattr(X, "shape"):
                X = np.asarray(X, dtype=object)
            X = check_array(X, dtype=None, ensure_all_finite=False)
        elif not reset and hasattr(self, "feature_names_in_"):
            return X  # its columns are matched by name
        validate_data(self, X, reset=reset, skip_check_array=True)
        return X if hasattr(self, "feature_names_in_") else np.asarray(X)

    def fit(self, X: Any, y: Any) -> Self:
        check_min_recall(self.min_recall)
        check_whole("seed", self.seed, 0)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        target = getattr(y, "name", None)
        table = as_table(_by_column(self._checked(X, reset=True)))
        y = column_or_1d(y, warn=True)
        check_consistent_length(table.rows, y)
        if pd.isna(y).any():
            raise InputError("y has rows without a label. Leave them out.")
        self.classes_ = np.sort(pd.unique(y))
        check_classification_targets(self.classes_)
        if len(self.classes_) != 2:
            cause = "one class" if len(self.classes_) < 2 else f"{len(self.classes_)} classes"
            raise InputError(f"Only binary classification is supported, and y has {cause}.")
        rules = self._rules(table)
        read, left_out = read_columns(table, table.names, rules, insist=not table.named)
        subjects = find_subjects(table, None, declared_inputs(rules))
        if left_out:
            reasons = ", ".join(f'"{name}" ({reason})' for name, reason in left_out.items())
            warnings.warn(f"These columns are left out: {reasons}.", stacklevel=2)
        columns, values = [column for column, _ in read], [values for _, values in read]
        data = Dataset(
            columns,
            values,
            y == self.classes_[1],
            BinaryTask(labels_of_classes(self.classes_, target)),
            subjects=subjects.codes if subjects else None,
            seed=self.seed,
        )
        with threadpool_limits(1):
            search = Search(data, self._settings(data))
            self.setting_ = search.best()
            self.float_model_ = search.fit(self.setting_, self.min_recall)
        self.threshold_ = cast(ThresholdHead, self.float_model_.head).threshold
        self.features_ = [input.name for input in self.float_model_.inputs]
        self.source_columns_ = table.names
        return self

    def _read(self, X: Any) -> list[Floats]:
        check_is_fitted(self, "float_model_")
        return read_inputs(self.float_model_.inputs, self.source_columns_, self._checked(X, reset=False))

    def decision_function(self, X: Any) -> Floats:
        """The score minus the threshold."""
        values = self._read(X)
        return self.float_model_.score(values) - self.threshold_

    def predict(self, X: Any) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        labels: NDArray[Any] = self.classes_[positive.astype(int)]
        return labels


def _by_column(X: Any) -> Any:
    """Turning a large array round in blocks is ten times faster than gathering its columns one by one."""
    if not (isinstance(X, np.ndarray) and X.dtype.kind == "f" and X.flags.c_contiguous):
        return X
    turned = np.empty_like(X, order="F")
    map_blocks(lambda rows: np.copyto(turned.T[:, rows], X[rows].T), len(X))
    return turned


def _by_name(levels: Any, table: Table, kind: str) -> dict[str, float]:
    """An expert's levels, from a mapping, a pandas Series or a list in the table's order."""
    if hasattr(levels, "items"):
        return dict(levels.items())
    if len(levels) != len(table.names):
        raise InputError(f"X has {len(table.names)} columns, and there are {len(levels)} {kind} levels.")
    return dict(zip(table.names, levels, strict=True))


class AutoClassifier(FirmfitClassifier):
    """Chooses the method and the features by cross-validation, and the smaller model when accuracy is equal."""

    _method = AUTO


class RankLinearClassifier(FirmfitClassifier):
    """The heuristic-ranked linear model on the `top` features by rank, or on all of them."""

    _method = "rank"

    def _keeps_all(self) -> bool:
        return True


class FittedOWODClassifier(FirmfitClassifier):
    """A target per feature, with fitted weights for the distances below and above it."""

    _method = "owod-fitted"


class AdditiveClassifier(FirmfitClassifier):
    """One fitted curve per feature. Cross-validation picks `top` and `segments` unless they are given."""

    _method = "additive"
    _searched = ("segments",)

    def __init__(
        self,
        top: int | None = None,
        *,
        segments: int | None = None,
        min_recall: float | None = None,
        schema: Schema | PathLike | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__(top, min_recall=min_recall, schema=schema, seed=seed)
        self.segments = segments


class OWODClassifier(FirmfitClassifier):
    """The published OWOD. An expert's `targets` and `acceptable` levels go by column name or position.

    With either, all features are kept. Otherwise cross-validation picks what is not given of
    `top`, `bins` and `k`. `cutoff` is "fitted" or the paper's "five-percent".
    """

    _method = "owod"
    _searched = ("bins", "k", "cutoff")

    def __init__(
        self,
        top: int | None = None,
        *,
        targets: Levels = None,
        acceptable: Levels = None,
        cutoff: str = "fitted",
        bins: int | None = None,
        k: float | None = None,
        min_recall: float | None = None,
        schema: Schema | PathLike | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__(top, min_recall=min_recall, schema=schema, seed=seed)
        self.targets = targets
        self.acceptable = acceptable
        self.cutoff = cutoff
        self.bins = bins
        self.k = k

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # with two features, OWOD is 0.5 for every record
        return tags

    def _keeps_all(self) -> bool:
        return self.targets is not None or self.acceptable is not None

    def _rules(self, table: Table) -> dict[str, ColumnSchema]:
        rules = super()._rules(table)
        for key, levels in {"target": self.targets, "acceptable": self.acceptable}.items():
            if levels is None:
                continue
            for name, level in _by_name(levels, table, key).items():
                column = table.find(name)
                rules[column] = rules.get(column, ColumnSchema()).model_copy(update={key: float(level)})
        return rules

    def owod(self, X: Any) -> Floats:
        """The paper's value for each row, from 0 to 1. Rows below the cut-off are positive."""
        values = self._read(X)
        usable = screen_all(self.float_model_.inputs, values)[0]
        return cast(Owod, self.float_model_.scorer).owod(usable)

    @property
    def cutoff_(self) -> float:
        return cast(Owod, self.float_model_.scorer).cutoff
