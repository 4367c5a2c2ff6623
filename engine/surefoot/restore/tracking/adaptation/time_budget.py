"""The time that adaptation may take."""

import time
from collections.abc import Callable

from ....core.progress import Enough


class TimeBudget:
    """It runs out `seconds` after it is made, or once `enough()` is true. `report` is given the share that is spent."""

    def __init__(
        self, seconds: float, report: Callable[[float], None], enough: Enough, now: Callable[[], float] = time.monotonic
    ) -> None:
        self._seconds, self._report, self._enough, self._now = seconds, report, enough, now
        self._started, self._is_over = now(), False

    @property
    def spent(self) -> float:
        return self._now() - self._started

    def shorten(self, seconds: float) -> None:
        self._seconds = min(self._seconds, seconds)

    def has_time(self) -> bool:
        """Once False it stays False. It also reports progress, which raises if the job has been cancelled."""
        self._report(min(self.spent / max(self._seconds, 1e-9), 1))
        self._is_over = self._is_over or self.spent >= self._seconds or self._enough()
        return not self._is_over

    def tick(self, done: float = 0.0) -> None:
        """A progress callback for work that must finish to be of use: it can be cancelled, but does not time out."""
        self.has_time()
