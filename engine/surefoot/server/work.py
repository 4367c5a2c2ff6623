"""Runs an order. Only this module imports the heavy libraries, and late, so the engine answers before they load."""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from ..core.motion.motion import Motion
from ..core.options import select_options
from ..core.progress import Enough, MakePreview, OfferPreview, Progress
from ..core.protocol import Order, Person, pack_findings, pack_interpretation, pack_restorations
from ..core.report import Restoration
from ..restore.cancellable import run_cancellable
from .first_compile import compile_planning, compile_restore

_COMPILING = "Getting the simulator ready"


def list_warm_ups() -> Iterator[Callable[[], object]]:
    """The loading steps that the first job would otherwise wait for."""
    yield _load_physics


def _load_physics() -> None:
    import_module("..restore.pipeline", __package__)
    # Compiling takes seconds after an install. On its own thread, a job that waits for it can still be cancelled.
    threading.Thread(target=compile_restore, daemon=True).start()


def run_order(
    order: Order, videos: Mapping[int, Path], progress: Progress, enough: Enough, preview: OfferPreview
) -> bytes:
    """Return the packed result. `videos` are keyed by person, counting from 1."""
    motions = [_attach_video(person, videos.get(number), progress) for number, person in enumerate(order.people, 1)]
    options = order.people[0].options
    if order.task == "find":
        from ..restore.repair.detection import find_flaws

        findings = find_flaws(motions[0], options, progress)
        return pack_findings(findings.flaws, findings.notes)
    if order.task == "interpret":
        from ..restore.interpreting import interpret_clip

        run_cancellable(compile_planning, lambda: progress(_COMPILING, 0.0))
        return pack_interpretation(*interpret_clip(motions[0], options, progress))
    return pack_restorations(_restore(order, motions, progress, enough, preview))


def _restore(
    order: Order, motions: list[Motion], progress: Progress, enough: Enough, preview: OfferPreview
) -> list[Restoration]:
    """Right after an install, the clip is optimised and previewed while the controller is still being compiled."""
    from ..restore.pipeline import restore_together

    options, reached = order.people[0].options, 0.0

    def report(stage: str, done: float) -> None:
        nonlocal reached
        progress(stage, reached := done)

    def wait_for(compile_code: Callable[[], None]) -> None:
        run_cancellable(compile_code, lambda: progress(_COMPILING, reached))

    def offer(make: MakePreview) -> None:
        preview(make)
        wait_for(compile_restore)

    if options.physics:
        wait_for(compile_planning)
    each = [select_options(person.options, per_person=True) for person in order.people]
    shared = select_options(options, per_person=False)
    return restore_together(motions, each=each, progress=report, enough=enough, preview=offer, **shared)


def _attach_video(person: Person, video: Path | None, progress: Progress) -> Motion:
    motion = person.motion
    if video and person.needs_video:
        from ..restore.repair.video.masks import require_video

        return require_video(motion, video, person.options, progress)
    return replace(motion, footage=replace(motion.footage, video=video)) if video and motion.footage else motion
