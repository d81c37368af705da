"""One request and its reply at a time, over a line that may lose, damage or add bytes."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from .frames import CONTINUES, REPLY_OVERHEAD, Operation, Reply, parse_reply, request
from .ports import LinkError, close_port, open_port

_FIRST_WAIT = 1.0  # seconds, as are the next three
_HELLO_WAIT = 0.2
_LONGEST_BACKOFF = 2.0
_REOPEN_PAUSE = 0.05
_DURATIONS_TO_WAIT = 3  # times as long as that kind of request has lately taken
_DURATION_DECAY = 0.9  # what is left of a slow reply's duration after each quicker one
_BACKOFF, _MOST_BACKOFFS = 1.5, 20  # each silence in a row lengthens the wait by that factor
_BITS_PER_BYTE = 10  # with the start and stop bits
_SEQUENCE_NUMBERS = 256
_LONGEST_CHUNK = 1024  # noise without a delimiter is cut up, so that it cannot fill memory


@dataclass
class LinkCounts:
    retries: int = 0
    resets: int = 0
    reconnections: int = 0
    skipped_bytes: int = 0  # banners, debug prints and damaged frames


class PortLostError(Exception):
    """The port has gone, and may come back."""


class Link:
    def __init__(self, url: str, baud: int, on_noise: Callable[[bytes], None] | None = None) -> None:
        self.url, self.baud, self.counts = url, baud, LinkCounts()
        self._on_noise = on_noise
        self._port = open_port(url, baud)
        self._sequence = 0
        self._pending = b""
        self._margin = _FIRST_WAIT  # seconds that are added to every wait
        self._durations: dict[int, float] = {}  # by operation
        self._silences = 0  # in a row

    def close(self) -> None:
        self._skip(self._pending)
        self._pending = b""
        close_port(self._port)

    def reopen(self) -> bool:
        with suppress(OSError):
            self.close()
        try:
            self._port = open_port(self.url, self.baud)
        except LinkError:
            time.sleep(_REOPEN_PAUSE)
            return False
        self.counts.reconnections += 1
        return True

    def exchange(self, operation: int, argument: int, payload: bytes, expected: int) -> Reply | None:
        """Send one request, and wait for its reply of `expected` bytes. None if that does not come."""
        self._sequence = (self._sequence + 1) % _SEQUENCE_NUMBERS
        frame, kind = request(operation, self._sequence, argument, payload), operation & ~CONTINUES
        started = time.monotonic()
        try:
            self._port.write(frame)
            deadline = started + self._wait(kind, len(frame) + expected + REPLY_OVERHEAD)
            while reply := self._next_reply(expected, deadline):
                # Every hello has the same answer, so a late one will do.
                if reply.sequence == self._sequence or reply.operation == kind == Operation.HELLO:
                    self._durations[kind] = max(
                        time.monotonic() - started, _DURATION_DECAY * self._durations.get(kind, 0)
                    )
                    self._silences = 0
                    return reply
                if self._silences and kind != Operation.HELLO:  # the device was only slow: wait longer
                    self._margin = min(2 * self._margin + self._durations.get(kind, 0), _FIRST_WAIT)
                    deadline += self._margin
        except OSError as error:
            raise PortLostError from error
        if kind != Operation.HELLO:
            self._silences += 1
            self._margin /= 2  # on a line that loses frames, long waits cost more than early repeats
        return None

    def _wait(self, kind: int, bytes_on_wire: int) -> float:
        if kind == Operation.HELLO:
            return _HELLO_WAIT
        on_wire = _BITS_PER_BYTE * bytes_on_wire / self.baud
        if "://" in self.url and kind in self._durations:
            on_wire = 0  # behind a URL the baud rate may mean nothing, so go by what was measured
        duration = self._durations.get(kind, _FIRST_WAIT / _DURATIONS_TO_WAIT)
        usual = on_wire + _DURATIONS_TO_WAIT * duration + self._margin
        backed_off = usual * _BACKOFF ** min(self._silences, _MOST_BACKOFFS)
        return min(backed_off, max(usual, _LONGEST_BACKOFF))

    def _next_reply(self, expected: int, deadline: float) -> Reply | None:
        while True:
            chunk, delimiter, rest = self._pending.partition(b"\0")
            if delimiter or len(chunk) > _LONGEST_CHUNK:
                self._pending = rest
                if reply := parse_reply(chunk):
                    return reply
                self._skip(chunk)
            elif time.monotonic() > deadline:
                return None
            else:
                # Asking for no more than the reply still lacks lets the read return as soon as it is there.
                self._pending += self._port.read(max(1, expected + REPLY_OVERHEAD - 1 - len(chunk)))

    def _skip(self, noise: bytes) -> None:
        self.counts.skipped_bytes += len(noise)
        if noise and self._on_noise:
            self._on_noise(noise)

    @property
    def has_heard_noise(self) -> bool:
        return bool(self.counts.skipped_bytes or self._pending)
