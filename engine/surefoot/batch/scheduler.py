"""Restores a library: gives the stale inputs to a pool of workers, stores their results, and keeps the table."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from ..core.errors import SurefootError
from ..core.progress import Enough, Progress
from ..core.report import describe_verdict
from ..core.review import Verdict, describe_span, judge_review, name_span
from .cache import ResultCache, StoredResult
from .inputs import Notify
from .sources import CaptureSource
from .table import SPARE_TABLE_NAME, TABLE_NAME, encode_table, make_result_rows, make_status_rows
from .workers import TaskDone, TaskFailed, WorkerDied, WorkerPool

MOST_ATTEMPTS = 3
"""How often an input is tried if its worker keeps dying."""
_TABLE_INTERVAL_SECONDS = 10
"""The table grows with the library, so it is not rewritten after every input."""

InputState = Literal["restored", "already done", "failed", "left"]
"""An input is "left" if the run ended before it had a result."""


class BatchListener(NamedTuple):
    """Callbacks for what the user should see. The first three take one line of text."""

    result: Callable[[str], None]
    error: Callable[[str], None]
    note: Notify
    progress: Progress


def run_batch(
    sources: list[CaptureSource], cache: ResultCache, pool: WorkerPool, listener: BatchListener, enough: Enough
) -> tuple[dict[CaptureSource, InputState], dict[CaptureSource, Verdict]]:
    """Restore each source without a fresh result. Once `enough()`, running tasks finish early and no others start.

    Returns the state of every source, and the verdict on each that has a result.
    """
    cache.clean_up()
    scheduler = _Scheduler(sources, cache, pool, listener)
    scheduler.write_table()
    try:
        scheduler.run(enough)
    finally:
        if not scheduler.write_table():
            listener.note(
                f"{cache.folder / TABLE_NAME} could not be replaced, as happens while a spreadsheet has it open. "
                f"The new table is {SPARE_TABLE_NAME}. Close the old one, and run this again to update it."
            )
    return scheduler.states, scheduler.verdicts


class _Scheduler:
    def __init__(
        self, sources: list[CaptureSource], cache: ResultCache, pool: WorkerPool, listener: BatchListener
    ) -> None:
        self._cache, self._pool, self._listener = cache, pool, listener
        self._deaths, self._ended_count = Counter[CaptureSource](), 0
        self._running: dict[CaptureSource, float] = {}
        """Each running task's progress, from 0 to 1."""
        self._rows = {source: make_status_rows(source.path, "left") for source in sources}
        self.states: dict[CaptureSource, InputState] = dict.fromkeys(sources, "left")
        self.verdicts: dict[CaptureSource, Verdict] = {}
        for source in filter(cache.is_fresh, sources):
            self._record(source, "already done", cache.load(source))
        # Popped from the end, so the largest go first and no core is left with a long clip while the others idle.
        stale = (source for source in reversed(sources) if self.states[source] == "left")
        self._waiting = sorted(stale, key=_measure_file_size)
        self._total = len(self._waiting)

    def run(self, enough: Enough) -> None:
        written_at, is_finishing = time.monotonic(), False
        while self._running or (self._waiting and not enough()):
            if enough() and not is_finishing:
                is_finishing = True
                self._pool.finish_early()
            while self._waiting and not enough() and self._pool.has_room():
                self._start(self._waiting.pop())
            for source, event in self._pool.poll() if self._running else ():
                if isinstance(event, TaskDone | TaskFailed | WorkerDied):
                    del self._running[source]
                    self._handle_outcome(source, event)
                else:
                    self._running[source] = event
            done = (self._ended_count + sum(self._running.values())) / self._total
            self._listener.progress(f"{self._ended_count} of {self._total}", done)
            if time.monotonic() > written_at + _TABLE_INTERVAL_SECONDS:
                self.write_table()
                written_at = time.monotonic()

    def write_table(self) -> bool:
        """Returns whether it has its usual name. Windows cannot replace a file that a spreadsheet has open."""
        content = encode_table([row for rows in self._rows.values() for row in rows])
        try:
            self._cache.write_file(TABLE_NAME, content)
        except SurefootError:
            with suppress(SurefootError):  # that may be open too, and the results matter more
                self._cache.write_file(SPARE_TABLE_NAME, content)
            return False
        with suppress(OSError):
            (self._cache.folder / SPARE_TABLE_NAME).unlink()
        return True

    def _start(self, source: CaptureSource) -> None:
        try:
            self._pool.start(source)
            self._running[source] = 0.0
        except SurefootError as error:
            self._fail(source, str(error))

    def _handle_outcome(self, source: CaptureSource, outcome: TaskDone | TaskFailed | WorkerDied) -> None:
        if isinstance(outcome, TaskFailed):
            self._fail(source, outcome.reason)
        elif isinstance(outcome, TaskDone):
            self._store(source, outcome)
        elif self._deaths[source] + 1 < MOST_ATTEMPTS:
            self._deaths[source] += 1
            self._waiting.insert(0, source)  # it runs last, when there may be more memory to spare
            self._listener.note(f"{source.path}: Its worker died ({outcome.cause}). It will be tried again.")
        else:
            advice = "If memory ran out, use fewer --workers."
            self._fail(source, f"{source.path}: Its worker died {MOST_ATTEMPTS} times ({outcome.cause}). {advice}")

    def _store(self, source: CaptureSource, done: TaskDone) -> None:
        try:
            outputs = self._cache.store(source, done.results, done.notes, done.final)
        except SurefootError as error:
            return self._fail(source, f"{source.path}: {error}")
        summaries = [each.summary for each in done.results]
        self._record(source, "restored", StoredResult(outputs, summaries, done.notes))
        self._ended_count += 1
        line = f"[{self._ended_count}/{self._total}] {source.path} -> {', '.join(map(str, outputs))}"
        reports = [each.report for each in summaries]
        spans = [f"  {name_span(span)}: {describe_span(span)}" for report in reports for span in report.review]
        self._listener.result("\n".join([f"{line}  {describe_verdict(*reports)}", *spans]) if spans else line)
        for note in (*done.notes, *(f"{source.path}: {note}" for each in summaries for note in each.report.notes)):
            self._listener.note(note)

    def _record(self, source: CaptureSource, state: InputState, result: StoredResult) -> None:
        self.states[source], self._rows[source] = state, make_result_rows(source.path, result)
        self.verdicts[source] = judge_review([span for each in result.summaries for span in each.report.review])

    def _fail(self, source: CaptureSource, reason: str) -> None:
        self.states[source], self._rows[source] = "failed", make_status_rows(source.path, "failed", reason)
        self._ended_count += 1
        self._listener.error(f"[{self._ended_count}/{self._total}] Error: {reason}")


def _measure_file_size(source: CaptureSource) -> int:
    try:
        return source.path.stat().st_size
    except OSError:
        return 0
