"""Which of a table's labels are positive, and what the two results are called."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from ..support.frozen import Frozen, digest32

Name = bool | int | float | str


class Labels(Frozen):
    target: str | None = None
    negatives: tuple[Name, ...]
    positives: tuple[Name, ...]
    excludes_others: bool = False  # the user named both sides, so rows with any other label are left out
    rare_are_negative: bool = False  # labels too rare to be named were negative in training
    result_names: tuple[Name, Name] | None = None
    missing: tuple[str, ...] = ()  # what stands for a gap in the target
    kept_meaning: int | None = None  # of the model that this one was trained to be like

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        negative, positive = self.names
        if negative == positive or (negative,) == self.positives or (positive,) == self.negatives:
            raise ValueError("the results' names contradict the negative and positive labels")
        return self

    @property
    def names(self) -> tuple[Name, Name]:
        """What to call a negative and a positive result."""
        if self.result_names:
            return self.result_names
        if len(self.negatives) == len(self.positives) == 1:
            return self.negatives[0], self.positives[0]
        return "negative", "positive"

    @property
    def meaning(self) -> int:
        """32 bits that differ between models whose results stand for different things."""
        if self.kept_meaning is not None:
            return self.kept_meaning
        return digest32([self.target, sorted(map(str, self.negatives)), sorted(map(str, self.positives))])


def plain_names(classes: Iterable[Any]) -> list[Name]:
    """A classifier's `classes_` in Python's own types."""
    return [name.item() if isinstance(name, np.generic) else name for name in classes]


def target_of(y: object) -> str | None:
    """The name of a pandas Series."""
    name = getattr(y, "name", None)
    return name if isinstance(name, str) else None


def labels_of_classes(classes: Iterable[Any], target: str | None = None) -> Labels:
    """From a classifier's `classes_`, of which the second is positive."""
    negative, positive = plain_names(classes)
    return Labels(target=target, negatives=[negative], positives=[positive])
