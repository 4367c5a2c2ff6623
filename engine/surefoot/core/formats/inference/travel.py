"""Recover the root's path from the steps, for a capture that stores no translation.

A planted point is still in the world, so the root's velocity is the opposite of that point's velocity relative to the
root. Every point of the body gives such an estimate, and they are averaged by iteratively reweighted smoothing.
"""

from dataclasses import dataclass

import numpy as np

from ...motion.motion import Motion
from ...scene.body import Body
from .smoothing import smooth_gaussian
from .support import measure_support_margin


@dataclass(frozen=True)
class TravelSettings:
    height_scale: float = 0.01
    """Metres. A point's weight falls by a factor of e for each such height above the body's lowest point."""
    acceleration_scale: float = 8.0
    """m/s^2 at which a point's weight halves. Relative to the pelvis, a planted foot hardly accelerates."""
    disagreement_scale: float = 1.2
    """m/s between a point's estimate and the average at which its weight halves."""
    velocity_smoothing_seconds: float = 1 / 30
    """Applied before accelerations are taken."""
    smoothing_seconds: tuple[float, ...] = (0.2, 0.2, 0.1, 0.06)
    """One for each iteration. Coarse to fine, so that the steps on either side of a flight decide its velocity."""
    min_travel: float = 0.15
    """Metres, for an average adult. A shorter path is only sway."""
    max_clearance: float = 0.15
    """Metres. A body that the file puts higher above the floor throughout hangs, sits or lies on something."""
    support_height: float = 0.1
    max_imbalance: float = 0.2
    """Metres that the centre of mass may typically be outside the lowest points. Further out, they do not carry it."""


def has_no_path(motion: Motion) -> bool:
    """Whether the root is fixed on all three axes. A cycle that was animated in place still moves up and down."""
    return len(motion) > 2 and np.ptp(motion.root, axis=0).max() < 1e-6


def infer_travel(motion: Motion, settings: TravelSettings = TravelSettings()) -> Motion | None:
    """Return the Z-up motion on the floor and along the path of its steps, or None if it takes no steps.

    Limbs that swing while something else carries the body, as in swimming or on a seat, are not steps.
    """
    body, fps = Body(motion.skeleton), motion.fps
    points = body.points(motion)
    heights = body.heights(points)
    size = motion.skeleton.size
    margin = np.median(measure_support_margin(body, points, settings.support_height * size))
    if heights.min() > settings.max_clearance * size or margin < -settings.max_imbalance * size:
        return None
    midway_heights = (heights[1:] + heights[:-1]) / 2
    lowness = np.exp((midway_heights.min(1, keepdims=True) - midway_heights) / settings.height_scale)
    velocities = np.diff(points, axis=0) * fps
    smooth_velocities = smooth_gaussian(velocities, settings.velocity_smoothing_seconds * fps)
    accelerations = np.linalg.norm(np.gradient(smooth_velocities, axis=0), axis=-1) * fps
    prior_weights = lowness / lowness.sum(1, keepdims=True) / (1 + (accelerations / settings.acceleration_scale) ** 2)
    estimates, weights = -velocities[..., :2], prior_weights
    for seconds in settings.smoothing_seconds:
        total = smooth_gaussian((weights[..., None] * estimates).sum(1), seconds * fps)
        velocity = total / smooth_gaussian(weights.sum(1), seconds * fps)[:, None]
        weights = prior_weights / (1 + ((estimates - velocity[:, None]) ** 2).sum(-1) / settings.disagreement_scale**2)
    path = np.cumsum(np.pad(velocity, [(1, 0), (0, 0)]), axis=0) / fps
    path = np.column_stack([path, -heights.min(1)])
    return None if np.ptp(path, axis=0).max() < settings.min_travel * size else motion.shifted(path)
