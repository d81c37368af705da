"""What the members of XGBoost, LightGBM and ONNX share. Each can be read from a file, and scores in logits."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from ..errors import InputError, ToolError
from ..heads.calibration import Calibration
from ..heads.softmax import Softmax
from ..support.arrays import Floats
from ..tables import Table
from ..tables.cells import fold
from .protocol import Link, Member


class Foreign(Member):
    # How many columns it takes, and how many numbers it gives for a row.
    width: int
    raw_outputs: int
    # Whether `classes` are the user's own, and not just the indices from 0.
    has_labels: bool = False
    # Whether its outputs could be either logits or a value. `classes` is then None until that is settled.
    is_task_open: bool = False
    takes_gaps: bool = True
    # What its user should know of how it was read.
    notes: Sequence[str] = ()
    file_sha256: str = ""  # if it was read from one

    def predict(self, transformed: Any) -> NDArray[Any]:
        scores = self.scores(transformed)
        if self.classes is None:
            return scores
        winners = scores.argmax(axis=1) if scores.ndim > 1 else (scores > 0).astype(np.int64)
        labels: NDArray[Any] = np.array(self.classes, dtype=object)[winners]
        return labels

    def linked_scores(self, transformed: Any) -> Floats | None:
        """Its probabilities, worked out from its scores. None if it estimates a value."""
        if self.classes is None:
            return None
        scores = self.scores(transformed)
        return as_probabilities(expit(scores) if scores.ndim == 1 else softmax(scores, axis=1))

    def link(self) -> Link | None:
        if self.classes is None:
            return None
        if len(self.classes) == 2:
            return Calibration(slope=1, offset=0)
        return Softmax(slope=1, offsets=[0] * len(self.classes))

    def category_names(self, feature: int) -> Sequence[Any]:
        """The cells that it turns into codes in this column. Empty if it takes a number there."""
        return []


def as_scores(outputs: Any) -> Floats:
    """From a column per output. Two classes have one score, which is the second logit less the first."""
    table = np.asarray(outputs, dtype=np.float64).reshape(len(outputs), -1)
    if table.shape[1] == 2:
        return table[:, 1] - table[:, 0]
    return table[:, 0] if table.shape[1] == 1 else table


def as_probabilities(outputs: Any) -> Floats:
    """A column per class, where one alone is that of the second class."""
    table = np.asarray(outputs, dtype=np.float64).reshape(len(outputs), -1)
    return np.hstack([1 - table, table]) if table.shape[1] == 1 else table


def find_column(table: Table, name: str) -> str:
    """The table's own name for a model's column. LightGBM and skl2onnx write "heart rate" as "heart_rate"."""
    if not table.has(name):
        alike = [own for own in table.names if _underscored(own) == _underscored(name)]
        if len(alike) == 1:
            return alike[0]
    return table.find(name)


def _underscored(name: str) -> str:
    return re.sub(r"\W", "_", fold(name))


def library(module: str, extra: str) -> ModuleType:
    """One of the libraries that pip installs only on request."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f'Reading this file needs {module}, which is not installed. Run: pip install "firmfit[{extra}]"'
        ) from error
    except (OSError, ValueError) as error:  # LightGBM's and XGBoost's, when they cannot load their own code
        raise ToolError(
            f"{module} is installed, but does not load. It needs OpenMP, which is libgomp1 in apt and libomp in "
            f"Homebrew. It says: {str(error).strip().splitlines()[0]}"
        ) from error


@contextmanager
def refusing_damage(source: str, kind: str) -> Iterator[None]:
    """Around the reading of a file, in which any part may be absent or of the wrong type."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        raise InputError(
            f"{source} begins like a model of {kind}, but it is cut short or damaged. Copy it or save it again."
        ) from error
