"""Terms that keep the body out of props and other people."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...core.motion.body import Body
from ...core.motion.motion import Motion
from ...core.motion.overlap import overlaps_between
from ...core.terrain import WALKABLE, Terrain
from .flesh import ALLOWED_OVERLAP, by_frame
from .pose import Pose
from .problem import Problem
from .solver import Rows

WRONG_DEPTH = 0.04
"""Metres. Much deeper than this, it is likelier that the prop or the path is misplaced than the limb."""
SIDE_CLEARANCE = 0.015
"""Metres more that a swinging foot keeps from a riser than from a floor."""
_PASSAGE_SECONDS = 0.4
_LONG_LIMBS = ("thigh", "shin")


def spheres_of(body: Body, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `points` (T, 42, 3) and more along the legs, and for each of these the point that it is carried with."""
    starts = [2 * index for index, capsule in enumerate(body.capsules) if capsule.name.endswith(_LONG_LIMBS)]
    firsts, shares = np.repeat(starts, 3), np.tile([0.25, 0.5, 0.75], len(starts))[:, None]
    between = points[:, firsts] * (1 - shares) + points[:, firsts + 1] * shares
    return np.concatenate([points, between], axis=1), np.concatenate([np.arange(points.shape[1]), firsts])


def far_inside(motion: Motion, terrain: Terrain, depth: float) -> np.ndarray:
    """(T, 42) each passage of a limb through a prop that goes deeper than `depth` metres."""
    body = Body(motion.skeleton)
    centres, owners = spheres_of(body, body.points(motion))
    near = terrain.near(centres.reshape(-1, 3), np.tile(body.point_radii[owners], len(centres)), 0.0)
    limbs = np.unique([capsule.limb for capsule in body.capsules], return_inverse=True)[1].repeat(2)
    frames, spheres = np.divmod(near.spheres, len(owners))
    deep = np.zeros((len(centres), limbs.max() + 1), bool)
    deep[frames[near.gaps < -depth], limbs[owners[spheres[near.gaps < -depth]]]] = True
    return maximum_filter1d(deep, round(_PASSAGE_SECONDS * motion.fps), axis=0)[:, limbs]


def clear_of_props(problem: Problem, pose: Pose) -> Iterator[Rows]:
    if not (terrain := problem.demands.terrain):
        return
    body, allow = pose.body, problem.tolerances
    centres, owners = spheres_of(body, pose.points)
    near = terrain.near(
        centres.reshape(-1, 3), np.tile(body.point_radii[owners], len(centres)), allow.clearance + SIDE_CLEARANCE
    )
    frames, spheres = np.divmod(near.spheres, len(owners))
    resting, of_foot = problem.resting[frames, owners[spheres]], np.isin(spheres, body.foot_points)
    depth = (allow.clearance + SIDE_CLEARANCE * (1 - near.normals[:, 2] ** 2)) * (of_foot & ~resting) - near.gaps
    under_it = (near.normals[:, 2] < -WALKABLE) & (near.points[:, 2] < allow.clearance)
    kept = (depth > 0) & ~under_it
    if problem.demands.excused is not None:
        kept &= ~problem.demands.excused[frames, owners[spheres]]
    if kept.any():
        weights = 1 / (allow.overlap * (1 + (depth[kept] / WRONG_DEPTH) ** 2))
        frames, spheres = frames[kept], spheres[kept]
        carriers, places = body.point_joints[owners[spheres]], centres[frames, spheres]
        yield _pushes(pose, frames, carriers, places, weights[:, None] * near.normals[kept], weights * depth[kept])


def clear_of_people(problem: Problem, pose: Pose) -> Iterator[Rows]:
    body = pose.body
    for other in problem.demands.neighbours:
        overlaps = overlaps_between(pose.points, body.point_radii, other.points, other.radii, -ALLOWED_OVERLAP)
        if not len(overlaps.frames):
            continue
        depth = overlaps.depth - ALLOWED_OVERLAP
        weights = (1 + (depth / WRONG_DEPTH) ** 2) ** -0.5 / problem.tolerances.overlap
        carriers, places = body.point_joints[2 * overlaps.capsules[:, 0]], overlaps.nearest[:, 0]
        yield _pushes(pose, overlaps.frames, carriers, places, weights[:, None] * overlaps.normals, weights * depth)


def _pushes(
    pose: Pose, frames: np.ndarray, carriers: np.ndarray, places: np.ndarray, ways: np.ndarray, depths: np.ndarray
) -> Rows:
    """Rows that move `places` along `ways` by `depths`; the last two are already weighted."""
    carriers, places, ways, depths = (
        by_frame(values, frames, len(pose.points)) for values in (carriers, places, ways, depths)
    )
    return Rows(-depths, (pose.jacobian(carriers, places, ways),))
