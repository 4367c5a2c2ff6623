"""The slope of the floor, from the poses of a clip whose contacts are known."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from ...core.motion.motion import Motion
from ...core.motion.rotations import rotate, rotvec_to_matrix, transpose
from ...core.scene.body import Body
from ...core.scene.friction import compute_required_wrench
from ..contacts.parts import FEET, OTHER_PARTS, list_part_points
from ..contacts.plan import ContactPlan

HEIGHT_ERROR = 0.016
"""Metres by which a capture misplaces one contact against another."""
BALANCE_ERROR = 0.035
"""Metres by which a capture misplaces the centre of pressure over the middle of the support."""
WEIGHT_SHIFT = 0.45
"""How far people shift their weight from that middle, as a share of the way to a contact."""
OTHER_PARTS_TRUST = 0.3
"""The weight of other parts' evidence, where the feet's is 1: hands, knees and the trunk are placed less surely."""
ERROR_SECONDS = 1.0
"""The correlation time of those errors."""
BODY_BIAS = 0.015
"""The systematic part of those errors, as a slope. No length of clip averages it out."""
_NEARLY_LOWEST = 0.03
"""Metres. A part touches around those of its points that are within about this of its lowest."""


def estimate_floor_tilt(
    motion: Motion, plan: ContactPlan, spreads: tuple[float, ...], sitting: np.ndarray, uneven: np.ndarray | bool
) -> np.ndarray:
    """The rotation (3, 3) that levels the floor.

    The path drifts too much to tell, so the evidence is in the poses: parts that are down together are level, and
    on average the floor's force passes through the support.
    """
    body = Body(motion.skeleton)
    points = body.points(motion)
    support, spread, extent = _measure_support(body, points, plan)
    height, lean = _measure_lean(body, points, support, motion.fps)
    height, lean, extent = (
        gaussian_filter1d(values, motion.fps / 4, axis=0, mode="nearest")
        for values in (height * ~plan.flight, lean * ~plan.flight[:, None], extent)
    )
    # The wider the support, the less the weight's place over it says.
    whiten = np.linalg.inv(np.linalg.cholesky(np.eye(2) + extent * (WEIGHT_SHIFT / BALANCE_ERROR) ** 2))

    on_feet = plan.down[:, FEET].any(1)
    whiten *= (np.where(on_feet, 1, OTHER_PARTS_TRUST) * ~sitting)[:, None, None]
    spread *= np.where(uneven, 0, np.where(plan.down[:, OTHER_PARTS].any(1), OTHER_PARTS_TRUST, 1))[:, None, None]

    # Each equation reads: row @ slope = value, where the floor is z = slope @ (x, y).
    evidence = (
        _fit_slope(spread[..., :2].reshape(-1, 2), spread[..., 2].ravel(), HEIGHT_ERROR, motion.fps),
        _fit_slope(
            (height[:, None, None] * whiten).reshape(-1, 2), rotate(whiten, lean).ravel(), BALANCE_ERROR, motion.fps
        ),
    )
    covariance = np.linalg.inv(sum(precision for _, precision in evidence))
    slope = _apply_prior(covariance @ sum(precision @ slope for slope, precision in evidence), covariance, spreads)
    return rotvec_to_matrix(np.array([-slope[1], slope[0], 0]) * np.sinc(np.hypot(*slope) / np.pi))


def _measure_support(body: Body, points: np.ndarray, plan: ContactPlan) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The middle of the parts that are down (T, 3), each one's offset from it (T, parts, 3), and their covariance."""
    parts = np.array(FEET + OTHER_PARTS)
    members, down = list_part_points(body)[parts], plan.down[:, parts, None]
    heights = body.heights(points)[:, members]
    nearness = softmax(-heights / _NEARLY_LOWEST, axis=2)
    places = (nearness[..., None] * points[:, members]).sum(2)
    places[..., 2] = heights.min(2)
    count = np.maximum(down.sum(1), 1)
    middle = (down * places).sum(1) / count
    spread = (places - middle[:, None]) * down
    return middle, spread, transpose(spread[..., :2]) @ spread[..., :2] / count[..., None]


def _measure_lean(body: Body, points: np.ndarray, support: np.ndarray, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """The centre of mass's height over the support (T,), and how far off it the floor's push lies (T, 2)."""
    steady = gaussian_filter1d(points, fps / 15, axis=0, mode="nearest")
    wrench = compute_required_wrench(body, points, np.gradient(np.gradient(steady, axis=0), axis=0) * fps**2)
    arms = body.centre_of_mass(points) - support
    moment = wrench[:, 3:] + np.cross(arms, wrench[:, :3])
    return arms[:, 2], np.stack([moment[:, 1], -moment[:, 0]], axis=1)


def _fit_slope(rows: np.ndarray, values: np.ndarray, error: float, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """The slope (2,) and its precision (2, 2)."""
    weights = np.ones(len(values))
    for _ in range(4):
        weighted = rows.T * weights / (error**2 * ERROR_SECONDS * fps)
        precision = weighted @ rows + 1e-3 * np.eye(2)
        slope = np.linalg.solve(precision, weighted @ values)
        weights = 1 / (1 + ((rows @ slope - values) / (2 * error)) ** 2)
    return slope, np.linalg.inv(np.linalg.inv(precision) + BODY_BIAS**2 * np.eye(2))


def _apply_prior(slope: np.ndarray, covariance: np.ndarray, spreads: tuple[float, ...]) -> np.ndarray:
    """The posterior mean of the slope, under an equal mixture of Gaussian priors with these `spreads`."""
    estimates, likelihoods = [], []
    for spread in spreads:
        precision = np.linalg.inv(covariance + spread**2 * np.eye(2))
        estimates.append(spread**2 * precision @ slope)
        likelihoods.append(np.linalg.slogdet(precision)[1] / 2 - slope @ precision @ slope / 2)
    return np.average(estimates, axis=0, weights=np.exp(likelihoods - np.max(likelihoods)))
