"""Time as the host's side of the link sees it, made independent of this computer's speed."""

import time

from firmfit.host_tools.link import exchange, resets, session

LONGER_THAN_ANY_WAIT = 3  # seconds, for one reply. By default the host gives up at the fourth in a row.
_MOST_REAL_SECONDS = 120


class StoppedClock:
    """Only a test moves it. So a slow reply is never taken for lost, and a lost one is not waited for."""

    def __init__(self, monkeypatch):
        self.seconds = self._at_last_look = 0
        self._stopped_at = time.monotonic()
        for module in exchange, resets, session:
            monkeypatch.setattr(module, "time", self)

    def monotonic(self):
        """One look behind, so that the host reads its port at least once in each wait."""
        assert time.monotonic() - self._stopped_at < _MOST_REAL_SECONDS, "the host waits for a lost reply"
        shown, self._at_last_look = self._at_last_look, self.seconds
        return shown

    def sleep(self, seconds):
        self.seconds += seconds

    def lose(self, *_):
        """For a `Cable`: nothing passes, and the host's wait is over."""
        self.sleep(LONGER_THAN_ANY_WAIT)
        return b""
