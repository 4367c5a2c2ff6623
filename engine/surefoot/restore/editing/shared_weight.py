"""The force between people who lean on each other, found from the balance of both."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import nnls

from ...core.scene.friction import build_surface_rays, compute_ray_wrenches
from ...core.scene.terrain import FLOOR_FRICTION
from ..canonical import Placement
from ..contacts.plan import ON_PERSON, ON_PROP
from ..contacts.supports.bearing import Bearings, locate_bearings, measure_needed_wrench
from ..contacts.supports.carrying import CARRYING_SETTINGS
from ..contacts.supports.stances import PartPaths
from ..trajopt.settings import TRAJOPT_SETTINGS
from .multi_character import Performer
from .settings import EditingSettings


def share_weight(performers: Sequence[Performer], leaner: Performer, settings: EditingSettings) -> np.ndarray:
    """(T, 42, 3) the forces on the leaner's links with which the ground can balance it and its bearers best."""
    assert leaner.trajectory
    clip, plan, others = leaner.trajectory.clip, leaner.trajectory.plan, sorted({link.other for link in leaner.links})
    assert clip.placement and plan.brace_normals is not None
    people = [leaner, *(performers[other] for other in others)]
    sides = [_Side.of(each, match_frames(leaner, each), clip.placement) for each in people]
    forces, solved = np.zeros_like(plan.brace_normals), np.zeros(plan.brace_normals.shape[:2])
    stride = max(round(settings.link_smoothing * clip.motion.fps), 1)
    for frame in sorted(
        {frame for link in leaner.links for frame in range(link.frames.start, link.frames.stop, stride)}
    ):
        links = [link for link in leaner.links if link.frames.start <= frame < link.frames.stop]
        rays = build_surface_rays(plan.brace_normals[frame, [link.point for link in links]], FLOOR_FRICTION)
        through = np.zeros((*rays.shape[:2], len(sides), 6))
        for link, own, wrenches in zip(links, rays, through, strict=True):
            side = 1 + others.index(link.other)
            wrenches[:, 0] = sides[0].push(frame, link.point, own)
            wrenches[:, side] = sides[side].push(frame, link.other_point, -own)
        ground = block_diag(*(side.list_ground_wrenches(frame) for side in sides))
        columns = np.vstack([through.reshape(-1, 6 * len(sides)), ground])
        prices = np.full(len(columns), TRAJOPT_SETTINGS.force_price)
        prices[: len(columns) - len(ground)] += TRAJOPT_SETTINGS.brace_price
        needed = np.concatenate([*(side.needed[frame] for side in sides), np.zeros(len(prices))])
        sizes = nnls(np.vstack([columns.T, np.diag(np.sqrt(prices))]), needed)[0][: len(columns) - len(ground)]
        points = [link.point for link in links]
        forces[frame, points], solved[frame, points] = (sizes.reshape(-1, 4, 1) * rays).sum(1), 1
    forces, solved = (gaussian_filter1d(each, stride, axis=0) for each in (forces, solved))
    return forces / np.maximum(solved, 1e-9)[..., None] * np.asarray(plan.braced_on == ON_PERSON)[..., None]


class _Side(NamedTuple):
    """One person's balance at a leaner's frames, in its own space. `to_own` (3, 3) converts the leaner's forces."""

    needed: np.ndarray
    bearings: Bearings
    points: np.ndarray
    centres: np.ndarray
    to_own: np.ndarray

    @classmethod
    def of(cls, performer: Performer, frames: np.ndarray, leaner: Placement) -> "_Side":
        assert performer.trajectory
        placement = performer.trajectory.clip.find_placement(performer.trajectory.target)
        paths, plan = PartPaths(performer.trajectory.reference), performer.trajectory.plan
        rows, bearings = np.nan_to_num(frames).round().astype(int), locate_bearings(paths.body, paths.points, plan)
        if plan.braced_on is not None:  # what was inferred is the other person
            bearings.touch[plan.is_aside & (plan.braced_on != ON_PROP)] = False
        needed = measure_needed_wrench(paths.body, paths.points, paths.fps, CARRYING_SETTINGS.smoothing)
        own = Bearings(*(each[rows] for each in bearings))
        return cls(needed[rows], own, paths.points[rows], paths.centre[rows], convert_forces(leaner, placement))

    def push(self, frame: int, point: int, forces: np.ndarray) -> np.ndarray:
        return compute_ray_wrenches((self.points[frame, point] - self.centres[frame])[None], forces @ self.to_own)

    def list_ground_wrenches(self, frame: int) -> np.ndarray:
        touch, places, normals = (each[frame] for each in self.bearings)
        rays = build_surface_rays(normals[touch], FLOOR_FRICTION)
        return compute_ray_wrenches(places[touch] - self.centres[frame], rays)


def convert_forces(source: Placement, goal: Placement) -> np.ndarray:
    """(3, 3) for rows of forces, from one person's space and body weight to another's."""
    return source.turn.T @ goal.turn * (source.size / goal.size) ** 3


def match_frames(one: Performer, other: Performer) -> np.ndarray:
    """The fractional frame of the other's trajectory at each frame of this one's, or NaN outside it."""
    assert one.trajectory and other.trajectory
    ours, theirs = (each.start + each.first + each.trajectory.clip.times for each in (one, other) if each.trajectory)
    return np.interp(ours, theirs, np.arange(len(theirs)), left=np.nan, right=np.nan)
