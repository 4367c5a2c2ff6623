"""What the policy knows of the target ahead. It depends on the frame alone, so it is worked out once."""

import numpy as np

from ....core.motion.skeleton import JOINT
from ....core.nnls import solve_nnls
from ....core.scene.body import GRAVITY, Body
from ....core.scene.friction import build_friction_rays, compute_ray_wrenches
from ...trajopt.terms.rows import pick, select_active
from ..controller import gains
from ..controller.layout import POINTS, QPOS
from ..simulation.targets import TargetTable

FEET = [JOINT["left_foot"], JOINT["right_foot"]]
GLANCES = (0, 3, 7, 14)
"""Frames ahead at which the feet are seen."""
STRETCHES = ((0, 3), (3, 6), (6, 12), (12, 21))
"""Frames ahead over which forces are averaged."""
_OTHER_ENDS = [JOINT["head"], JOINT["left_wrist"], JOINT["right_wrist"]]
_STRAIN_SCALES = np.array([0.5, 0.08, 0.05, 0.03, 0.008], np.float32)[:, None]
_FRAMES_AT_ONCE = 500


def world_to_heading(vectors: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """(N, 3 K) for world vectors (N, K, 3)."""
    (cosine, sine), x, y = headings.T[..., None], vectors[..., 0], vectors[..., 1]
    return np.concatenate([cosine * x + sine * y, cosine * y - sine * x, vectors[..., 2]], axis=1)


def compute_target_observations(course: TargetTable) -> np.ndarray:
    """(frames, features), each of about unit size."""
    table, foot_points = course.frames, Body(course.targets[0].skeleton).foot_points
    points, centre = table["curves"][:, 0, QPOS:].reshape(-1, POINTS, 3), table["centre"][:, None].astype(np.float32)
    down = points[..., 2] - table["resting"] < gains.DOWN_HEIGHT
    heels_and_balls = down[:, foot_points].reshape(-1, 2, 3, 2).any(3)[..., :2].reshape(-1, 4)
    flags = np.column_stack([heels_and_balls, np.delete(down, foot_points, 1).any(1)]) - np.float32(0.5)
    ground = (table["resting"] - table["radii"])[:, foot_points.ravel()].min(1)[:, None]
    feet = table["joints"][:, FEET] - np.concatenate([centre[..., :2], ground[..., None]], axis=2)
    batches = (slice(start, start + _FRAMES_AT_ONCE) for start in range(0, len(table), _FRAMES_AT_ONCE))
    strains = np.concatenate([_strains(table[each], points[each], down[each]) for each in batches], dtype=np.float32)

    def ahead(values: np.ndarray, frames: int) -> np.ndarray:
        return values[np.minimum(np.arange(len(table)) + frames, course.ends[course.clips])]

    vectors = [2 * (table["joints"][:, _OTHER_ENDS] - centre), table["momentum"].reshape(-1, 2, 3) * [[0.6], [4.0]]]
    vectors += [3 * ahead(feet, frames) for frames in GLANCES]
    for stretch in STRETCHES:
        vectors.append(np.arcsinh(np.mean([ahead(strains, frames) for frames in range(*stretch)], 0) / _STRAIN_SCALES))
    flying = ~down.any(1, keepdims=True)
    scalars = [2 * (centre[..., 2] - ground) - 1.8, *(ahead(flags, frames) for frames in GLANCES)]
    scalars += [ahead(flying, frames) for frames in (0, 1, 2, 3, 4, 6, 9, 13, 18)]
    turned = world_to_heading(np.concatenate(vectors, axis=1, dtype=np.float32), table["heading"])
    return np.concatenate([turned, *scalars], axis=1, dtype=np.float32)


def _strains(table: np.ndarray, points: np.ndarray, down: np.ndarray) -> np.ndarray:
    """(T, 5, 3): the force and torque that the target needs, its torque about the middle of the support, and the
    force and torque that the floor cannot give."""
    used, rays = select_active(down), build_friction_rays(gains.PUSH_FRICTION)
    arms = pick(points - table["radii"][..., None] * [0, 0, 1], used) - table["centre"][:, None]
    bearing = pick(down, used)[..., None]
    pushes = (table["push_before"] + table["push_after"]) / (2 * GRAVITY)
    needed = pushes + np.eye(6)[2]
    wrenches = compute_ray_wrenches(arms, rays) * bearing.repeat(len(rays), axis=1)
    unmet = needed - np.einsum("tk,tkd->td", solve_nnls(wrenches, needed), wrenches)
    tipping = needed[:, 3:] - np.cross((arms * bearing).sum(1) / np.maximum(bearing.sum(1), 1), needed[:, :3])
    return np.concatenate([pushes, tipping, unmet], axis=1).reshape(-1, 5, 3)
