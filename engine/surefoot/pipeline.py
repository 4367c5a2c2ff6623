"""Restore, from a captured motion to one that a body could perform."""

import numpy as np

from .core.motion.body import Body
from .core.motion.metrics import measure
from .core.motion.motion import Motion
from .core.progress import Progress, no_progress
from .core.report import Report, Restoration


def restore(motion: Motion, *, floor_height: float = 0.0, progress: Progress = no_progress) -> Restoration:
    """Stand `motion` on the floor at z = `floor_height`."""
    progress("Finding the floor", 0.0)
    before = measure(motion, floor_height)
    body = Body(motion.skeleton)
    lowest = body.heights(body.points(motion)).min(1)
    result = motion.shifted(np.outer(floor_height - lowest, [0, 0, 1]))
    progress("Measuring", 1.0)
    return Restoration(result, Report(before, measure(result, floor_height), 0.0, [0.0] * len(motion), [], 0.0, 0.0))
