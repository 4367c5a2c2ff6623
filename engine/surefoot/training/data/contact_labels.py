"""Contacts read off studio motion by rule. Its heights are only good to a few centimetres, so speed counts too."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from ...core.motion.motion import Motion
from ...core.runs import find_runs
from ...core.scene.body import GRAVITY, Body
from ...restore.contacts.parts import BALLS, FEET, HEELS, PART_NAMES, list_part_points

# A part is down inside the ellipse of this height (m) above the body's lowest point and this speed (m/s).
_LIMITS = {"foot": (0.065, 0.55), "hand": (0.09, 0.6), "knee": (0.05, 0.7), "elbow": (0.045, 0.6)}
_TRUNK_LIMITS = (0.045, 3.0)
_SOLE_SLOPE = 0.028
"""Metres that a heel or ball may be above the foot's lowest point and still be down."""


def label_flight(motion: Motion) -> np.ndarray:
    """(T,) True where the body is off the floor and falling freely."""
    body = Body(motion.skeleton)
    points = body.points(motion)
    lowest = body.heights(points).min(1)
    rise = gaussian_filter1d(body.centre_of_mass(points)[:, 2], 0.6, mode="nearest")
    falling = np.gradient(np.gradient(rise)) * motion.fps**2 < -0.55 * GRAVITY
    flight = np.zeros(len(motion), bool)
    for start, stop in find_runs((lowest > 0.09) | ((lowest > 0.02) & falling)):
        flight[start:stop] = falling[start:stop].mean() > 0.4
    return flight


def label_contacts(motion: Motion, flight: np.ndarray) -> np.ndarray:
    """(T, parts) from 0 to 1, soft where the rule is unsure."""
    body = Body(motion.skeleton)
    points = body.points(motion)
    members = list_part_points(body)
    heights = body.heights(points)
    above = heights[:, members].min(2) - np.clip(heights.min(1, keepdims=True), 0, None)
    steps = np.linalg.norm(np.diff(points, axis=0), axis=-1)[:, members].min(2) * motion.fps
    before, after = np.concatenate([steps[:1], steps]), np.concatenate([steps, steps[-1:]])
    speeds = 0.75 * np.minimum(before, after) + 0.25 * np.maximum(before, after)

    limits = np.array([_LIMITS.get(name.split("_")[-1], _TRUNK_LIMITS) for name in PART_NAMES])
    distance = np.hypot(np.maximum(above, 0) / limits[:, 0], speeds / limits[:, 1])
    distance[:, HEELS + BALLS] = np.inf
    # Something carries a body that is not in flight: the part that comes nearest.
    nearest = np.arange(len(motion)), distance.argmin(1)
    distance[nearest] = np.minimum(distance[nearest], 0.6)
    labels = expit(8 * (1 - distance)) * ~flight[:, None]
    for ends in (HEELS, BALLS):
        labels[:, ends] = labels[:, FEET] * expit((_SOLE_SLOPE - above[:, ends] + above[:, FEET]) / 0.006)
    return labels
