"""Finds room for a get-up, and fits it to the ground there. Places on the ground are complex numbers, x + iy."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from ...motion.leg_ik import measure_pelvis_drop, smooth_peaks, solve_leg_ik
from ...motion.motion import Motion
from ...motion.rotations import rotate, rotvec_to_matrix, yaw_matrix
from ...motion.skeleton import JOINT
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, UP, compute_heading

CELL, CELLS = 0.07, 31
"""The survey's spacing in an adult's metres, and how many cells it reaches from the pelvis."""
_YAWS = np.radians([0, 25, -25, 55, -55, 90, -90, 135, -135, 180])
_SHIFTS = np.append(0, np.outer([0.12, 0.28, 0.5, 0.85], np.exp(2j * np.pi * np.arange(8) / 8)))
_SHIFT_COST, _YAW_COST, _FACING_COST, _UNEVEN_COST, _BLOCKED_COST = 2.0, 0.6, 0.12, 6.0, 60.0
_CORNERED_COST = 1.2
_MOST_BLOCKED = 0.06
"""The share of the body's points that may be in the way of something. Limbs give way to that much."""
_KEY_POSES, _MOST_TRIED = 9, 5


class GroundSurvey:
    """The height of the ground around a place, or of whatever else would be in a standing body's way."""

    def __init__(self, body: ParticleBody, centre: np.ndarray, level: float, frame: float) -> None:
        self._origin, self._cell = complex(*centre[:2]), CELL * body.size
        side, top = np.arange(-CELLS, CELLS + 1) * self._cell, level + body.settings.rise.headroom * body.size
        x, y = np.meshgrid(side + centre[0], side + centre[1], indexing="ij")
        points = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, top)])
        heights = body.terrain.find_heights_below(points, frame)
        walls = body.terrain.find_contacts(points, np.full(len(points), 0.75 * self._cell), frame=frame).spheres
        heights[walls] = top
        self._heights = heights.reshape(x.shape)

    def read(self, places: np.ndarray) -> np.ndarray:
        cells = (places - self._origin) / self._cell + CELLS * (1 + 1j)
        rows, columns = (np.rint(each).astype(int).clip(0, 2 * CELLS) for each in (cells.real, cells.imag))
        return np.asarray(self._heights[rows, columns])


def place_get_up(
    body: ParticleBody, get_ups: Iterable[tuple[float, Motion]], level: float, goal: np.ndarray | None, frame: float
) -> Motion | None:
    """One of `get_ups`, which lie at `level`, shifted and turned as little as gives it room. None if nothing does.

    They come with their own costs, the least first. Of two that are otherwise alike, it takes the one that ends facing
    `goal` (3,).
    """
    survey, choices = None, list[tuple[float, float, Motion, float, complex]]()
    for own_cost, motion in islice(get_ups, _MOST_TRIED):
        if any(cost < own_cost - _FACING_COST for cost, *_ in choices):
            break
        survey = survey or GroundSurvey(body, motion.root[0], level, frame)
        costs, crowding = _weigh_places(body, motion, survey, level, goal)
        turn, move = np.unravel_index(costs.argmin(), costs.shape)
        choices.append((own_cost + costs.min(), crowding[turn, move], motion, _YAWS[turn], _SHIFTS[move] * body.size))
    assert survey
    _, blocked, motion, yaw, shift = min(choices, key=lambda choice: (choice[1] > _MOST_BLOCKED, choice[0]))
    if blocked > _MOST_BLOCKED:
        return None
    shares = _share_move(np.linspace(0, 1, len(motion)))
    turns, rotations = yaw_matrix(yaw * shares), motion.rotations.copy()
    rotations[:, 0] = turns @ rotations[:, 0]
    root = motion.root[0] + rotate(turns, motion.root - motion.root[0]) + np.outer(shares, [shift.real, shift.imag, 0])
    return _fit_to_ground(body, replace(motion, rotations=rotations, root=root), survey, level)


def _share_move(progress: np.ndarray) -> np.ndarray:
    """How much of the shift and the turn is done. They are over by the time that a foot is planted."""
    return (1 - np.cos(np.pi * np.minimum(progress / 0.45, 1))) / 2


def _weigh_places(
    body: ParticleBody, motion: Motion, survey: GroundSurvey, level: float, goal: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each yaw and shift: its cost, and the share of the body that is in the way of something after the move."""
    size, progress = body.size, np.linspace(0.2, 1, _KEY_POSES)
    rows = np.rint(progress * (len(motion) - 1)).astype(int)
    joints, world = replace(motion, rotations=motion.rotations[rows], root=motion.root[rows]).in_world()
    points, pivot = body.capsule_body.carry(joints, world), complex(*motion.root[0, :2])
    places, shares = points[..., 0] + 1j * points[..., 1], _share_move(progress)[:, None]
    # Each point is moved outward by its flesh and a little more, so that the body does not brush a wall.
    outward = places - places.mean(1, keepdims=True)
    padded = places + outward / (abs(outward) + 1e-9) * (body.capsule_body.point_radii + 0.04 * size)
    turns, shifts = np.exp(1j * _YAWS[:, None, None, None] * shares), _SHIFTS[:, None, None] * size * shares
    rises = (survey.read(pivot + (padded - pivot) * turns + shifts) - level) / size
    highest, heights = body.settings.rise.highest_step, (points[..., 2] - level) / size
    blocked = ((rises > highest) | ((rises < -highest) & (heights < 0.25))).mean(3)
    feet = places[-1, body.capsule_body.foot_points.ravel()] - pivot
    feet = np.concatenate([feet, feet.mean() + 1.5 * (feet - feet.mean())])
    stance = survey.read(pivot + feet * turns[:, :, -1] + shifts[:, -1]) / size
    uneven = np.minimum(stance.std(2), 0.3) + 0.3 * rises.clip(-highest, highest).std(3).mean(2)
    blocked = blocked[..., 2:].mean(2) + 0.3 * blocked[..., :2].mean(2) + (np.ptp(stance, axis=2) > highest)
    costs = (
        _BLOCKED_COST * blocked + _UNEVEN_COST * uneven + _SHIFT_COST * abs(_SHIFTS) + _YAW_COST * abs(_YAWS)[:, None]
    )
    ahead = feet.mean() + size * np.exp(1j * compute_heading(joints[-1])) * np.array([0.4, 0.55, 0.7, 0.85])
    ahead_rises = survey.read(pivot + ahead * turns[:, :, -1] + shifts[:, -1]) / size - stance.mean(2, keepdims=True)
    costs += _CORNERED_COST * (abs(ahead_rises) > 0.1).mean(2)  # it needs room to set out
    if goal is not None:
        bearing = np.angle(complex(*goal[:2]) - pivot)
        costs -= _FACING_COST * np.cos(compute_heading(joints[-1]) + _YAWS - bearing)[:, None]
    return costs, blocked


def _fit_to_ground(body: ParticleBody, motion: Motion, survey: GroundSurvey, level: float) -> Motion:
    """While it is low, the body tilts with the slope. It is raised to the ground, and each foot finds its own."""
    capsules, highest = body.capsule_body, body.settings.rise.highest_step * body.size

    def read_rises(points: np.ndarray) -> np.ndarray:
        rises = survey.read(points[..., 0] + 1j * points[..., 1]) - level
        return np.where(abs(rises) > 1.5 * highest, np.nan, rises)

    joints, world = motion.in_world()
    points = capsules.carry(joints, world)
    rises = read_rises(points)
    known = np.isfinite(rises)
    if not known.any(1).all() or np.ptp(rises[known]) < 1e-3 * body.size:
        return motion.shifted(np.median(rises[known]) * UP)
    across = (points - points.mean((0, 1)))[known][:, :2] / body.size
    across, above = across - across.mean(0), (rises[known] - rises[known].mean()) / body.size
    slope = np.linalg.solve(across.T @ across + 0.005 * len(across) * np.eye(2), across.T @ above)
    lowness = np.clip(1.9 - 1.7 * (joints[:, JOINT["head"], 2] - level) / body.size, 0, 1)
    rotations = motion.rotations.copy()
    rotations[:, 0] = rotvec_to_matrix(np.outer(lowness, np.arctan([slope[1], -slope[0], 0]))) @ rotations[:, 0]
    tilted = replace(motion, rotations=rotations)
    points = capsules.points(tilted)
    depths = np.nan_to_num(read_rises(points), nan=-highest) + level - capsules.heights(points)
    tilted = tilted.shifted(_smooth(depths.max(1), 6)[:, None] * UP)

    feet = capsules.foot_points
    wanted = np.maximum(capsules.heights(capsules.carry(joints, world))[:, feet].min(2) - level, 0)
    gaps = (tilted.root[:, 2] - motion.root[:, 2])[:, None] - depths[:, feet].max(2)
    drops = np.column_stack([_smooth(each, 3) for each in (gaps - wanted).clip(-highest, highest / 2).T])
    joints, world = tilted.in_world()
    ankles = joints[:, ANKLES] - ((1 - lowness)[:, None] * drops)[..., None] * UP
    tilted = tilted.shifted(-smooth_peaks(measure_pelvis_drop(tilted, ankles), 3)[:, None] * UP)
    return solve_leg_ik(tilted, ankles, world[:, ANKLES])


def _smooth(values: np.ndarray, frames: int) -> np.ndarray:
    window = np.hanning(2 * frames + 3)[1:-1]
    return np.convolve(np.pad(values, frames, mode="edge"), window / window.sum(), mode="valid")
