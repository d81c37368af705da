"""Feeding samples to a device's push: each exactly once and in order, or else the whole run again."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...codegen.interface import interface_of
from ...trainer.model.model import Model
from ...trainer.signals.alarm import AlarmState
from ...trainer.support.arrays import Ints
from . import frames
from .alarm_steps import Step, take_next_steps
from .frames import Operation
from .resets import ResetWatch
from .session import OtherProtocolError, RefusedError, Request, ResetError, Session

_INIT_REPLY = struct.Struct("<HI")  # the samples that the FIFO holds, and the bytes of the state
_LOAD_HEAD = struct.Struct("<HH")  # a sample of the FIFO, and a byte of that
_PUSH_REQUEST = struct.Struct("<HHHHHB")  # first, count, step, depth, and the features' first byte and count
_PUSH_REPLY = struct.Struct("<iIiBB")  # measure, windows ended, score, label, flags
_ALARM_READING = struct.Struct("<IB")  # follows that, if the model has an alarm
WHOLE = 2**16 - 1  # a step that no FIFO exceeds


@dataclass(frozen=True)
class Block:
    """The samples of a run from the last block's end up to `stop`, in calls of push with `step` samples."""

    stop: int
    step: int = WHOLE
    primer: Sequence[Step] = ()  # results that the alarm is given first


@dataclass(frozen=True)
class AlarmReading:
    """What firmware learns when it asks after a block."""

    raised: int  # from alarm_take
    state: int  # from alarm_state

    @property
    def is_of_one_window(self) -> bool:
        """Whether the two agree, as they must if just one window has ended."""
        return self.raised == int(self.state == AlarmState.RAISED)


@dataclass(frozen=True)
class Pushed:
    """What came of a block."""

    ended: int  # the sum of what push returned
    result: tuple[int, int, int] | None  # the score, label and flags of the last window that ended
    features: Ints  # as they are after the block
    measures: tuple[int, ...]  # one for each part, which is more than one if the FIFO cannot hold the block
    alarm: AlarmReading | None


@dataclass(frozen=True)
class Room:
    fifo_samples: int  # the most that one call of push can be given
    state_bytes: int


class Feed:
    """A device has one state, so one run must be finished or dropped before the next begins."""

    def __init__(self, model: Model, session: Session) -> None:
        interface = interface_of(model)
        assert interface.samples
        self._session, self._inputs, self._samples = session, interface, interface.samples
        self._alarm_bytes = _ALARM_READING.size if model.alarm else 0
        self._run = np.empty((0, 0), np.int64)
        self._base = 0  # the run's sample with which the FIFO begins
        self._loaded = 0  # bytes in the FIFO
        self.unanswered = range(0)  # the samples that the device was last known to work on

    @cached_property
    def room(self) -> Room:
        """Ask for it between runs: the first time, it starts the state anew."""
        list(self.run(self._run, [Block(0)]))
        return self._room

    def run(
        self,
        samples: Ints,
        blocks: Sequence[Block],
        *,
        dirt: int | None = None,
        operation: Operation = Operation.PUSH,
        depth: int = 0,
        ahead: bool = True,
    ) -> Iterator[Pushed]:
        """Call init, on a state that is first filled with any byte of `dirt`, and then push each block.

        After a reset, the blocks that were answered are fed again in silence. With `ahead`, frames are filled up
        with samples that are not yet due.
        """
        answered, watch = 0, ResetWatch(self._session, "samples")
        while True:
            start = 0
            try:
                self._init(samples, dirt)
                for index, block in enumerate(blocks):
                    self._prime(block.primer)
                    replies = []
                    for part in self._parts(start, block.stop):
                        self.unanswered = part
                        self._load(part, ahead)
                        replies.append(self._push(part, block.step, operation, depth))
                    start = block.stop
                    if index == answered:
                        yield _joined(replies)
                        answered = index + 1
                        watch.note_progress()
                return
            except (RefusedError, ResetError) as error:
                watch.note_loss(error, self.unanswered)

    def _parts(self, start: int, stop: int) -> list[range]:
        most = self._room.fifo_samples
        return [range(first, min(first + most, stop)) for first in range(start, max(stop, start + 1), most)]

    def _prime(self, steps: Sequence[Step]) -> None:
        taken = 0
        while taken < len(steps):
            taken += len(take_next_steps(self._session, steps, taken))

    def _init(self, samples: Ints, dirt: int | None) -> None:
        self.unanswered = range(0)
        request = Request(b"" if dirt is None else bytes([dirt]), _INIT_REPLY.size)
        try:
            _, answer = self._session.ask(Operation.INIT, self._session.use_numbers(), lambda _: request)
        except RefusedError:
            raise OtherProtocolError(
                "The firmware's link takes no samples. Generate the link again with this release, and rebuild."
            ) from None
        self._room = Room(*_INIT_REPLY.unpack(answer))
        self._run, self._base, self._loaded = samples, 0, 0

    def _load(self, part: range, ahead: bool) -> None:
        size, capacity = self._samples.record_bytes, self._room.fifo_samples
        if part.stop > self._base + capacity or part.start == self._base + capacity:
            self._base, self._loaded = part.start, 0
        limit = min(self._base + capacity, len(self._run)) if ahead else part.stop

        def compose(frame_bytes: int) -> Request:
            room = frame_bytes - frames.REQUEST_OVERHEAD - _LOAD_HEAD.size
            sample, byte = divmod(self._loaded, size)
            first = self._base + sample
            packed = self._samples.pack(self._run[first : min(first + (byte + room) // size + 1, limit)])
            return Request(_LOAD_HEAD.pack(sample, byte) + packed[byte : byte + room], 0)

        while self._loaded < (part.stop - self._base) * size:
            request, _ = self._session.ask(Operation.LOAD, self._session.next_number, compose)
            self._loaded += len(request.payload) - _LOAD_HEAD.size

    def _push(self, part: range, step: int, operation: Operation, depth: int) -> Pushed:
        """Features that do not fit one reply are fetched by asking again, which feeds nothing."""
        number, head_bytes = self._session.use_numbers(), _PUSH_REPLY.size + self._alarm_bytes
        wanted, given = self._inputs.record_bytes, b""

        def compose(frame_bytes: int) -> Request:
            count = min(wanted - len(given), frame_bytes - frames.REPLY_OVERHEAD - head_bytes)
            payload = _PUSH_REQUEST.pack(part.start - self._base, len(part), step, depth, len(given), count)
            return Request(payload, head_bytes + count)

        while len(given) < wanted:
            _, answer = self._session.ask(operation, number, compose)
            given += answer[head_bytes:]
        measure, ended, score, label, flags = _PUSH_REPLY.unpack_from(answer)
        # All features are int16, so the struct has them in the model's order.
        features = np.frombuffer(given, "<i2").astype(np.int64)
        alarm = None
        if self._alarm_bytes:
            alarm = AlarmReading(*_ALARM_READING.unpack_from(answer, _PUSH_REPLY.size))
        return Pushed(ended, (score, label, flags) if ended else None, features, (measure,), alarm)


def _joined(parts: Sequence[Pushed]) -> Pushed:
    result = next((part.result for part in reversed(parts) if part.result), None)
    measures = tuple(measure for part in parts for measure in part.measures)
    readings = [part.alarm for part in parts if part.alarm]
    alarm = AlarmReading(sum(each.raised for each in readings), readings[-1].state) if readings else None
    return Pushed(sum(part.ended for part in parts), result, parts[-1].features, measures, alarm)
