"""Restore, from a captured motion to one that a body could perform."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from .core.motion.metrics import measure
from .core.motion.motion import Motion
from .core.options import Options
from .core.progress import Enough, Progress, never_enough, no_progress, part
from .core.report import Report, Restoration
from .mcm.camera import carried_footage, image_shift
from .mcm.detection import Findings
from .mcm.repair import repair
from .ptm.performance import perform


def restore(
    motion: Motion, *, progress: Progress = no_progress, enough: Enough = never_enough, **choices: Any
) -> Restoration:
    """Repair `motion` and re-perform it, from the same first place and heading. `choices` are those of `Options`."""
    options = Options(**choices)
    repaired_at = 0.98 if not options.physics else 0.5 if motion.footage and motion.footage.video else 0.06
    with threadpool_limits(1, "blas"):  # the matrices are too small to share between threads
        progress("Measuring", 0.0)
        before = measure(motion, options.floor_height)
        repaired, found = motion, Findings([], [])
        if options.repair:
            repaired, found = repair(motion, options, part(progress, 0.01, repaired_at))
        result, physics = repaired, None
        if options.physics:
            result, physics = perform(
                replace(repaired, footage=None), options, part(progress, repaired_at, 0.98), enough
            )
            result = replace(result, footage=motion.footage and carried_footage(motion.footage, repaired, result))
        after = measure(result, options.floor_height)
        report = Report(before, after, physics, found.flaws, found.notes, image_shift(motion, result))
    progress("Measuring", 1.0)
    return Restoration(result, report)


def restore_together(
    motions: Sequence[Motion],
    *,
    each: Sequence[Mapping[str, Any]] | None = None,
    progress: Progress = no_progress,
    enough: Enough = never_enough,
    **choices: Any,
) -> list[Restoration]:
    """Several people on one floor. `each` holds, for each of them, the choices that are theirs alone."""
    count = len(motions)
    return [
        restore(motion, progress=part(progress, index / count, (index + 1) / count), enough=enough, **choices | own)
        for index, (motion, own) in enumerate(zip(motions, map(dict, each or [{}] * count), strict=True))
    ]
