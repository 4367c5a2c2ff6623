"""A library's restore: handing out the inputs that need it, and keeping what comes back."""

import time
from collections import Counter
from contextlib import suppress

from ..core.errors import SurefootError
from ..core.progress import Enough, Progress
from .cache import ResultCache
from .messages import print_note, stderr, stdout
from .sources import CaptureSource
from .table import TABLE_NAME, encode_table, make_result_rows, make_status_rows
from .workers import TaskDone, TaskFailed, WorkerDied, WorkerPool

MOST_ATTEMPTS = 3
"""For an input whose worker dies."""
_TABLE_SECONDS = 10
"""Between writings of the table, which grows with the library."""


class _Batch:
    def __init__(self, sources: list[CaptureSource], shelf: ResultCache) -> None:
        self._shelf, self._deaths, self._ended = shelf, Counter[CaptureSource](), 0
        self._running: dict[CaptureSource, float] = {}
        self._rows = {source: make_status_rows(source.path, "left") for source in sources}
        self.states = dict.fromkeys(sources, "left")
        for source in filter(shelf.is_fresh, sources):
            self.states[source], self._rows[source] = "already done", make_result_rows(source.path, *shelf.kept(source))
        # Taken from the end: the largest first, so that no core is left with a long clip while the others idle.
        self._waiting = sorted((source for source in reversed(sources) if self.states[source] == "left"), key=_size)
        self._total = len(self._waiting)

    def run(self, crew: WorkerPool, show: Progress, enough: Enough) -> None:
        written_at, stopping = time.monotonic(), False
        while self._running or (self._waiting and not enough()):
            if enough() and not stopping:
                stopping = True
                crew.finish_early()
            while self._waiting and not enough() and crew.has_room():
                self._start(crew, self._waiting.pop())
            for source, news in crew.news() if self._running else ():
                if isinstance(news, TaskDone | TaskFailed | WorkerDied):
                    del self._running[source]
                    self._settle(source, news)
                else:
                    self._running[source] = news
            show(f"{self._ended} of {self._total}", (self._ended + sum(self._running.values())) / self._total)
            if time.monotonic() > written_at + _TABLE_SECONDS:
                with suppress(SurefootError):  # on Windows, while a spreadsheet has it open
                    self.write_table()
                written_at = time.monotonic()

    def write_table(self) -> None:
        self._shelf.write(TABLE_NAME, encode_table([row for rows in self._rows.values() for row in rows]))

    def _start(self, crew: WorkerPool, source: CaptureSource) -> None:
        try:
            crew.start(source)
            self._running[source] = 0.0
        except SurefootError as error:
            self._fail(source, str(error))

    def _settle(self, source: CaptureSource, news: TaskDone | TaskFailed | WorkerDied) -> None:
        if isinstance(news, TaskFailed):
            self._fail(source, news.reason)
        elif isinstance(news, TaskDone):
            self._keep(source, news)
        elif self._deaths[source] + 1 < MOST_ATTEMPTS:
            self._deaths[source] += 1
            self._waiting.insert(0, source)  # last, when there may be more memory to spare
            print_note(f"{source.path}: Its worker died ({news.how}). It will be tried again.")
        else:
            advice = "If memory ran out, use fewer --workers."
            self._fail(source, f"{source.path}: Its worker died {MOST_ATTEMPTS} times ({news.how}). {advice}")

    def _keep(self, source: CaptureSource, done: TaskDone) -> None:
        try:
            outputs = self._shelf.keep(source, *done)
        except SurefootError as error:
            return self._fail(source, f"{source.path}: {error}")
        accounts = [each.account for each in done.restored]
        self.states[source] = "restored"
        self._rows[source] = make_result_rows(source.path, outputs, accounts, done.notes)
        self._ended += 1
        stdout.print(f"[{self._ended}/{self._total}] {source.path} -> {', '.join(map(str, outputs))}")
        for note in (*done.notes, *(f"{source.path}: {note}" for each in accounts for note in each.report.notes)):
            print_note(note)

    def _fail(self, source: CaptureSource, reason: str) -> None:
        self.states[source], self._rows[source] = "failed", make_status_rows(source.path, "failed", reason)
        self._ended += 1
        stderr.print(f"[{self._ended}/{self._total}] Error: {reason}")


def _size(source: CaptureSource) -> int:
    try:
        return source.path.stat().st_size
    except OSError:
        return 0
