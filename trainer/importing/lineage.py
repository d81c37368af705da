"""Where a column between two steps comes from, and what the steps reveal about the raw columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

MIXED = -1  # the source of a column that is a weighted sum of several


@dataclass(frozen=True)
class Lineage:
    """One column between two steps."""

    source: int  # the raw column, or MIXED
    state: Literal["raw", "scaled", "curved", "encoded"] = "raw"


@dataclass
class Findings:
    """By the index of a raw column."""

    categories: dict[int, list[Any]] = field(default_factory=dict)
    declared: set[int] = field(default_factory=set)  # whose categories were listed, and not learnt from rows
    missing_codes: dict[int, Any] = field(default_factory=dict)
    corners: dict[int, list[float]] = field(default_factory=dict)  # where a scaler clips
    curved: set[int] = field(default_factory=set)  # those that some step bends, or cuts into bins
    mixed: dict[int, str] = field(default_factory=dict)  # those that are added to others, and the step's name
    rows: Any = None  # some rows as the member takes them, for one that has steps of its own

    @property
    def mixer(self) -> str:
        """The name of a step that mixes columns."""
        return next(iter(self.mixed.values()))

    def add_categories(
        self, column: Lineage, categories: Iterable[Any], is_declared: bool = False
    ) -> Lineage:
        """Note the cells that an encoder tells apart in this column, and give the column that it makes."""
        if column.state == "raw":
            known = self.categories.setdefault(column.source, [])
            known += [category for category in categories if not pd.isna(category) and category not in known]
            if is_declared:
                self.declared.add(column.source)
        return Lineage(column.source, "encoded")
