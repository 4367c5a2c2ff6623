"""How long jobs tell where they are."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the stage in plain words and the share of the job done, 0 to 1. Raising from it stops the job."""


def no_progress(stage: str, done: float) -> None:
    """For callers that do not watch."""
