"""What `surefoot restore` does and prints."""

from pathlib import Path
from threading import Event

from .console import blaming, messages, print_figures, print_flaws, progress_bar, read_motion, results, with_named_video
from .core.errors import SurefootError
from .core.formats import save
from .core.motion.motion import Motion
from .core.options import Options
from .core.report import Report, Restoration
from .outputs import plan_outputs
from .report_file import ReportFile
from .stopping import first_interrupt_is_enough


def restore_files(
    inputs: list[Path], out: str, fps: float | None, options: Options, video: Path | None, report_path: Path | None
) -> bool:
    """Carries on past a bad input, and returns whether every one was restored."""
    outputs = plan_outputs(inputs, out)
    report = report_path and ReportFile(report_path, inputs, options.floor_height)
    restored = 0
    with first_interrupt_is_enough(options.physics and options.quality == "best") as enough:
        for number, (path, output) in enumerate(zip(inputs, outputs, strict=True), start=1):
            if enough.is_set():
                messages.print(f"Stopped before {path}.")
                break
            try:
                label = path.name if len(inputs) == 1 else f"{number}/{len(inputs)} {path.name}"
                motion = with_named_video(read_motion(path, fps), path, video, options)
                restoration = _restore(motion, path, label, options, enough)
                save(restoration, output)
            except SurefootError as error:
                messages.print(f"Error: {error}")
                continue
            restored += 1
            results.print(f"{path} -> {output}")
            _print_report(restoration.report, path)
            if report:
                report.add(path, output, motion, restoration)
    if report:
        report.write(as_list=len(inputs) > 1)
    return restored == len(inputs)


def _restore(motion: Motion, path: Path, label: str, options: Options, enough: Event) -> Restoration:
    with progress_bar(label, "Loading") as show, blaming(path):
        if any(flaw.last >= len(motion) for flaw in options.flaws or ()):
            raise SurefootError(f"A --flaw lies outside the clip. Give frames from 0 to {len(motion) - 1}.")
        from .pipeline import restore

        told = False

        def progress(stage: str, done: float) -> None:
            nonlocal told
            if enough.is_set() and not told:
                told = True
                messages.print("Finishing with the best result so far. Press Ctrl-C again to cancel.")
            show(stage, done)

        return restore(motion, progress=progress, enough=enough.is_set, **vars(options))


def _print_report(report: Report, path: Path) -> None:
    print_figures({"Before": report.before, "After": report.after})
    print_flaws(report.flaws, "repaired", report.notes, path)
    if not report.physics:
        return
    results.print(f"  Simulated {report.physics.simulated_share:.0%} of the frames.")
    for span in report.physics.helped_spans:
        results.print(f"  Frames {span.first} to {span.last}: {span.help}")
