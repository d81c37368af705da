"""A device that runs a model, as Python calls."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...codegen.interface import interface_of
from ...codegen.packages.binding import ALL_HOLD, subjects_of
from ...trainer.heads.results import Results
from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints
from . import frames
from .frames import Operation
from .session import Session

_ANSWER = np.dtype([("value", "<i4"), ("low", "u1"), ("high", "u1")])
_QUESTION = np.dtype([("score", "<i4"), ("label", "u1")])
_PROBABILITY = np.dtype("<i2")
_OWN_CHECKS = np.dtype([("passes", "u1"), ("names", "u1")])


class Device:
    """Made by `connect`. Records are rows of field values, as `Model.encode` gives them."""

    def __init__(self, model: Model, session: Session) -> None:
        self.model, self.session, self.counts = model, session, session.link.counts
        self._interface = interface_of(model)

    def results(self, data: object) -> Results:
        """The device's score, label and flags for each row of a table, and of several classes their scores."""
        records, outputs = self.model.encode(self.model.read(data)), self.model.integer.scorer.outputs
        results = self.predict(records)
        if outputs == 1:
            return results
        by_class = [self.scores(records, index)[0] for index in range(outputs)]
        return replace(results, class_scores=np.column_stack(by_class))

    def predict(self, records: Ints) -> Results:
        answers = self._each_record(Operation.PREDICT, records)
        return Results(answers["value"].astype(np.int64), answers["low"].astype(np.int64), answers["high"])

    def scores(self, records: Ints, index: int) -> tuple[Ints, Ints]:
        """One class's score. Past the last, a checksum of all scores and one of the head's other functions."""
        return self._pairs(self._each_record(Operation.SCORES, records, index))

    def terms(self, records: Ints, input: int) -> tuple[Ints, Ints]:
        """One input's term and status for each record."""
        return self._pairs(self._each_record(Operation.TERM, records, input))

    def terms_sum(self, records: Ints) -> tuple[Ints, Ints]:
        """Per record, a checksum of all terms and one of all statuses."""
        return self._pairs(self._each_record(Operation.TERMS_SUM, records))

    def ticks(self, records: Ints) -> Ints:
        """Per record, the board counter's advance over predict, less that over an empty function."""
        return self._pairs(self._each_record(Operation.COUNT, records))[0]

    def stack(self, records: Ints, depth: int) -> Ints:
        """Per record, the bytes of stack that predict wrote, up to `depth`; -1 if the firmware cannot tell."""
        return self._pairs(self._each_record(Operation.STACK, records, depth))[0]

    def self_test(self) -> bool:
        return bool(self._own_checks()["passes"] == 1)

    def first_difference(self) -> str | None:
        """The first member, type or constant of the device's header that is not the model's, if any."""
        code = int(self._own_checks()["names"])
        if code == ALL_HOLD:
            return None
        return " or ".join(subjects_of(self.model, code)) or "a named constant"

    def probabilities(self, results: Results, flags: int = 0) -> Ints:
        """The probability of each score and label, all with the same `flags`."""
        questions = np.empty(len(results.score), _QUESTION)
        questions["score"], questions["label"] = results.score, results.label
        answers = self.session.deliver(
            Operation.PROBABILITY, flags, questions.tobytes(), _QUESTION.itemsize, _PROBABILITY.itemsize
        )
        return np.frombuffer(answers, _PROBABILITY).astype(np.int64)

    def _own_checks(self) -> Any:
        ignored = b"\0"
        answer = self.session.deliver(Operation.SELF_TEST, 0, ignored, len(ignored), _OWN_CHECKS.itemsize)
        return np.frombuffer(answer, _OWN_CHECKS)[0]

    @staticmethod
    def _pairs(answers: NDArray[Any]) -> tuple[Ints, Ints]:
        """Each answer's value, and its two other bytes as one number."""
        return answers["value"].astype(np.int64), answers["low"] | (answers["high"].astype(np.int64) << 8)

    def _each_record(self, operation: Operation, records: Ints, argument: int = 0) -> NDArray[Any]:
        data, size = self._interface.pack(records), self._interface.record_bytes
        return np.frombuffer(
            self.session.deliver(operation, argument, data, size, frames.ANSWER_BYTES), _ANSWER
        )
