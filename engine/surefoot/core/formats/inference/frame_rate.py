"""Infer the rate at which a clip was filmed from its jumps. Played at half speed, a body falls at a quarter of g.

Captures often get a jump's height wrong, so a slow fall alone proves nothing. It counts only if the centre of mass
follows a parabola, and if the legs, which errors in the path do not affect, push off and land just as slowly.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ...motion.motion import Motion
from ...scene.body import GRAVITY, Body
from .smoothing import smooth_gaussian


@dataclass(frozen=True)
class FrameRateSettings:
    """Lengths are for an average adult, and scale with the body."""

    camera_rates: tuple[tuple[float, float, float], ...] = ((50.0, 47.5, 52), (60.0, 52, 68), (120.0, 112, 130))
    """Each rate that cameras film at, then the lowest and the highest estimate that are rounded to it, in fps."""
    min_slowdown: float = 1.55
    """How many times too slowly every jump must play. Captures at their true rate misjudge falls by less."""
    smoothing_seconds: float = 1 / 30
    search_seconds: float = 2.0
    """How far before and after a jump's apex the floor is looked for."""
    min_jump_height: float = 0.08
    """Metres between the floor and the body's lowest point."""
    takeoff_height: float = 0.03
    takeoff_share: float = 0.1
    """A flight is where the lowest point is above `takeoff_height` metres plus this share of the jump's height."""
    min_flight_frames: int = 5
    min_flight_seconds: float = 0.25
    max_flight_seconds: float = 1.0
    """At the estimated rate."""
    max_arc_error: float = 0.045
    """The standard deviation from the parabola, as a share of the parabola's height."""
    min_point_travel: float = 0.5
    """If any point of the body moves by less than this share of the parabola's height, it holds on to something."""
    min_leg_speed: float = 0.48
    max_leg_speed: float = 1.7
    """The legs' speed at take-off and landing, as a share of the parabola's. Push-off ends before the feet leave."""
    usual_leg_speed: float = 0.77
    leg_weight: float = 0.0
    """How far the legs decide the slowdown, from 0 to 1. The parabola decides the rest."""


def infer_frame_rate(motions: list[Motion], settings: FrameRateSettings = FrameRateSettings()) -> float | None:
    """Return the true rate of Z-up motions from one camera, or None unless their jumps show that they play slowly."""
    estimates = [motion.fps * each for motion in motions for each in estimate_slowdowns(motion, settings)]
    if not estimates or min(estimates) < settings.min_slowdown * motions[0].fps:
        return None
    return next((rate for rate, low, high in settings.camera_rates if low <= np.median(estimates) < high), None)


def estimate_slowdowns(
    motion: Motion, settings: FrameRateSettings, flights: Iterable[tuple[int, int]] | None = None
) -> Iterator[float]:
    """Yield how many times slower than real time each jump plays, for the jumps that can be trusted.

    `flights` are each jump's start and stop. Without them, the clip's heights tell.
    """
    body, fps = Body(motion.skeleton), motion.fps
    points = body.points(motion)
    com_height = body.centre_of_mass(points)[:, 2]
    smooth_lowest = smooth_gaussian(body.heights(points).min(1), settings.smoothing_seconds * fps)
    smooth_com = smooth_gaussian(com_height, settings.smoothing_seconds * fps)
    extension_speed = np.gradient(smooth_com - smooth_lowest) * fps
    for start, stop in _find_flights(smooth_lowest, smooth_com, motion, settings) if flights is None else flights:
        if motion.missing is not None and motion.missing[start:stop].any():
            continue
        times, seconds = np.arange(stop - start) / fps, (stop - start + 1) / fps
        parabola = np.polyfit(times, com_height[start:stop], 2)
        apparent_gravity = -2 * parabola[0]
        height = apparent_gravity * seconds**2 / 8
        if np.std(np.polyval(parabola, times) - com_height[start:stop]) >= settings.max_arc_error * height:
            continue
        if np.ptp(points[start:stop], axis=0).max(1).min() < settings.min_point_travel * height:
            continue
        # Over the flight the vertical velocity changes by gravity times seconds, which the legs supply and absorb.
        window = (stop - start) // 2 + 3
        push_off = extension_speed[max(start - window, 0) : start + 1].max()
        landing = extension_speed[stop - 1 : stop + window].min()
        leg_speed = (push_off - landing) / (apparent_gravity * seconds)
        slowdown = np.sqrt(GRAVITY / apparent_gravity)
        is_plausible = (
            settings.min_leg_speed < leg_speed < settings.max_leg_speed
            and settings.min_flight_seconds < seconds / slowdown < settings.max_flight_seconds
        )
        if is_plausible or slowdown < settings.min_slowdown:  # a fall at normal speed always counts against a change
            legs = np.clip(leg_speed, settings.min_leg_speed, settings.max_leg_speed) / settings.usual_leg_speed
            yield float(slowdown / legs ** (settings.leg_weight / 2))


def _find_flights(
    lowest: np.ndarray, com_height: np.ndarray, motion: Motion, settings: FrameRateSettings
) -> Iterator[tuple[int, int]]:
    """Yield (start, stop) around each apex of `com_height` (T,) at which `lowest` (T,) rises and comes down again."""
    reach, size = round(settings.search_seconds * motion.fps), motion.skeleton.size
    for apex in np.flatnonzero((com_height[1:-1] > com_height[:-2]) & (com_height[1:-1] >= com_height[2:])) + 1:
        before, after = lowest[max(apex - reach, 0) : apex][::-1], lowest[apex : apex + reach]
        floor = max(before.min(), after.min())
        if (height := lowest[apex] - floor) > settings.min_jump_height * size:
            takeoff = floor + settings.takeoff_height * size + settings.takeoff_share * height
            start, stop = apex - int(np.argmax(before < takeoff)), apex + int(np.argmax(after < takeoff))
            if stop - start >= settings.min_flight_frames and com_height[start:stop].argmax() == apex - start:
                yield int(start), int(stop)
