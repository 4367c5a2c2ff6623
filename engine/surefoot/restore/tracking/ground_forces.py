"""Where the floor pressed on the body, and how hard, read from a replay of the recorded controls."""

import copy
from collections.abc import Callable

import mujoco
import numpy as np
from mujoco import rollout

from ...core.motion.motion import Motion
from ...core.physics_report import CONTACT_PARTS
from ...core.scene.body import Body
from ..contacts.parts import PART_NAMES, list_part_points
from .controller.layout import BODY_WEIGHT, DOFS, POINTS, STEPS_PER_FRAME
from .result import TrackingResult

PARTS = [PART_NAMES.index(name) for name in CONTACT_PARTS]
LEAST_FORCE = 0.02
"""Body weights."""
_FRAMES_AT_ONCE = 300
_CONTROLS = mujoco.mjtState.mjSTATE_CTRL.value | mujoco.mjtState.mjSTATE_QFRC_APPLIED.value


def measure_ground_forces(rehearsal: TrackingResult, report: Callable[[float], None]) -> np.ndarray:
    """(T, 42, 3) on each of the body's points, in body weights: the mean over the frame that is centred on each."""
    take, model = rehearsal.take, copy.copy(rehearsal.model)
    model.opt.disableflags &= ~mujoco.mjtDisableBit.mjDSBL_SENSOR.value
    data, count = mujoco.MjData(model), len(take.states)
    forces, points = np.zeros((count, POINTS, 3)), Body(rehearsal.motion.skeleton).points(rehearsal.motion)
    later = (np.arange(STEPS_PER_FRAME) > STEPS_PER_FRAME / 2).astype(int)
    replayed = np.flatnonzero(take.simulated[1:])
    for start in range(0, len(replayed), _FRAMES_AT_ONCE):
        report(start / len(replayed))
        frames = replayed[start : start + _FRAMES_AT_ONCE]
        states, controls = take.states[frames], take.controls[frames]
        _, sensed = rollout.rollout(
            model,
            data,
            np.column_stack([np.zeros(len(frames)), states["qpos"], states["qvel"]]),
            np.concatenate([controls[..., 6:], np.pad(controls[..., :6], ((0, 0), (0, 0), (0, DOFS - 6)))], axis=2),
            control_spec=_CONTROLS,
            initial_warmstart=states["warmstart"],
        )
        for step, readings in enumerate(sensed.reshape(len(frames), STEPS_PER_FRAME, -1, 2, 3).swapaxes(0, 1)):
            nearest = frames + later[step]
            forces[nearest] += _between_ends(readings, points[nearest]) / (BODY_WEIGHT * STEPS_PER_FRAME)
    forces[0] /= 1 - later.mean()
    forces[-1] /= later.mean()
    return forces * take.simulated[:, None, None]


def _between_ends(readings: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Share each capsule's force between its ends, by its place. `readings` (N, 21, 2, 3) holds both."""
    first, axis = points[:, ::2, :2], (points[:, 1::2] - points[:, ::2])[..., :2]
    along = (((readings[:, :, 1, :2] - first) * axis).sum(2) / ((axis**2).sum(2) + 1e-9)).clip(0, 1)
    return (np.stack([1 - along, along], axis=2)[..., None] * readings[:, :, :1]).reshape(points.shape)


def tabulate_contacts(result: Motion, forces: np.ndarray, down: np.ndarray) -> list[list[list[float]]]:
    """`PhysicsReport.contacts`, for `forces` in the result's world and the plan's `down`."""
    body = Body(result.skeleton)
    points, members = body.points(result), list_part_points(body)[PARTS]
    # A point of no part, such as a shin's lower end, counts for the nearest part.
    at_rest = body.skeleton.joints[body.point_joints] + body.point_offsets
    owners = np.linalg.norm(at_rest[members][:, :, None] - at_rest, axis=-1).min(1).argmin(0)
    owned = owners == np.arange(len(PARTS))[:, None]
    totals = owned @ forces
    points[..., 2] = heights = body.heights(points)
    above = heights - heights[:, members].min(2)[:, owners]
    pressures = forces[..., 2].clip(min=0) + 1e-6 * np.exp(-above.clip(-0.02, 0.1) / 0.003)  # with no force, the lowest
    places = owned @ (pressures[..., None] * points) / (pressures @ owned.T)[..., None]
    rows = np.concatenate([places, totals], axis=2).round(3)
    shown = down[:, PARTS] | (totals[..., 2] > LEAST_FORCE)
    return [
        [[int(part), *rows[frame, part].tolist()] for part in np.flatnonzero(parts)]
        for frame, parts in enumerate(shown)
    ]
