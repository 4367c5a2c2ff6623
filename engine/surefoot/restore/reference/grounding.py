"""Removes the drift in a level clip's height, by whatever carries the body in each frame."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.runs import find_runs
from ...core.scene.body import GRAVITY, Body
from ..contacts.parts import HANDS, list_part_points
from ..contacts.plan import ContactPlan
from ..contacts.supports.stances import PartPaths
from ..trajopt.linearisation import Linearisation


@dataclass(frozen=True)
class GroundingSettings:
    smoothing: float = 0.05  # s, of the correction
    steady_share: float = 0.02  # of another frame's drift, that a frame gets in which a hand holds on
    drift_seconds: float = 0.35  # s; a carried body's own bounce is faster than this
    drift_speed: float = 0.3  # m/s under which its slower movement is drift
    drift_slope: float = 0.15  # and more upward, as a share of its speed, since a tilt turns travel into height


GROUNDING_SETTINGS = GroundingSettings()


def ground_motion(
    motion: Motion,
    plan: ContactPlan,
    keeps_flights: bool = False,
    steady: np.ndarray | bool = False,
    settings: GroundingSettings = GROUNDING_SETTINGS,
) -> Motion:
    """Supported frames come down to their ground, and flights become arcs between them unless `keeps_flights`.

    Frames that are held up keep their height against their neighbours, or against z = 0 if nothing is ever down. The
    drift between those neighbours is spread over them, except for `steady` (T,) ones, which have none left.
    """
    body = Body(motion.skeleton)
    pose = Linearisation(body, motion, plan.planes(body))
    lowest, height = pose.heights.min(1), body.centre_of_mass(pose.points)[:, 2]
    frames, flight = np.arange(len(motion)), plan.flight
    if flight.all():
        return motion.shifted(np.array([0, 0, max(-lowest.min(), 0)]))
    clock = np.cumsum(np.where(np.broadcast_to(steady, len(motion)), settings.steady_share, 1.0))
    drift = np.interp(clock, clock[~flight], lowest[~flight])
    for start, stop in find_runs(flight):
        if start > 0 and stop < len(motion) and not (keeps_flights or plan.held_up[start:stop].any()):
            ends, air = np.array([start - 1, stop]), frames[start:stop]
            arc = GRAVITY / 2 * (air - ends[0]) * (ends[1] - air) / motion.fps**2
            drift[air] = height[air] - np.interp(air, ends, (height - lowest)[ends]) - arc
    drift = gaussian_filter1d(drift, settings.smoothing * motion.fps, mode="nearest")
    return motion.shifted(np.outer(-drift, [0, 0, 1]))


def steady_carried(
    motion: Motion, carried: np.ndarray, holds: np.ndarray, settings: GroundingSettings = GROUNDING_SETTINGS
) -> Motion:
    """Remove a capture's drift from the `carried` (T,) frames, where hands that hold on (T, 2) must stay still.

    With no hold, a slow movement of the pelvis is taken for drift, and a faster one for travel.
    """
    paths, drift = PartPaths(motion), np.zeros((len(motion), 3))
    hands = np.gradient(paths.points[:, list_part_points(paths.body)[list(HANDS)]].mean(2), axis=0)
    for start, stop in (span for span in find_runs(carried) if span[1] - span[0] > 1):
        frames, held = slice(start, stop), holds[start:stop, :, None]
        slow = gaussian_filter1d(np.gradient(motion.root[frames], axis=0), settings.drift_seconds * motion.fps, axis=0)
        speed = np.hypot(slow[:, 0], slow[:, 1]) * motion.fps
        climb = np.abs(slow[:, 2]) * motion.fps / (settings.drift_speed + settings.drift_slope * speed)
        slow /= 1 + np.column_stack([speed / settings.drift_speed] * 2 + [climb]) ** 8
        is_upright = paths.rotations[frames, 0, 2, 1].mean() > 0.7 and stop - start < len(motion)  # as on wires
        slow *= not (is_upright or held.any())
        drift[frames] = np.where(held.any(1), (hands[frames] * held).sum(1) / np.maximum(held.sum(1), 1), slow)
    return motion.shifted(
        -gaussian_filter1d(drift.cumsum(0), 2 * settings.smoothing * motion.fps, axis=0, mode="nearest")
    )


def plant_holds(motion: Motion, plan: ContactPlan, holds: np.ndarray) -> ContactPlan:
    """The plan with each of the `holds` (T, 2) as a contact, at the height that the hand has in `motion`."""
    if not holds.any():
        return plan
    heights, down = PartPaths(motion).heights, plan.down.copy()
    ground = np.zeros((*down.shape, 3)) if plan.ground is None else plan.ground.copy()
    for hand, held in zip(HANDS, holds.T, strict=True):
        down[held, hand] = True
        for start, stop in find_runs(held):
            ground[start:stop, hand] = 0, 0, np.median(heights[start:stop, hand])
    return replace(plan, down=down, ground=ground)
