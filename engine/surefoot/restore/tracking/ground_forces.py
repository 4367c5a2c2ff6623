"""The contact forces of a tracked clip, from what MuJoCo's sensors read while it was simulated."""

import numpy as np

from ...core.motion.motion import Motion
from ...core.physics_report import CONTACT_PARTS
from ...core.scene.body import Body
from ..contacts.parts import PART_NAMES, list_part_points
from .controller.layout import BODY_WEIGHT, POINTS, STEPS_PER_FRAME
from .result import TrackingResult
from .simulation.batched_sim import SENSOR_READINGS

MIN_REPORTED_FORCE = 0.02
"""Body weights. A part with no planned contact is reported if it is pushed or pulled harder than this."""

_REPORTED_PARTS = [PART_NAMES.index(name) for name in CONTACT_PARTS]


def measure_ground_forces(result: TrackingResult) -> np.ndarray:
    """(T, 42, 3) the force on each body point, in body weights, averaged over the steps nearest each frame."""
    rollout, points = result.rollout, Body(result.motion.skeleton).points(result.motion)
    forces, frames = np.zeros((len(points), POINTS, 3)), np.flatnonzero(rollout.simulated[1:])
    normals, holds = read_normals(result), result.tracker.task.scene.world.holds
    is_nearer_next_frame = np.arange(STEPS_PER_FRAME) > STEPS_PER_FRAME / 2
    for step, is_nearer in enumerate(is_nearer_next_frame):
        readings, nearest = rollout.readings[frames, step, :SENSOR_READINGS], frames + is_nearer
        pushes = _split_between_ends(readings.reshape(-1, POINTS // 2, 2, 3), points[nearest], normals[nearest])
        pushes[:, list(holds)] += _read_holds(result)[frames, step]
        forces[nearest] += pushes / (BODY_WEIGHT * STEPS_PER_FRAME)
    # The first and the last frame have steps on one side only.
    forces[0] /= 1 - is_nearer_next_frame.mean()
    forces[-1] /= is_nearer_next_frame.mean()
    return forces * rollout.simulated[:, None, None]


def measure_hold_forces(result: TrackingResult) -> np.ndarray:
    """(T, 42, 3) body weights that holds put on each point, on average from each frame to the next."""
    forces = np.zeros((len(result.rollout.states), POINTS, 3))
    forces[:, list(result.tracker.task.scene.world.holds)] = _read_holds(result).mean(1) / BODY_WEIGHT
    forces[-1] = forces[-2]
    return forces * np.append(result.rollout.simulated[1:], result.rollout.simulated[-1])[:, None, None]


def read_normals(result: TrackingResult) -> np.ndarray:
    """(T, 42, 3) of the surface that each point bears on. Zero where a hold or a load acts on the point itself."""
    table = result.tracker.table
    rows = table.frames["scene_row"]
    normals = table.scenes["normals"][rows] * (table.scenes["held"][rows, :, None] == 0)
    for hold, point in enumerate(result.tracker.task.scene.world.holds):
        normals[table.scenes["loads"][rows, hold].any(1), point] = 0
    return normals


def _read_holds(result: TrackingResult) -> np.ndarray:
    """(T, steps, holds, 3) newtons."""
    readings = result.rollout.readings[..., SENSOR_READINGS:]
    return readings.reshape(len(readings), STEPS_PER_FRAME, -1, 3)[:, :, : len(result.tracker.task.scene.world.holds)]


def _split_between_ends(readings: np.ndarray, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Split each capsule's force between its points by the lever rule. `readings` (N, 21, 2, 3): force, position."""
    first, axis, normals = points[:, ::2], points[:, 1::2] - points[:, ::2], normals[:, ::2]
    axis = axis - normals * (axis * normals).sum(2, keepdims=True)
    along = (((readings[:, :, 1] - first) * axis).sum(2) / ((axis**2).sum(2) + 1e-9)).clip(0, 1)
    return (np.stack([1 - along, along], axis=2)[..., None] * readings[:, :, :1]).reshape(points.shape)


def tabulate_contacts(
    motion: Motion, forces: np.ndarray, normals: np.ndarray, down: np.ndarray
) -> list[list[list[float]]]:
    """`PhysicsReport.contacts`: each part's centre of pressure and total force, in each frame in which it is down.

    `forces` and `normals` (T, 42, 3) are in the world of `motion`. `down` (T, parts) is the contact plan's.
    """
    body = Body(motion.skeleton)
    points, members = body.points(motion), list_part_points(body)[_REPORTED_PARTS]
    # A point that belongs to no part, such as a shin's lower end, counts for the nearest part.
    at_rest = body.skeleton.joints[body.point_joints] + body.point_offsets
    part_of_point = np.linalg.norm(at_rest[members][:, :, None] - at_rest, axis=-1).min(1).argmin(0)
    in_part = part_of_point == np.arange(len(_REPORTED_PARTS))[:, None]
    totals = in_part @ forces
    heights, points = body.heights(points), points - body.point_radii[:, None] * normals
    # A tiny load on each part's lowest points gives it a centre of pressure when it has no force.
    above_lowest = heights - heights[:, members].min(2)[:, part_of_point]
    loads = np.linalg.norm(forces, axis=2) + 1e-6 * np.exp(-above_lowest.clip(-0.02, 0.1) / 0.003)
    centres = in_part @ (loads[..., None] * points) / (loads @ in_part.T)[..., None]
    rows = np.concatenate([centres, totals], axis=2).round(3)
    shown = down[:, _REPORTED_PARTS] | (np.linalg.norm(totals, axis=2) > MIN_REPORTED_FORCE)
    return [
        [[int(part), *rows[frame, part].tolist()] for part in np.flatnonzero(parts)]
        for frame, parts in enumerate(shown)
    ]
