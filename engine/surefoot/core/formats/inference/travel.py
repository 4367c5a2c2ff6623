"""The path that the steps walk, for a capture that stores none."""

import numpy as np

from ...motion.motion import Motion
from ...scene.body import Body
from .smoothing import smooth_gaussian

_NEARLY_LOWEST = 0.01
"""Metres. Points within about this of the lowest may be the ones that stand."""
_STEADY = 8.0
"""m/s^2. The pelvis glides over a standing foot, so against it that foot hardly accelerates. A swinging one does."""
_AGREEMENT = 1.2
"""m/s within which a point agrees with the others on the body's speed."""
_SMOOTHING_SECONDS = (0.2, 0.2, 0.1, 0.06)
"""Coarse to fine, so that the steps on either side decide what a flight does."""
_LEAST_TRAVEL = 0.15
"""Metres. A body that goes no farther is only swaying."""


def has_no_path(motion: Motion) -> bool:
    """Even a cycle that was animated in place bobs."""
    return len(motion) > 2 and np.ptp(motion.root, axis=0).max() < 1e-6


def infer_travel(motion: Motion) -> Motion | None:
    """A Z-up motion on the floor and along the path of its steps, or None if it takes none."""
    body, fps = Body(motion.skeleton), motion.fps
    points = body.points(motion)
    heights = body.heights(points)
    floor = heights.min(1)
    clearance = (heights[1:] + heights[:-1]) / 2
    nearness = np.exp((clearance.min(1, keepdims=True) - clearance) / _NEARLY_LOWEST)
    velocities = np.diff(points, axis=0) * fps
    accelerations = np.linalg.norm(np.gradient(smooth_gaussian(velocities, fps / 30), axis=0), axis=-1) * fps
    trust = nearness / nearness.sum(1, keepdims=True) / (1 + (accelerations / _STEADY) ** 2)

    votes, weights = -velocities[..., :2], trust
    for seconds in _SMOOTHING_SECONDS:
        total = smooth_gaussian((weights[..., None] * votes).sum(1), seconds * fps)
        velocity = total / smooth_gaussian(weights.sum(1), seconds * fps)[:, None]
        weights = trust / (1 + ((votes - velocity[:, None]) ** 2).sum(-1) / _AGREEMENT**2)
    path = np.cumsum(np.pad(velocity, [(1, 0), (0, 0)]), axis=0) / fps
    if np.ptp(path, axis=0).max() < _LEAST_TRAVEL * motion.skeleton.size:
        return None
    return motion.shifted(np.column_stack([path, -floor]))
