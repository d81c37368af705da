"""What the scikit-learn estimators share. They take DataFrames with text and gaps."""

import warnings
from abc import ABCMeta, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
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
from ..heads.labels import target_of
from ..inputs.reading import read_inputs
from ..model.float_model import FloatModel
from ..support.arrays import Floats
from ..support.files import PathLike
from ..support.options import check_whole
from ..support.threads import map_blocks
from ..tables import Table, as_table
from ..tasks.protocol import Task, Truth
from .search import Search
from .settings import Setting, check_directions, check_settings, grid


# As dataclasses, the estimators get the constructors that scikit-learn asks for: they only store their parameters.
@dataclass(repr=False, eq=False)
class FirmfitEstimator(BaseEstimator, metaclass=ABCMeta):  # type: ignore[misc]
    """After `fit`, `features_` names the inputs and `setting_` holds the choices."""

    _method: ClassVar[str]
    _searched: ClassVar[tuple[str, ...]] = ()  # parameters that cross-validation picks when they are None

    top: int | None = None
    _: KW_ONLY
    schema: Schema | PathLike | None = None
    seed: int = 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @abstractmethod
    def _task(self, y: NDArray[Any], target: str | None, rules: ColumnSchema) -> tuple[Task, Truth]:
        """Given the name of y, if it has one, and what the schema says of it."""

    def _fit(self, search: Search) -> FloatModel:
        return search.fit(self.setting_)

    def _rules(self, table: Table, schema: Schema) -> dict[str, ColumnSchema]:
        return schema.rules_for(table)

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
        check_whole("seed", self.seed, 0)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        table = as_table(_by_column(self._checked(X, reset=True)))
        data = self._dataset(table, y)
        with threadpool_limits(1):
            search = Search(data, self._settings(data))
            self.setting_ = search.best()
            self.float_model_ = self._fit(search)
        self.features_ = [input.name for input in self.float_model_.inputs]
        self.source_columns_ = table.names
        return self

    def _dataset(self, table: Table, y: Any) -> Dataset:
        target = target_of(y)
        y = column_or_1d(y, warn=True)
        check_consistent_length(table.rows, y)
        schema, target_rules = as_schema(self.schema).without_target(target, table)
        task, truth = self._task(y, target, target_rules)
        rules = self._rules(table, schema)
        read, left_out = read_columns(table, table.names, rules, insist=not table.named)
        subjects = find_subjects(table, None, declared_inputs(rules))
        if left_out:
            reasons = ", ".join(f'"{name}" ({reason})' for name, reason in left_out.items())
            warnings.warn(f"These columns are left out: {reasons}.", stacklevel=3)
        columns, values = [column for column, _ in read], [values for _, values in read]
        return Dataset(
            columns, values, truth, task, subjects=subjects.codes if subjects else None, seed=self.seed
        )

    def _read(self, X: Any) -> list[Floats]:
        check_is_fitted(self, "float_model_")
        return read_inputs(self.float_model_.inputs, self.source_columns_, self._checked(X, reset=False))

    def _scores(self, X: Any) -> Floats:
        values = self._read(X)
        return self.float_model_.score(values)


def _by_column(X: Any) -> Any:
    """Turning a large array round in blocks is ten times faster than gathering its columns one by one."""
    if not (isinstance(X, np.ndarray) and X.dtype.kind == "f" and X.flags.c_contiguous):
        return X
    turned = np.empty_like(X, order="F")
    map_blocks(lambda rows: np.copyto(turned.T[:, rows], X[rows].T), len(X))
    return turned
