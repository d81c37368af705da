"""Boosted trees as a source's last step: how the columns that they are given become their features."""

import hashlib
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, issparse
from sklearn.utils import _safe_indexing

from ...errors import InputError
from ...support.arrays import Floats
from ...tables import as_table, match_categories
from ..foreign import Foreign, as_scores, find_column
from ..lineage import Findings, Lineage
from ..protocol import as_matrix, step_refusal
from ..structures import Trees
from .ensemble import Ensemble

_HIGHEST_COUNT = 20  # of a column that counts something, as opposed to one that measures
_TINY = 1e-30  # LightGBM takes anything within 1e-35 of zero for zero


class Boosted(Foreign):
    advice = (
        "A field holds nine digits, which may be too few for some column. Correct any impossible value, subtract "
        "a large offset, or round the columns and fit again."
    )
    # Whether the entries that a sparse matrix leaves out are gaps, and not zeros.
    is_absent_a_gap: bool

    def __init__(self, method: str, ensemble: Ensemble, gap_codes: dict[int, float]) -> None:
        """`gap_codes` has, by feature, a number that the library takes for a gap."""
        self.method, self.ensemble, self.gap_codes = method, ensemble, gap_codes
        self.width, self.raw_outputs, self.column_names = ensemble.width, ensemble.outputs, ensemble.names
        self.classes = list(range(max(2, ensemble.outputs))) if ensemble.is_classifier else None
        self._split_codes = ensemble.split_codes()
        self._named: dict[int, list[Any]] = {}
        self._rows: Any = None
        self._scores: dict[bytes, Floats] = {}

    @abstractmethod
    def _margins(self, matrix: Floats) -> Any:
        """The library's own logits or values."""

    @abstractmethod
    def _find_categories(self, frame: pd.DataFrame) -> dict[int, list[Any]]:
        """By feature, the cells that the library turns into the codes from 0, given a column per feature."""

    def check_role(self, name: str, wrapper: object, is_classifier: bool) -> None:
        """A wrapper of one kind also runs with an objective of the other, and then answers in its own way."""
        if is_classifier != self.ensemble.is_classifier:
            kind = "a value" if is_classifier else "classes"
            raise step_refusal(
                name, wrapper, f"has an objective for {kind}. Fit it with its default objective."
            )

    def for_rows(self, transformed: Any) -> Self:
        if isinstance(transformed, pd.DataFrame) and self.column_names:
            table = as_table(transformed)
            self.column_names = [find_column(table, name) for name in self.column_names]
            transformed = transformed.iloc[:, [table.names.index(name) for name in self.column_names]]
        if transformed.shape[1] != self.width:
            raise InputError(
                f"The {self.method} model takes {self.width:,} columns by their order, and is given "
                f"{transformed.shape[1]:,}. Give just the columns that it was fitted on."
            )
        self._rows = transformed
        if issparse(transformed):
            if self.is_absent_a_gap:
                self.gap_codes = dict.fromkeys(range(self.width), 0.0)
        # Both libraries take an array of numbers for the codes themselves.
        elif isinstance(transformed, pd.DataFrame) or transformed.dtype.kind in "OU":
            self._named = self._find_categories(pd.DataFrame(transformed))
        return self

    def category_names(self, feature: int) -> Sequence[Any]:
        return self._named.get(feature, [])

    def scores(self, transformed: Any) -> Floats:
        """Several checks ask about the rows given, and the library is slow on many of those."""
        matrix = np.ascontiguousarray(self.matrix(transformed))
        key = hashlib.sha256(matrix.data).digest()
        if key not in self._scores:
            self._scores[key] = as_scores(self._margins(matrix))
        return self._scores[key].copy()

    def structure(self) -> Trees:
        return Trees(self.ensemble.scored_trees)

    def matrix(self, transformed: Any) -> Floats:
        """What the library is given: numbers, with codes for categories, and NaN for a category that it lacks."""
        if issparse(transformed):
            stored = coo_array(transformed)
            matrix = np.full(stored.shape, np.nan if self.is_absent_a_gap else 0.0)
            matrix[stored.row, stored.col] = stored.data
            return matrix
        columns = [
            codes_of(column, self._named[feature])
            if feature in self._named
            else column.to_numpy(np.float64, na_value=np.nan)
            for feature, (_, column) in enumerate(pd.DataFrame(transformed).items())
        ]
        matrix = np.column_stack(columns)
        # The rows given were sparse, and these stand for more of them.
        if self.is_absent_a_gap and issparse(self._rows):
            matrix[matrix == 0] = np.nan
        # A probe right beside a gap's code stands for a value, and must not be rounded onto the code.
        for feature, code in self.gap_codes.items():
            offsets, least = matrix[:, feature] - code, max(abs(float(np.spacing(np.float32(code)))), _TINY)
            is_near = np.abs(offsets) < least
            matrix[is_near, feature] = code + least * np.sign(offsets[is_near])
        return matrix

    def features(self, transformed: Any) -> Floats:
        matrix = self.matrix(transformed)
        for feature, code in self.gap_codes.items():
            matrix[matrix[:, feature] == code, feature] = np.nan
        for feature in self._split_codes:
            matrix[:, feature] = np.trunc(matrix[:, feature])
        return matrix.astype(np.float32).astype(np.float64) if self.is_single else matrix

    def trace(self, columns: list[Lineage], found: Findings) -> list[Lineage]:
        seen = self.matrix(self._rows)
        return [
            self._trace(feature, column, seen[:, feature], found) for feature, column in enumerate(columns)
        ]

    def _trace(self, feature: int, column: Lineage, seen: Floats, found: Findings) -> Lineage:
        gap_code = self.gap_codes.get(feature)
        if column.state == "encoded":
            return column
        if feature in self._named:
            return found.add_categories(column, self._named[feature])
        values = np.unique(seen[~np.isnan(seen)])
        are_whole = bool((values == np.trunc(values)).all())
        if feature in self._split_codes:
            if column.state != "raw" or not are_whole:
                raise InputError(
                    f"The {self.method} model takes {self._title(feature)} for the codes of categories, but is "
                    "given scaled or fractional numbers there. Give it whole codes."
                )
            codes = self._split_codes[feature] | set(map(int, values))
            if gap_code is not None and gap_code != 0:  # zero stays a category, as below
                found.missing_codes[column.source] = gap_code
                codes = {code for code in codes if code != gap_code}
            return found.add_categories(column, sorted(codes), is_declared=True)
        if gap_code is None:
            return column
        if column.state != "raw":
            if gap_code == 0:
                self._check_scaled(feature, values)
            return column
        # Zero is an everyday value of a flag or a count. As a category, it takes a gap's way without being flagged.
        if gap_code == 0 and are_whole and len(values) and 0 <= values[0] <= values[-1] <= _HIGHEST_COUNT:
            return found.add_categories(column, range(int(values[-1]) + 1), is_declared=True)
        found.missing_codes[column.source] = gap_code
        return column

    def _check_scaled(self, feature: int, values: Floats) -> None:
        """A min-max scaler makes zero of the lowest value, which then is a gap without being one for the device."""
        is_used = any(feature in nodes.feature[nodes.splits] for nodes in self.ensemble.trees)
        if (
            is_used
            and len(values)
            and values[0] >= 0
            and 0 in as_matrix(_safe_indexing(self._rows, feature, axis=1))
        ):
            raise InputError(
                f"{self.method} takes zero for a gap, and the steps before it scale a value of {self._title(feature)} "
                "to zero. Fit it again on dense rows, as ColumnTransformer(sparse_threshold=0) gives, and without "
                "missing=0 or zero_as_missing."
            )

    def _title(self, feature: int) -> str:
        return f'"{self.column_names[feature]}"' if self.column_names else f"column {feature + 1}"


def codes_of(column: pd.Series, names: Sequence[Any]) -> Floats:
    """Each cell's place among `names`, or NaN."""
    codes, cells = pd.factorize(column)
    places = [np.nan if place is None else place for place in match_categories(list(cells), names)]
    return np.array([*places, np.nan])[codes]


def mostly_holds(column: pd.Series, names: Sequence[Any]) -> bool:
    """Whether these can be the column's categories. New data may have a few that are new."""
    return bool(2 * np.isfinite(codes_of(column, names)).sum() >= column.count())
