"""Delivery over the link: every item is answered exactly once by the right firmware, or the call fails."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from ...trainer.errors import CheckError, ToolError
from ...trainer.model.model import Model
from . import frames
from .exchange import Link, PortLostError
from .frames import Hello, Operation
from .ports import LinkError

CRASHES = 3  # resets with no progress between them
_NUMBERS = 2**16
_FAILURES_TO_SHRINK = 2  # in a row


class OtherModelError(CheckError):
    """The firmware holds another model."""


class CrashError(CheckError):
    """The firmware restarts whenever it is given a certain record."""


class OtherProtocolError(ToolError):
    """The firmware speaks another version of the link."""


class ResetError(Exception):
    """The device has restarted, and so lost whatever it was told before."""


class RefusedError(Exception):
    """The device understood a request, and would not carry it out."""


@dataclass(frozen=True)
class Request:
    payload: bytes
    expected: int  # bytes in its reply's payload


@dataclass
class _Window:
    """Shorter frames pass a small receive buffer or a noisy line. Longer ones are tried ever more rarely."""

    limit: int
    size: int
    failures: int = 0  # this and the next are in a row
    successes: int = 0
    successes_to_grow: int = 16

    def fail(self) -> None:
        self.failures, self.successes = self.failures + 1, 0
        if self.failures >= _FAILURES_TO_SHRINK:
            self.size = max(frames.SMALLEST_BUFFER, self.size // 2)

    def succeed(self) -> None:
        self.failures, self.successes = 0, self.successes + 1
        if self.successes >= self.successes_to_grow and self.size < self.limit:
            self.size = min(self.limit, 2 * self.size)
            self.successes, self.successes_to_grow = 0, 2 * self.successes_to_grow


class Session:
    """`patience` is the seconds without progress after which the link counts as dead.

    `check_alive` raises if an emulator at the other end has ended.
    """

    def __init__(
        self, model: Model, link: Link, patience: float, check_alive: Callable[[], None] | None
    ) -> None:
        self.link = link
        self.unanswered = range(0)  # the items of the last call that the device was last known to work on
        self.next_number = 1  # for the next change to the device's state, which it thus makes only once
        self._name, self._fingerprint = model.name, model.fingerprint
        self.patience, self._check_alive = patience, check_alive
        self._greeted = self._reconnected = False
        self._note_progress()
        self._greet()

    def deliver(self, operation: Operation, argument: int, data: bytes, size: int, answer_size: int) -> bytes:
        """Send items of `size` bytes in frames that fill the window. A record may span frames.

        After any failure, sending goes back to the start of the first item without an answer.
        """
        answers, sent, singly_until = bytearray(), 0, 0
        self._note_progress()
        while (done := len(answers) // answer_size) * size < len(data):
            room = self._window.size - frames.REQUEST_OVERHEAD
            if operation < Operation.PREDICT:  # its items are not records, and may not span frames
                room -= room % size
            most = 1 if done < singly_until else (self._window.size - frames.REPLY_OVERHEAD) // answer_size
            end = min(sent + room, (done + most) * size, len(data))
            if not self._window.failures or most == 1:
                self.unanswered = range(done, max(done + 1, end // size))
            flagged = operation | (frames.CONTINUES if sent % size else 0)
            expected = (end // size - done) * answer_size
            reply = self._accept(
                self._exchange(flagged, argument, data[sent:end], expected), operation, expected
            )
            sent = done * size if reply is None else end
            if reply:
                answers += reply
                self._note_progress()
            elif self._resets:  # one of these records may have caused it
                singly_until = max(singly_until, self.unanswered.stop)
        return bytes(answers)

    def ask(
        self, operation: Operation, argument: int, compose: Callable[[int], Request]
    ) -> tuple[Request, bytes]:
        """Repeat a request that relies on the device's state until it is answered, and return it with the answer.

        `compose` makes it anew for each try, given the longest frame that may pass now.
        """
        self._note_progress()
        while True:
            request = compose(self._window.size)
            reply = self._exchange(operation, argument, request.payload, request.expected)
            if reply and reply.operation == Operation.REFUSED and not self._reconnected:
                raise RefusedError
            answer = self._accept(reply, operation, request.expected)
            if self._resets:
                raise ResetError
            if answer is not None:
                return request, answer

    def use_numbers(self, count: int = 1) -> int:
        """Return the first of the next so many."""
        first, self.next_number = self.next_number, (self.next_number + count) % _NUMBERS
        return first

    def _note_progress(self) -> None:
        self._deadline, self._resets = time.monotonic() + self.patience, 0

    def _accept(self, reply: frames.Reply | None, operation: Operation, expected: int) -> bytes | None:
        """The reply's payload, or None if the request must be sent again."""
        if reply and reply.operation == Operation.NOT_GREETED:
            self.link.counts.resets += 1
            self._resets += 1
            self._greet()
        elif reply and self._reconnected:  # the hello comes second, because it would hide a reset
            self._greet()
        elif reply and reply.operation == operation and len(reply.payload) == expected:
            self._window.succeed()
            return reply.payload
        else:
            self.link.counts.retries += 1
            self._window.fail()
        return None

    def _exchange(self, operation: int, argument: int, payload: bytes, expected: int) -> frames.Reply | None:
        if time.monotonic() > self._deadline:
            if self._resets >= CRASHES:
                raise CrashError(self._why_dead())
            raise LinkError(self._why_dead())
        if self._check_alive:
            self._check_alive()
        try:
            return self.link.exchange(operation, argument, payload, expected)
        except PortLostError:
            self._reconnected = True
            self.link.reopen()
            return None

    def _greet(self) -> None:
        reply = None
        while reply is None or reply.operation != Operation.HELLO:
            reply = self._exchange(Operation.HELLO, 0, b"", frames.HELLO_LAYOUT.size)
        self.hello = hello = Hello.parse(reply.payload)
        if hello.protocol != frames.PROTOCOL or hello.buffer < frames.SMALLEST_BUFFER:
            raise OtherProtocolError(
                f"The firmware speaks version {hello.protocol} of the link, and this firmfit speaks "
                f"{frames.PROTOCOL}. Build the firmware again with this release."
            )
        if hello.fingerprint != self._fingerprint:
            raise OtherModelError(
                f"The firmware holds another model: its fingerprint is {hello.fingerprint:08X}, and that of "
                f'"{self._name}" is {self._fingerprint:08X}. Generate and flash it again.'
            )
        self._window = _Window(hello.buffer, hello.buffer)
        self._greeted, self._reconnected = True, False

    def _why_dead(self) -> str:
        link = self.link
        if self._reconnected:
            cause = "The port went away, and no device has answered on it since."
        elif self._resets >= CRASHES:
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
        return f"No answer from {link.url} in {self.patience:g} s. {cause}"
