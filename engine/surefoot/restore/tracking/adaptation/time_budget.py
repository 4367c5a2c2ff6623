"""The time that adaptation may take."""

import time
from collections.abc import Callable

from ....core.progress import Enough


class TimeBudget:
    def __init__(
        self, seconds: float, report: Callable[[float], None], enough: Enough, now: Callable[[], float] = time.monotonic
    ) -> None:
        self._seconds, self._report, self._enough, self._now = seconds, report, enough, now
        self._started, self._over = now(), False

    @property
    def spent(self) -> float:
        return self._now() - self._started

    def running(self) -> bool:
        """Also reports, which is how a job is cancelled. Once False it stays so."""
        self._report(min(self.spent / max(self._seconds, 1e-9), 1))
        self._over = self._over or self.spent >= self._seconds or self._enough()
        return not self._over

    def tick(self, done: float = 0.0) -> None:
        """For work that has to be finished to be of any use."""
        self.running()
