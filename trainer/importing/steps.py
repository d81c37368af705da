"""Following each raw column through a pipeline's steps.

Every supported step makes each output from one input. So only that lineage is read from the steps, and
what they compute is found by running them.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)
from sklearn.utils import _safe_indexing

from ..errors import InputError

SUPPORTED = (
    "Pipeline, ColumnTransformer, SimpleImputer, StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler, "
    "OneHotEncoder, OrdinalEncoder and feature selectors"
)


@dataclass(frozen=True)
class Lineage:
    """One column between two steps."""

    source: int  # the raw column
    state: Literal["raw", "scaled", "encoded"] = "raw"


@dataclass
class Findings:
    """What the steps reveal about raw columns, by index."""

    categories: dict[int, list[Any]] = field(default_factory=dict)
    declared: set[int] = field(default_factory=set)  # whose categories were listed, and not learnt from rows
    missing_codes: dict[int, Any] = field(default_factory=dict)
    corners: dict[int, list[float]] = field(default_factory=dict)  # where a scaler clips


def _refuse(name: str, step: object, cause: str) -> InputError:
    return InputError(
        f'The step "{name}" ({type(step).__name__}) {cause}. The supported steps are {SUPPORTED}.'
    )


def trace(name: str, step: Any, columns: list[Lineage], found: Findings) -> list[Lineage]:
    """The step's output columns."""
    kind = type(step)  # not isinstance: a subclass may compute anything
    if step is None or step == "passthrough" or (kind is FunctionTransformer and step.func is None):
        return columns
    if kind is Pipeline:
        for inner_name, inner in step.steps:
            columns = trace(inner_name, inner, columns, found)
        return columns
    if kind is ColumnTransformer:
        return _trace_branches(step, columns, found)
    if isinstance(step, SelectorMixin):
        return [columns[index] for index in step.get_support(indices=True)]
    if kind is SimpleImputer:
        return _trace_imputer(name, step, columns, found)
    if kind in (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler):
        return _trace_scaler(name, step, columns, found)
    if kind in (OneHotEncoder, OrdinalEncoder):
        return _trace_encoder(name, step, columns, found)
    raise _refuse(name, step, "is not supported")


def _trace_scaler(name: str, step: Any, columns: list[Lineage], found: Findings) -> list[Lineage]:
    if getattr(step, "clip", False):
        is_min_max = type(step) is MinMaxScaler
        lows, highs = (step.data_min_, step.data_max_) if is_min_max else (-step.max_abs_, step.max_abs_)
        for column, low, high in zip(columns, lows, highs, strict=True):
            if column.state == "scaled":
                raise _refuse(name, step, "clips values that were already scaled")
            if column.state == "raw":
                found.corners.setdefault(column.source, []).extend([float(low), float(high)])
    return [replace(column, state="scaled") if column.state == "raw" else column for column in columns]


def _trace_branches(step: Any, columns: list[Lineage], found: Findings) -> list[Lineage]:
    indices = pd.DataFrame([range(len(columns))], columns=getattr(step, "feature_names_in_", None))
    outputs = []
    for name, branch, selection in step.transformers_:
        span = step.output_indices_[name]
        if span.stop > span.start:
            chosen = np.ravel(_safe_indexing(indices, selection, axis=1))
            outputs += trace(name, branch, [columns[index] for index in chosen], found)
    return outputs


def _trace_imputer(name: str, step: Any, columns: list[Lineage], found: Findings) -> list[Lineage]:
    if step.missing_values is None or not pd.isna(step.missing_values):
        for column in columns:
            if column.state == "scaled":
                raise _refuse(name, step, "looks for a missing code in values that were already scaled")
            if column.state == "raw":
                found.missing_codes[column.source] = step.missing_values
    empty = pd.isna(step.statistics_) & (not step.keep_empty_features)
    outputs = [column for column, dropped in zip(columns, empty, strict=True) if not dropped]
    if step.add_indicator:
        outputs += [Lineage(columns[index].source, "encoded") for index in step.indicator_.features_]
    return outputs


def _trace_encoder(name: str, step: Any, columns: list[Lineage], found: Findings) -> list[Lineage]:
    outputs = []
    for index, (column, categories) in enumerate(zip(columns, step.categories_, strict=True)):
        if column.state == "scaled":
            raise _refuse(name, step, "encodes values that were already scaled")
        if column.state == "raw":
            known = found.categories.setdefault(column.source, [])
            known += [category for category in categories if not pd.isna(category) and category not in known]
            if not isinstance(step.categories, str):  # which would be "auto"
                found.declared.add(column.source)
        width = _one_hot_width(step, index) if isinstance(step, OneHotEncoder) else 1
        outputs += [Lineage(column.source, "encoded")] * width
    return outputs


def _one_hot_width(step: Any, index: int) -> int:
    """A column per category, but that the infrequent ones share one, and that one may be dropped."""
    width = len(step.categories_[index])
    if hasattr(step, "infrequent_categories_") and step.infrequent_categories_[index] is not None:
        width -= len(step.infrequent_categories_[index]) - 1
    if step.drop_idx_ is not None and step.drop_idx_[index] is not None:
        width -= 1
    return width
