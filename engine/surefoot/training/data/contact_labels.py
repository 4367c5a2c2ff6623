"""Contact labels, derived by rule from studio motion on a floor."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from ...core.drop.character.particles import CONTACT_DISTANCE, MASS_SHARES, measure_sole_heights, norm
from ...core.drop.character.particles import FEET as FOOT_JOINTS
from ...core.motion.motion import Motion
from ...core.runs import find_runs
from ...core.scene.body import GRAVITY, Body
from ...restore.contacts.parts import BALLS, FEET, HEELS, PART_NAMES, list_part_points

# A part is in contact inside the ellipse of this height (m) above the body's lowest point and this speed (m/s).
_CONTACT_LIMITS = {"foot": (0.065, 0.55), "hand": (0.09, 0.6), "knee": (0.05, 0.7), "elbow": (0.045, 0.6)}
_TRUNK_LIMITS = (0.045, 3.0)
_SOLE_TOLERANCE = 0.028
"""Metres that a heel or ball may be above the foot's lowest point and still be in contact."""
_STILL_SPEED = 0.004
"""Metres a frame, under which the centre of mass or a foot counts as still."""
_STANDING_HEIGHT = 0.8
"""Metres. An adult's pelvis is higher than this unless the body crouches."""


class LabelledMotion(NamedTuple):
    """That each part bears weight (T, parts), and that the body flies (T,): from 0 to 1, and NaN where unknown."""

    motion: Motion
    contact: np.ndarray
    flight: np.ndarray

    def cut(self, start: int, stop: int) -> "LabelledMotion":
        return LabelledMotion(self.motion[start:stop], self.contact[start:stop], self.flight[start:stop])


def find_falling_frames(body: Body, points: np.ndarray, fps: float) -> np.ndarray:
    """(T,) True where the centre of mass accelerates downward nearly as in free fall."""
    centre_height = gaussian_filter1d(body.centre_of_mass(points)[:, 2], 0.6, mode="nearest")
    return np.gradient(np.gradient(centre_height)) * fps**2 < -0.55 * GRAVITY


def measure_part_speeds(points: np.ndarray, members: np.ndarray, fps: float) -> np.ndarray:
    """(T, parts) m/s of each part's slowest point. A frame that begins or ends a rest counts as slow."""
    steps = np.linalg.norm(np.diff(points, axis=0), axis=-1)[:, members].min(2) * fps
    before, after = np.concatenate([steps[:1], steps]), np.concatenate([steps, steps[-1:]])
    return 0.75 * np.minimum(before, after) + 0.25 * np.maximum(before, after)


def label_heels_and_balls(labels: np.ndarray, heights: np.ndarray) -> None:
    """Fill in those columns of `labels` (T, parts) from the feet's, and from the parts' `heights` (T, parts)."""
    for ends in (HEELS, BALLS):
        labels[:, ends] = labels[:, FEET] * expit((_SOLE_TOLERANCE - heights[:, ends] + heights[:, FEET]) / 0.006)


def label_on_floor(motion: Motion) -> LabelledMotion:
    flight = label_flight(motion)
    return LabelledMotion(motion, label_contacts(motion, flight), flight.astype(float))


def label_flight(motion: Motion) -> np.ndarray:
    """(T,) True where the body is off the floor and in free fall."""
    body = Body(motion.skeleton)
    points = body.points(motion)
    lowest = body.heights(points).min(1)
    falling = find_falling_frames(body, points, motion.fps)
    flight = np.zeros(len(motion), bool)
    for start, stop in find_runs((lowest > 0.09) | ((lowest > 0.02) & falling)):
        flight[start:stop] = falling[start:stop].mean() > 0.4
    return flight


def label_contacts(motion: Motion, flight: np.ndarray) -> np.ndarray:
    """(T, parts) soft labels from 0 to 1. Studio heights are only good to a few centimetres, so speed counts too."""
    body = Body(motion.skeleton)
    points = body.points(motion)
    members = list_part_points(body)
    heights = body.heights(points)
    above = heights[:, members].min(2) - np.clip(heights.min(1, keepdims=True), 0, None)
    speeds = measure_part_speeds(points, members, motion.fps)

    limits = np.array([_CONTACT_LIMITS.get(name.split("_")[-1], _TRUNK_LIMITS) for name in PART_NAMES])
    distance = np.hypot(np.maximum(above, 0) / limits[:, 0], speeds / limits[:, 1])
    distance[:, HEELS + BALLS] = np.inf
    # A body that is not in flight rests on something, so the part nearest to its limits is always in contact.
    nearest = np.arange(len(motion)), distance.argmin(1)
    distance[nearest] = np.minimum(distance[nearest], 0.6)
    labels = expit(8 * (1 - distance)) * ~flight[:, None]
    label_heels_and_balls(labels, above)
    return labels


def label_foot_contacts(motion: Motion) -> np.ndarray:
    """(T, 4) whether each heel, then each ball, is on the floor. It uses height alone, so it needs a restored clip."""
    body = Body(motion.skeleton)
    return measure_sole_heights(body, body.points(motion)) < CONTACT_DISTANCE


def find_still_frames(motion: Motion) -> np.ndarray:
    """The frames of a restored, adult-sized clip in which the body stands still on flat feet."""
    positions = motion.in_world()[0]
    speeds = norm(np.gradient(positions, axis=0))[..., 0]
    still = (speeds @ MASS_SHARES < _STILL_SPEED) & (speeds[:, FOOT_JOINTS].max(1) < _STILL_SPEED)
    return np.flatnonzero(still & label_foot_contacts(motion).all(1) & (positions[:, 0, 2] > _STANDING_HEIGHT))
