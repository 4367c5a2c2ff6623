"""What `surefoot restore` does and prints."""

from pathlib import Path
from threading import Event

from .console import blaming, messages, print_figures, print_flaws, progress_bar, results, with_named_video
from .core.errors import CancelledError, SurefootError
from .core.formats import save
from .core.options import Options
from .core.report import Report, Restoration
from .inputs import Person, Reader
from .outputs import plan_outputs
from .report_file import ReportFile
from .stopping import first_interrupt_is_enough


def restore_files(
    inputs: list[Path], out: str, reader: Reader, options: Options, video: Path | None, report_path: Path | None
) -> bool:
    """Carries on past a bad input, and returns whether every one was restored."""
    outputs = plan_outputs(inputs, out)
    report = report_path and ReportFile(report_path, inputs, options.floor_height)
    complete = True
    with first_interrupt_is_enough(options.physics and options.quality == "best") as enough:
        for number, (path, output) in enumerate(zip(inputs, outputs, strict=True), start=1):
            label = path.name if len(inputs) == 1 else f"{number}/{len(inputs)} {path.name}"
            try:
                _unless_stopped(enough, str(path))
                people = reader.people(path, output, [*inputs, *outputs])
                if people[1:] and (video or options.flaws):
                    raise SurefootError(f"{path} holds {len(people)} people. Add --person for --video and --flaw.")
                for position, person in enumerate(people):
                    if position:
                        _unless_stopped(enough, person.name)
                    person = person._replace(motion=with_named_video(person.motion, path, video, options))
                    restoration = _restore(person, label, options, enough)
                    save(restoration, person.output)
                    results.print(f"{person.name} -> {person.output}")
                    _print_report(restoration.report, person.name)
                    if report:
                        report.add(person.name, person.output, person.motion, restoration)
            except CancelledError as error:
                messages.print(str(error))
                complete = False
                break
            except SurefootError as error:
                messages.print(f"Error: {error}")
                complete = False
    if report:
        report.write(as_list=len(inputs) > 1)
    return complete


def _unless_stopped(enough: Event, name: str) -> None:
    if enough.is_set():
        raise CancelledError(f"Stopped before {name}.")


def _restore(person: Person, label: str, options: Options, enough: Event) -> Restoration:
    motion = person.motion
    with progress_bar(label, "Loading") as show, blaming(person.name):
        from .pipeline import restore

        told = False

        def progress(stage: str, done: float) -> None:
            nonlocal told
            if enough.is_set() and not told:
                told = True
                messages.print("Finishing with the best result so far. Press Ctrl-C again to cancel.")
            show(stage, done)

        return restore(motion, progress=progress, enough=enough.is_set, **vars(options))


def _print_report(report: Report, name: str) -> None:
    print_figures({"Before": report.before, "After": report.after})
    print_flaws(report.flaws, "repaired", report.notes, name)
    if not report.physics:
        return
    results.print(f"  Simulated {report.physics.simulated_share:.0%} of the frames.")
    for span in report.physics.helped_spans:
        results.print(f"  Frames {span.first} to {span.last}: {span.help}")
