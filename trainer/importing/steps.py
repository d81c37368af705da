"""Following each raw column through a pipeline's steps.

A supported step makes each output from one input, or like PCA as a weighted sum of them. Only that lineage is
read from the steps, and what they compute is found by running them.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import decomposition, preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import _safe_indexing

from .dependence import sources_of_outputs
from .lineage import MIXED, Findings, Lineage
from .protocol import step_refusal

_SCALERS = (
    preprocessing.StandardScaler,
    preprocessing.MinMaxScaler,
    preprocessing.MaxAbsScaler,
    preprocessing.RobustScaler,
)
_ENCODERS = (preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder, preprocessing.TargetEncoder)
_ONE_FOR_ONE = (preprocessing.PowerTransformer, preprocessing.QuantileTransformer, preprocessing.Binarizer)
_MIXERS = (decomposition.PCA, decomposition.IncrementalPCA, decomposition.TruncatedSVD)


def is_idle(step: Any) -> bool:
    return step is None or step == "passthrough"


def run(step: Any, rows: Any) -> Any:
    """On a copy, since a step with copy=False writes over its input."""
    return rows if is_idle(step) else step.transform(rows.copy())


def trace(name: str, step: Any, columns: list[Lineage], found: Findings, rows: Any) -> list[Lineage]:
    """The step's output columns, given its input columns and some `rows` of them."""
    kind = type(step)  # not isinstance: a subclass may compute anything
    if is_idle(step) or (kind is preprocessing.FunctionTransformer and step.func is None):
        return columns
    if kind is Pipeline:
        for inner_name, inner in step.steps:
            columns, rows = trace(inner_name, inner, columns, found, rows), run(inner, rows)
        return columns
    if kind is ColumnTransformer:
        return _trace_branches(step, columns, found, rows)
    if kind is FeatureUnion:
        kept = [(own_name, branch) for own_name, branch in step.transformer_list if branch != "drop"]
        return [
            output for own_name, branch in kept for output in trace(own_name, branch, columns, found, rows)
        ]
    if isinstance(step, SelectorMixin):
        return [columns[index] for index in step.get_support(indices=True)]
    if kind in (SimpleImputer, MissingIndicator):
        return _trace_imputer(name, step, columns, found)
    if kind in _SCALERS:
        return _trace_scaler(name, step, columns, found)
    if kind in _ENCODERS:
        return trace_encoder(name, step, columns, found)
    if kind in _MIXERS:
        found.mixed |= {column.source: name for column in columns if column.source != MIXED}
        return [Lineage(MIXED, "scaled")] * len(step.components_)
    return [_curved(name, step, columns[index], found) for index in _sources(name, step, len(columns), rows)]


def _curved(name: str, step: Any, column: Lineage, found: Findings) -> Lineage:
    if column.source == MIXED:
        raise step_refusal(
            name, step, f'cannot follow "{found.mixer}", which mixes columns. Put it before that.'
        )
    if column.state == "encoded":
        return column
    found.curved.add(column.source)
    return Lineage(column.source, "curved")


def _sources(name: str, step: Any, count: int, rows: Any) -> list[int]:
    """For each output of a step that acts on one column at a time, that column."""
    kind = type(step)
    if kind in _ONE_FOR_ONE:
        widths = 1
    elif kind is preprocessing.KBinsDiscretizer:
        widths = 1 if step.encode == "ordinal" else step.n_bins_
    elif kind is preprocessing.SplineTransformer:
        widths = step.n_features_out_ // count
    elif (sources := sources_of_outputs(lambda some: run(step, some), rows)) is not None:
        return sources
    else:
        raise step_refusal(
            name,
            step,
            "is not supported, since an output of it depends on several columns or rows. A step must act on one "
            "column at a time, as StandardScaler or a logarithm does, or be PCA. Compute such a feature "
            "beforehand, and give it as a column.",
        )
    return list(np.repeat(range(count), widths))


def _trace_scaler(name: str, step: Any, columns: list[Lineage], found: Findings) -> list[Lineage]:
    if getattr(step, "clip", False):
        is_min_max = type(step) is preprocessing.MinMaxScaler
        lows, highs = (step.data_min_, step.data_max_) if is_min_max else (-step.max_abs_, step.max_abs_)
        for column, low, high in zip(columns, lows, highs, strict=True):
            if column.state == "raw":
                found.corners.setdefault(column.source, []).extend([float(low), float(high)])
            else:
                _curved(name, step, column, found)
    return [replace(column, state="scaled") if column.state == "raw" else column for column in columns]


def _trace_branches(step: Any, columns: list[Lineage], found: Findings, rows: Any) -> list[Lineage]:
    indices = pd.DataFrame([range(len(columns))], columns=getattr(step, "feature_names_in_", None))
    outputs = []
    for name, branch, selection in step.transformers_:
        span = step.output_indices_[name]
        if span.stop > span.start:
            chosen = np.ravel(_safe_indexing(indices, selection, axis=1)).tolist()
            own_rows = _safe_indexing(rows, chosen[0] if np.isscalar(selection) else chosen, axis=1)
            outputs += trace(name, branch, [columns[index] for index in chosen], found, own_rows)
    return outputs


def _trace_imputer(name: str, step: Any, columns: list[Lineage], found: Findings) -> list[Lineage]:
    if step.missing_values is None or not pd.isna(step.missing_values):
        for column in columns:
            if column.state in ("scaled", "curved"):
                raise step_refusal(name, step, "looks for a missing code in changed values. Put it first.")
            if column.state == "raw":
                found.missing_codes[column.source] = step.missing_values
    outputs, indicator = [], step
    if type(step) is SimpleImputer:
        empty = pd.isna(step.statistics_) & (not step.keep_empty_features)
        outputs = [column for column, dropped in zip(columns, empty, strict=True) if not dropped]
        indicator = step.indicator_
    if indicator is not None:
        outputs += [Lineage(columns[index].source, "encoded") for index in indicator.features_]
    return outputs


def trace_encoder(name: str, step: Any, columns: list[Lineage], found: Findings) -> list[Lineage]:
    outputs = []
    for index, (column, categories) in enumerate(zip(columns, step.categories_, strict=True)):
        if column.state == "scaled":
            raise step_refusal(
                name, step, "encodes values that were already scaled. Put it before the scaler."
            )
        is_declared = not isinstance(step.categories, str)  # which would be "auto"
        outputs += [found.add_categories(column, categories, is_declared)] * _encoded_width(step, index)
    return outputs


def _encoded_width(step: Any, index: int) -> int:
    """One-hot, it is a column per category, but that the infrequent ones share one, and that one may be dropped."""
    if type(step) is preprocessing.TargetEncoder:
        return len(step.encodings_) // len(step.categories_)
    if type(step) is not preprocessing.OneHotEncoder:
        return 1
    width = len(step.categories_[index])
    if hasattr(step, "infrequent_categories_") and step.infrequent_categories_[index] is not None:
        width -= len(step.infrequent_categories_[index]) - 1
    if step.drop_idx_ is not None and step.drop_idx_[index] is not None:
        width -= 1
    return width
