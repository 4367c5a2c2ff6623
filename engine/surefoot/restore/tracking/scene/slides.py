"""Slides: which way friction drags each sliding point, and how slippery the floor must be for the body to go on."""

from collections.abc import Iterator

import numpy as np

from ....core.motion.motion import Motion
from ....core.motion.rotations import matrix_to_rotvec, transpose, yaw_matrix
from ....core.scene.body import Body
from ....core.scene.colliders import Collider
from ....core.scene.contacts import Support
from ....core.scene.friction import build_surface_rays, build_tangents
from ...contacts.plan import ContactPlan
from ...contacts.supports.bearing import locate_bearings, mark_points, measure_needed_wrench, measure_unexplained
from ...contacts.supports.unseen import list_spans
from .settings import SceneSettings

_SAMPLES, _SMOOTHING = 40, 0.1
"""Friction is judged in so many frames of a slide, by forces that are smoothed over so many seconds."""


def measure_drag(target: Motion, plan: ContactPlan, surfaces: np.ndarray, settings: SceneSettings) -> np.ndarray:
    """`SCENE_FRAME.drag` for the `surfaces`. It is the skin that slips: a part that rolls has no drag."""
    body, (joints, rotations) = Body(target.skeleton), target.in_world()
    spins = matrix_to_rotvec(rotations[1:] @ transpose(rotations[:-1]))[:, body.point_joints]
    normals = surfaces["normals"][:-1]
    slips = np.diff(body.carry(joints, rotations), axis=0) - body.point_radii[:, None] * np.cross(spins, normals)
    slips = np.einsum("tpai,tpi->tpa", build_tangents(normals), slips * target.fps - surfaces["velocities"][:-1])
    speeds = np.linalg.norm(slips, axis=2, keepdims=True)
    drag = np.pad(-slips * speeds / (speeds**2 + settings.slip_speed**2), ((0, 1), (0, 0), (0, 0)), mode="edge")
    may_slide = (plan.down & ~plan.planted).any(1, keepdims=True) & ~mark_points(body, plan.planted)
    return drag * may_slide[..., None]


def find_slippery_patches(
    target: Motion, plan: ContactPlan, surfaces: np.ndarray, offsets: np.ndarray, settings: SceneSettings
) -> Iterator[Collider]:
    """Where the body slides on the floor, a patch with the friction that explains the most of its motion there."""
    body = Body(target.skeleton)
    points, drag = body.points(target), measure_drag(target, plan, surfaces, settings)
    touch, places, normals = locate_bearings(body, points, plan)
    on_floor = touch & (offsets == 0) & (body.heights(points) < settings.most_hover / 2)
    slides, arms = on_floor & (np.linalg.norm(drag, axis=2) > 0.5), places - body.centre_of_mass(points)[:, None]
    touch, needed = touch & (on_floor | (offsets != 0)), measure_needed_wrench(body, points, target.fps, _SMOOTHING)
    for start, stop in list_spans(slides.any(1) & ~plan.held_up, target.fps, settings.slide_gap_seconds):
        patch = _cover(places[start:stop][slides[start:stop]], settings)
        over = on_floor & (np.abs((places - patch.centre) @ _list_sides(patch.yaw)) < np.divide(patch.size[:2], 2)).all(
            2
        )
        # The same floor is there when the body steps on it at other times.
        costs = np.zeros(len(settings.frictions))
        visits = over.any(1) & ~plan.held_up
        for frames in (
            start + np.flatnonzero(visits[start:stop]),
            np.setdiff1d(np.flatnonzero(visits), range(start, stop)),
        ):
            weight, frames = len(frames) / (stop - start), frames[:: len(frames) // _SAMPLES + 1]
            for index, friction in enumerate(settings.frictions if len(frames) else ()):
                rays = build_surface_rays(normals[frames], np.where(over[frames], friction, 1.0), drag[frames])
                costs[index] += weight * measure_unexplained(needed[frames], arms[frames], rays, touch[frames]).mean()
        if costs.min() < costs[0] - settings.friction_gain:
            box = patch.collider()
            yield Collider(box.vertices, box.triangles, friction=settings.frictions[costs.argmin()])


def _list_sides(yaw: float) -> np.ndarray:
    return yaw_matrix(yaw)[:, :2]


def _cover(places: np.ndarray, settings: SceneSettings) -> Support:
    """A slab around `places` (N, 3), along the way in which they are spread the most."""
    spread = (places - places.mean(0))[:, :2]
    x, y = np.linalg.eigh(spread.T @ spread)[1][:, -1]
    yaw, depth = float(np.arctan2(y, x)), settings.pad_size[2]
    own = places @ _list_sides(yaw)
    x, y, _ = _list_sides(yaw) @ (own.min(0) + own.max(0)) / 2
    length, width = np.ptp(own, axis=0) + 2 * settings.patch_margin
    return Support("step", (x, y, settings.patch_height - depth / 2), (length, width, depth), yaw)
