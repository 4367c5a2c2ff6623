"""What `surefoot restore`, `check` and `convert` do and print."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from .core.errors import SurefootError
from .core.files import write_whole
from .core.formats import read_capture, save
from .core.motion.limits import check_limits
from .core.motion.metrics import Figures, measure
from .core.motion.motion import Motion
from .core.report import Report, Restoration
from .outputs import plan_outputs, refuse_to_overwrite

# File names are the user's text: brackets and colons in them must not be read as markup or emoji.
_results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
_messages = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def restore_files(
    inputs: list[Path], out: str, fps: float | None, floor_height: float, report_path: Path | None
) -> bool:
    """Carries on past a bad input, and returns whether there was none."""
    outputs = plan_outputs(inputs, out)
    if report_path:
        if report_path.suffix.lower() != ".json":
            raise SurefootError(f"Cannot write {report_path}: the report is JSON. Give a name that ends in .json.")
        refuse_to_overwrite(report_path, inputs)
    reports = []
    for number, (path, output) in enumerate(zip(inputs, outputs, strict=True), start=1):
        try:
            label = path.name if len(inputs) == 1 else f"{number}/{len(inputs)} {path.name}"
            restoration = _restore(_read(path, fps), label, floor_height, path)
            save(restoration, output)
        except SurefootError as error:
            _messages.print(f"Error: {error}")
            continue
        _results.print(f"{path} -> {output}")
        _print_report(restoration.report)
        reports.append({"input": str(path), "output": str(output), **restoration.report.to_dict()})
    if report_path and reports:
        write_whole(report_path, json.dumps(reports[0] if len(inputs) == 1 else reports, indent=2).encode())
    return len(reports) == len(inputs)


def check_file(path: Path, fps: float | None, floor_height: float, as_json: bool) -> None:
    motion = _read(path, fps)
    figures = measure(motion, floor_height)
    if as_json:
        print(json.dumps({"frames": len(motion), "fps": motion.fps, **asdict(figures)}, indent=2))
    else:
        _results.print(f"{path}: {len(motion)} frames at {motion.fps:g} fps")
        _print_figures({"": figures})


def convert_file(path: Path, out: str, fps: float | None) -> None:
    (output,) = plan_outputs([path], out)
    save(_read(path, fps, within_limits=False), output)
    _results.print(f"{path} -> {output}")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error


def _read(path: Path, fps: float | None, within_limits: bool = True) -> Motion:
    capture = read_capture(path, fps)
    if within_limits:
        with _blaming(path):
            check_limits(capture.motion)
    for note in capture.notes:
        _messages.print(f"Note: {path}: {note}")
    return capture.motion


def _restore(motion: Motion, label: str, floor_height: float, path: Path) -> Restoration:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=_messages, transient=True, disable=not _messages.is_terminal) as bar:
        task = bar.add_task(f"{label}: Loading the physics", total=1)
        from .pipeline import restore

        def show(stage: str, done: float) -> None:
            bar.update(task, description=f"{label}: {stage}", completed=done)

        with _blaming(path):
            return restore(motion, floor_height=floor_height, progress=show)


def _print_report(report: Report) -> None:
    _print_figures({"Before": report.before, "After": report.after})
    _results.print(f"  Simulated {report.simulated_share:.0%} of the frames.")
    for span in report.helped_spans:
        _results.print(f"  Frames {span.first} to {span.last}: {span.help}")


def _print_figures(columns: dict[str, Figures]) -> None:
    table = Table("", box=None, padding=(0, 0, 0, 2), show_header=len(columns) > 1)
    for heading in columns:
        table.add_column(heading, justify="right")
    words = [figures.in_words() for figures in columns.values()]
    for label in words[0]:
        table.add_row(label, *(column[label] for column in words))
    _results.print(table)
