"""How much of the progress bar each stage of each character gets. The shares follow the stages' usual times."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..core.progress import Progress, bind_stage, no_progress, scale_progress
from .editing.clip_setup import ClipSetup

_START, _END = 0.01, 0.98


class ProgressShares(NamedTuple):
    """One character's callbacks. Each counts from 0 to 1."""

    repair: Progress
    planning: Progress
    tracking: Progress
    settling: Progress


def divide_progress(
    progress: Progress, setups: Sequence[ClipSetup]
) -> tuple[list[ProgressShares], Callable[[float], None]]:
    """The callbacks of each character, and the one for resolving their overlaps."""
    active = [setup for setup in setups if not setup.frames.unchanged_result]
    simulated = [setup for setup in active if setup.needs_physics]
    has_video = any(setup.motion.footage and setup.motion.footage.video for setup in active)
    repaired = _END if not simulated else 0.5 if has_video else 0.06
    planning = (0.05 if any(setup.options.quality == "best" for setup in active) else 0.5) * (1 - repaired)
    planned, separated = repaired + planning * (0.7 if active[1:] else 1), repaired + planning

    def take_turn(setup: ClipSetup, among: list[ClipSetup], start: float, end: float) -> Progress:
        if setup not in among:
            return no_progress
        index = among.index(setup)
        return scale_progress(scale_progress(progress, start, end), index / len(among), (index + 1) / len(among))

    def share_out(setup: ClipSetup) -> ProgressShares:
        performing = take_turn(setup, simulated, separated, _END)
        tracked = 0.45 if setup.options.quality == "fast" else 0.97
        return ProgressShares(
            repair=take_turn(setup, active, _START, repaired),
            planning=take_turn(setup, simulated, repaired, planned),
            tracking=scale_progress(performing, 0.0, tracked),
            settling=scale_progress(performing, tracked, 1.0),
        )

    return [share_out(setup) for setup in setups], bind_stage(progress, "Making way", planned, separated)
