"""A library's restore: handing out the inputs that need it, and keeping what comes back."""

import time
from collections import Counter
from contextlib import closing, suppress

from ...core.errors import SurefootError
from ...core.progress import Enough, Progress
from ..console import messages, progress_bar, results, tell
from ..report_file import ReportFile
from ..restoring import Settings
from ..stopping import first_interrupt_is_enough
from .finding import Source
from .shelf import Shelf
from .table import TABLE, restored_rows, table_bytes, undone_rows
from .work import Crew, Died, Done, Refused

MOST_ATTEMPTS = 3
"""For an input whose worker dies."""
_TABLE_SECONDS = 10
"""Between writings of the table, which grows with the library."""


def restore_library(
    sources: list[Source],
    shelf: Shelf,
    settings: Settings,
    report: ReportFile | None,
    workers: int | None,
    ray: str | None,
) -> bool:
    """Returns whether every input has a fresh result."""
    _ = settings.reader.model  # a bad one is refused once, not for each input
    batch = _Batch(sources, shelf)
    with closing(_crew(settings, workers, ray)) as crew:
        shelf.tidy()
        batch.write_table()
        try:
            early = settings.options.quality == "best" and ray is None
            with first_interrupt_is_enough(early) as enough, progress_bar("Restoring", "starting") as show:
                batch.run(crew, show, enough)
        finally:
            batch.write_table()
    if report:
        for source in sources:
            if batch.states[source] in ("restored", "already done"):
                report.add(source.path, *shelf.kept(source)[:2])
        report.write(as_list=True)
    counts = Counter(batch.states.values())
    summary = (f"{counts[state]} {state}" for state in ("restored", "already done", "failed", "left") if counts[state])
    results.print(f"{', '.join(summary)}. The figures are in {shelf.folder / TABLE}")
    return not (counts["failed"] or counts["left"])


def _crew(settings: Settings, workers: int | None, ray: str | None) -> Crew:
    if ray is not None:
        from .cluster import Cluster

        return Cluster(ray, workers, settings)
    from joblib import cpu_count

    from .processes import Processes

    return Processes(workers or cpu_count(), settings)


class _Batch:
    def __init__(self, sources: list[Source], shelf: Shelf) -> None:
        self._shelf, self._deaths, self._ended = shelf, Counter[Source](), 0
        self._running: dict[Source, float] = {}
        self._rows = {source: undone_rows(source.path, "left") for source in sources}
        self.states = dict.fromkeys(sources, "left")
        for source in filter(shelf.is_fresh, sources):
            self.states[source], self._rows[source] = "already done", restored_rows(source.path, *shelf.kept(source))
        # Taken from the end: the largest first, so that no core is left with a long clip while the others idle.
        self._waiting = sorted((source for source in reversed(sources) if self.states[source] == "left"), key=_size)
        self._total = len(self._waiting)

    def run(self, crew: Crew, show: Progress, enough: Enough) -> None:
        written_at, stopping = time.monotonic(), False
        while self._running or (self._waiting and not enough()):
            if enough() and not stopping:
                stopping = True
                crew.finish_early()
            while self._waiting and not enough() and crew.has_room():
                self._start(crew, self._waiting.pop())
            for source, news in crew.news() if self._running else ():
                if isinstance(news, Done | Refused | Died):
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
        self._shelf.write(TABLE, table_bytes([row for rows in self._rows.values() for row in rows]))

    def _start(self, crew: Crew, source: Source) -> None:
        try:
            crew.start(source)
            self._running[source] = 0.0
        except SurefootError as error:
            self._fail(source, str(error))

    def _settle(self, source: Source, news: Done | Refused | Died) -> None:
        if isinstance(news, Refused):
            self._fail(source, news.reason)
        elif isinstance(news, Done):
            self._keep(source, news)
        elif self._deaths[source] + 1 < MOST_ATTEMPTS:
            self._deaths[source] += 1
            self._waiting.insert(0, source)  # last, when there may be more memory to spare
            tell(f"{source.path}: Its worker died ({news.how}). It will be tried again.")
        else:
            advice = "If memory ran out, use fewer --workers."
            self._fail(source, f"{source.path}: Its worker died {MOST_ATTEMPTS} times ({news.how}). {advice}")

    def _keep(self, source: Source, done: Done) -> None:
        try:
            outputs = self._shelf.keep(source, *done)
        except SurefootError as error:
            return self._fail(source, f"{source.path}: {error}")
        accounts = [each.account for each in done.restored]
        self.states[source] = "restored"
        self._rows[source] = restored_rows(source.path, outputs, accounts, done.notes)
        self._ended += 1
        results.print(f"[{self._ended}/{self._total}] {source.path} -> {', '.join(map(str, outputs))}")
        for note in (*done.notes, *(f"{source.path}: {note}" for each in accounts for note in each.report.notes)):
            tell(note)

    def _fail(self, source: Source, reason: str) -> None:
        self.states[source], self._rows[source] = "failed", undone_rows(source.path, "failed", reason)
        self._ended += 1
        messages.print(f"[{self._ended}/{self._total}] Error: {reason}")


def _size(source: Source) -> int:
    try:
        return source.path.stat().st_size
    except OSError:
        return 0
