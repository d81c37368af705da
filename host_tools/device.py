"""A device that runs a model, behind the link. Every record is answered exactly once, or the run fails."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..codegen.interface import interface_of
from ..trainer.errors import CheckError, ToolError
from ..trainer.frozen import Ints
from ..trainer.model import Model, Results
from . import frames
from .frames import Hello, Operation
from .link import Link, PortLostError
from .ports import LinkError

_ANSWER = np.dtype([("value", "<i4"), ("low", "u1"), ("high", "u1")])
_CRASHES = 3
_QUESTION = np.dtype([("score", "<i4"), ("label", "u1")])


class OtherModelError(CheckError):
    """The firmware holds another model."""


class CrashError(CheckError):
    """The firmware restarts whenever it is given a certain record."""


class OtherProtocolError(ToolError):
    """The firmware speaks another version of the link."""


class Device:
    """Made by `connect`. `patience` is the seconds without progress after which the link counts as dead."""

    def __init__(self, model: Model, link: Link, patience: float, check_alive: Callable[[], None]) -> None:
        self.model, self.link = model, link
        self._interface, self._fingerprint = interface_of(model), model.fingerprint
        self._patience, self._check_alive = patience, check_alive
        self._deadline = time.monotonic() + patience
        self._greeted = self._reconnected = False
        self._failures = self._successes = self._resets = 0  # in a row
        self.unanswered = range(
            0
        )  # the records of the current call that the device was last known to work on
        self._growth_wait = 16
        self.hello = self._greet()
        self._window = self.hello.buffer

    def results(self, data: object) -> Results:
        """The device's score, label and flags for each row of a table."""
        return self.predict(self.model.encode(self.model.read(data)))

    def predict(self, records: Ints) -> Results:
        answers = self._each_record(Operation.PREDICT, records)
        return Results(answers["value"].astype(np.int64), answers["low"].astype(np.int64), answers["high"])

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
        return self._stream(Operation.SELF_TEST, 0, b"\0", 1, 2)[0] == 1

    def constants_hold(self) -> bool:
        """Whether the named constants of the device's header are the model's."""
        return self._stream(Operation.SELF_TEST, 0, b"\0", 1, 2)[1] == 1

    def probabilities(self, results: Results) -> Ints:
        questions = np.empty(len(results.score), _QUESTION)
        questions["score"], questions["label"] = results.score, results.label
        answers = self._stream(Operation.PROBABILITY, 0, questions.tobytes(), _QUESTION.itemsize, 2)
        return np.frombuffer(answers, "<i2").astype(np.int64)

    @staticmethod
    def _pairs(answers: NDArray[Any]) -> tuple[Ints, Ints]:
        return answers["value"].astype(np.int64), answers["low"] + 256 * answers["high"].astype(np.int64)

    def _each_record(self, operation: Operation, records: Ints, argument: int = 0) -> NDArray[Any]:
        data, size = self._interface.pack(records), self._interface.record_bytes
        return np.frombuffer(self._stream(operation, argument, data, size, frames.ANSWER_BYTES), _ANSWER)

    def _stream(self, operation: Operation, argument: int, data: bytes, size: int, answer_size: int) -> bytes:
        """Send items of `size` bytes in frames that fill the window. A record may span frames.

        After any failure, sending goes back to the start of the first item without an answer.
        """
        answers, sent = bytearray(), 0
        self._deadline = time.monotonic() + self._patience
        while (done := len(answers) // answer_size) * size < len(data):
            room = self._window - frames.REQUEST_OVERHEAD
            # After many failures, records go singly. That finds the one on which firmware crashes.
            most = (
                1
                if self._failures >= _CRASHES or self._resets >= _CRASHES
                else (self._window - frames.REPLY_OVERHEAD) // answer_size
            )
            if operation < Operation.PREDICT:
                room -= room % size
            end = min(sent + room, (done + most) * size, len(data))
            if not self._failures or self._resets:
                self.unanswered = range(done, max(done + 1, end // size))
            continues = frames.CONTINUES if sent % size else 0
            reply = self._attempt(
                operation | continues, argument, data[sent:end], (end // size - done) * answer_size
            )
            if reply is None:
                sent = done * size
                continue
            answers += reply
            sent = end
            if reply:
                self._deadline = time.monotonic() + self._patience
        return bytes(answers)

    def _attempt(self, operation: int, argument: int, payload: bytes, expected: int) -> bytes | None:
        reply = self._exchange(operation, argument, payload, expected)
        if reply and reply.operation == Operation.NOT_GREETED:
            self.link.counts.resets += 1
            self._resets, self._successes = self._resets + 1, 0
        # After a reconnection the hello comes second, because it would hide a reset.
        if reply and (reply.operation == Operation.NOT_GREETED or self._reconnected):
            self.hello = self._greet()
            self._window = min(self._window, self.hello.buffer)
            return None
        if reply and reply.operation == operation & ~frames.CONTINUES and len(reply.payload) == expected:
            self._adapt(succeeded=True)
            self._resets = (
                0 if self._successes >= self._window else self._resets
            )  # past all that one frame held
            return reply.payload
        self.link.counts.retries += 1
        self._adapt(succeeded=False)
        return None

    def _adapt(self, succeeded: bool) -> None:
        """Shorter frames pass a small receive buffer or a noisy line. Longer ones are tried ever more rarely."""
        self._failures, self._successes = (0, self._successes + 1) if succeeded else (self._failures + 1, 0)
        if self._failures >= 2:
            self._window = max(frames.SMALLEST_BUFFER, self._window // 2)
        elif self._successes >= self._growth_wait and self._window < self.hello.buffer:
            self._window = min(self.hello.buffer, 2 * self._window)
            self._successes, self._growth_wait = 0, 2 * self._growth_wait

    def _exchange(self, operation: int, argument: int, payload: bytes, expected: int) -> frames.Reply | None:
        if time.monotonic() > self._deadline:
            raise (CrashError if self._resets >= _CRASHES else LinkError)(self._why_dead())
        self._check_alive()
        try:
            return self.link.exchange(operation, argument, payload, expected)
        except PortLostError:
            self._reconnected = True
            self.link.reopen()
            return None

    def _greet(self) -> Hello:
        reply = None
        while reply is None or reply.operation != Operation.HELLO:
            reply = self._exchange(Operation.HELLO, 0, b"", frames.HELLO_LAYOUT.size)
        hello = Hello.parse(reply.payload)
        if hello.protocol != frames.PROTOCOL or hello.buffer < frames.SMALLEST_BUFFER:
            raise OtherProtocolError(
                f"The firmware speaks version {hello.protocol} of the link, and this firmfit speaks "
                f"{frames.PROTOCOL}. Build the firmware again with this release."
            )
        if hello.fingerprint != self._fingerprint:
            raise OtherModelError(
                f"The firmware holds another model: its fingerprint is {hello.fingerprint:08X}, and that of "
                f'"{self.model.name}" is {self._fingerprint:08X}. Generate and flash it again.'
            )
        self._greeted, self._reconnected = True, False
        return hello

    def _why_dead(self) -> str:
        link = self.link
        if self._reconnected:
            cause = "The port went away, and no device has answered on it since."
        elif self._resets >= _CRASHES:
            cause = "The device keeps restarting: the firmware may be crashing."
        elif self._greeted:
            cause = "The device stopped answering: the firmware may hang, or the line may be broken."
        elif link.has_heard_noise:
            cause = (
                f"Bytes arrive, but no frame. Most likely the baud rate is not {link.baud} (see --baud), "
                "or the firmware lacks the link. --show-noise prints the bytes."
            )
        else:
            cause = (
                "Nothing has arrived. Check the port or --board, that the firmware has the link, "
                f"and that the baud rate is {link.baud} (see --baud)."
            )
        return f"No answer from {link.url} in {self._patience:g} s. {cause}"
