"""The surface that the controller steers each point by."""

from collections.abc import Sequence

import numpy as np

from ....core.scene.body import Body
from ....core.scene.terrain import WALKABLE_NORMAL_Z
from ...contacts.parts import WHOLE_PARTS, list_part_points
from ...contacts.plan import ContactPlan
from ..simulation.scene import make_floor_frames
from .obstacles import SPHERES, Obstacle
from .settings import SceneSettings

_FIELDS = ("normals", "friction", "velocities")


def tabulate_surfaces(
    body: Body,
    points: np.ndarray,
    plan: ContactPlan,
    obstacles: Sequence[Obstacle],
    fps: float,
    settings: SceneSettings,
) -> tuple[np.ndarray, np.ndarray]:
    """`SimulatedScene.frames` and `offsets`, for the target's `points` (T, 42, 3)."""
    table, gaps = make_floor_frames(len(points)), body.heights(points)
    scores, is_foot = gaps.copy(), np.isin(np.arange(points.shape[1]), body.foot_points)
    for obstacle in obstacles:
        near, (frames, capsules, spheres) = obstacle.near, obstacle.rows
        own, is_steep = 2 * capsules + (spheres > 0), near.normals[:, 2] < WALKABLE_NORMAL_Z
        score = np.where(is_steep, near.gaps.clip(0) + settings.touching, near.gaps)
        is_passed = is_steep & is_foot[own] & (near.gaps > settings.touching)
        rows = np.flatnonzero((spheres % (SPHERES - 1) == 0) & ~is_passed & (score < scores[frames, own]))
        at = frames[rows], own[rows]
        scores[at], gaps[at] = score[rows], near.gaps[rows]
        for name, values in zip(_FIELDS, (near.normals, near.friction, fps * near.displacements), strict=True):
            table[name][at] = values[rows]
    offsets = (table["normals"] * points).sum(2) - body.point_radii - gaps  # exactly 0 for the floor

    # A point that is about to land is steered by the surface that it lands on.
    frames, own = np.nonzero((gaps[:-1] > settings.touching) & (gaps[1:] < settings.touching))
    for name in _FIELDS:
        table[name][frames, own] = table[name][frames + 1, own]
    rise = (table["normals"][frames, own] * table["velocities"][frames, own]).sum(1) / fps
    offsets[frames, own] = offsets[frames + 1, own] - rise

    # A heel that overhangs a step would drop, if nothing steered it.
    for foot, members in enumerate(body.foot_points):
        frames = np.flatnonzero(plan.down[:, foot])[:, None]
        lowest = frames, members[gaps[frames, members].argmin(1), None]
        level = (
            (table["normals"][lowest] * points[frames, members]).sum(2) - body.point_radii[members] - offsets[lowest]
        )
        rows, columns = np.nonzero(gaps[frames, members] > np.maximum(level, gaps[lowest]) + settings.most_hover / 2)
        at, source = (frames[rows, 0], members[columns]), (frames[rows, 0], lowest[1][rows, 0])
        for values in (offsets, *(table[name] for name in _FIELDS)):
            values[at] = values[source]
        table["overhangs"][at] = True

    # The optimiser rests a part on one plane, which the prop itself may fall away from.
    for part in WHOLE_PARTS:
        members = list_part_points(body)[part]
        lowest = gaps[:, members].min(1, keepdims=True)
        misses = plan.down[:, part, None] & (np.abs(lowest) < settings.most_hover)
        table["hover"][:, members] = lowest * misses * (offsets[:, members] != 0)
    if plan.braced_on is not None:
        misses = (plan.braced_on > 0) & (np.abs(gaps) < settings.most_hover)
        table["hover"][misses] = gaps[misses]
    table["willingness"] = np.where(plan.is_aside, settings.brace_willingness, 1)
    return table, offsets
