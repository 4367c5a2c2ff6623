"""Many simulations, each stepped one frame from any state. The same state and action always give the same result."""

import copy
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco.batch import Batch, SimulationError

from ....core.motion.skeleton import CAPSULE_COUNT
from ....core.scene.body import Body
from ..controller.gains import pack_gains
from ..controller.layout import (
    ACTION_FEET,
    ACTION_WRENCH,
    DOF_TREE,
    DOFS,
    MUJOCO_FIELDS,
    POINTS,
    STEPS_PER_FRAME,
    WORKSPACE,
)
from ..controller.step import compute_controls
from .outcomes import OUTCOME, measure_outcomes
from .targets import TargetTable

READINGS = 6 * CAPSULE_COUNT
DIVERGED = 1.0
"""The value of every outcome of a simulation that has diverged. As an error in metres, it fails every test."""

_SATURATING_CONTROL = 1e5
"""A control so large that the motor gives its limit at any velocity."""
_HORIZONTAL_ACTIONS = np.array([ACTION_WRENCH, ACTION_WRENCH + 3, ACTION_FEET, ACTION_FEET + 3])
"""Where each of an action's four vectors starts."""
_VELOCITY_STAGE = mujoco.mjtStage.mjSTAGE_VEL.value

# By default MuJoCo prints its warnings and writes them to a file in the user's folder.
mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)


class FrameStep(NamedTuple):
    """
    controls: (N, steps, 69) the residual wrench as MuJoCo's `qfrc_applied[:6]`, then the motors' `ctrl`.
    readings: (N, steps, `READINGS`) the ground's force on each capsule and where it acts. Zeros without sensors.
    """

    states: np.ndarray
    outcomes: np.ndarray
    controls: np.ndarray
    readings: np.ndarray


class BatchedSim:
    """Up to `size` bodies that track the clips of `table`. Each thread needs its own."""

    def __init__(self, table: TargetTable, size: int, has_sensors: bool = False) -> None:
        self.table, self._clips = table, np.zeros(size, int)
        self._models = [_enable_sensors(model) for model in table.models] if has_sensors else table.models
        self._batch = Batch(self._models[0], size, nthread=1, persistent=True)
        self._fields = tuple(map(self._batch.bind, MUJOCO_FIELDS))
        self._joints, self._readings = self._batch.bind("xpos"), self._batch.bind("sensordata")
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
        before, states, count = states, states.copy(), len(states)
        if len(self._models) > 1 and (self._clips[:count] != self.table.clips[frames]).any():
            self._clips[:count] = self.table.clips[frames]
            self._batch.set_models([self._models[clip] for clip in self._clips])
        frames, limits = frames.astype(np.int64), residual_limits.astype(float)  # numba would compile other types anew
        actions = _actions_to_world(actions, self.table.frames["heading"][frames])
        controls, outcomes = np.zeros((count, STEPS_PER_FRAME, DOFS)), np.zeros(count, OUTCOME)
        speeds, readings = np.empty((count, STEPS_PER_FRAME, DOFS - 6)), np.empty((count, STEPS_PER_FRAME, READINGS))
        ids = None if count == len(self._clips) else np.arange(count)  # MuJoCo takes long to check a list of them
        saved, inputs = (states["qpos"], states["qvel"], states["warmstart"]), [each[:count] for each in self._inputs]
        inputs[0][:], inputs[1][:], inputs[2][:] = saved
        self._batch.forward(ids, _VELOCITY_STAGE)
        with np.errstate(all="ignore"):
            for step in range(STEPS_PER_FRAME):
                compute_controls(*self._controller_inputs, states, frames, actions, limits, step, controls)
                self._step(ids, saved, inputs, controls[:, step])
                speeds[:, step], readings[:, step] = inputs[1][:, 6:], self._readings[:count]
        motors = self._torque_limits, self._damping
        diverged = self._batch.status[:count] != 0
        measure_outcomes(states, self.table.frames, frames, self._joints, controls, speeds, *motors, outcomes, diverged)
        if diverged.any():
            states[diverged], outcomes[diverged] = before[diverged], DIVERGED
        return FrameStep(states, outcomes, controls, readings)

    def _step(
        self, ids: np.ndarray | None, saved: Sequence[np.ndarray], inputs: Sequence[np.ndarray], controls: np.ndarray
    ) -> None:
        """One MuJoCo step. `saved` holds the state that the batch's `inputs` start from, and is brought up to date.

        MuJoCo clips a torque before it adds the damping of the step's own acceleration, so an impact can push a motor
        past its limit. Such a step is taken again with that motor saturated, and `controls` is changed to match.
        """
        qpos, qvel, warmstart, applied, ctrl = inputs
        applied[:, :6], motors = controls[:, :6], controls[:, 6:]
        while True:
            ctrl[:] = motors
            with suppress(SimulationError):  # `advance` reads the batch's status instead
                self._batch.step(ids, 1, _VELOCITY_STAGE)
            torques = motors - self._damping * qvel[:, 6:]
            over = np.abs(torques) > self._torque_limits
            if not np.count_nonzero(over) or not (over := over & (np.abs(motors) != _SATURATING_CONTROL)).any():
                break
            motors[over], ids = np.copysign(_SATURATING_CONTROL, torques[over]), np.flatnonzero(over.any(1))
            qpos[ids], qvel[ids], warmstart[ids] = (values[ids] for values in saved)
        saved[0][:], saved[1][:], saved[2][:] = qpos, qvel, warmstart


def _enable_sensors(model: mujoco.MjModel) -> mujoco.MjModel:
    model = copy.copy(model)
    model.opt.disableflags &= ~mujoco.mjtDisableBit.mjDSBL_SENSOR.value
    return model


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
