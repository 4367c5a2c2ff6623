"""The slope of the floor, from the poses of a clip whose contacts are known.

The path drifts too much to tell, so there are three kinds of evidence, all within the poses: parts that are down
together are level; planted soles lie flat; and on average the floor's force passes through the support. The first
fails if a lifted foot was taken to be down, the second for someone in heels, and the last for someone who leans on a
wall, so the estimate averages over those hypotheses.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from ...core.motion.motion import Motion
from ...core.motion.rotations import rotate, rotvec_to_matrix, transpose
from ...core.scene.body import Body
from ...core.scene.friction import compute_required_wrench
from ..contacts.parts import BALLS, FEET, HEELS, OTHER_PARTS, list_part_points
from ..contacts.plan import ContactPlan
from ..contacts.supports.stances import ANKLES


@dataclass(frozen=True)
class SlopeSettings:
    height_error: float = 0.016  # m by which a capture misplaces one contact against another
    balance_error: float = 0.035  # m by which it misplaces the centre of pressure over the middle of the support
    weight_shift: float = 0.45  # how far people shift their weight from that middle, as a share of the way to a contact
    other_parts_weight: float = 0.3  # of the evidence of hands, knees and the trunk, where the feet's is 1
    error_seconds: float = 1.0  # the correlation time of the errors
    body_bias: float = 0.015  # the systematic part of those errors, as a slope. No length of clip averages it out
    sole_error: float = 0.08  # of a planted sole's slope
    sole_bias: float = 0.06  # and its systematic part
    static_bias: float = 2.0  # times those, for a body that stays in one place, whose errors all point one way
    lean_priors: tuple[float, float] = (0.001, 0.25)  # that the body leans on something: if it moves about, and if not
    lifted_prior: float = 0.1  # that a part which was taken to be down is not
    heels_prior: float = 0.1  # that the soles do not lie flat
    outlier_slope: float = 0.25  # the error of the evidence that then fails
    nearly_lowest: float = 0.03  # m; a part touches around those of its points that are within this of its lowest


SLOPE_SETTINGS = SlopeSettings()


class SlopeEvidence(NamedTuple):
    """One estimate (2,) of the slope, where the floor is z = slope @ (x, y), and its covariance (2, 2)."""

    slope: np.ndarray
    covariance: np.ndarray


def slope_to_rotation(slope: np.ndarray) -> np.ndarray:
    """The rotations (..., 3, 3) that level floors of these slopes (..., 2)."""
    axis = np.stack([-slope[..., 1], slope[..., 0], np.zeros_like(slope[..., 0])], axis=-1)
    return rotvec_to_matrix(axis * np.sinc(np.linalg.norm(slope, axis=-1, keepdims=True) / np.pi))


def gather_slope_evidence(
    motion: Motion, plan: ContactPlan, seated: np.ndarray, uneven: np.ndarray, settings: SlopeSettings = SLOPE_SETTINGS
) -> tuple[SlopeEvidence, SlopeEvidence, SlopeEvidence]:
    """From the contacts' heights, from balance and from the soles. `seated` and `uneven` (T,) frames lack one each."""
    body, fps = Body(motion.skeleton), motion.fps
    joints, rotations = motion.in_world()
    points = body.carry(joints, rotations)
    support, spread, extent = _measure_support(body, points, plan, settings)
    height, lean = _measure_lean(body, points, support, fps)
    height, lean, extent = (
        gaussian_filter1d(values, fps / 4, axis=0, mode="nearest")
        for values in (height * ~plan.flight, lean * ~plan.flight[:, None], extent)
    )
    # The wider the support, the less the weight's place over it says.
    widening = extent * (settings.weight_shift / settings.balance_error) ** 2
    whiten = np.linalg.inv(np.linalg.cholesky(np.eye(2) + widening))
    whiten *= (np.where(plan.down[:, FEET].any(1), 1, settings.other_parts_weight) * ~seated)[:, None, None]
    on_others = plan.down[:, OTHER_PARTS].any(1)
    spread *= np.where(uneven, 0, np.where(on_others, settings.other_parts_weight, 1))[:, None, None]
    flat = plan.down[:, HEELS] & plan.down[:, BALLS] & ~(on_others | uneven)[:, None]
    soles = -rotations[:, ANKLES][flat][:, :2, 1]

    def fit(rows: np.ndarray, values: np.ndarray, error: float, bias: float) -> SlopeEvidence:
        return _fit_slope(rows.reshape(-1, 2), values.ravel(), error, bias, settings.error_seconds * fps)

    return (
        fit(spread[..., :2], spread[..., 2], settings.height_error, settings.body_bias),
        fit(height[:, None, None] * whiten, rotate(whiten, lean), settings.balance_error, settings.body_bias),
        fit(np.tile(np.eye(2), (len(soles), 1)), soles, settings.sole_error, settings.sole_bias),
    )


def estimate_slope(
    evidence: tuple[SlopeEvidence, SlopeEvidence, SlopeEvidence],
    prior: tuple[tuple[float, float], ...],
    is_static: bool,
    removed: np.ndarray | float = 0.0,
    settings: SlopeSettings = SLOPE_SETTINGS,
) -> np.ndarray:
    """The slope's posterior mean (2,), under the likelier of a body that leans on something and one that does not.

    `prior` is a mixture of Gaussians about a level floor: each one's weight and standard deviation. A body that
    `is_static` stays in one place. The evidence was gathered after the slope `removed` (2,) was taken out.
    """
    observed, to_evidence = np.concatenate([each.slope + removed for each in evidence]), np.tile(np.eye(2), (3, 1))
    chances = np.array([settings.lifted_prior, settings.lean_priors[is_static], settings.heels_prior])
    static = is_static * (settings.static_bias**2 - 1) * np.array([settings.body_bias, settings.body_bias, 0]) ** 2
    covariance = block_diag(*(each.covariance for each in evidence))
    estimates, log_odds, leans = [], [], []
    for (weight, spread), fails in product(prior, product((False, True), repeat=3)):
        variances = np.repeat(static + np.array(fails) * settings.outlier_slope**2, 2)
        errors = covariance + np.diag(variances)
        precision = np.linalg.inv(errors + spread**2 * to_evidence @ to_evidence.T)
        weight *= np.where(fails, chances, 1 - chances).prod()
        estimates.append(spread**2 * to_evidence.T @ precision @ observed)
        log_odds.append(np.log(weight) + np.linalg.slogdet(precision)[1] / 2 - observed @ precision @ observed / 2)
        leans.append(fails[1])
    posterior = softmax(log_odds)
    posterior *= np.array(leans) == (posterior @ leans > 0.5)
    return posterior @ estimates / posterior.sum()


def _measure_support(
    body: Body, points: np.ndarray, plan: ContactPlan, settings: SlopeSettings
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The middle of the parts that are down (T, 3), each one's offset from it (T, parts, 3), and their covariance."""
    parts = np.array(FEET + OTHER_PARTS)
    members, down = list_part_points(body)[parts], plan.down[:, parts, None]
    heights = body.heights(points)[:, members]
    nearness = softmax(-heights / settings.nearly_lowest, axis=2)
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


def _fit_slope(rows: np.ndarray, values: np.ndarray, error: float, bias: float, correlated: float) -> SlopeEvidence:
    """Solve rows @ slope = values with a Cauchy loss. So many `correlated` frames count as one."""
    weights = np.ones(len(values))
    for _ in range(4):
        weighted = rows.T * weights / (error**2 * correlated)
        precision = weighted @ rows + 1e-3 * np.eye(2)
        slope = np.linalg.solve(precision, weighted @ values)
        weights = 1 / (1 + ((rows @ slope - values) / (2 * error)) ** 2)
    return SlopeEvidence(slope, np.linalg.inv(precision) + bias**2 * np.eye(2))
