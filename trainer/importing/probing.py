"""Raw rows for a pipeline, made from the values of firmfit's inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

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
from . import ensembles
from .steps import Findings
from .wrappers import Source


@dataclass(frozen=True)
class RawColumn:
    """An input, and the cells that stand for its values in the source's own table."""

    input: Input
    fixed_grid: bool
    values: Floats  # of the rows given
    typical: float
    unnamed: list[Any]  # texts that the source knows, but that too few rows have for the input to name them
    cells: list[Any]  # per category; then for an unknown one, if it is categorical; and last for a gap

    def spell(self, values: Floats, dtype: Any) -> Any:
        gaps = np.isnan(values)
        if self.input.categories:
            cells = np.array(self.cells, dtype=object)[np.where(gaps, -1, values).astype(int)]
            return cells.astype(np.float64) if dtype.kind in "iuf" else cells
        numbers = values.astype(np.float32 if dtype == np.float32 else np.float64)
        gap = self.cells[-1] if isinstance(self.cells[-1], int | float | np.number) else np.nan
        if self.input.missing_codes:  # a probe must not hit the code by chance
            numbers = np.where(numbers == gap, np.nextafter(numbers, np.inf), numbers)
        return np.where(gaps, gap, numbers).astype(numbers.dtype)


@dataclass(frozen=True)
class Prober:
    source: Source
    X: Any
    columns: dict[int, RawColumn]  # by raw index, for those that reach the classifier

    def rows(self, values: Mapping[int, Floats]) -> Any:
        """Rows in the form of X. Inputs that are not among `values` take a typical value."""
        count = len(next(iter(values.values())))
        frame = pd.DataFrame(self.X[:1]).iloc[np.zeros(count, dtype=int)].reset_index(drop=True)
        for index, column in self.columns.items():
            own = values.get(index, np.full(count, column.typical))
            cells = column.spell(own, frame.dtypes.iloc[index])
            frame.isetitem(index, pd.Series(cells, dtype=cells.dtype))  # type: ignore[arg-type]
        if isinstance(self.X, pd.DataFrame):
            return frame
        return frame.to_numpy(object if self.X.dtype.kind in "OUS" else None)


def source_score(source: Source, X: Any) -> Floats:
    """The decision function, or for a forest the sum of its trees' probabilities."""
    classifier, features = source.classifier, source.transform(X)
    votes = ensembles.votes(classifier)
    score = (
        votes * classifier.predict_proba(features)[:, 1] if votes else classifier.decision_function(features)
    )
    return np.asarray(score, dtype=np.float64)


def make_prober(
    source: Source, X: Any, used: list[int], found: Findings, rules: Mapping[str, ColumnSchema]
) -> Prober:
    """Where the source cannot take a gap, the typical value stands in; for an unknown category, the gap."""
    table = as_table(X)
    columns = {i: _raw_column(table, i, found, rules.get(table.names[i], ColumnSchema())) for i in used}
    prober = Prober(source, X, columns)
    for index, column in columns.items():
        cells, given = list(column.cells), pd.DataFrame(X).iloc[:, index]
        if given.dtype == object and any(cell is None for cell in given):  # not the same as NaN to an imputer
            cells[-1] = None
            columns[index] = replace(column, cells=cells)
        if not _takes(prober, index, np.nan):
            cells[-1] = cells[int(column.typical)] if column.input.categories else column.typical
        if column.input.categories and not _takes(prober, index, column.input.span + 1):
            cells[-2] = cells[-1]
        columns[index] = replace(column, cells=cells)
    return prober


def _takes(prober: Prober, index: int, value: float) -> bool:
    try:
        prober.source.predict(prober.rows({index: np.array([value], dtype=np.float64)}))
    except (ValueError, TypeError):
        return False
    return True


def _raw_column(table: Table, index: int, found: Findings, rules: ColumnSchema) -> RawColumn:
    name, gap = table.names[index], found.missing_codes.get(index, np.nan)
    if not pd.isna(gap):
        rules = rules.model_copy(update={"missing": (*rules.missing, gap)})
    if index not in found.categories:
        if table.kind(name) == "text":  # booleans, which the source takes as 0 and 1
            return _category_column(table, name, [False, True], gap, rules, is_learnt=False)
        column, values = number_column(table, name, rules)
        typical = float(np.nanmedian(values)) if np.isfinite(values).any() else 0.0
        return RawColumn(covering_input(column, values), column.has_fixed_grid, values, typical, [], [gap])
    return _category_column(table, name, found.categories[index], gap, rules, index not in found.declared)


def _category_column(
    table: Table, name: str, known: list[Any], gap: Any, rules: ColumnSchema, is_learnt: bool
) -> RawColumn:
    listed = as_table(pd.DataFrame({name: pd.Series(known, dtype=object)}))
    codes, names = listed.categories(name, [str(code) for code in rules.missing])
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
    unknown = "\0unknown" if any(isinstance(cell, str) for cell in cells) else float(max(cells)) + 0.5
    input = covering_input(Column(name, rules, categories), np.empty(0))
    values = read_input(input, table)
    seen = values[values <= input.span].astype(int)
    typical = float(np.bincount(seen, minlength=1).argmax())
    return RawColumn(input, True, values, typical, [cell_of[text] for text in lone], [*cells, unknown, gap])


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
