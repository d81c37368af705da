"""Raw rows for a pipeline, made from the values of firmfit's inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.columns import Column, code_categories, number_column
from ..data.ranges import covering_input
from ..data.schema import ColumnSchema
from ..errors import InputError
from ..inputs.input import Input
from ..inputs.reading import read_input
from ..support.arrays import Floats
from ..support.privacy import SMALL_TABLE, count_categories, is_code
from ..tables import Table, as_table, category_key
from ..tables.limits import MAX_CATEGORIES
from .lineage import MIXED, Findings, Lineage
from .wrappers import Source

_MOVED_TOGETHER = 16  # raw columns, whose features are held at once
_BLOCK_CELLS = 2**20  # of the features that one run of the steps gives


@dataclass(frozen=True)
class RawColumn:
    """An input, and the cells that stand for its values in the source's own table."""

    input: Input
    fixed_grid: bool
    values: Floats  # of the rows given
    typical: float
    unnamed: list[Any]  # texts that the source knows, but that too few rows have for the input to name them
    cells: list[Any]  # per category; then for an unknown one, if it is categorical; and last for a gap
    # Of a curved number whose rows have more digits than its field: their values, by the field's.
    stand_ins: pd.Series | None = None
    # Whether one stands in only for the values between it and its step, and not for all that round to that step.
    is_narrow: bool = False

    @property
    def off_grid(self) -> Floats:
        """The distinct values of the rows that are valid, and no whole number of steps."""
        positions, flags = self.input.locate(self.input.encode(self.values))
        return np.unique(self.values[(flags == 0) & (self.input.value_at(positions) != self.values)])

    def on_grid_of(self, input: Input) -> Self:
        is_same = input.exponent == self.input.exponent
        return replace(self, input=input, stand_ins=self.stand_ins if is_same else None)

    def spell(self, values: Floats, dtype: Any) -> Any:
        if self.stand_ins is not None:
            steps = self.input.encode(values)
            own = self.stand_ins.reindex(steps).to_numpy()
            if self.is_narrow:
                on_grid = self.input.value_at(steps - self.input.low)
                own = np.where(np.sign(values - on_grid) * np.sign(values - own) <= 0, own, np.nan)
            values = np.where(np.isnan(own), values, own)
        gaps = np.isnan(values)
        if self.input.categories:
            cells = np.array(self.cells, dtype=object)[np.where(gaps, -1, values).astype(int)]
            if isinstance(dtype, pd.CategoricalDtype):
                unknown = {cell for cell in cells if not pd.isna(cell)} - set(dtype.categories)
                return pd.Categorical(cells, [*dtype.categories, *unknown], dtype.ordered)
            if dtype.kind in "iuf":
                return cells.astype(np.float64)
            is_truth = dtype.kind == "b" and all(isinstance(cell, bool | np.bool_) for cell in cells)
            return cells.astype(bool) if is_truth else cells
        numbers = values.astype(np.float32 if dtype == np.float32 else np.float64)
        gap = self.cells[-1] if isinstance(self.cells[-1], int | float | np.number) else np.nan
        if self.input.missing_codes:  # a probe must not hit the code by chance
            numbers = np.where(numbers == gap, np.nextafter(numbers, np.inf), numbers)
        return np.where(gaps, gap, numbers).astype(numbers.dtype)


@dataclass(frozen=True)
class Prober:
    source: Source
    base: Any  # one row of X that the source takes
    columns: dict[int, RawColumn]  # by raw index, for those that reach the member
    lineage: list[Lineage]  # of each of the member's features
    found: Findings

    def rows(self, values: Mapping[int, Floats]) -> Any:
        """Rows in the form of X. Inputs that are not among `values` take a typical value."""
        count = len(next(iter(values.values()))) if values else 1
        base = pd.DataFrame(self.base)
        series = {}
        for index, dtype in enumerate(base.dtypes):
            if column := self.columns.get(index):
                cells = column.spell(values.get(index, np.full(count, column.typical)), dtype)
                series[index] = pd.Series(cells, dtype=cells.dtype)
            else:
                series[index] = base.iloc[np.zeros(count, dtype=int), index].reset_index(drop=True)
        frame = pd.DataFrame(series).set_axis(base.columns, axis=1)
        if isinstance(self.base, pd.DataFrame):
            return frame
        return frame.to_numpy(object if self.base.dtype.kind in "OUS" else None)

    @property
    def given_rows(self) -> Any:
        """X, with what stands in for the gaps that the source cannot take."""
        return self.rows({index: column.values for index, column in self.columns.items()})

    @property
    def typical_row(self) -> Any:
        return self.rows({})

    @cached_property
    def typical_features(self) -> Floats:
        features: Floats = self.source.features(self.typical_row)[0]
        return features

    @property
    def is_single(self) -> bool:
        """Whether the steps get float32."""
        return any(dtype == np.float32 for dtype in pd.DataFrame(self.base).dtypes)

    def is_curved(self, index: int) -> bool:
        return index in self.found.curved and not self.columns[index].input.categories

    @property
    def curve_count(self) -> int:
        return sum(map(self.is_curved, self.columns))

    def features_of(self, index: int) -> list[int]:
        """Those that a raw column may move."""
        sources = (index, MIXED) if index in self.found.mixed else (index,)
        return [feature for feature, column in enumerate(self.lineage) if column.source in sources]

    def groups(self, indices: list[int]) -> list[list[int]]:
        """The raw columns in groups that can be moved at once, since they share no feature."""
        apart = [index for index in indices if index not in self.found.mixed]
        groups = [apart[first : first + _MOVED_TOGETHER] for first in range(0, len(apart), _MOVED_TOGETHER)]
        return groups + [[index] for index in indices if index in self.found.mixed]

    def features_along(self, values: Mapping[int, Floats]) -> dict[int, Floats]:
        """For each raw column of one group, its own features: a row for each of its values."""
        count, block_rows = max(map(len, values.values())), max(1, _BLOCK_CELLS // len(self.lineage))
        filled = {index: np.resize(own, count) for index, own in values.items()}
        blocks: dict[int, list[Floats]] = {index: [] for index in values}
        for first in range(0, count, block_rows):
            rows = self.rows({index: own[first : first + block_rows] for index, own in filled.items()})
            features = self.source.features(rows)
            for index, own in blocks.items():
                own.append(features[:, self.features_of(index)])
        return {index: np.concatenate(own)[: len(values[index])] for index, own in blocks.items()}

    def for_trees(self) -> Self:
        """XGBoost's thresholds are rows' own values, which must keep their side when they are rounded to a step.

        So a step stands for the nearest row that is rounded to it. That moves a threshold past no row.
        """
        changed = {
            index: replace(column, stand_ins=_nearest_rows(column), is_narrow=True)
            for index, column in self.columns.items()
            if not column.fixed_grid and len(column.off_grid)
        }
        return replace(self, columns=self.columns | changed)

    def with_inputs(self, inputs: Mapping[int, Input]) -> Self:
        changed = {index: self.columns[index].on_grid_of(input) for index, input in inputs.items()}
        return replace(self, columns=self.columns | changed)


def make_prober(
    source: Source,
    X: Any,
    taken: Any,
    lineage: list[Lineage],
    found: Findings,
    rules: Mapping[str, ColumnSchema],
) -> Prober:
    """Given X, and rows like it that the source takes.

    Where the source cannot take a gap, the typical value stands in; for an unknown category, the gap.
    """
    table, frame = as_table(X), pd.DataFrame(X)
    used = sorted(({column.source for column in lineage} | set(found.mixed)) - {MIXED})
    columns = {
        index: _raw_column(
            table, index, frame.iloc[:, index], found, rules.get(table.names[index], ColumnSchema())
        )
        for index in used
    }
    prober = Prober(source, taken[:1], columns, lineage, found)
    for index, column in columns.items():
        cells, given = list(column.cells), frame.iloc[:, index]
        if given.dtype == object and any(cell is None for cell in given):  # not the same as NaN to an imputer
            cells[-1] = None
            columns[index] = replace(column, cells=cells)
        if not _takes(prober, index, np.nan):
            cells[-1] = cells[int(column.typical)] if column.input.categories else column.typical
        if column.input.categories and not _takes(prober, index, column.input.span + 1):
            cells[-2] = cells[-1]
        columns[index] = column = replace(column, cells=cells)
        if prober.is_curved(index):
            column = replace(column, input=_within_domain(prober, index))
            columns[index] = column if column.fixed_grid else replace(column, stand_ins=_stand_ins(column))
    return prober


def _takes(prober: Prober, index: int, value: float) -> bool:
    try:
        scores = prober.source.scores(prober.rows({index: np.array([value], dtype=np.float64)}))
    except (ValueError, TypeError):
        return False
    return bool(np.isfinite(scores).all())


def _stand_ins(column: RawColumn) -> pd.Series | None:
    """A bin's edge is often a row's own value, which must stay in its bin when it is rounded to a step.

    So a step that such a row is rounded to stands for that row's value.
    """
    values = column.off_grid
    steps, first = np.unique(column.input.encode(values), return_index=True)
    return pd.Series(values[first], steps) if len(values) else None


def _nearest_rows(column: RawColumn) -> pd.Series:
    """By step, the nearest of the values that are rounded to it."""
    input = column.input
    positions, flags = input.locate(input.encode(column.values))
    values, positions = column.values[flags == 0], positions[flags == 0]
    order = np.argsort(np.abs(values - input.value_at(positions)))
    kept, first = np.unique(positions[order], return_index=True)
    return pd.Series(values[order[first]], kept + input.low)


def _within_domain(prober: Prober, index: int) -> Input:
    """The input, with its range cut back to where the steps give numbers. A logarithm gives none at 0."""
    column = prober.columns[index]
    input = column.input

    def gives_numbers(position: int) -> bool:
        try:
            features = prober.features_along({index: input.value_at(np.array([position]))})[index]
        except ValueError:
            return False
        return bool(np.isfinite(features).all())

    def furthest(bad: int) -> int:
        good = max(0, input.position_below(column.typical))
        if gives_numbers(bad):
            return bad
        while abs(bad - good) > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if gives_numbers(middle) else (good, middle)
        return good

    low, high = input.low + furthest(0), input.low + furthest(input.span)
    if low == high or (input.declared_range and (low, high) != (input.low, input.high)):
        raise InputError(
            f'Column "{input.name}": the steps before {prober.source.name} give numbers only from '
            f"{input.spell(low)} to {input.spell(high)}. Declare a range within that, or change the step."
        )
    return input.model_copy(update={"low": low, "high": high})


def _raw_column(
    table: Table, index: int, given: pd.Series, found: Findings, rules: ColumnSchema
) -> RawColumn:
    name, gap = table.names[index], found.missing_codes.get(index, np.nan)
    if not pd.isna(gap):
        rules = rules.model_copy(update={"missing": (*rules.missing, gap)})
    if index not in found.categories:
        if table.kind(name) == "text":
            texts = list(given.dropna().unique())
            if all(isinstance(text, bool | np.bool_) for text in texts):  # the source takes these as 0 and 1
                return _category_column(table, name, [False, True], gap, rules, is_learnt=False)
            return _category_column(table, name, texts, gap, rules, is_learnt=True)
        column, values = number_column(table, name, rules)
        typical = float(np.nanmedian(values)) if np.isfinite(values).any() else 0.0
        return RawColumn(covering_input(column, values), column.has_fixed_grid, values, typical, [], [gap])
    return _category_column(table, name, found.categories[index], gap, rules, index not in found.declared)


def _category_column(
    table: Table, name: str, known: list[Any], gap: Any, rules: ColumnSchema, is_learnt: bool
) -> RawColumn:
    listed = as_table(pd.DataFrame({name: pd.Series(known, dtype=object)}))
    codes, names = listed.categories(name, rules.missing_cells)
    if not 0 < len(names) <= MAX_CATEGORIES:
        raise InputError(
            f'Column "{name}" has {len(names):,} categories, and a model takes 1 to {MAX_CATEGORIES}.'
        )
    if (counts := np.bincount(codes[codes >= 0])).max() > 1:
        first, second = (known[at] for at in np.flatnonzero(codes == counts.argmax())[:2])
        raise InputError(
            f'Column "{name}": firmfit reads "{first}" and "{second}" as one category. Merge them, and fit again.'
        )
    if (codes < 0).any() and pd.isna(gap):
        gap = known[int(np.argmin(codes))]  # such as "?", which the source took for a category
    cell_of = {names[code]: cell for code, cell in zip(codes, known, strict=True) if code >= 0}
    lone = _lone_texts(table, name, names) if is_learnt else []
    shown = [category for category in names if category not in lone]
    if not shown:
        raise lone_text_refusal(name)
    categories = code_categories(shown, rules.missing_numbers)
    cells = [cell_of[category] for category in categories]
    unknown = "\0unknown" if any(isinstance(cell, str) for cell in cells) else _unknown_number(cells, gap)
    input = covering_input(Column(name, rules, categories), np.empty(0))
    values = read_input(input, table)
    seen = values[values <= input.span].astype(int)
    typical = float(np.bincount(seen, minlength=1).argmax())
    return RawColumn(input, True, values, typical, [cell_of[text] for text in lone], [*cells, unknown, gap])


def _unknown_number(cells: list[Any], gap: Any) -> float:
    """A whole one, since some libraries drop a category's decimals."""
    codes = [gap] if isinstance(gap, int | float | np.number) else []
    return float(np.floor(np.nanmax([*cells, *codes]))) + 1


def _lone_texts(table: Table, name: str, known: list[str]) -> list[str]:
    """Those of the `known` texts that at most one row has. A handful of rows says nothing of that."""
    if len(table) < SMALL_TABLE or all(map(is_code, known)):
        return []
    codes, names = table.categories(name)
    counts = count_categories(codes, [category_key(text) for text in names])
    return [text for text in known if counts.get(category_key(text), 0) <= 1]


def lone_text_refusal(column: str) -> InputError:
    return InputError(
        f'The source has learnt a text in "{column}" that only one row of X has, or none, so the model and its header '
        "could point to one patient. Pool such texts, as OneHotEncoder(min_frequency=2, "
        'handle_unknown="infrequent_if_exist") does, and fit again. If X is only a sample, give all the rows.'
    )
