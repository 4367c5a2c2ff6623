"""Progress callbacks for long jobs."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .motion.motion import Motion

Progress = Callable[[str, float], None]
"""Called with the stage in plain words and the share of the job done, 0 to 1. Raising from it stops the job."""


def no_progress(stage: str, done: float) -> None:
    """For callers that do not watch."""


def bind_stage(progress: Progress, name: str, start: float, end: float) -> Callable[[float], None]:
    """For one step of a job, which counts from 0 to 1 while the job goes from `start` to `end`."""
    return lambda done: progress(name, start + done * (end - start))


def scale_progress(progress: Progress, start: float, end: float) -> Progress:
    """Like `bind_stage`, for a step that names its own stages."""
    return lambda name, done: progress(name, start + done * (end - start))


Enough = Callable[[], bool]
"""Asked while a result is being improved. True ends that early, and the job goes on with the best so far."""


def never_enough() -> bool:
    return False


MakePreview = Callable[[], list["Motion"]]
"""Returns each person's whole clip as the optimiser left it. It may be called later, and from any thread."""
OfferPreview = Callable[[MakePreview], None]
"""Called once the optimiser is done, before the simulation. A preview that is not made costs nothing."""


def no_preview(make: MakePreview) -> None:
    """For callers that wait for the result."""
