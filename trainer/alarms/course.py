"""A course: the places of a model's results in time, and the events that they should find."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from ..recordings.labels import stretches
from ..recordings.samples import Recording
from ..signals.alarm import run_ends_of
from ..support.arrays import Bools, Floats, Ints
from ..tables import category_key

TimeUnit = Literal["s", "samples", "rows"]
OwnerKind = Literal["subject", "recording"]


@dataclass(frozen=True)
class Events:
    """The results from `first` to the one before `stop` overlap an event. There may be none, as in a gap."""

    first: Ints
    stop: Ints
    onset: Floats
    owner: Ints

    def __len__(self) -> int:
        return len(self.first)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))


@dataclass(frozen=True)
class Owners:
    """Whose the results are: the subjects, or where none are named, the recordings."""

    kind: OwnerKind
    names: list[str]
    of_recording: Ints

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> Self:
        if all(recording.subject is None for recording in recordings):
            return cls("recording", [recording.name for recording in recordings], np.arange(len(recordings)))
        numbers: dict[str, int] = {}
        names: list[str] = []
        of_recording = []
        for recording in recordings:
            name = recording.subject or recording.name
            if (key := category_key(name)) not in numbers:
                numbers[key] = len(names)
                names.append(name)
            of_recording.append(numbers[key])
        return cls("subject", names, np.array(of_recording))


@dataclass(frozen=True)
class Course:
    unit: TimeUnit  # seconds, unless nothing tells the time
    owners: Owners
    events: Events
    # Per result, in order.
    restarts: Bools
    times: Floats  # when it is known, on the clock of the events' onsets
    spans: Floats  # the time that it stands for
    owner: Ints
    in_event: Bools

    def __len__(self) -> int:
        return len(self.restarts)

    @cached_property
    def run_ends(self) -> Ints:
        return run_ends_of(self.restarts)

    @cached_property
    def in_event_before(self) -> Ints:
        """How many results overlap an event before each one, and then in all."""
        return np.append(0, self.in_event.cumsum())

    @property
    def anchors(self) -> Ints:
        """For each event, the first result that overlaps it, or else the next."""
        return self.events.first.clip(max=len(self) - 1)

    def take(self, chosen: Bools) -> Self:
        """These results, with the events that begin among them. The alarm restarts where some were left out."""
        events, kept = self.events, chosen[self.anchors]
        before = np.append(0, chosen.cumsum())
        return replace(
            self,
            events=Events(
                before[events.first[kept]], before[events.stop[kept]], events.onset[kept], events.owner[kept]
            ),
            restarts=(self.restarts | ~np.append(False, chosen[:-1]))[chosen],
            times=self.times[chosen],
            spans=self.spans[chosen],
            owner=self.owner[chosen],
            in_event=self.in_event[chosen],
        )


def find_events(
    is_positive: Bools, breaks: Ints, firsts: Ints, window: int, clock: Floats, owner: Ints
) -> Events:
    """Each stretch of positive rows, which also ends before each of the `breaks`.

    A result covers `window` rows from one of `firsts` on. `clock` and `owner` have an entry per row.
    """
    starts, ends = stretches(is_positive.astype(np.float64), breaks)
    starts, ends = starts[is_positive[starts]], ends[is_positive[starts]]
    first, stop = (firsts + window).searchsorted(starts, "right"), firsts.searchsorted(ends)
    return Events(first, stop, clock[starts], owner[starts])
