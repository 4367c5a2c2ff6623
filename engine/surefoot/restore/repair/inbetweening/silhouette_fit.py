"""Fit a regenerated span to its masks: a maximum a posteriori estimate, with the in-betweener's error as its prior.

Each point of a mask's outline draws the capsules that could have made it, as in soft iterative closest point (ICP), and
capsules that stick out of the mask are pushed in. The depth of clothes and the camera's error are estimated too.

A frame's unknowns are the joints' turns, the body's shift in the image, and then those that the whole span shares.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve

from ....core.motion.mirror import swap_sides
from ....core.motion.motion import Motion
from ....core.motion.rotations import rotvec_to_matrix, transpose
from ....core.motion.skeleton import ANCESTRY, JOINT_COUNT
from ....core.scene.body import Body
from ..settings import SilhouetteFitSettings
from ..silhouettes import Silhouette, project_pelvis
from .outlines import POINT_SPACING, Outline, trace_outline

_TURNS = 3 * JOINT_COUNT
_VARYING = _TURNS + 2
_CAMERA = 6
"""Unknowns: an offset in the image, a scale and a turn."""
_ALONG_CAPSULE = np.array([0.1, 0.5, 0.9])
_LEAST_VARIANCE = 0.02
"""Of a curve in the basis over time, as a share of the first one's."""


class ProjectedCapsules(NamedTuple):
    """In the outlines' plane. `values` (F, 21, 5) are each capsule's two ends and its radius.

    `jacobian` (F, 21, 5, U) is by each frame's unknowns, in units of their prior's standard deviations.
    """

    values: np.ndarray
    jacobian: np.ndarray


def fit_silhouettes(
    motion: Motion,
    masks: Mapping[int, Silhouette],
    uncertainty: np.ndarray,
    error_factor: np.ndarray,
    settings: SilhouetteFitSettings,
) -> np.ndarray:
    """The local rotations of `motion`, which is one span and the frames beside it, fitted to its `masks` by frame.

    `uncertainty` (T, 22) scales each joint's error, and is 0 where it was captured. `error_factor` (66, 66) times
    white noise has the covariance of the in-betweener's errors.
    """
    frames = np.array(list(masks))
    spreads = settings.pose_error * uncertainty.repeat(3, axis=1)
    curves = _build_time_basis(len(motion), settings.correlation_seconds * motion.fps)
    varying, shared = (
        np.zeros((curves.shape[1], _VARYING)),
        np.zeros(_build_padding(motion, settings).shape[1] + _CAMERA),
    )

    def correct() -> np.ndarray:
        turns = spreads * (curves @ varying[:, :_TURNS] @ error_factor.T)
        return motion.rotations @ rotvec_to_matrix(turns.reshape(-1, JOINT_COUNT, 3))

    def project() -> ProjectedCapsules:
        nuisance = np.hstack([curves[frames] @ varying[:, _TURNS:], np.tile(shared, (len(frames), 1))])
        factors = spreads[frames, :, None] * error_factor
        return _project_capsules(replace(motion, rotations=correct()), frames, factors, nuisance, settings)

    capsules, camera = project(), motion.footage
    assert camera
    outlines = [
        trace_outline(mask, camera, *project_pelvis(motion, frame), values[:, :4].reshape(-1, 2))
        for (frame, mask), values in zip(masks.items(), capsules.values, strict=True)
    ]
    search = np.sqrt((capsules.jacobian[:, :, :4] ** 2).sum(-1).mean(-1))
    limbs = np.array([capsule.limb for capsule in Body(motion.skeleton).capsules])
    for iteration in range(settings.iterations):
        capsules = project() if iteration else capsules
        widths = np.hypot(settings.outline_error, search * settings.annealing**iteration)
        terms = np.array([_compare(*each, settings) for each in zip(outlines, capsules.values, widths, strict=True)])
        terms *= _estimate_visibility(outlines, capsules.values, widths, limbs, settings)[..., None, None]
        varying, shared = _take_step(terms, capsules.jacobian, curves[frames], varying, shared)
    return correct()


def _build_time_basis(count: int, width: float) -> np.ndarray:
    """(count, M) the leading curves of a Gaussian process of unit variance, which changes over `width` frames."""
    variances, curves = np.linalg.eigh(np.exp(-((np.subtract.outer(*[np.arange(count)] * 2) / width) ** 2) / 2))
    kept = variances > _LEAST_VARIANCE * variances[-1]
    return curves[:, kept] * np.sqrt(variances[kept])


def _build_padding(motion: Motion, settings: SilhouetteFitSettings) -> np.ndarray:
    """(21, P) each capsule's radius by the paddings: one for the whole body, and one for each part and its twin."""
    names = [min(capsule.name, swap_sides(capsule.name)) for capsule in Body(motion.skeleton).capsules]
    parts = settings.part_padding_error * np.equal.outer(names, np.unique(names))
    return np.column_stack([np.full(len(names), settings.padding_error), parts])


def _project_capsules(
    motion: Motion, frames: np.ndarray, factors: np.ndarray, nuisance: np.ndarray, settings: SilhouetteFitSettings
) -> ProjectedCapsules:
    """`factors` (F, 66, 66) give the turns from their unknowns. `nuisance` (F, U - 66) has the other unknowns."""
    assert motion.footage
    body, size, count = Body(motion.skeleton), motion.skeleton.size, len(frames)
    joints, rotations = (each[frames] for each in motion.in_world())
    points, camera = body.carry(joints, rotations), motion.footage.world_to_camera[frames]
    seen = np.concatenate([joints[:, :1], points], axis=1) @ transpose(camera[:, :3, :3]) + camera[:, None, :3, 3]
    depths = np.maximum(seen[..., 2:], 0.2 * size)
    rays, zoom = seen[..., :2] / depths, depths[:, :1] / depths[:, 1:] / size
    ends = (rays[:, 1:] - rays[:, :1]) * depths[:, :1] / size
    axes = zoom[..., None] * (camera[:, None, :2, :3] - rays[:, 1:, :, None] * camera[:, None, 2:3, :3])
    # A turn w about a joint at q moves a point at p by w x p - w x q. That is summed over the point's ancestors.
    spins = rotations @ factors.reshape(count, JOINT_COUNT, 3, _TURNS)
    moments = np.cross(spins, (joints - joints[:, :1])[..., None], axis=2)
    twists = ANCESTRY[body.point_joints] @ np.concatenate([spins, moments], axis=2).reshape(count, JOINT_COUNT, -1)
    levers = np.concatenate([np.cross((points - joints[:, :1])[:, :, None], axes), -axes], axis=-1)
    by_turns = levers @ twists.reshape(count, -1, 6, _TURNS)

    padding, capsule_count = _build_padding(motion, settings), len(body.capsules)
    jacobian = np.zeros((count, capsule_count, 5, _TURNS + nuisance.shape[1]))
    values = np.dstack([ends.reshape(count, -1, 4), (body.point_radii * zoom[..., 0])[:, ::2] + settings.padding])
    jacobian[:, :, :4, :_TURNS] = by_turns.reshape(count, -1, 4, _TURNS)
    for column, error in ((_TURNS, settings.shift_error), (_VARYING, settings.offset_error)):
        jacobian[:, :, :4, column : column + 2] = error * np.tile(np.eye(2), (2, 1))
    jacobian[..., _VARYING + 2] = settings.scale_error * values
    jacobian[:, :, :4, _VARYING + 3 : _VARYING + _CAMERA] = settings.turn_error * levers[..., :3].reshape(
        count, -1, 4, 3
    )
    jacobian[:, :, 4, _VARYING + _CAMERA :] = padding
    return ProjectedCapsules(values + (jacobian[..., _TURNS:] @ nuisance[:, None, :, None])[..., 0], jacobian)


def _compare(outline: Outline, capsules: np.ndarray, widths: np.ndarray, settings: SilhouetteFitSettings) -> np.ndarray:
    """(21, 5, 6) the normal equations of one frame's `capsules` (21, 5), with the right-hand side last.

    `widths` (21,) is how far from each capsule its part of the outline is looked for.
    """
    starts, axes, radii = capsules[:, None, :2], capsules[:, None, 2:4] - capsules[:, None, :2], capsules[:, 4:]
    normals, widths = np.broadcast_to(outline.normals, (len(capsules), *outline.normals.shape)), widths[:, None]
    # A capsule made a point of the outline if its axis passes one radius behind it, and it has that normal there.
    offsets = outline.points - radii[..., None] * normals - starts
    lengths, facing = np.sqrt((axes**2).sum(-1)) + 1e-6, (normals * axes).sum(-1)
    along = ((offsets * axes).sum(-1) / lengths**2).clip(0, 1)
    offsets -= along[..., None] * axes
    cost = (offsets**2).sum(-1) / widths**2
    cost += ((np.maximum(facing, 0) - along * facing) / (lengths + radii) / (settings.normal_error / 2)) ** 2
    likelihood = np.exp(-cost / 2)
    shares = likelihood / (likelihood.sum(0) + np.exp(-(settings.outlier_sigmas**2) / 2))
    outline_weights = shares * POINT_SPACING / settings.outline_length / widths**2

    tested = np.broadcast_to(_ALONG_CAPSULE, (len(capsules), len(_ALONG_CAPSULE)))
    field = outline.sample(starts + tested[..., None] * axes)
    depths = field[..., 0] + radii
    inside_weights = (field[..., 0] > 0) / (1 + (depths / (settings.lost_depth + widths)) ** 4)
    inside_weights *= (lengths + radii) / len(_ALONG_CAPSULE) / settings.outline_length / settings.inside_error**2

    along, normals = np.hstack([along, tested])[..., None], np.hstack([normals, field[..., 1:]])
    gaps = np.hstack([(offsets * outline.normals).sum(-1), -depths])[..., None]
    rows = np.concatenate([(1 - along) * normals, along * normals, np.ones_like(along), gaps], axis=-1)
    return transpose(rows[..., :5] * np.hstack([outline_weights, inside_weights])[..., None]) @ rows


def _estimate_visibility(
    outlines: list[Outline],
    capsules: np.ndarray,
    widths: np.ndarray,
    limbs: np.ndarray,
    settings: SilhouetteFitSettings,
) -> np.ndarray:
    """(21,) from 0 to 1. A limb that lies far outside the masks is hidden, or was left out of them.

    Its stump would otherwise be taken for its end, and draw the whole limb in.
    """
    middles = (capsules[..., :2] + capsules[..., 2:4]) / 2
    outside = np.array([outline.sample(each)[:, 0] for outline, each in zip(outlines, middles, strict=True)])
    same_limb = np.equal.outer(limbs, limbs)
    misses = (outside / (settings.lost_depth + widths / 2)).clip(0)
    return 1 / (1 + np.median((misses[..., None] * same_limb).max(1), axis=0) ** 6)


def _take_step(
    terms: np.ndarray, jacobian: np.ndarray, curves: np.ndarray, varying: np.ndarray, shared: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One Gauss-Newton step on the weights `varying` (M, 68) of the `curves` (F, M), and on the `shared` unknowns."""
    count, width, size = len(terms), jacobian.shape[-1], varying.size
    rows = transpose(jacobian.reshape(count, -1, width))
    hessians = rows @ (terms[..., :5] @ jacobian).reshape(count, -1, width)
    gradients = (rows @ terms[..., 5].reshape(count, -1, 1))[..., 0]
    own, common = slice(_VARYING), slice(_VARYING, None)
    products = np.tensordot(curves[:, :, None] * curves[:, None], hessians[:, own, own], (0, 0))
    system = block_diag(products.swapaxes(1, 2).reshape(size, size), hessians[:, common, common].sum(0))
    system[:size, size:] = np.tensordot(curves, hessians[:, own, common], (0, 0)).reshape(size, -1)
    system[np.diag_indices_from(system)] += 1
    unknowns = np.append(varying, shared)
    gradient = np.append(curves.T @ gradients[:, own], gradients[:, common].sum(0)) - unknowns
    unknowns += cho_solve(cho_factor(system, check_finite=False), gradient, check_finite=False)
    return unknowns[:size].reshape(varying.shape), unknowns[size:]
