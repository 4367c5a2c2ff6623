"""A rough floor for captures that store none. A restore finds the exact one, from the contacts."""

from dataclasses import dataclass

import numpy as np

from ...motion.motion import Motion
from ...motion.skeleton import JOINT
from ...motion.transforms import compute_swing, normalise
from ...scene.body import Body

_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]


@dataclass(frozen=True)
class FloorSettings:
    """The errors are standard deviations in degrees: how far each sign of the up direction is typically off."""

    camera_roll_error: float = 10.0
    camera_pitch_error: float = 20.0
    balance_error: float = 2.0
    """From the feet to the centre of mass, of somebody who stands throughout."""
    sole_error: float = 15.0
    """The lower foot's sole."""
    max_lean_degrees: float = 50.0
    """A sign further than this from the camera's up is of a body that lies. Cameras are seldom pitched by more."""
    min_standing_extension: float = 0.9
    """A standing body is at least this share of its full length. A sitting or crouching one is shorter."""
    height_quantile: float = 0.3
    """The floor is at this quantile, over the frames, of the height of the body's lowest point."""


def infer_tilt(motions: list[Motion], settings: FloorSettings = FloorSettings()) -> np.ndarray:
    """Return the rotation (3, 3) that levels motions in a camera's axes, with Y ahead and Z up.

    It averages three signs of the up direction by their precision: a camera is held about level, soles lie flat, and
    somebody who stands has their centre of mass over their feet. Sitting or lying, they need not.
    """
    leans, soles = (
        np.concatenate(signs) for signs in zip(*(_find_up_signs(m, settings) for m in motions), strict=True)
    )
    precision = np.array([settings.camera_roll_error, settings.camera_pitch_error]) ** -2.0
    total = np.zeros(2)
    for signs, error in ((leans, settings.balance_error), (soles, settings.sole_error)):
        if len(valid := signs[signs[:, 2] > np.cos(np.radians(settings.max_lean_degrees))]):
            weight = len(valid) / len(signs) / error**2
            total, precision = total + weight * np.median(valid[:, :2], axis=0), precision + weight
    x, y = total / precision
    return compute_swing(np.array([x, y, np.sqrt(1 - x * x - y * y)]), np.eye(3)[2])


def infer_floor_height(motion: Motion, settings: FloorSettings = FloorSettings()) -> float:
    body = Body(motion.skeleton)
    return float(np.quantile(body.heights(body.points(motion)).min(1), settings.height_quantile))


def _find_up_signs(motion: Motion, settings: FloorSettings) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors (T, 3): from the feet to the centre of mass, or zero unless it stands; and out of the lower sole."""
    body, (joints, rotations) = Body(motion.skeleton), motion.in_world()
    points = body.carry(joints, rotations)
    leans = normalise(body.centre_of_mass(points) - points[:, body.foot_points.ravel()].mean(1))
    length, full_length = (
        np.linalg.norm(each[..., _ANKLES, :] - each[..., [JOINT["neck"]], :], axis=-1).max(-1)
        for each in (joints, motion.skeleton.joints)
    )
    stands = length > settings.min_standing_extension * full_length
    lower = np.array(_ANKLES)[joints[:, _ANKLES, 2].argmin(1)]
    return leans * stands[:, None], rotations[np.arange(len(motion)), lower, :, 1]
