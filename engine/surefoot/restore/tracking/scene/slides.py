"""Slides: which way friction drags each sliding point, and how slippery the floor must be for the body to go on."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....core.motion.motion import Motion
from ....core.motion.rotations import matrix_to_rotvec, transpose
from ....core.scene.body import Body
from ....core.scene.friction import build_surface_rays, build_tangents
from ....core.scene.mesh import OrientedBox
from ....core.scene.mjcf import Solid
from ....core.scene.terrain import FLOOR_FRICTION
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


class Patch(NamedTuple):
    """A rectangle of the floor, from the corner `low` (2,) to `high`."""

    low: np.ndarray
    high: np.ndarray
    friction: float = FLOOR_FRICTION

    def covers(self, places: np.ndarray) -> np.ndarray:
        return np.asarray(((places[..., :2] > self.low) & (places[..., :2] < self.high)).all(-1))


def find_slippery_patches(
    target: Motion, plan: ContactPlan, drag: np.ndarray, is_floor: np.ndarray, settings: SceneSettings
) -> Iterator[Patch]:
    """Around each slide, the friction that explains the most of the motion. `is_floor` (T, 42) are such surfaces."""
    body = Body(target.skeleton)
    points = body.points(target)
    touch, places, normals = locate_bearings(body, points, plan)
    on_floor = touch & is_floor & (body.heights(points) < settings.most_hover / 2) & ~plan.held_up[:, None]
    slides, arms = on_floor & (np.linalg.norm(drag, axis=2) > 0.5), places - body.centre_of_mass(points)[:, None]
    touch, needed = touch & (on_floor | ~is_floor), measure_needed_wrench(body, points, target.fps, _SMOOTHING)
    spans = list_spans(slides.any(1), target.fps, settings.slide_gap_seconds)
    for patch in _cover([places[start:stop][slides[start:stop], :2] for start, stop in spans], settings.patch_margin):
        over, costs = on_floor & patch.covers(places), np.zeros(len(settings.frictions))
        sliding = (over & slides).any(1)
        for group in (sliding, over.any(1) & ~sliding):  # the same floor is there when the body steps on it
            frames = np.flatnonzero(group)[:: group.sum() // _SAMPLES + 1]
            for index, friction in enumerate(settings.frictions if len(frames) else ()):
                rays = build_surface_rays(normals[frames], np.where(over[frames], friction, 1.0), drag[frames])
                left = measure_unexplained(needed[frames], arms[frames], rays, touch[frames])
                costs[index] += left.mean() * group.sum() / sliding.sum()
        if costs.min() < costs[0] - settings.friction_gain:
            yield patch._replace(friction=settings.frictions[costs.argmin()])


def _cover(groups: list[np.ndarray], margin: float) -> list[Patch]:
    """A patch around each group of places (N, 2). Patches that would overlap become one."""
    patches: list[Patch] = []
    for places in groups:
        low, high = places.min(0) - margin, places.max(0) + margin
        while met := [at for at, each in enumerate(patches) if ((each.low < high) & (each.high > low)).all()]:
            other = patches.pop(met[0])
            low, high = np.minimum(low, other.low), np.maximum(high, other.high)
        patches.append(Patch(low, high))
    return patches


def tile_floor(patches: Sequence[Patch], points: np.ndarray, settings: SceneSettings) -> Iterator[Solid]:
    """Slabs for the `patches`, and for the rest of the floor around `points` (T, 42, 3). A plane has no holes."""
    low, high = points.min((0, 1))[:2] - 2 * settings.patch_margin, points.max((0, 1))[:2] + 2 * settings.patch_margin
    tiles = list(patches)
    for left, right in pairwise(
        sorted({low[0], high[0], *(x for each in patches for x in (each.low[0], each.high[0]))})
    ):
        within = (each for each in patches if each.low[0] < right and each.high[0] > left)
        edges = sorted([low[1], high[1], *(y for each in within for y in (each.low[1], each.high[1]))])
        tiles += [Patch(np.array([left, near]), np.array([right, far])) for near, far in np.reshape(edges, (-1, 2))]
    for near, far, friction in tiles:
        if (far - near).min() > 1e-4:
            centre, halves = (
                np.append(near + far, -settings.floor_depth) / 2,
                np.append(far - near, settings.floor_depth) / 2,
            )
            yield Solid(OrientedBox(centre, np.eye(3), halves), friction)
