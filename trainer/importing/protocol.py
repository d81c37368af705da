"""What the last step of a source tells of itself. A member may be an estimator, a booster or a file's content.

`transformed` is what the steps before it give, or else the raw rows: a DataFrame, an array or a sparse matrix.
An array of scores has an entry per row, or with more than two classes a column per class too.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from ..errors import InputError
from ..heads.calibration import Calibration
from ..heads.shares import Shares
from ..heads.softmax import Softmax
from ..support.arrays import Floats
from .blending import Blending
from .lineage import Findings, Lineage
from .structures import Structure

# How scores become probabilities: a Calibration for two classes, and either of the others for more.
Link = Calibration | Softmax | Shares


class Member(ABC):
    # For the model's origin, such as "scikit-learn RandomForestClassifier".
    method: str
    # In the order of their scores. Of two, the second is positive. None for a regressor.
    classes: Sequence[Any] | None
    # The columns that it was fitted on, if it knows their names. A DataFrame's are then taken by name.
    column_names: Sequence[str] | None = None
    # Whether it computes its scores in float32.
    is_single: bool = False
    # Of two classes, a score above this is positive. Of more, the first of the largest scores wins.
    threshold: float = 0.0
    # Whether it holds pipelines of its own, which need just the columns that they were fitted on.
    has_steps: bool = False
    # How far its own probabilities may be from what its `link` gives.
    link_error: float = 0.0
    # What to do if the device cannot give its probabilities.
    advice: str = "Its scores may be too large for 32 bits: scale its inputs, or declare narrower ranges."

    @property
    def outputs(self) -> int:
        """How many scores its head takes."""
        return len(self.classes) if self.classes is not None and len(self.classes) > 2 else 1

    def for_rows(self, transformed: Any) -> "Member":
        """The member, given the rows that the user gave. This is asked before anything else.

        Without steps, they have all their columns, and are still sparse if they were.
        """
        return self

    # Its own answers, which are the truth for the self-check. Rows that it cannot take raise ValueError.

    @abstractmethod
    def scores(self, transformed: Any) -> Floats:
        """What its structure computes, with any bias. A regressor's are its values."""

    @abstractmethod
    def predict(self, transformed: Any) -> NDArray[Any]:
        """One of `classes` for each row, or a value."""

    def probabilities(self, transformed: Any) -> Floats | None:
        """A column per class, also for two. None if it has no probabilities."""
        return None

    def link(self) -> Link | None:
        """None if it has no probabilities."""
        return None

    def blending(self) -> Blending | None:
        """What stands between its scores and its link, if anything. The threshold then comes after that."""
        return None

    def widened(self) -> "Member | None":
        """The same model in a dearer form, for when 32 bits cannot hold its sums. Most have none."""
        return None

    # What it computes

    @abstractmethod
    def structure(self) -> Structure:
        """Raises InputError, with the cause and a way on, if it has none of these forms."""

    def features(self, transformed: Any) -> Floats:
        """The columns that the structure numbers, after its own encoding and its own rounding. NaN is a gap."""
        return as_matrix(transformed)

    def trace(self, columns: list[Lineage], found: Findings) -> list[Lineage]:
        """Where each of the `features` comes from. One that encodes categories itself adds them to `found`."""
        return columns


def step_refusal(name: str, step: object, cause: str) -> InputError:
    return InputError(f'The step "{name}" ({type(step).__name__}) {cause}')


def as_matrix(transformed: Any, precision: type[np.floating[Any]] = np.float64) -> Floats:
    """Doubles, which have been rounded to `precision`."""
    dense = transformed.toarray() if issparse(transformed) else transformed
    return np.asarray(dense, dtype=precision).astype(np.float64, copy=False)
