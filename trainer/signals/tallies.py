"""What is counted up over each hop. A window's tally is the sum, the most or the least of its hops'.

A size is the absolute value of a swing, and a sign is 1 where a swing is below zero. Before the first sample,
every sign is 0.

Beats are found in a stream's sizes, with an envelope that has ENVELOPE_BITS fraction bits. For each sample:

    envelope = envelope - (envelope >> decay)
    since    = min(since + 1, window)
    if (size << (ENVELOPE_BITS + 1)) > envelope:
        envelope = max(envelope, size << ENVELOPE_BITS)
        if since >= rest: a beat, whose interval is `since`, which then becomes 0

At first, the envelope and `since` are 0. The first beat's interval counts from the first sample, so it is no
candidate for the shortest, and changes are counted from the third beat on.
"""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from ..support.frozen import Frozen
from .streams import Scaling, Stream

ENVELOPE_BITS = 8
UNEVEN_SHIFT = 4  # an interval is uneven if it differs from the one before by more than itself >> this
MOST_LAG = 31

Kind = Literal[
    "total",  # of a level
    "least",
    "most",
    "size",  # the sum of sizes
    "peak",  # the largest size
    "exceeding",  # how many sizes are above `threshold`
    "below",  # how many signs are 1
    "differing",  # how many signs differ from those that `other` had `lag` samples before
    "beats",  # how many
    "longest",  # interval, or `since` at the hop's end if that is longer
    "shortest",  # interval, or the window if there is none
    "change",  # the sum of how far each interval is from the one before
    "uneven",  # how many intervals are
]
Combination = Literal["sum", "most", "least"]

OF_LEVELS = ("total", "least", "most")
OF_SIGNS = ("below", "differing")
OF_BEATS = ("beats", "longest", "shortest", "change", "uneven")


class Detector(Frozen):
    """A way to find beats."""

    decay: int = Field(ge=1, le=16)
    rest: int = Field(ge=1)  # samples


@dataclass(frozen=True)
class Tally:
    kind: Kind
    stream: Stream
    other: Stream | None = None
    lag: int = 0
    threshold: int = 0
    detector: Detector | None = None

    @property
    def combination(self) -> Combination:
        if self.kind in ("most", "peak", "longest"):
            return "most"
        return "least" if self.kind in ("least", "shortest") else "sum"

    @property
    def streams(self) -> list[Stream]:
        return [self.stream] if self.other is None else [self.stream, self.other]

    def top(self, scaling: Scaling) -> int:
        """The most that it can be over a window. None is ever below 0."""
        if self.kind in ("total", "size"):
            return scaling.top(self.stream) * scaling.window
        if self.kind in ("least", "most", "peak"):
            return scaling.top(self.stream)
        if self.kind == "change":
            # A change is less than its two intervals together. All but two of those lie within the window.
            return 5 * scaling.window
        return scaling.window
