"""The scikit-learn classifiers of the methods that are for two classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from ..data.schema import ColumnSchema, Schema
from ..errors import InputError
from ..inputs.screening import screen_all
from ..scorers import Owod
from ..support.arrays import Floats
from ..tables import Table
from .classifiers import FirmfitClassifier

Levels = Mapping[str, float] | Sequence[float] | None


class _TwoClasses(FirmfitClassifier):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class RankLinearClassifier(_TwoClasses):
    """The heuristic-ranked linear model on the `top` features by rank, or on all of them."""

    _method = "rank"

    def _keeps_all(self) -> bool:
        return True


class FittedOWODClassifier(_TwoClasses):
    """A target per feature, with fitted weights for the distances below and above it."""

    _method = "owod-fitted"


@dataclass(repr=False, eq=False, kw_only=True)
class OWODClassifier(_TwoClasses):
    """The published OWOD. An expert's `targets` and `acceptable` levels go by column name or position.

    With either, all features are kept. Otherwise cross-validation picks what is not given of
    `top`, `bins` and `k`. `cutoff` is "fitted" or the paper's "five-percent".
    """

    _method = "owod"
    _searched = ("bins", "k", "cutoff")

    targets: Levels = None
    acceptable: Levels = None
    cutoff: str = "fitted"
    bins: int | None = None
    k: float | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # with two features, OWOD is 0.5 for every record
        return tags

    def _keeps_all(self) -> bool:
        return self.targets is not None or self.acceptable is not None

    def _rules(self, table: Table, schema: Schema) -> dict[str, ColumnSchema]:
        rules = super()._rules(table, schema)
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


def _by_name(levels: Any, table: Table, kind: str) -> dict[str, float]:
    """An expert's levels, from a mapping, a pandas Series or a list in the table's order."""
    if hasattr(levels, "items"):
        return dict(levels.items())
    if len(levels) != len(table.names):
        raise InputError(f"X has {len(table.names)} columns, and there are {len(levels)} {kind} levels.")
    return dict(zip(table.names, levels, strict=True))
