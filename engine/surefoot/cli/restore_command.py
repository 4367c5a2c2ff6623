"""What `surefoot restore` does and prints."""

from collections import Counter
from contextlib import closing
from pathlib import Path

from ..batch.cache import ResultCache
from ..batch.inputs import InputPerson
from ..batch.messages import print_note, progress_bar, stdout
from ..batch.outputs import is_folder, plan_output, plan_person_outputs
from ..batch.restoring import EncodedResult, RestoreSettings, restore_people
from ..batch.scheduler import _Batch
from ..batch.sources import CaptureSource, find_sources
from ..batch.table import TABLE_NAME
from ..batch.workers import WorkerPool
from ..core.errors import SurefootError
from ..core.files import is_dir, write_atomically
from ..core.formats.registry import list_input_files
from ..core.progress import Enough
from .console import finish_early_on_interrupt, print_report
from .report_file import ReportFile


def restore_library(
    sources: list[CaptureSource],
    shelf: ResultCache,
    settings: RestoreSettings,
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
            with finish_early_on_interrupt(early) as enough, progress_bar("Restoring", "starting") as show:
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
    stdout.print(f"{', '.join(summary)}. The figures are in {shelf.folder / TABLE_NAME}")
    return not (counts["failed"] or counts["left"])


def _crew(settings: RestoreSettings, workers: int | None, ray: str | None) -> WorkerPool:
    if ray is not None:
        from ..batch.ray_pool import RayPool

        return RayPool(ray, workers, settings)
    from joblib import cpu_count

    from ..batch.process_pool import ProcessPool

    return ProcessPool(workers or cpu_count(), settings)


def restore_files(
    inputs: list[Path],
    out: str,
    settings: RestoreSettings,
    report_path: Path | None,
    workers: int | None,
    ray: str | None,
) -> bool:
    """Returns whether every input was restored."""
    sources = find_sources(inputs, Path(out), settings.files)
    read = [*settings.files, *(file for source in sources for file in list_input_files(source.path))]
    if sources[1:] and (settings.shot.video or settings.shot.contacts or settings.options.flaws):
        raise SurefootError(f"--video, --flaw and --contacts belong to one input, not {len(sources)}. Give one.")
    if not is_folder(out) and (sources[1:] or ray is not None):
        what = f"{len(sources)} inputs cannot all" if sources[1:] else "A cluster's results cannot"
        raise SurefootError(f"{what} be written to {out}. Give a folder.")
    report = ReportFile(report_path, read, settings.reader) if report_path else None
    shelf = ResultCache(Path(out), sources, settings, read) if is_folder(out) else None
    if shelf and (inputs[1:] or is_dir(inputs[0]) or ray is not None):
        pass

        return restore_library(sources, shelf, settings, report, workers, ray)
    _restore_one(sources[0], shelf or plan_output(sources[0].path, out), settings, read, report)
    return True


def _restore_one(
    source: CaptureSource,
    place: ResultCache | Path,
    settings: RestoreSettings,
    read: list[Path],
    report: ReportFile | None,
) -> None:
    path = source.path
    with finish_early_on_interrupt(settings.options.quality == "best") as enough:
        notes: list[str] = []
        people = settings.reader.people(path, tell=notes.append)
        for note in notes:
            print_note(note)
        if isinstance(place, ResultCache):
            restored = _with_a_bar(path, people, settings, ".npz", enough)
            outputs = place.keep(source, restored, notes, final=not enough())
        else:
            outputs = plan_person_outputs(place, len(people), read)
            restored = _with_a_bar(path, people, settings, place.suffix, enough)
            for output, each in zip(outputs, restored, strict=True):
                write_atomically(output, each.content)
    for person, output, each in zip(people, outputs, restored, strict=True):
        stdout.print(f"{person.name} -> {output}")
        print_report(each.account.report, person.name)
    if report:
        report.add(path, outputs, [each.account for each in restored])
        report.write(as_list=False)


def _with_a_bar(
    path: Path, people: list[InputPerson], settings: RestoreSettings, suffix: str, enough: Enough
) -> list[EncodedResult]:
    with progress_bar(path.name, "Loading") as show:

        def progress(stage: str, done: float) -> None:
            enough()  # so that a Ctrl-C is answered at once, in any stage
            show(stage, done)

        return restore_people(path, people, settings, suffix, print_note, progress, enough)
