"""Slow motion. A clip that plays k times too slowly falls at g / k^2, so the physics runs on a clock k times faster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.formats.inference.frame_rate import FrameRateSettings, estimate_slowdowns
from ...core.motion.motion import Motion
from ...core.review import Override
from ...core.runs import find_runs
from ..canonical import resize_motion
from ..contacts.network import predict_contacts
from ..contacts.supports.stances import PartPaths


@dataclass(frozen=True)
class TimeScaleSettings:
    trials: tuple[float, ...] = (1, 2, 3, 4.5, 7, 10)  # slowdowns at which to look, since any search has a time scale
    agreement: float = 1.4  # the factor within which a flight that the network found must suit its trial
    least_rise: float = 0.06  # m by which an adult's feet must leave the line from take-off to landing
    jumps: FrameRateSettings = field(default_factory=FrameRateSettings)


TIME_SCALE_SETTINGS = TimeScaleSettings()


def estimate_slowdown(motion: Motion, settings: TimeScaleSettings = TIME_SCALE_SETTINGS) -> float:
    """How many times too slowly the clip's jumps play. It is 1 if there are none, or if any plays in real time.

    The clip's heights show where its jumps are. If they drift too much for that, the contact network does.
    """
    adult, least = resize_motion(motion, 1 / motion.skeleton.size), settings.jumps.min_slowdown
    lowest = PartPaths(adult).heights.min(1)
    if min(np.max(each - np.minimum.accumulate(each)) for each in (lowest, lowest[::-1])) < settings.least_rise:
        return 1.0
    for by_network in (False, True):
        found: list[float] = []
        for trial in settings.trials:
            hastened = replace(adult, fps=adult.fps * trial)
            flights = list(_predict_flights(hastened, lowest, settings)) if by_network else None
            # Smoothing in proportion to the trial would hide legs that push off in real time, as on wires.
            smoothing = settings.jumps.smoothing_seconds / trial**0.5
            jumps = replace(settings.jumps, min_slowdown=least if trial == 1 else 0, smoothing_seconds=smoothing)
            slowdowns = list(estimate_slowdowns(hastened, jumps, flights))
            if trial == 1 and (flights or min(slowdowns, default=least) < least):
                return 1.0
            if by_network:
                slowdowns = [each for each in slowdowns if abs(np.log(each)) < np.log(settings.agreement)]
            found += [trial * each for each in slowdowns if trial * each >= least]
        if found:
            return float(np.median(found))
    return 1.0


def _predict_flights(motion: Motion, lowest: np.ndarray, settings: TimeScaleSettings) -> Iterator[tuple[int, int]]:
    if motion.seconds < 2 * settings.jumps.min_flight_seconds:
        return
    for start, stop in find_runs(predict_contacts(motion).flight > 0.5):
        is_long = stop - start >= max(settings.jumps.min_flight_seconds * motion.fps, settings.jumps.min_flight_frames)
        if is_long and start > 0 and stop < len(motion):
            line = np.linspace(lowest[start - 1], lowest[stop], stop - start)
            if (lowest[start:stop] - line).max() > settings.least_rise:
                yield start, stop


def apply_time_scales(slowdown: float, overrides: Iterable[Override], count: int) -> np.ndarray:
    """(count,) each frame's slowdown: the clip's, or the one that the animator set."""
    slowdowns = np.full(count, slowdown)
    for override in overrides:
        if override.kind == "time_scale":
            slowdowns[override.first : override.last + 1] = override.factor
    return slowdowns
