"""Slow motion. A clip that plays k times too slowly falls at g / k^2, so the physics runs on a clock k times faster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.formats.inference.frame_rate import FrameRateSettings, estimate_slowdowns
from ...core.motion.motion import Motion
from ...core.review import Override
from ...core.runs import find_runs
from ...core.scene.body import GRAVITY
from ..canonical import resize_motion
from ..contacts.network import predict_contacts
from ..contacts.supports.stances import PartPaths
from ..contacts.supports.unseen import find_standing_frames


@dataclass(frozen=True)
class TimeScaleSettings:
    trials: tuple[float, ...] = (1, 2, 3, 4.5, 7, 10)  # slowdowns at which to look, since any search has a time scale
    least_slowdowns: tuple[float, float] = (1.75, 1.4)  # that a capture's errors, and a sound clip's, cannot explain
    real_fall: float = 0.6  # of gravity; a clip that ever falls so fast plays in real time
    fall_smoothing: float = 0.08  # s
    agreement: float = 1.4  # the factor within which a flight that the network found must suit its trial
    least_rise: float = 0.06  # m by which an adult's feet must leave the line from take-off to landing
    push_off_seconds: float = 0.4  # before and after a flight, within which the body must stand
    arc_errors: tuple[float, float] = (0.1, 0.045)  # `FrameRateSettings.max_arc_error`, for a capture and a sound clip
    leg_speeds: tuple[float, float] = (2.6, 1.7)  # and its `max_leg_speed`, since a capture flattens arcs
    leg_weights: tuple[float, float] = (0.85, 0.0)  # and its `leg_weight`


TIME_SCALE_SETTINGS = TimeScaleSettings()
_JUMPS = FrameRateSettings()


def estimate_slowdown(
    motion: Motion, is_sound: bool = False, settings: TimeScaleSettings = TIME_SCALE_SETTINGS
) -> float:
    """How many times too slowly the clip's jumps play. It is 1 if there are none, or if any plays in real time.

    The contact network looks for jumps in the clip played at each trial speed, and their arcs give the factor.
    """
    adult, least = resize_motion(motion, 1 / motion.skeleton.size), settings.least_slowdowns[is_sound]
    paths, found = PartPaths(adult), []
    lowest = paths.heights.min(1)
    if min(np.max(each - np.minimum.accumulate(each)) for each in (lowest, lowest[::-1])) < settings.least_rise:
        return 1.0
    climb = paths.rate(paths.centre[:, 2], settings.fall_smoothing)
    if np.gradient(climb).min() * paths.fps < -settings.real_fall * GRAVITY:
        return 1.0
    for trial in settings.trials:
        hastened = replace(adult, fps=adult.fps * trial)
        flights = list(_predict_jumps(hastened, lowest, settings))
        # Smoothing in proportion to the trial would hide legs that push off in real time, as on wires.
        jumps = FrameRateSettings(
            min_slowdown=least * (trial == 1),
            smoothing_seconds=_JUMPS.smoothing_seconds / trial**0.5,
            max_arc_error=settings.arc_errors[is_sound],
            leg_weight=settings.leg_weights[is_sound],
            max_leg_speed=settings.leg_speeds[is_sound],
        )
        slowdowns = list(estimate_slowdowns(hastened, jumps, flights)) if flights else []
        if trial == 1 and min(slowdowns, default=least) < least:
            return 1.0
        found += [trial * each for each in slowdowns if abs(np.log(each)) < np.log(settings.agreement)]
    return float(np.median(found)) if found and np.median(found) >= least else 1.0


def _predict_jumps(motion: Motion, lowest: np.ndarray, settings: TimeScaleSettings) -> Iterator[tuple[int, int]]:
    """(start, stop) of each flight from the feet and back onto them. `lowest` (T,) is the body's height."""
    if motion.seconds < 2 * _JUMPS.min_flight_seconds:
        return
    probabilities, reach = predict_contacts(motion), round(settings.push_off_seconds * motion.fps)
    shortest = max(_JUMPS.min_flight_seconds * motion.fps, _JUMPS.min_flight_frames)
    for start, stop in find_runs(probabilities.flight > 0.5):
        if stop - start < shortest or start == 0 or stop == len(motion):
            continue
        rise = (lowest[start:stop] - np.linspace(lowest[start - 1], lowest[stop], stop - start)).max()
        if rise > settings.least_rise:
            standing = find_standing_frames(PartPaths(motion), probabilities)
            if standing[max(start - reach, 0) : start].any() and standing[stop : stop + reach].any():
                yield start, stop


def apply_time_scales(slowdown: float, overrides: Iterable[Override], count: int) -> np.ndarray:
    """(count,) each frame's slowdown: the clip's, or the one that the animator set."""
    slowdowns = np.full(count, slowdown)
    for override in overrides:
        if override.kind == "time_scale":
            slowdowns[override.first : override.last + 1] = override.factor
    return slowdowns
