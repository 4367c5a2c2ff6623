"""Terms that keep the body out of props and other people, and hold it where it braces itself on a prop."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ....core.motion.motion import Motion
from ....core.scene.body import Body
from ....core.scene.colliders import SphereContacts, join_contacts
from ....core.scene.overlap import find_overlaps_between
from ....core.scene.terrain import WALKABLE_NORMAL_Z, Terrain
from ...props import Prop
from ..linearisation import Linearisation
from ..problem import Problem
from ..residuals import PointResiduals, Residuals

_PASSAGE_SECONDS = 0.4
_LONG_LIMBS = ("thigh", "shin")


def place_collision_spheres(body: Body, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centres (T, N, 3): the `points`, and three more along each leg bone. Also the point (N,) that owns each."""
    starts = [2 * index for index, capsule in enumerate(body.capsules) if capsule.name.endswith(_LONG_LIMBS)]
    firsts, shares = np.repeat(starts, 3), np.tile([0.25, 0.5, 0.75], len(starts))[:, None]
    between = points[:, firsts] * (1 - shares) + points[:, firsts + 1] * shares
    return np.concatenate([points, between], axis=1), np.concatenate([np.arange(points.shape[1]), firsts])


def _find_contacts(
    terrain: Terrain | None, moving: Sequence[Prop], centres: np.ndarray, radii: np.ndarray, margin: float
) -> SphereContacts:
    still = [terrain.find_contacts(centres.reshape(-1, 3), np.tile(radii, len(centres)), margin)] if terrain else []
    return join_contacts(still + [prop.find_contacts(centres, radii, margin) for prop in moving])


def find_deep_penetrations(
    motion: Motion, terrain: Terrain | None, depth: float, moving: Sequence[Prop] = ()
) -> np.ndarray:
    """(T, 42) True for a whole limb around the frames in which it is over `depth` metres inside a prop."""
    body = Body(motion.skeleton)
    centres, owners = place_collision_spheres(body, body.points(motion))
    near = _find_contacts(terrain, moving, centres, body.point_radii[owners], 0.0)
    limbs = np.unique([capsule.limb for capsule in body.capsules], return_inverse=True)[1].repeat(2)
    frames, spheres = np.divmod(near.spheres, len(owners))
    deep = np.zeros((len(centres), limbs.max() + 1), bool)
    deep[frames[near.gaps < -depth], limbs[owners[spheres[near.gaps < -depth]]]] = True
    return maximum_filter1d(deep, round(_PASSAGE_SECONDS * motion.fps), axis=0)[:, limbs]


def penalise_prop_collision(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    terrain, moving = problem.constraints.terrain, problem.constraints.moving_props
    if not (terrain or moving):
        return
    body, tolerances, settings = pose.body, problem.tolerances, problem.settings
    centres, owners = place_collision_spheres(body, pose.points)
    near = _find_contacts(
        terrain, moving, centres, body.point_radii[owners], tolerances.clearance + settings.riser_clearance
    )
    frames, spheres = np.divmod(near.spheres, len(owners))
    resting, of_foot = problem.resting[frames, owners[spheres]], np.isin(spheres, body.foot_points)
    depth = (tolerances.clearance + settings.riser_clearance * (1 - near.normals[:, 2] ** 2)) * (
        of_foot & ~resting
    ) - near.gaps
    on_underside = (near.normals[:, 2] < -WALKABLE_NORMAL_Z) & (near.points[:, 2] < tolerances.clearance)
    kept = (depth > 0) & ~on_underside
    if problem.constraints.excused is not None:
        kept &= ~problem.constraints.excused[frames, owners[spheres]]
    if kept.any():
        weights = 1 / (tolerances.overlap * (1 + (depth[kept] / settings.outlier_depth) ** 2))
        frames, spheres = frames[kept], spheres[kept]
        carriers, places = body.point_joints[owners[spheres]], centres[frames, spheres]
        yield _build_separation_rows(
            pose, frames, carriers, places, weights[:, None] * near.normals[kept], weights * depth[kept]
        )


def hold_braces(problem: Problem, pose: Linearisation) -> Iterator[PointResiduals]:
    """Braced points stay at their places on the props. The hold eases in and out, so that nothing snaps."""
    if problem.plan.braces is None or np.isnan(problem.plan.braces).all():
        return
    errors, held = np.nan_to_num(pose.points - problem.plan.braces), np.isfinite(problem.plan.braces[..., 0])
    eased = uniform_filter1d(1.0 * held, round(_PASSAGE_SECONDS * pose.motion.fps) | 1, axis=0, mode="nearest")
    weights = held * (2 * eased - 1).clip(0.05) ** 2 / problem.tolerances.overlap
    yield PointResiduals(pose.body.point_joints, pose.points, errors, weights[..., None])


def penalise_character_collision(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    body, settings = pose.body, problem.settings
    for other in problem.constraints.neighbours:
        overlaps = find_overlaps_between(
            pose.points, body.point_radii, other.points, other.radii, -settings.allowed_overlap
        )
        if not len(overlaps.frames):
            continue
        depth = overlaps.depth - settings.allowed_overlap
        weights = (1 + (depth / settings.outlier_depth) ** 2) ** -0.5 / problem.tolerances.overlap
        carriers, places = body.point_joints[2 * overlaps.capsules[:, 0]], overlaps.nearest[:, 0]
        yield _build_separation_rows(
            pose, overlaps.frames, carriers, places, weights[:, None] * overlaps.normals, weights * depth
        )


def _build_separation_rows(
    pose: Linearisation,
    frames: np.ndarray,
    carriers: np.ndarray,
    places: np.ndarray,
    directions: np.ndarray,
    depths: np.ndarray,
) -> Residuals:
    """Residuals that move `places` along `directions` by `depths`; the last two are already weighted."""
    jacobian = pose.jacobian(carriers[:, None], places[:, None], directions[:, None], frames)
    return Residuals(frames, -depths[:, None], jacobian[:, None])
