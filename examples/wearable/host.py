"""The host's side of app/log.h."""

from dataclasses import dataclass, field
from enum import IntEnum

import serial

_PATIENCE = 60  # seconds


class Event(IntEnum):
    STARTED = 0
    WATCHING = 1
    FALL = 2
    OVERRUN = 3
    NO_SAMPLES = 4
    NO_SIGNAL = 5


@dataclass(frozen=True)
class Entry:
    millis: int
    event: Event


@dataclass
class Diary:
    """All that the host has collected from one wearable since that was switched on."""

    entries: list[Entry] = field(default_factory=list)
    lost_entries: int = 0  # dropped from a full log before they were collected
    # As of the last answer.
    millis: int = 0
    status: Event = Event.STARTED
    falls: int = 0

    @property
    def lost_falls(self) -> int:
        return self.falls - sum(entry.event == Event.FALL for entry in self.entries)

    def collect(self, url: str) -> None:
        """Connect, fetch what is new, and disconnect. Only a whole answer changes the diary."""
        wanted = len(self.entries) + self.lost_entries
        with serial.serial_for_url(url, 115_200, timeout=_PATIENCE) as port:
            port.write(b"%d\n" % wanted)
            answer = port.read_until(b"\n\n")
        if not answer.endswith(b"\n\n"):
            raise TimeoutError(f"The wearable at {url} does not answer.")
        summary, *lines = ([int(word, 16) for word in line.split()] for line in answer.strip().splitlines())
        millis, status, falls, first = summary
        if millis < self.millis:
            raise RuntimeError(
                "The wearable's clock has started again, and its log may have. Begin a new diary."
            )
        self.entries += [Entry(at, Event(event)) for at, event in lines]
        self.lost_entries += first - wanted
        self.millis, self.status, self.falls = millis, Event(status), falls
