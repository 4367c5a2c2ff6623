"""Many simulations, each stepped one frame from any state. The same state and action always give the same result."""

import logging
from contextlib import suppress
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco.batch import Batch, SimulationError

from ....core.motion.skeleton import JOINT_NAMES
from ....core.scene.body import Body
from ....core.scene.mjcf import BODY_OF_JOINT
from ..controller.gains import pack_gains
from ..controller.layout import (
    ACTION_FEET,
    ACTION_WRENCH,
    BODY_WEIGHT,
    DOF_TREE,
    DOFS,
    MUJOCO_FIELDS,
    POINTS,
    STEPS_PER_FRAME,
    WORKSPACE,
)
from ..controller.step import compute_controls
from .targets import TargetTable

MAX_JOINT_SPEED = 300.0
"""rad/s. A simulation with a faster joint has diverged."""
DIVERGED = 1.0
"""The value of every outcome of a simulation that has diverged. As an error in metres, it fails every test."""

_SATURATING_CONTROL = 1e5
"""A control so large that the motor gives its limit at any velocity."""
_HORIZONTAL_ACTIONS = np.array([ACTION_WRENCH, ACTION_WRENCH + 3, ACTION_FEET, ACTION_FEET + 3])
"""Where each of an action's four vectors starts."""
_ABOVE_THE_FEET = [joint for joint, name in enumerate(JOINT_NAMES) if not name.endswith(("ankle", "foot"))]
_JOINT_ON_FLOOR_HEIGHT = 0.06
"""Metres: about a limb's radius."""
_VELOCITY_STAGE = mujoco.mjtStage.mjSTAGE_VEL.value

OUTCOME = np.dtype([(name, "f8") for name in (
    "residual_bw",  # the size of the frame's largest residual wrench, in body weights
    "torque_share",  # the largest torque divided by its limit
    "power",  # of all motors, in watts
    "position_error",  # metres: the joints' mean distance from the target, once that is shifted by the drift
    "pose_error",  # metres: the same relative to the pelvis
    "height_error",  # metres, of the pelvis
    "velocity_error",  # metres a frame: the mean first difference of the joints' errors
    "jitter",  # metres a frame squared: their mean second difference
    "wrong_contact",  # metres: of the joints on the floor, other than the feet's, the greatest height in the target
)])  # fmt: skip
"""How well one frame was tracked."""

# By default MuJoCo prints its warnings and writes them to a file in the user's folder.
mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)


class FrameStep(NamedTuple):
    """`controls` is (N, steps, 69): the residual wrench as MuJoCo's `qfrc_applied[:6]`, then the motors' `ctrl`."""

    states: np.ndarray
    outcomes: np.ndarray
    controls: np.ndarray


class BatchedSim:
    """Up to `size` bodies that track the clips of `table`. Each thread needs its own."""

    def __init__(self, table: TargetTable, size: int) -> None:
        self.table, self._clips = table, np.zeros(size, int)
        self._batch = Batch(table.models[0], size, nthread=1, persistent=True)
        self._fields, self._joints = tuple(map(self._batch.bind, MUJOCO_FIELDS)), self._batch.bind("xpos")
        self._inputs = tuple(map(self._batch.bind, ("qpos", "qvel", "qacc_warmstart", "qfrc_applied", "ctrl")))
        tree = _read_dof_tree(table.models[0], Body(table.targets[0].skeleton))
        self._controller_inputs = np.zeros(1, WORKSPACE), tree, pack_gains(table.gains), table.frames, self._fields
        self._torque_limits, self._damping = tree["torque_limit"][0, 6:], tree["motor_damping"][0, 6:]

    def advance(
        self, states: np.ndarray, frames: np.ndarray, actions: np.ndarray, residual_limits: np.ndarray
    ) -> FrameStep:
        """Step N bodies from the table's rows `frames` to the next. A body that diverges keeps its old state.

        `actions` (N, 15) are in the target's heading frame, and `residual_limits` (N,) in body weights.
        """
        before, states, ids = states, states.copy(), np.arange(len(states))
        if (self._clips[ids] != self.table.clips[frames]).any():
            self._clips[ids] = self.table.clips[frames]
            self._batch.set_models([self.table.models[clip] for clip in self._clips])
        frames, limits = frames.astype(np.int64), residual_limits.astype(float)  # numba would compile other types anew
        actions = _actions_to_world(actions, self.table.frames["heading"][frames])
        controls, outcomes = np.zeros((len(ids), STEPS_PER_FRAME, DOFS)), np.zeros(len(ids), OUTCOME)
        torques, speeds = np.zeros((2, STEPS_PER_FRAME, len(ids), DOFS - 6))
        with np.errstate(all="ignore"):
            self._load(ids, states)
            self._batch.forward(ids, _VELOCITY_STAGE)
            for step in range(STEPS_PER_FRAME):
                compute_controls(*self._controller_inputs, states, frames, actions, limits, step, controls)
                torques[step] = self._step(ids, states, controls[:, step])
                speeds[step] = states["qvel"][:, 6:]
            outcomes["residual_bw"] = np.sqrt((controls[..., :6] ** 2).sum(2).max(1)) / BODY_WEIGHT
            outcomes["torque_share"] = (np.abs(torques).max(0) / self._torque_limits).max(1)
            outcomes["power"] = np.abs(torques * speeds).sum((0, 2)) / STEPS_PER_FRAME
            self._measure_errors(states, frames + 1, outcomes)
            # Negated, so that NaN counts as diverged.
            diverged = ~(np.abs(speeds).max((0, 2)) < MAX_JOINT_SPEED) | ~(outcomes["position_error"] < np.inf)
        if (diverged := diverged | (self._batch.status[ids] != 0)).any():
            states[diverged], outcomes[diverged] = before[diverged], DIVERGED
        return FrameStep(states, outcomes, controls)

    def _load(self, ids: np.ndarray, states: np.ndarray) -> None:
        qpos, qvel, warmstart = self._inputs[:3]
        qpos[ids], qvel[ids], warmstart[ids] = states["qpos"], states["qvel"], states["warmstart"]

    def _step(self, ids: np.ndarray, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        """One MuJoCo step, which updates `states`. Returns the motors' true torques.

        MuJoCo clips a torque before it adds the damping of the step's own acceleration, so an impact can push a motor
        past its limit. Such a step is taken again with that motor saturated, and `controls` is changed to match.
        """
        qpos, qvel, warmstart, applied, ctrl = (values[: len(ids)] for values in self._inputs)
        applied[:, :6], motors = controls[:, :6], controls[:, 6:]
        while True:
            ctrl[:] = motors
            with suppress(SimulationError):  # `advance` reads the batch's status instead
                self._batch.step(ids, 1, _VELOCITY_STAGE)
            torques = motors - self._damping * qvel[:, 6:]
            over = (np.abs(torques) > self._torque_limits) & (np.abs(motors) != _SATURATING_CONTROL)
            if not over.any():
                break
            motors[over], ids = np.copysign(_SATURATING_CONTROL, torques[over]), np.flatnonzero(over.any(1))
            self._load(ids, states[ids])
        states["qpos"], states["qvel"], states["warmstart"] = qpos, qvel, warmstart
        return np.where(np.abs(motors) == _SATURATING_CONTROL, np.copysign(self._torque_limits, motors), torques)

    def _measure_errors(self, states: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        errors = self._joints[: len(states), BODY_OF_JOINT] - self.table.frames["joints"][frames]
        changes = errors - states["joint_errors"]
        without_drift = errors.copy()
        without_drift[..., :2] += states["drift"][:, None]
        vectors = np.stack([without_drift, errors - errors[:, :1], changes, changes - states["joint_error_changes"]])
        means = np.sqrt((vectors**2).sum(3)).mean(2)
        outcomes["position_error"], outcomes["pose_error"], outcomes["velocity_error"], outcomes["jitter"] = means
        outcomes["height_error"] = np.abs(errors[:, 0, 2])
        heights = self._joints[: len(states), BODY_OF_JOINT[_ABOVE_THE_FEET], 2]
        target_heights = heights - errors[:, _ABOVE_THE_FEET, 2]
        outcomes["wrong_contact"] = (target_heights * (heights < _JOINT_ON_FLOOR_HEIGHT)).max(1)
        states["joint_errors"], states["joint_error_changes"] = errors, changes


def _actions_to_world(actions: np.ndarray, headings: np.ndarray) -> np.ndarray:
    turned, (cosine, sine) = actions.astype(float, order="C"), headings.T[..., None]
    left, back = actions[:, _HORIZONTAL_ACTIONS], actions[:, _HORIZONTAL_ACTIONS + 1]
    turned[:, _HORIZONTAL_ACTIONS] = cosine * left - sine * back
    turned[:, _HORIZONTAL_ACTIONS + 1] = sine * left + cosine * back
    return turned


def _read_dof_tree(model: mujoco.MjModel, body: Body) -> np.ndarray:
    """An array of one `DOF_TREE` record."""
    trees = np.zeros(1, DOF_TREE)
    tree = trees[0]
    tree["depth"], tree["address"] = model.M_rownnz - 1, model.M_rowadr
    for dof in range(DOFS):
        tree["chain"][dof, : model.M_rownnz[dof]] = model.M_colind[model.M_rowadr[dof] :][: model.M_rownnz[dof]]
    tree["point_site"] = [model.site(f"point{point}").id for point in range(POINTS)]
    tree["point_dof"] = (model.body_dofadr + model.body_dofnum - 1)[model.site_bodyid[tree["point_site"]]]
    tree["point_foot"] = -1
    tree["point_foot"][body.foot_points] = [[0], [1]]
    tree["torque_limit"][6:], tree["motor_damping"][6:] = model.actuator_forcerange[:, 1], -model.actuator_biasprm[:, 2]
    return trees
