"""How an alarm remembers its last results, in the fewest bytes that serve its rule."""

from dataclasses import dataclass
from typing import Literal

from ....trainer.signals.alarm import Alarm

_BITS_PER_RESULT = 2  # one for positive, and one for missing
_RESULTS_PER_BYTE = 4
# By the bits of a word, the type of a copy: a whole register on a 32-bit CPU, and no wider than needed on an AVR.
_LOCAL_TYPES = {8: "uint_fast8_t", 16: "unsigned", 32: "uint32_t"}
_WIDEST_FIRST = "uint32_t", "unsigned", "uint16_t", "uint8_t"


@dataclass(frozen=True)
class Member:
    """Of NAME_alarm_t."""

    type: str
    name: str
    meaning: str
    length: int = 0  # of an array

    @property
    def declaration(self) -> str:
        return f"{self.type} {self.name}[{self.length}]" if self.length else f"{self.type} {self.name}"

    @property
    def place(self) -> tuple[int, int]:
        """Widest first, which needs no padding. An array last, so that Thumb-1 reaches the others at once."""
        return self.length, _WIDEST_FIRST.index(self.type)


@dataclass(frozen=True)
class History:
    """Its form is the name of the template that takes in a result."""

    form: Literal["single", "any", "all", "marks"]
    members: list[Member]
    # The rest is of marks. They lie in one word, or else in a ring of bytes.
    word_bits: int = 0
    newest_bit: int = 0  # where a mark enters that word, or the ring's last byte
    ring_bytes: int = 0

    @property
    def local_type(self) -> str:
        return _LOCAL_TYPES[self.word_bits]


def history_of(alarm: Alarm) -> History:
    if alarm.last == 1:
        return History("single", [])
    if alarm.needed == 1:
        positive_for = Member("uint8_t", "positive_for", "results until the last positive one is forgotten")
        answer_for = Member("uint8_t", "answer_for", "results until the last answer is forgotten")
        return History("any", [positive_for, answer_for])
    if alarm.needed == alarm.last:
        positives = Member("uint8_t", "positives", f"in a row, up to {alarm.last}")
        missing_for = Member("uint8_t", "missing_for", "results until the last missing one is forgotten")
        return History("all", [positives, missing_for])
    return _marks(alarm.last)


def _marks(last: int) -> History:
    counts = [
        Member("uint8_t", "positives", f"among the last {last} results"),
        Member("uint8_t", "missing", "likewise"),
    ]
    for bits in _LOCAL_TYPES:
        if last * _BITS_PER_RESULT <= bits:
            word = Member(f"uint{bits}_t", "marks", "two bits for each of those results, the oldest lowest")
            return History("marks", [*counts, word], bits, _newest_bit(last))
    full_bytes, before_the_last = divmod(last - 1, _RESULTS_PER_BYTE)
    place = Member("uint8_t", "at", "the oldest result's place in the ring")
    ring = Member("uint8_t", "marks", "a ring, with two bits for each of those results", full_bytes + 1)
    return History("marks", [place, *counts, ring], 8, _newest_bit(before_the_last + 1), full_bytes + 1)


def _newest_bit(results: int) -> int:
    """Of a word that holds so many."""
    return 1 << (_BITS_PER_RESULT * (results - 1))
