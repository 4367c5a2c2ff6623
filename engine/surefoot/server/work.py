"""An order's packed result. The heavy libraries are imported only here, so the engine answers before they load."""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from ..core.motion.motion import Motion
from ..core.progress import Enough, Progress
from ..core.protocol import PER_PERSON_OPTIONS, Order, Person, pack_findings, pack_restorations


def list_warm_ups() -> Iterator[Callable[[], object]]:
    """What a first job would wait for. That which most jobs need comes first."""
    yield _load_physics
    for module in ("torch", "..restore.repair.inbetweening.regeneration"):
        yield partial(import_module, module, __package__)


def _load_physics() -> None:
    import_module("..pipeline", __package__)
    from ..restore.tracking.tracker import compile_controller

    # It takes seconds after an install. A job that needs it waits, and can be cancelled meanwhile.
    threading.Thread(target=compile_controller, daemon=True).start()


def run_order(order: Order, videos: Mapping[int, Path], progress: Progress, enough: Enough) -> bytes:
    """`videos` are by person, counting from 1."""
    motions = [_filmed(person, videos.get(number), progress) for number, person in enumerate(order.people, 1)]
    options = order.people[0].options
    if order.task == "find":
        from ..restore.repair.detection import find_flaws

        findings = find_flaws(motions[0], options, progress)
        return pack_findings(findings.flaws, findings.notes)
    from ..restore.pipeline import restore_together

    own = (*PER_PERSON_OPTIONS, "earlier")
    each = [{name: getattr(person.options, name) for name in own} for person in order.people]
    shared = {name: value for name, value in vars(options).items() if name not in own}
    return pack_restorations(restore_together(motions, each=each, progress=progress, enough=enough, **shared))


def _filmed(person: Person, video: Path | None, progress: Progress) -> Motion:
    motion = person.motion
    if video and person.needs_video:
        from ..restore.repair.video.masks import require_video

        return require_video(motion, video, person.options, progress)
    return replace(motion, footage=replace(motion.footage, video=video)) if video and motion.footage else motion
