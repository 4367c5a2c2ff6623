"""What `surefoot restore` does and prints."""

from pathlib import Path

from ..core.errors import SurefootError
from ..core.files import is_dir, write_whole
from ..core.formats.folders import files_of
from ..core.progress import Enough
from .console import print_report, progress_bar, results, tell
from .inputs import Person
from .library.finding import Source, find_sources
from .library.shelf import Shelf
from .outputs import is_folder, places_of_people, plan_output
from .report_file import ReportFile
from .restoring import Restored, Settings, restore_people
from .stopping import first_interrupt_is_enough


def restore_files(
    inputs: list[Path], out: str, settings: Settings, report_path: Path | None, workers: int | None, ray: str | None
) -> bool:
    """Returns whether every input was restored."""
    sources = find_sources(inputs, Path(out), settings.files)
    read = [*settings.files, *(file for source in sources for file in files_of(source.path))]
    if sources[1:] and (settings.shot.video or settings.shot.contacts or settings.options.flaws):
        raise SurefootError(f"--video, --flaw and --contacts belong to one input, not {len(sources)}. Give one.")
    if not is_folder(out) and (sources[1:] or ray is not None):
        what = f"{len(sources)} inputs cannot all" if sources[1:] else "A cluster's results cannot"
        raise SurefootError(f"{what} be written to {out}. Give a folder.")
    report = ReportFile(report_path, read, settings.reader) if report_path else None
    shelf = Shelf(Path(out), sources, settings, read) if is_folder(out) else None
    if shelf and (inputs[1:] or is_dir(inputs[0]) or ray is not None):
        from .library.batch import restore_library

        return restore_library(sources, shelf, settings, report, workers, ray)
    _restore_one(sources[0], shelf or plan_output(sources[0].path, out), settings, read, report)
    return True


def _restore_one(
    source: Source, place: Shelf | Path, settings: Settings, read: list[Path], report: ReportFile | None
) -> None:
    path = source.path
    with first_interrupt_is_enough(settings.options.quality == "best") as enough:
        notes: list[str] = []
        people = settings.reader.people(path, tell=notes.append)
        for note in notes:
            tell(note)
        if isinstance(place, Shelf):
            restored = _with_a_bar(path, people, settings, ".npz", enough)
            outputs = place.keep(source, restored, notes, final=not enough())
        else:
            outputs = places_of_people(place, len(people), read)
            restored = _with_a_bar(path, people, settings, place.suffix, enough)
            for output, each in zip(outputs, restored, strict=True):
                write_whole(output, each.content)
    for person, output, each in zip(people, outputs, restored, strict=True):
        results.print(f"{person.name} -> {output}")
        print_report(each.account.report, person.name)
    if report:
        report.add(path, outputs, [each.account for each in restored])
        report.write(as_list=False)


def _with_a_bar(path: Path, people: list[Person], settings: Settings, suffix: str, enough: Enough) -> list[Restored]:
    with progress_bar(path.name, "Loading") as show:

        def progress(stage: str, done: float) -> None:
            enough()  # so that a Ctrl-C is answered at once, in any stage
            show(stage, done)

        return restore_people(path, people, settings, suffix, tell, progress, enough)
