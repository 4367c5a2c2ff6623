"""Many simulations, each stepped one frame from any state. The same state and action always give the same result."""

import logging
from contextlib import suppress
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco.batch import Batch, SimulationError

from ....core.motion.skeleton import JOINT_NAMES
from ..controller.layout import BODY_WEIGHT, DOFS, STEPS, STEPS_PER_FRAME, WORKSPACE, WRENCH
from ..controller.step import FIELDS, control
from .model import BODY_OF_JOINT, read_dof_tree
from .targets import TargetTable

FASTEST_JOINT = 300.0
"""rad/s. Anything faster has diverged."""
DIVERGED = 1.0
"""Metres: every error of a simulation that has."""
_FULL_POWER = 1e5
_ALONG_THE_FLOOR = np.array([WRENCH, WRENCH + 3, STEPS, STEPS + 3])
_ABOVE_THE_FEET = [joint for joint, name in enumerate(JOINT_NAMES) if not name.endswith(("ankle", "foot"))]
_ON_THE_FLOOR = 0.06
_VELOCITY_STAGE = mujoco.mjtStage.mjSTAGE_VEL.value

OUTCOME = np.dtype([(name, "f8") for name in (
    "help",  # body weights, the frame's largest
    "torque_share", "power",  # the largest torque over its limit, and watts
    "distance", "pose_error", "height_error",  # metres: of the joints, of the same about the pelvis, and of the pelvis
    "wrong_touch",  # metres: the greatest height in the target of a joint, other than the feet's, that is on the floor
    "slip", "jitter",  # metres a frame and a frame squared: the first and second difference of the joints' errors
)])  # fmt: skip

# By default MuJoCo prints its warnings and writes them to a file in the user's folder.
mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)


class FrameStep(NamedTuple):
    """`controls` is (N, steps, 69): the helper's forces on the root, then the motors' controls."""

    states: np.ndarray
    outcomes: np.ndarray
    controls: np.ndarray


class BatchedSim:
    """Up to `size` bodies on a course, for one thread."""

    def __init__(self, course: TargetTable, size: int) -> None:
        self.course, self._clips = course, np.zeros(size, int)
        self._batch = Batch(course.models[0], size, nthread=1, persistent=True)
        self._fields, self._joints = tuple(map(self._batch.bind, FIELDS)), self._batch.bind("xpos")
        self._inputs = tuple(map(self._batch.bind, ("qpos", "qvel", "qacc_warmstart", "qfrc_applied", "ctrl")))
        self._scratch, self._tree = np.zeros(1, WORKSPACE), read_dof_tree(course.models[0], course.targets[0].skeleton)
        self._limits, self._damping = self._tree["limit"][0, 6:], self._tree["damping"][0, 6:]

    def advance(self, states: np.ndarray, frames: np.ndarray, actions: np.ndarray, bounds: np.ndarray) -> FrameStep:
        """From `frames` (N,) to the next. `bounds` (N,) are on the helper, in body weights."""
        before, states, ids = states, states.copy(), np.arange(len(states))
        if (self._clips[ids] != self.course.clips[frames]).any():
            self._clips[ids] = self.course.clips[frames]
            self._batch.set_models([self.course.models[clip] for clip in self._clips])
        frames, bounds = frames.astype(np.int64), bounds.astype(float)  # any other type would be compiled anew
        actions = _in_world(actions, self.course.frames["heading"][frames])
        controls, outcomes = np.zeros((len(ids), STEPS_PER_FRAME, DOFS)), np.zeros(len(ids), OUTCOME)
        torques, speeds = np.zeros((2, STEPS_PER_FRAME, len(ids), DOFS - 6))
        arguments = self._scratch, self._tree, self.course.frames, self._fields, states, frames, actions, bounds
        with np.errstate(all="ignore"):
            self._load(ids, states)
            self._batch.forward(ids, _VELOCITY_STAGE)
            for step in range(STEPS_PER_FRAME):
                control(*arguments, step, controls)
                torques[step] = self._step(ids, states, controls[:, step])
                speeds[step] = states["qvel"][:, 6:]
            outcomes["help"] = np.sqrt((controls[..., :6] ** 2).sum(2).max(1)) / BODY_WEIGHT
            outcomes["torque_share"] = (np.abs(torques).max(0) / self._limits).max(1)
            outcomes["power"] = np.abs(torques * speeds).sum((0, 2)) / STEPS_PER_FRAME
            self._compare(states, frames + 1, outcomes)
            diverged = ~(np.abs(speeds).max((0, 2)) < FASTEST_JOINT) | ~(outcomes["distance"] < np.inf)
        if (diverged := diverged | (self._batch.status[ids] != 0)).any():
            states[diverged], outcomes[diverged] = before[diverged], DIVERGED
        return FrameStep(states, outcomes, controls)

    def _load(self, ids: np.ndarray, states: np.ndarray) -> None:
        qpos, qvel, warmstart = self._inputs[:3]
        qpos[ids], qvel[ids], warmstart[ids] = states["qpos"], states["qvel"], states["warmstart"]

    def _step(self, ids: np.ndarray, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        """Returns the motors' true torques. MuJoCo clips a torque before it adds the damping of the step's own
        acceleration, so a step in which that passes a limit is taken again with the motor flat out, and undamped.
        """
        qpos, qvel, warmstart, applied, ctrl = (values[: len(ids)] for values in self._inputs)
        applied[:, :6], motors = controls[:, :6], controls[:, 6:]
        while True:
            ctrl[:] = motors
            with suppress(SimulationError):  # its status tells
                self._batch.step(ids, 1, _VELOCITY_STAGE)
            torques = motors - self._damping * qvel[:, 6:]
            over = (np.abs(torques) > self._limits) & (np.abs(motors) != _FULL_POWER)
            if not over.any():
                break
            motors[over], ids = np.copysign(_FULL_POWER, torques[over]), np.flatnonzero(over.any(1))
            self._load(ids, states[ids])
        states["qpos"], states["qvel"], states["warmstart"] = qpos, qvel, warmstart
        return np.where(np.abs(motors) == _FULL_POWER, np.copysign(self._limits, motors), torques)

    def _compare(self, states: np.ndarray, frames: np.ndarray, outcomes: np.ndarray) -> None:
        offsets = self._joints[: len(states), BODY_OF_JOINT] - self.course.frames["joints"][frames]
        slips = offsets - states["offsets"]
        followed = offsets.copy()
        followed[..., :2] += states["drift"][:, None]
        errors = np.stack([followed, offsets - offsets[:, :1], slips, slips - states["slips"]])
        sizes = np.sqrt((errors**2).sum(3)).mean(2)
        outcomes["distance"], outcomes["pose_error"], outcomes["slip"], outcomes["jitter"] = sizes
        outcomes["height_error"] = np.abs(offsets[:, 0, 2])
        heights = self._joints[: len(states), BODY_OF_JOINT[_ABOVE_THE_FEET], 2]
        outcomes["wrong_touch"] = ((heights - offsets[:, _ABOVE_THE_FEET, 2]) * (heights < _ON_THE_FLOOR)).max(1)
        states["offsets"], states["slips"] = offsets, slips


def _in_world(actions: np.ndarray, headings: np.ndarray) -> np.ndarray:
    turned, (cosine, sine) = actions.astype(float, order="C"), headings.T[..., None]
    left, back = actions[:, _ALONG_THE_FLOOR], actions[:, _ALONG_THE_FLOOR + 1]
    turned[:, _ALONG_THE_FLOOR], turned[:, _ALONG_THE_FLOOR + 1] = (
        cosine * left - sine * back,
        sine * left + cosine * back,
    )
    return turned
