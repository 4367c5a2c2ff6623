"""`surefoot restore`: one input in this process, or a library on a pool of workers."""

import gc
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import get_args

from ..batch.cache import ResultCache
from ..batch.inputs import InputPerson, number_people
from ..batch.outputs import is_folder, plan_output, plan_person_outputs, retire_other_people
from ..batch.process_pool import ProcessPool, count_usable_cores
from ..batch.restoring import EncodedResult, RestoreSettings, restore_people
from ..batch.scheduler import BatchListener, InputState, run_batch
from ..batch.sources import CaptureSource, find_sources
from ..batch.table import TABLE_NAME
from ..batch.workers import WorkerPool
from ..core.errors import SurefootError
from ..core.files import is_dir, write_atomically
from ..core.formats.registry import list_input_files
from ..core.progress import Enough
from ..core.report import Restoration
from ..core.review import format_span_count
from .console import finish_early_on_interrupt, print_note, print_report, show_progress, stderr, stdout
from .report_file import ReportedInput, check_report_path, read_earlier, write_report

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""Loading the libraries makes many objects and no garbage. Python's usual 700 adds a fifth to a short clip's time."""


def restore_files(
    inputs: list[Path],
    out: str,
    settings: RestoreSettings,
    report: Path | None,
    earlier: Path | None,
    workers: int | None,
    ray: str | None,
) -> bool:
    """Return whether every input has a fresh result."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sources = find_sources(inputs, Path(out), settings.files)
    files_read = [*settings.files, *(file for source in sources for file in list_input_files(source.path))]
    if sources[1:] and (settings.scene_inputs.video or settings.scene_inputs.contacts or settings.options.flaws):
        raise SurefootError(f"--video, --flaw and --contacts belong to one input, not {len(sources)}. Give one.")
    if sources[1:] and (settings.options.pins or settings.options.key_frames or settings.options.held_frames):
        raise SurefootError(f"--key-frames, --hold and --pin belong to one input, not {len(sources)}. Give one.")
    if earlier and (sources[1:] or ray is not None):
        raise SurefootError("--earlier redoes a part of one input, on this computer. Give one, and no --ray.")
    if not is_folder(out) and (sources[1:] or ray is not None):
        what = f"{len(sources)} inputs cannot all" if sources[1:] else "A cluster's results cannot"
        raise SurefootError(f"{what} be written to {out}. Give a folder.")
    if report:
        check_report_path(report, files_read)
    cache = ResultCache(Path(out), sources, settings, files_read, print_note) if is_folder(out) else None
    if cache and not earlier and (inputs[1:] or is_dir(inputs[0]) or ray is not None):
        return _restore_library(sources, cache, settings, report, workers, ray)
    _restore_one(sources[0], cache or plan_output(sources[0].path, out), settings, files_read, report, earlier)
    return True


def _restore_library(
    sources: list[CaptureSource],
    cache: ResultCache,
    settings: RestoreSettings,
    report: Path | None,
    workers: int | None,
    ray: str | None,
) -> bool:
    _ = settings.reader.model  # read now, so that a bad body model is refused once and not for each input
    with (
        closing(_start_pool(settings, workers, ray)) as pool,
        finish_early_on_interrupt(settings.options.quality == "best" and ray is None) as enough,
        show_progress("Restoring", "starting") as progress,
    ):
        listener = BatchListener(result=stdout.print, error=stderr.print, note=print_note, progress=progress)
        states, verdicts = run_batch(sources, cache, pool, listener, enough)
    if report:
        stored = {source: cache.load(source) for source in sources if states[source] in ("restored", "already done")}
        reported = [ReportedInput(source.path, each.outputs, each.summaries) for source, each in stored.items()]
        write_report(report, reported, settings, as_list=True)
    counts = Counter(states.values())
    totals = ", ".join(f"{counts[state]} {state}" for state in get_args(InputState) if counts[state])
    tally = Counter[str](verdicts.values())
    warnings = (("physics failed", "The physics failed in spans of {}."), ("check", "There are spans to check in {}."))
    sentences = [text.format(format_span_count(tally[verdict], "clip")) for verdict, text in warnings if tally[verdict]]
    stdout.print(" ".join([f"{totals}.", *sentences, f"The figures are in {cache.folder / TABLE_NAME}"]))
    return not (counts["failed"] or counts["left"])


def _start_pool(settings: RestoreSettings, workers: int | None, ray: str | None) -> WorkerPool:
    if ray is None:
        return ProcessPool(workers or count_usable_cores(), settings)
    from ..batch.ray_pool import RayPool  # Ray is optional

    return RayPool(ray, workers, settings)


def _restore_one(
    source: CaptureSource,
    destination: ResultCache | Path,
    settings: RestoreSettings,
    files_read: list[Path],
    report: Path | None,
    earlier_report: Path | None,
) -> None:
    path = source.path
    with finish_early_on_interrupt(settings.options.quality == "best") as enough:
        notes: list[str] = []
        people = settings.reader.read_people(path, notes.append)
        for note in notes:
            print_note(note)
        earlier = read_earlier(earlier_report, path, len(people), settings) if earlier_report else []
        if isinstance(destination, ResultCache):
            results = _restore_with_progress(path, people, settings, ".npz", enough, earlier)
            outputs = destination.store(source, results, notes, final=not enough())
        else:
            outputs = plan_person_outputs(destination, len(people), files_read)
            results = _restore_with_progress(path, people, settings, destination.suffix, enough, earlier)
            for output, result in zip(outputs, results, strict=True):
                write_atomically(output, result.content)
            retire_other_people(outputs, files_read, print_note)
    summaries = [result.summary for result in results]
    for person, number, output, summary in zip(people, number_people(len(people)), outputs, summaries, strict=True):
        stdout.print(f"{person.name} -> {output}")
        print_report(summary.report, person.name, number)
    if report:
        write_report(report, [ReportedInput(path, outputs, summaries)], settings, as_list=len(people) > 1)
        has_choices = any(span.alternative for summary in summaries for span in summary.report.review)
        if has_choices and (report.suffix.lower(), outputs[0].suffix.lower()) == (".json", ".npz"):
            stdout.print(f"To redo only the span that you override, also add: --earlier {report}")


def _restore_with_progress(
    path: Path,
    people: list[InputPerson],
    settings: RestoreSettings,
    suffix: str,
    enough: Enough,
    earlier: list[Restoration],
) -> list[EncodedResult]:
    with show_progress(path.name, "Loading") as update_bar:

        def progress(stage: str, done: float) -> None:
            enough()  # it prints the answer to a Ctrl-C, which should come at once in any stage
            update_bar(stage, done)

        return restore_people(path, people, settings, suffix, print_note, progress, enough, earlier)
