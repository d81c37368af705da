"""What every head gives the header, the link's binding, the examples and the test vectors."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np

from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints

Draw = Callable[[int], Ints]  # so many seeded records, spread evenly over the valid ranges
# Odd, so that any one wrong score shows, and large, so that small errors in two of them cannot cancel.
SCORE_FACTOR = 65_599
_LINK_FACTOR = 3


def checksum(columns: Ints, bits: int = 32, factor: int = _LINK_FACTOR) -> Ints:
    """Per row, `sum * factor + entry` over its entries, as the device folds them."""
    folded = np.zeros(len(columns), dtype=np.int64)
    for column in columns.T:
        folded = (factor * folded + column) % 2**bits
    return folded


def score_checksums(model: Model, records: Ints) -> Ints:
    """Per record, what NAME_checksum gives: all of the scorer's scores in one number."""
    scores = model.integer.scorer.score(model.locate(records)[0])
    return checksum(scores.reshape(len(records), -1), factor=SCORE_FACTOR)


class HeadStage(ABC):
    """Its folder has five templates.

    interface.h.j2 defines NAME_result_t and the labels, and declares the head's own functions. body.h.j2
    defines those and NAME_predict, from the kernel's NAME_sums. difference.h.j2 defines NAME_difference(first,
    second), which is by how much the first record's score exceeds the second's. link.h.j2 gives the serial
    link what it asks of a head, and sketch.ino.j2 prints a result.
    """

    folder: ClassVar[str]
    # If not, the result does not show every score, and the body also defines NAME_checksum(in) of them.
    asks_for_sums_once: ClassVar[bool] = False

    purpose: str  # what the model predicts, for the opening comment
    point_meaning = "as in the float model"
    effect_meaning = "The term is the score less the score without that input."

    # The head's documented names, less the model's prefix.
    numbers: Mapping[str, str]  # constants, and their values in C
    texts: Mapping[str, str] = {}  # likewise
    label_constants: Mapping[int, str] = {}  # of the labels that could raise an alarm
    score_member = "score"  # the first member of its result
    functions: Mapping[str, str] = {}  # those that take a result, and the types that they return

    def __init__(self, model: Model) -> None:
        self.model = model
        self.things = "windows" if model.front_end else "records"  # that each get a result

    def template(self, name: str) -> str:
        return f"stages/{self.folder}/{name}.j2"

    @property
    def result_members(self) -> Mapping[str, str]:
        """And their types."""
        return {self.score_member: "int32_t", "label": "uint8_t", "flags": "uint8_t"}

    @property
    def integer_error(self) -> int:
        """E in the units of an integer score."""
        return math.ceil(self.model.certificate.error / self.model.score_step)

    @abstractmethod
    def claims(self, error: str) -> list[str]:
        """What the certificate's E, given as text, means for a result."""

    @abstractmethod
    def test_records(self, seeds: Ints, draw: Draw) -> Ints:
        """Records at which a wrong decision shows. A search for them may start from the `seeds`."""

    @abstractmethod
    def stored_records(self, seeds: Ints, draw: Draw) -> Ints:
        """The few of those that the self-test keeps."""
