"""What `surefoot restore`, `check` and `convert` do and print."""

import json
from dataclasses import asdict
from pathlib import Path

from rich.table import Table

from .console import blaming, messages, progress_bar, read_motion, results
from .core.errors import SurefootError
from .core.files import write_whole
from .core.formats import save
from .core.motion.metrics import Figures, measure
from .core.motion.motion import Motion
from .core.report import Report, Restoration
from .outputs import plan_outputs, refuse_to_overwrite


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
            restoration = _restore(read_motion(path, fps), label, floor_height, path)
            save(restoration, output)
        except SurefootError as error:
            messages.print(f"Error: {error}")
            continue
        results.print(f"{path} -> {output}")
        _print_report(restoration.report)
        reports.append({"input": str(path), "output": str(output), **restoration.report.to_dict()})
    if report_path and reports:
        write_whole(report_path, json.dumps(reports[0] if len(inputs) == 1 else reports, indent=2).encode())
    return len(reports) == len(inputs)


def check_file(path: Path, fps: float | None, floor_height: float, as_json: bool) -> None:
    motion = read_motion(path, fps)
    figures = measure(motion, floor_height)
    if as_json:
        print(json.dumps({"frames": len(motion), "fps": motion.fps, **asdict(figures)}, indent=2))
    else:
        results.print(f"{path}: {len(motion)} frames at {motion.fps:g} fps")
        _print_figures({"": figures})


def convert_file(path: Path, out: str, fps: float | None) -> None:
    (output,) = plan_outputs([path], out)
    save(read_motion(path, fps, within_limits=False), output)
    results.print(f"{path} -> {output}")


def _restore(motion: Motion, label: str, floor_height: float, path: Path) -> Restoration:
    with progress_bar(label, "Loading the physics") as show, blaming(path):
        from .pipeline import restore

        return restore(motion, floor_height=floor_height, progress=show)


def _print_report(report: Report) -> None:
    _print_figures({"Before": report.before, "After": report.after})
    if not report.physics:
        return
    results.print(f"  Simulated {report.physics.simulated_share:.0%} of the frames.")
    for span in report.physics.helped_spans:
        results.print(f"  Frames {span.first} to {span.last}: {span.help}")


def _print_figures(columns: dict[str, Figures]) -> None:
    table = Table("", box=None, padding=(0, 0, 0, 2), show_header=len(columns) > 1)
    for heading in columns:
        table.add_column(heading, justify="right")
    words = [figures.in_words() for figures in columns.values()]
    for label in words[0]:
        table.add_row(label, *(column[label] for column in words))
    results.print(table)
