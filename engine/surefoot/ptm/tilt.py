"""Level a clip whose floor is tilted."""

from collections.abc import Callable
import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..core.motion.body import Body
from ..core.motion.motion import Motion
from ..core.motion.rotations import matrix_to_rotvec, rotate, rotvec_to_matrix, transposed
from ..core.motion.support import needed_wrench
from .contacts.parts import FEET, OTHER_PARTS, part_points
from .contacts.plan import ContactPlan, plan_contacts

HEIGHT_ERROR = 0.02
"""Metres by which a capture misplaces one contact against another."""
BALANCE_ERROR = 0.035
"""Metres by which it misplaces the weight over the middle of the support."""
WEIGHT_SHIFT = 0.6
"""How far people shift their weight from that middle, as a share of the way to a contact."""
ERROR_SECONDS = 1.0
"""How long such errors last."""
BODY_BIAS = 0.015
"""The part of either, as a slope, that no length of clip averages out."""
SLIGHT_TILT, STRONG_TILT = np.radians(0.5), np.radians(4)
"""Spreads of the tilt in captures that are level and in those that are not."""
_MOST_ATTEMPTS = 3


def levelled(motion: Motion, report: Callable[[float], None]) -> tuple[Motion, float]:
    """The motion on a level floor, and the degrees by which it was turned."""
    rotation = np.eye(3)
    for attempt in range(_MOST_ATTEMPTS):
        report(attempt / _MOST_ATTEMPTS)
        turned = motion.turned(rotation)
        correction = floor_tilt(turned, plan_contacts(turned))
        rotation = correction @ rotation
        # Contacts found on a steep floor are unsure, so they are found again.
        if np.linalg.norm(matrix_to_rotvec(correction)) < STRONG_TILT:
            break
    return motion.turned(rotation), float(np.degrees(np.linalg.norm(matrix_to_rotvec(rotation))))


def floor_tilt(motion: Motion, plan: ContactPlan) -> np.ndarray:
    """The rotation (3, 3) that levels the floor.

    The path drifts too much to tell, so the evidence is in the poses: parts that are down together are level, and
    on average the floor's force passes through the support.
    """
    body = Body(motion.skeleton)
    points, parts = body.points(motion), np.array(FEET + OTHER_PARTS)
    members = part_points(body)[parts]
    heights = body.heights(points)[:, members]
    nearness = np.exp((heights.min(2, keepdims=True) - heights) / 0.03)
    places = (nearness[..., None] * points[:, members]).sum(2) / nearness.sum(2)[..., None]
    places[..., 2] = heights.min(2)
    down = plan.down[:, parts]
    support = (down[..., None] * places).sum(1) / np.maximum(down.sum(1), 1)[:, None]
    spread = (places - support[:, None]) * down[..., None]

    steady = gaussian_filter1d(points, motion.fps / 15, axis=0, mode="nearest")
    wrench = needed_wrench(body, points, np.gradient(np.gradient(steady, axis=0), axis=0) * motion.fps**2)
    arms = (body.centre_of_mass(points) - support) * down.any(1)[:, None]
    moment = (wrench[:, 3:] + np.cross(arms, wrench[:, :3]))[:, :2] * down.any(1)[:, None]
    lean = moment @ [[0, -1], [1, 0]]

    # Each equation reads: coefficients @ slope = value, where the floor is z = slope @ (x, y).
    levelness = _robust_slope(spread[..., :2].reshape(-1, 2), spread[..., 2].ravel(), HEIGHT_ERROR, motion.fps)
    extent = transposed(spread[..., :2]) @ spread[..., :2] / np.maximum(down.sum(1), 1)[:, None, None]
    height, lean, extent = (
        gaussian_filter1d(values, motion.fps / 4, axis=0, mode="nearest") for values in (arms[:, 2], lean, extent)
    )
    # The wider the support, the less the weight's place over it says.
    whiten = np.linalg.inv(np.linalg.cholesky(np.eye(2) + extent * (WEIGHT_SHIFT / BALANCE_ERROR) ** 2))
    rows = (height[:, None, None] * whiten).reshape(-1, 2)
    balance = _robust_slope(rows, rotate(whiten, lean).ravel(), BALANCE_ERROR, motion.fps)
    covariance = np.linalg.inv(levelness[1] + balance[1])
    slope = _shrunk(covariance @ (levelness[1] @ levelness[0] + balance[1] @ balance[0]), covariance)
    return rotvec_to_matrix(np.array([-slope[1], slope[0], 0]) * np.sinc(np.hypot(*slope) / np.pi))


def _robust_slope(rows: np.ndarray, values: np.ndarray, error: float, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """The slope (2,) and its precision (2, 2)."""
    weights = np.ones(len(values))
    for _ in range(4):
        weighted = rows.T * weights / (error**2 * ERROR_SECONDS * fps)
        precision = weighted @ rows + 1e-3 * np.eye(2)
        slope = np.linalg.solve(precision, weighted @ values)
        weights = 1 / (1 + ((rows @ slope - values) / (2 * error)) ** 2)
    return slope, np.linalg.inv(np.linalg.inv(precision) + BODY_BIAS**2 * np.eye(2))


def _shrunk(slope: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The expected slope, given that about half of all captures are level."""
    estimates, likelihoods = [], []
    for spread in (SLIGHT_TILT, STRONG_TILT):
        precision = np.linalg.inv(covariance + spread**2 * np.eye(2))
        estimates.append(spread**2 * precision @ slope)
        likelihoods.append(np.linalg.slogdet(precision)[1] / 2 - slope @ precision @ slope / 2)
    return np.average(estimates, axis=0, weights=np.exp(likelihoods - np.max(likelihoods)))
