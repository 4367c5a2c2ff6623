"""Restore, from a captured motion to one that a body could perform."""

from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from .core.motion.metrics import measure
from .core.motion.motion import Motion
from .core.options import Options
from .core.progress import Enough, Progress, never_enough, no_progress, part
from .core.report import Report, Restoration
from .ptm.performance import perform


def restore(
    motion: Motion, *, progress: Progress = no_progress, enough: Enough = never_enough, **choices: Any
) -> Restoration:
    """Repair `motion` and re-perform it, from the same first place and heading. `choices` are those of `Options`."""
    options = Options(**choices)
    with threadpool_limits(1, "blas"):  # the matrices are too small to share between threads
        progress("Measuring", 0.0)
        before = measure(motion, options.floor_height)
        result, physics = replace(motion, footage=None), None
        if options.physics:
            result, physics = perform(result, options, part(progress, 0.01, 0.98), enough)
        report = Report(before, measure(result, options.floor_height), physics)
    progress("Measuring", 1.0)
    return Restoration(result, report)
