"""MuJoCo and the controller, stepped one frame at a time from any saved state."""

import logging
from typing import NamedTuple

import mujoco
import numpy as np

from ...core.motion.body import Body
from ...core.motion.motion import Motion
from .controller import Controller
from .humanoid import STIFFNESS, build_model
from .targets import STEPS_PER_FRAME, Targets, targets_for

TARGET_FRAMES = 120
"""Targets are made for this many frames at a time, so that memory stays flat."""
FASTEST_JOINT = 300.0
"""rad/s. Anything faster has diverged."""

# By default MuJoCo prints its warnings and writes them to a file in the user's folder.
mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)


class State(NamedTuple):
    qpos: np.ndarray
    qvel: np.ndarray
    drift: np.ndarray


class Simulator:
    def __init__(self, target: Motion) -> None:
        self._target = target
        body = Body(target.skeleton)
        self.model = build_model(body, 1 / (target.fps * STEPS_PER_FRAME))
        self.data = mujoco.MjData(self.model)
        self._controller = Controller(body, self.model, self.data, STIFFNESS)
        self._stretches: dict[int, Targets] = {}

    def start(self, frame: int, drift: np.ndarray) -> State:
        """On the target, `drift` (2,) behind it."""
        targets, step = self._targets_from(frame)
        qpos = targets.qpos[step].copy()
        qpos[:2] -= drift
        return State(qpos, targets.qvel[step].copy(), drift)

    def advance(self, state: State, frame: int, most_help: float) -> tuple[State, float, float]:
        """From the frame before to `frame`: the new state, the largest help, and the mean distance from the target."""
        model, data, controller = self.model, self.data, self._controller
        targets, first = self._targets_from(frame - 1)
        data.qpos, data.qvel, controller.drift = state.qpos, state.qvel, state.drift.copy()
        largest = 0.0
        for step in range(first, first + STEPS_PER_FRAME):
            mujoco.mj_step1(model, data)
            largest = max(largest, controller.act(targets, step, most_help))
            mujoco.mj_step2(model, data)
            if not np.abs(data.qvel).max() < FASTEST_JOINT:
                mujoco.mj_resetData(model, data)
                return state, largest, np.inf
        return State(data.qpos.copy(), data.qvel.copy(), controller.drift), largest, controller.distance(targets, step)

    def _targets_from(self, frame: int) -> tuple[Targets, int]:
        stretch, offset = divmod(frame, TARGET_FRAMES)
        if stretch not in self._stretches:
            self._stretches.pop(stretch - 3, None)
            first = stretch * TARGET_FRAMES
            self._stretches[stretch] = targets_for(self._target, first, min(first + TARGET_FRAMES, len(self._target)))
        return self._stretches[stretch], offset * STEPS_PER_FRAME
