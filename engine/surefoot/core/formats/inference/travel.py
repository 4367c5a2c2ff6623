"""Recover the root's path from the steps, for a capture that stores no translation.

A planted point is still in the world, so the root's velocity is the opposite of that point's velocity relative to the
root. Every point of the body gives such an estimate, and they are averaged by iteratively reweighted smoothing.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...motion.motion import Motion
from ...motion.transforms import normalise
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
    depth_error: float = 0.12
    """The share by which a tracker's distance from the camera wanders. A change of twice this is kept whole."""
    depth_smoothing_seconds: float = 0.5


def has_no_path(motion: Motion) -> bool:
    """Whether the root is fixed on all three axes. A cycle that was animated in place still moves up and down."""
    return len(motion) > 2 and np.ptp(motion.root, axis=0).max() < 1e-6


def infer_travel(motion: Motion, settings: TravelSettings = TravelSettings()) -> Motion | None:
    """Return the Z-up motion on the floor and along the path of its steps, or None if it takes no steps.

    Limbs that swing while something else carries the body, as in swimming or on a seat, are not steps.
    """
    body = Body(motion.skeleton)
    points = body.points(motion)
    heights = body.heights(points)
    size = motion.skeleton.size
    margin = np.median(measure_support_margin(body, points, settings.support_height * size))
    if heights.min() > settings.max_clearance * size or margin < -settings.max_imbalance * size:
        return None
    path = np.column_stack([_trace_steps(motion, settings), -heights.min(1)])
    return None if np.ptp(path, axis=0).max() < settings.min_travel * size else motion.shifted(path)


def steady_depth(motion: Motion, settings: TravelSettings = TravelSettings()) -> Motion:
    """Slide a Z-up body along the ray from a camera at the origin, so that its distance changes as its steps say.

    A tracker tells distance from apparent size, which the pose disturbs. What the steps do not explain is kept only
    if it is slow, and too large for that: a ride toward the camera.
    """
    distances, rays = np.linalg.norm(motion.root, axis=1), normalise(motion.root)
    surplus = np.diff(motion.root[:, :2] - _trace_steps(motion, settings), axis=0)
    errors = np.cumsum(np.pad((surplus * rays[1:, :2]).sum(1), (1, 0)))
    frames = np.arange(len(motion))
    trend = np.polyval(np.polyfit(frames, errors, 1), frames)
    slow = trend + smooth_gaussian(errors - trend, settings.depth_smoothing_seconds * motion.fps)
    errors -= slow * np.clip(np.ptp(slow) / (settings.depth_error * np.median(distances) + 1e-9) - 1, 0, 1)
    return replace(motion, root=motion.root - (errors - np.median(errors))[:, None] * rays)


def _trace_steps(motion: Motion, settings: TravelSettings) -> np.ndarray:
    """(T, 2) the root's path along the floor, from the poses alone."""
    body, fps = Body(motion.skeleton), motion.fps
    points = body.points(motion) - motion.root[:, None]
    heights = body.heights(points)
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
    return np.cumsum(np.pad(velocity, [(1, 0), (0, 0)]), axis=0) / fps
