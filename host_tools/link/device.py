"""A device that runs a model, as Python calls."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...codegen.interface import interface_of
from ...codegen.packages.binding import ALL_HOLD, subjects_of
from ...trainer.errors import CheckError, InputError
from ...trainer.evaluation.options import refuse_for_tables
from ...trainer.heads.results import Results
from ...trainer.model.model import Model
from ...trainer.signals.alarm import States
from ...trainer.signals.front_end import window_ends
from ...trainer.support.arrays import Bools, Ints
from . import frames
from .alarm_steps import RESTART, Action, AlarmFeed, Step
from .feeding import Block, Feed, Pushed
from .frames import Operation
from .rows import row_order
from .samples import front_end_of, runs_of, study_of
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
        self.alarm = AlarmFeed(session)

    @cached_property
    def feed(self) -> Feed:
        """Of a signal model."""
        if self.model.alarm:  # a link that knows of none is named, and not taken for a bad line
            self.alarm.take([RESTART])
        return Feed(self.model, self.session)

    def results(self, data: object, **reading: Any) -> Results:
        """What `model.results(data, integer=True)` should be: a result for each row, or for each window.

        The keywords `rate`, `time` and `recording` say how to read the samples of a signal model.
        """
        if self.model.front_end is None:
            refuse_for_tables(self.model, **reading)
            records = self.model.encode(self.model.read(data))
            results = self.predict(records)
        else:
            results, records = self._windows(data, **reading)
        outputs = self.model.integer.scorer.outputs
        if outputs == 1:
            return results
        by_class = [self.scores(records, index)[0] for index in range(outputs)]
        return replace(results, class_scores=np.column_stack(by_class))

    def features(self, data: object, **reading: Any) -> Ints:
        """What the device makes of some samples: a row per window, and a column per input of the model."""
        return self._windows(data, **reading)[1]

    def alarm_states(self, data: object, **reading: Any) -> States:
        """The `AlarmState` after each row or window. The alarm restarts where it does in `predict`."""
        if self.model.alarm is None:
            raise InputError(f'"{self.model.name}" has no alarm. Give it one with firmfit tune --alarm K/N.')
        if self.model.front_end:
            return self._alarm_of_windows(self._runs(data, **reading))
        from ...trainer.tables import as_table  # this imports pandas

        table = as_table(data)
        order = row_order(self.model, table, **reading)
        labels = self.predict(self.model.encode(self.model.read(table))).label
        return order.restored(self.follow(labels[order.rows], order.restarts))

    def follow(self, labels: Ints, restarts: Bools) -> States:
        """The alarm's state after each of these results. Without a restart first, it goes on from the last call."""
        steps = []
        for label, restarts_here in zip(labels.tolist(), restarts.tolist(), strict=True):
            if restarts_here:
                steps.append(RESTART)
            steps.append(Step(Action.RESULTS, label, 1))
        outcomes = zip(steps, self.alarm.take(steps), strict=True)
        return np.array([outcome.state for step, outcome in outcomes if step != RESTART], dtype=np.uint8)

    def windows(self, runs: Iterable[Ints]) -> tuple[Results, Ints]:
        """Each window's result and features. A run has field values, with a row per sample, and follows an init."""
        found = list(self._each_window(runs))
        score, label, flags = np.array([each.result for each in found], np.int64).reshape(-1, 3).T
        features = np.array([each.features for each in found], np.int64).reshape(-1, len(self.model.inputs))
        return Results(score, label, flags.astype(np.uint8)), features

    def _each_window(self, runs: Iterable[Ints]) -> Iterator[Pushed]:
        front_end = front_end_of(self.model)
        for run in runs:
            ends = window_ends(len(run), front_end.window, front_end.hop).tolist()
            for end, pushed in zip(ends, self.feed.run(run, [Block(end) for end in ends]), strict=True):
                if pushed.ended != 1:
                    raise CheckError(
                        f"The firmware ends {pushed.ended} windows, and not one, in the samples up to {end:,}. "
                        "Run firmfit verify."
                    )
                yield pushed

    def _alarm_of_windows(self, runs: Iterable[Ints]) -> States:
        readings = [pushed.alarm for pushed in self._each_window(runs) if pushed.alarm]
        if not all(reading.is_of_one_window for reading in readings):
            raise CheckError(
                "The firmware's alarm_take does not agree with its alarm_state. Run firmfit verify."
            )
        return np.array([reading.state for reading in readings], dtype=np.uint8)

    def _windows(self, data: object, **reading: Any) -> tuple[Results, Ints]:
        return self.windows(self._runs(data, **reading))

    def _runs(self, data: object, **reading: Any) -> Iterator[Ints]:
        study = study_of(self.model, data, **reading)
        return (run for index in range(len(study.recordings)) for _, run in runs_of(study, index))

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
        """Per record, the board counter's advance over predict, less that over an empty function.

        This and `stack` are for table models. The firmware of a signal model measures push, through `feed`.
        """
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
