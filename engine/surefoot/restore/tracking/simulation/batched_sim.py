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
    HOLDS,
    MUJOCO_FIELDS,
    POINTS,
    QPOS,
    STEPS_PER_FRAME,
    WORKSPACE,
)
from ..controller.regulator import assign_limbs
from ..controller.step import compute_controls
from .outcomes import OUTCOME, measure_outcomes
from .scene_drive import SceneDrive
from .targets import TargetTable

SENSOR_READINGS = 6 * CAPSULE_COUNT
READINGS = SENSOR_READINGS + 3 * HOLDS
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
    controls: (N, steps, `control_count`) the residual wrench as MuJoCo's `qfrc_applied[:6]`, then its `ctrl`.
    readings: (N, steps, `READINGS`) the world's force on each capsule and where it acts, which are zeros without
        sensors, and then the force of each hold.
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
        gains, model = pack_gains(table.gains), table.models[0]
        self._controller_inputs = np.zeros(1, WORKSPACE), tree, gains, table.frames, table.scenes, self._fields
        self.control_count, self._prop_dofs = 6 + model.nu, model.nv - DOFS
        self._holds = (self.control_count - model.nv) // 6
        if self._holds:
            self._hold_motion = tuple(map(self._batch.bind, ("actuator_length", "actuator_velocity")))
        self._torque_limits, self._damping = tree["torque_limit"][0, 6:], tree["motor_damping"][0, 6:]

    def advance(
        self, states: np.ndarray, frames: np.ndarray, actions: np.ndarray, residual_limits: np.ndarray
    ) -> FrameStep:
        """Step N bodies from the table's rows `frames` to the next. A body that diverges keeps its old state.

        `actions` (N, 18) are in the target's heading frame, and `residual_limits` (N,) in body weights.
        """
        before, states, count = states, states.copy(), len(states)
        if len(self._models) > 1 and (self._clips[:count] != self.table.clips[frames]).any():
            self._clips[:count] = self.table.clips[frames]
            self._batch.set_models([self._models[clip] for clip in self._clips])
        frames, limits = frames.astype(np.int64), residual_limits.astype(float)  # numba would compile other types anew
        actions = _actions_to_world(actions, self.table.frames["heading"][frames])
        controls, outcomes = np.zeros((count, STEPS_PER_FRAME, self.control_count)), np.zeros(count, OUTCOME)
        speeds, readings = np.empty((count, STEPS_PER_FRAME, DOFS - 6)), np.zeros((count, STEPS_PER_FRAME, READINGS))
        ids = None if count == len(self._clips) else np.arange(count)  # MuJoCo takes long to check a list of them
        own, inputs = (states["qpos"], states["qvel"], states["warmstart"]), [each[:count] for each in self._inputs]
        props = states["props"][..., : self._prop_dofs].swapaxes(0, 1)
        saved = [np.hstack(pair) for pair in zip(own, props, strict=True)] if self._prop_dofs else own
        inputs[0][:], inputs[1][:], inputs[2][:] = saved
        self._batch.forward(ids, _VELOCITY_STAGE)
        drive = self._drive_scene(states, frames, controls) if self.control_count > DOFS else None
        hold_motion = [self._read_holds(count)] if self._holds else []
        with np.errstate(all="ignore"):
            for step in range(STEPS_PER_FRAME):
                compute_controls(*self._controller_inputs, states, frames, actions, limits, step, controls)
                self._step(ids, saved, inputs, controls[:, step])
                speeds[:, step], readings[:, step, :SENSOR_READINGS] = inputs[1][:, 6:DOFS], self._readings[:count]
                if self._prop_dofs:  # the controller reads the body's state from `states`
                    for values, body, prop, size in zip(saved, own, props, (QPOS, DOFS, DOFS), strict=True):
                        body[:], prop[:] = values[:, :size], values[:, size:]
                if self._holds:
                    hold_motion.append(self._read_holds(count))
            if drive and self._holds:
                places, rates = np.stack(hold_motion, axis=2)
                forces = drive.measure_hold_forces(self._select_holds(controls), places, rates[:, 1:])
                readings[..., SENSOR_READINGS:][..., : 3 * self._holds] = forces.reshape(count, STEPS_PER_FRAME, -1)
                outcomes["hold_strain"] = drive.measure_strain(forces)
        motors = self._torque_limits, self._damping
        diverged = self._batch.status[:count] != 0
        measure_outcomes(states, self.table.frames, frames, self._joints, controls, speeds, *motors, outcomes, diverged)
        if diverged.any():
            states[diverged], outcomes[diverged] = before[diverged], DIVERGED
        return FrameStep(states, outcomes, controls, readings)

    def _drive_scene(self, states: np.ndarray, frames: np.ndarray, controls: np.ndarray) -> SceneDrive:
        """Fill in the `controls` of the props and the holds, for all steps of the frame."""
        scenes, fps = self.table.scenes[self.table.frames["scene_row"][frames]], self.table.frames["fps"][frames]
        drive = SceneDrive(scenes, 1 / (fps * STEPS_PER_FRAME), self._holds, self.table.model_settings)
        controls[..., DOFS : DOFS + self._prop_dofs] = drive.compute_prop_controls(self._prop_dofs)
        if self._holds:
            self._select_holds(controls)[:] = drive.compute_hold_controls(states, self._read_holds(len(states))[0])
        return drive

    def _select_holds(self, values: np.ndarray) -> np.ndarray:
        """(..., holds, 2, 3) a view of the last of `values`, which are the holds' actuators'."""
        return values[..., -6 * self._holds :].reshape(*values.shape[:-1], self._holds, 2, 3)

    def _read_holds(self, count: int) -> np.ndarray:
        """(2, N, holds, 3) the place and the velocity of each hold's point."""
        return np.array([self._select_holds(each[:count])[:, :, 0] for each in self._hold_motion])

    def _step(
        self, ids: np.ndarray | None, saved: Sequence[np.ndarray], inputs: Sequence[np.ndarray], controls: np.ndarray
    ) -> None:
        """One MuJoCo step. `saved` holds the state that the batch's `inputs` start from, and is brought up to date.

        MuJoCo clips a torque before it adds the damping of the step's own acceleration, so an impact can push a motor
        past its limit. Such a step is taken again with that motor saturated, and `controls` is changed to match.
        """
        qpos, qvel, warmstart, applied, ctrl = inputs
        applied[:, :6], motors = controls[:, :6], controls[:, 6:DOFS]
        while True:
            ctrl[:] = controls[:, 6:]
            with suppress(SimulationError):  # `advance` reads the batch's status instead
                self._batch.step(ids, 1, _VELOCITY_STAGE)
            torques = motors - self._damping * qvel[:, 6:DOFS]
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
    tree["depth"], tree["address"] = model.M_rownnz[:DOFS] - 1, model.M_rowadr[:DOFS]
    for dof in range(DOFS):
        tree["chain"][dof, : model.M_rownnz[dof]] = model.M_colind[model.M_rowadr[dof] :][: model.M_rownnz[dof]]
    tree["point_site"] = [model.site(f"point{point}").id for point in range(POINTS)]
    tree["point_dof"] = (model.body_dofadr + model.body_dofnum - 1)[model.site_bodyid[tree["point_site"]]]
    tree["point_limb"] = limbs = assign_limbs(body)
    tree["point_foot"], tree["limb_shares"] = np.where(limbs < 2, limbs, -1), 1 / (limbs == limbs[:, None]).sum(1)
    tree["torque_limit"][6:] = model.actuator_forcerange[: DOFS - 6, 1]
    tree["motor_damping"][6:] = -model.actuator_biasprm[: DOFS - 6, 2]
    return trees
