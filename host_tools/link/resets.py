"""When to give up on a run that a reset of the device makes start again."""

import time
from collections.abc import Hashable

from .ports import LinkError
from .session import CRASHES, CrashError, RefusedError, Session


class ResetWatch:
    def __init__(self, session: Session, things: str) -> None:
        """The run is one of `things`."""
        self._session, self._things = session, things
        self.note_progress()

    def note_progress(self) -> None:
        """The run has got further than ever."""
        self._since = time.monotonic()
        self._places: list[Hashable] = []

    def note_loss(self, error: Exception, place: Hashable) -> None:
        """The device has lost its state at that place of the run. This raises if there is no use in going on."""
        if isinstance(error, RefusedError):  # a hello has hidden the reset
            self._session.link.counts.resets += 1
        self._places.append(place)
        seconds = time.monotonic() - self._since
        if len(self._places) < CRASHES or seconds < self._session.patience:
            return
        stalled = f"No progress on {self._session.link.url} in {seconds:.0f} s."
        if len(set(self._places[-CRASHES:])) == 1:
            raise CrashError(
                f"{stalled} The device keeps restarting: the firmware may be crashing."
            ) from None
        raise LinkError(
            f"{stalled} The device resets before a run of {self._things} is through, and each reset starts that again."
        ) from None
