"""What `surefoot restore` does and prints."""

from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import Any

from ..core.drop.scene import MOST_CHARACTERS
from ..core.errors import CancelledError, SurefootError
from ..core.formats import save
from ..core.options import Options
from ..core.progress import Progress
from ..core.report import Restoration
from .console import blaming, messages, print_report, progress_bar, results, with_named_video
from .inputs import Person, Reader
from .outputs import plan_outputs
from .report_file import ReportFile
from .shot import Shot
from .stopping import first_interrupt_is_enough


def restore_files(
    inputs: list[Path], out: str, reader: Reader, options: Options, shot: Shot, report_path: Path | None
) -> bool:
    """Carries on past a bad input, and returns whether every one was restored."""
    outputs = plan_outputs(inputs, out)
    report = report_path and ReportFile(report_path, inputs + shot.files)
    complete = True
    with first_interrupt_is_enough(options.physics and options.quality == "best") as enough:
        for number, (path, output) in enumerate(zip(inputs, outputs, strict=True), start=1):
            label = path.name if len(inputs) == 1 else f"{number}/{len(inputs)} {path.name}"
            try:
                _unless_stopped(enough, str(path))
                people = reader.people(path, output, [*inputs, *outputs])
                if people[1:] and (shot.video or options.flaws):
                    raise SurefootError(f"{path} holds {len(people)} people. Add --person for --video and --flaw.")
                staged = shot.staged(options, people[0])
                people[0] = people[0]._replace(motion=with_named_video(people[0].motion, path, shot.video, options))
                restorations = _in_groups(path, people, shot.own_choices(people), label, staged, enough)
                for person, restoration in zip(people, restorations, strict=True):
                    save(restoration, person.output)
                    results.print(f"{person.name} -> {person.output}")
                    print_report(restoration.report, person.name)
                    if report:
                        report.add(person.name, person.output, person.motion, restoration, staged.floor_height)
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


def _in_groups(
    path: Path, people: list[Person], each: list[dict[str, Any]], label: str, options: Options, enough: Event
) -> Iterator[Restoration]:
    if people[MOST_CHARACTERS:]:
        messages.print(f"Note: {path}: People are kept apart only within each group of {MOST_CHARACTERS}.")
    for first in range(0, len(people), MOST_CHARACTERS):
        group = slice(first, first + MOST_CHARACTERS)
        if first:
            _unless_stopped(enough, people[first].name)
        with progress_bar(label, "Loading") as show, blaming(path):
            from ..pipeline import restore_together

            motions, progress = [person.motion for person in people[group]], _telling_of_stop(show, enough)
            shared = {name: value for name, value in vars(options).items() if name not in each[0]}
            done = restore_together(motions, each=each[group], progress=progress, enough=enough.is_set, **shared)
        yield from done


def _telling_of_stop(show: Progress, enough: Event) -> Progress:
    told = Event()

    def progress(stage: str, done: float) -> None:
        if enough.is_set() and not told.is_set():
            told.set()
            messages.print("Finishing with the best result so far. Press Ctrl-C again to cancel.")
        show(stage, done)

    return progress
