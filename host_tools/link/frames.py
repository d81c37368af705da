"""The link's bytes. docs/protocol.md describes them, and firmware/link is the other side."""

import binascii
import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

from cobs import cobs

PROTOCOL = 1
CONTINUES = 0x40  # the payload goes on with a record that the frame before began
REPLY = 0x80
TOP_BIT = 0x8000  # in an input's index, it stands for the top bit of the device's unsigned
ANSWER_BYTES = 6  # per record
REQUEST_OVERHEAD = 11  # two delimiters, the COBS code, four bytes of head and the CRC
REPLY_OVERHEAD = 9  # the same, with two bytes of head
SMALLEST_BUFFER = 40
HELLO_LAYOUT = struct.Struct("<BBIi16s")
_REQUEST_HEAD = struct.Struct("<BBH")  # operation, sequence, argument
_REPLY_HEAD = struct.Struct("<BB")  # operation, sequence
_CRC = struct.Struct("<I")


class Operation(IntEnum):
    HELLO = 1
    SELF_TEST = 2
    PROBABILITY = 3
    PREDICT = 4
    TERM = 5
    TERMS_SUM = 6
    COUNT = 7
    STACK = 8
    SCORES = 9
    INIT = 10
    LOAD = 11
    PUSH = 12
    ALARM_STEPS = 13
    NOT_GREETED = 0x3E
    REFUSED = 0x3F


@dataclass(frozen=True)
class Reply:
    operation: int
    sequence: int
    payload: bytes


@dataclass(frozen=True)
class Hello:
    protocol: int
    buffer: int
    fingerprint: int
    threshold: int
    board: str

    @classmethod
    def parse(cls, payload: bytes) -> Self:
        # Another protocol version may send another length. Its first byte is still the version.
        protocol, buffer, fingerprint, threshold, board = HELLO_LAYOUT.unpack_from(
            payload + bytes(HELLO_LAYOUT.size)
        )
        name = "".join(filter(str.isprintable, board.decode("ascii", "ignore")))
        return cls(protocol, buffer, fingerprint, threshold, name)


def _crc_of(body: bytes) -> bytes:
    return _CRC.pack(binascii.crc32(body))


def frame(body: bytes) -> bytes:
    """The leading delimiter ends any half frame that the other side holds."""
    encoded: bytes = cobs.encode(body + _crc_of(body))
    return b"\0" + encoded + b"\0"


def request(operation: int, sequence: int, argument: int = 0, payload: bytes = b"") -> bytes:
    return frame(_REQUEST_HEAD.pack(operation, sequence, argument) + payload)


def parse_reply(chunk: bytes) -> Reply | None:
    """The reply in the bytes between two delimiters, or None if they are anything else."""
    try:
        body = cobs.decode(chunk)
    except cobs.DecodeError:
        return None
    content, crc = body[: -_CRC.size], body[-_CRC.size :]
    if len(content) < _REPLY_HEAD.size or crc != _crc_of(content):
        return None
    operation, sequence = _REPLY_HEAD.unpack_from(content)
    if not operation & REPLY:
        return None
    return Reply(operation & ~REPLY, sequence, content[_REPLY_HEAD.size :])
